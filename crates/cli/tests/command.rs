//! The command as a user meets it.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use mirate_analysis::{Raster, ReadOptions, demo};
use serde_json::Value;
use tempfile::TempDir;

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mirate"));
    command.current_dir(folder).args(line.split_whitespace());
    command
}

#[track_caller]
fn succeed(folder: &Path, line: &str) -> String {
    let output = command(folder, line).output().unwrap();
    assert!(
        output.status.success(),
        "{line}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn json(folder: &Path, line: &str) -> Value {
    serde_json::from_str(&succeed(folder, &format!("{line} --json"))).unwrap()
}

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn png(width: usize, values: Vec<f64>) -> Vec<u8> {
    mirate_report::sample_png(&Raster { width, values }).unwrap()
}

/// A folder with `photos/` and `blurred/`: crops of the built-in photographs.
fn workplace() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for source in demo() {
        let mut save = |picture: mirate_analysis::StoredImage| {
            let width = picture.width;
            let crop: Vec<f64> = picture
                .into_values()
                .chunks(width)
                .skip(150)
                .take(96)
                .flat_map(|row| row[200..296].to_vec())
                .collect();
            let blurred = (0..crop.len())
                .map(|at| (0.8 * crop[at] + 0.2 * crop[at.saturating_sub(1)]).round())
                .collect();
            write(
                &folder.path().join("blurred").join(source.name()),
                png(96, blurred),
            );
            write(
                &folder.path().join("photos").join(source.name()),
                png(96, crop),
            );
        };
        source.read(&ReadOptions::default(), &mut save).unwrap();
    }
    folder
}

/// The text with each decimal digit after a point hidden, since processors round differently.
fn coarse(text: &str) -> String {
    let mut in_fraction = false;
    let hide = |letter: char| {
        let hidden = in_fraction && letter.is_ascii_digit();
        in_fraction = hidden || letter == '.';
        if hidden { '#' } else { letter }
    };
    text.replace('\\', "/").chars().map(hide).collect()
}

#[test]
fn results_are_told_in_plain_lines() {
    let folder = workplace();
    let lines = [
        "estimate photos --effort quick",
        "compare photos blurred --paired --model gsm --effort quick",
        "fit photos --model gsm --effort quick --out model.json",
        "score model.json blurred/brick.png photos/grass.png",
        "inspect photos",
    ];
    insta::assert_snapshot!(coarse(
        &lines
            .map(|line| format!("$ mirate {line}\n{}", succeed(folder.path(), line)))
            .join("\n")
    ));
}

#[test]
fn a_gaussian_field_of_known_rate_comes_out_right() {
    let folder = tempfile::tempdir().unwrap();
    let mut state = 1u64;
    let mut uniform = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        ((state >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    };
    for index in 0..16 {
        let mut values: Vec<f64> = (0..256 * 256)
            .map(|_| (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos())
            .collect();
        (0..values.len())
            .filter(|at| at % 256 > 0)
            .for_each(|at| values[at] = 0.8 * values[at - 1] + 0.6 * values[at]);
        (256..values.len())
            .for_each(|at| values[at] = 0.9 * values[at - 256] + 0.19f64.sqrt() * values[at]);
        write(
            &folder.path().join(format!("{index}.npy")),
            mirate_report::npy(&Raster { width: 256, values }).unwrap(),
        );
    }
    let result = json(folder.path(), "estimate . --model gsm,conditional-gsm");
    assert!(
        (result["redundancy"].as_f64().unwrap() - 1.934_93).abs() < 0.02,
        "{}",
        result["redundancy"]
    );
    assert!(
        result["bits_per_pixel"].is_null()
            && result["images"] == 16
            && result["per_image"][15]["name"].is_string()
    );
}

#[test]
fn a_seed_gives_one_result_on_any_number_of_threads() {
    let folder = workplace();
    let run = |more: &str| {
        succeed(
            folder.path(),
            &format!(
                "estimate photos --effort quick --model conditional-gsm,mcgsm,network --json {more}"
            ),
        )
    };
    let first = run("--threads 1");
    assert_eq!(first, run("--threads 2"));
    assert_eq!(first, run("--threads 7"));
    assert_ne!(first, run("--seed 1"));
}

#[test]
fn bad_input_gets_one_line_that_names_the_file_and_the_cause() {
    let folder = workplace();
    let (at, good) = (
        |name: &str| folder.path().join(name),
        fs::read(folder.path().join("photos/brick.png")).unwrap(),
    );
    fs::create_dir(at("empty")).unwrap();
    write(&at("cut/a.png"), &good[..900]);
    write(&at("cut/b.png"), &good);
    write(&at("short.iml"), [0; 5000]);
    write(&at("text.jpg"), "not found");
    write(&at("flat.png"), png(99, vec![7.0; 9801]));
    write(
        &at("void.npy"),
        mirate_report::npy(&Raster {
            width: 50,
            values: vec![f32::NAN; 2500],
        })
        .unwrap(),
    );
    write(&at("tiny.png"), png(9, (0..81).map(f64::from).collect()));
    write(&at("huge.pgm"), "P5 900000 900000 255 ");
    write(&at("model.json"), "{\"format\": 7}");
    let refusal = |line: &str| {
        let output = command(folder.path(), line).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1)
                && output.stdout.is_empty()
                && message.lines().count() == 1,
            "{line}: {message}"
        );
        // What follows a bracket is the wording of the system or of a library.
        format!(
            "$ mirate {line}\n{}",
            message
                .split(" (")
                .next()
                .unwrap()
                .trim_end()
                .replace('\\', "/")
        )
    };
    let inputs = [
        "missing",
        "empty",
        "cut",
        "short.iml",
        "text.jpg",
        "flat.png",
        "void.npy",
        "tiny.png",
        "huge.pgm",
        "photos --radius 99",
    ];
    let others = [
        "estimate photos --report nowhere/report.html",
        "estimate photos --csv photos/brick.png",
        "estimate photos --csv same --report ./same",
        "fit photos --out photos",
        "score model.json photos",
        "compare photos cut/b.png --paired",
    ];
    let lines = inputs
        .map(|input| format!("estimate {input}"))
        .into_iter()
        .chain(others.map(String::from));
    insta::assert_snapshot!(
        lines
            .map(|line| refusal(&line))
            .collect::<Vec<_>>()
            .join("\n")
    );
    assert_eq!(fs::read(at("photos/brick.png")).unwrap(), good);

    let skipped = json(
        folder.path(),
        "estimate cut flat.png --skip-unreadable --model gaussian",
    );
    assert!(skipped["images"] == 1 && skipped["warnings"][0].as_str().unwrap().contains("a.png"));
}

#[test]
fn maps_never_replace_an_input_or_each_other() {
    let folder = workplace();
    succeed(
        folder.path(),
        "fit photos --model gaussian --out model.json",
    );
    for _ in 0..2 {
        assert_eq!(
            json(folder.path(), "score model.json photos --maps photos")["images"],
            7
        );
    }
    let map = &json(folder.path(), "inspect photos/brick.surprise.npy")[0];
    assert!(map["width"] == 96 && map["height"] == 96 && map["min"].as_f64().unwrap() > 0.0);
    succeed(
        folder.path(),
        "score model.json photos/brick.png blurred --maps maps",
    );
    assert_eq!(
        fs::read_dir(folder.path().join("maps")).unwrap().count(),
        16
    );
}

#[test]
fn a_killed_run_resumes_to_the_same_results() {
    let folder = workplace();
    write(
        &folder.path().join("a.toml"),
        "repeats = 6\ntrain = 2e4\ntest = 2e4\ndata.paths = 'photos'\n[[sweep]]\nmodel = 'conditional-gsm'\ncausal = [1, 2, 3]",
    );
    let mut child = command(folder.path(), "run a.toml --out killed")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let start = Instant::now();
    while fs::read_dir(folder.path().join("killed/jobs")).map_or(0, Iterator::count) < 3
        && start.elapsed() < Duration::from_secs(60)
    {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        succeed(folder.path(), "run a.toml --out killed"),
        succeed(folder.path(), "run a.toml --out plain")
    );
    assert_eq!(
        fs::read(folder.path().join("killed/a.csv")).unwrap(),
        fs::read(folder.path().join("plain/a.csv")).unwrap()
    );
    assert!(succeed(folder.path(), "run a.toml --dry-run --shard 2/3").ends_with("\n6 jobs\n"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = command(
        folder.path(),
        "estimate --demo --effort thorough --report a.html --csv a.csv",
    )
    .spawn()
    .unwrap();
    std::thread::sleep(Duration::from_millis(500));
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert!(!child.wait().unwrap().success());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

/// Every line of a `sh` block that starts with `mirate`, in order, on small stand-ins for its data.
#[test]
fn the_commands_in_the_docs_run() {
    let (folder, root) = (
        workplace(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."),
    );
    let mut count = 0;
    for page in ["README.md", "docs/guide.md", "docs/command.md"] {
        let text = fs::read_to_string(root.join(page)).unwrap();
        let blocks = text
            .split("```sh\n")
            .skip(1)
            .flat_map(|block| block.split("```").next().unwrap().lines());
        for line in blocks.filter_map(|line| line.strip_prefix("mirate ")) {
            succeed(folder.path(), line.split(['#', '>']).next().unwrap());
            count += 1;
        }
    }
    assert!(count >= 10);
    assert!(
        fs::read_to_string(folder.path().join("report.html"))
            .unwrap()
            .contains("Hosseini")
    );
}
