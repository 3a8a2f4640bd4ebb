//! What the command prints and writes.

use std::fs;
use std::path::Path;

use mirate_test_support::simulate::{markov, markov_rate};
use mirate_test_support::snapshot::within_tolerance;

use crate::workplace::{Workplace, npy};

#[test]
fn results_are_told_in_plain_lines() {
    let place = Workplace::with_photos().with_jpegs();
    let lines = [
        "estimate photos --effort quick",
        "compare photos blurred --paired --model gsm --effort quick",
        "compare photos blurred jpeg/q10 --quantity code-length --model gaussian",
        "fit photos --model gsm --effort quick --out model.json",
        "score model.json blurred/brick.png photos/grass.png",
        "inspect photos",
    ];
    let runs = lines.map(|line| format!("$ mirate {line}\n{}", place.run(line)));
    let transcript = runs.join("\n").replace('\\', "/");
    let snapshot = "tests/command/snapshots/command__results__transcript.snap";
    insta::assert_snapshot!("transcript", within_tolerance(snapshot, &transcript, 0.01));
}

#[test]
fn a_gaussian_field_of_known_rate_comes_out_right() {
    const FIELD: [f64; 2] = [0.9, 0.8];
    let place = Workplace::empty();
    for (index, image) in markov(16, 256, FIELD, 1).into_iter().enumerate() {
        place.write(&format!("{index}.npy"), npy(image));
    }
    let result = place.json("estimate . --model gsm,conditional-gsm");
    let error = result["redundancy"].as_f64().unwrap() - markov_rate(FIELD);
    assert!(error.abs() < 0.02, "{error}");
    assert!(result["bits_per_pixel"].is_null());
    assert_eq!(result["images"], 16);
    assert!(result["per_image"][15]["name"].is_string());
}

#[test]
fn a_seed_gives_one_result_on_any_number_of_threads() {
    let place = Workplace::with_photos();
    let line = "estimate photos --effort quick --model conditional-gsm,mcgsm,network --json";
    let run = |more: &str| place.run(&format!("{line} {more}"));
    let first = run("--threads 1");
    assert_eq!(first, run("--threads 2"));
    assert_eq!(first, run("--threads 7"));
    assert_ne!(first, run("--seed 1"));
}

#[test]
fn sets_and_channels_give_one_result_in_turn_and_side_by_side() {
    let place = Workplace::with_photos().with_planes();
    for line in ["compare photos blurred", "estimate colour --channel all"] {
        let options = "--effort quick --model gsm --json --threads";
        let run = |threads| place.run(&format!("{line} {options} {threads}"));
        assert_eq!(run(1), run(8));
    }
}

#[test]
fn more_threads_than_a_system_can_start_are_capped() {
    let place = Workplace::with_photos();
    let line = "estimate photos --model gaussian";
    let capped = place.run(&format!("{line} --threads 60000"));
    assert_eq!(capped, place.run(line));
}

#[test]
fn maps_never_replace_an_input_or_each_other() {
    let place = Workplace::with_photos();
    place.run("fit photos --model gaussian --out model.json");
    for _ in 0..2 {
        let scores = place.json("score model.json photos --maps photos");
        assert_eq!(scores["images"], 7);
    }
    let map = &place.json("inspect photos/brick.surprise.npy")[0];
    assert_eq!([&map["width"], &map["height"]], [96, 96]);
    assert!(map["min"].as_f64().unwrap() > 0.0);
    place.run("score model.json photos/brick.png blurred --maps maps");
    assert_eq!(place.list("maps").len(), 16);
}

#[test]
fn scores_go_into_a_table_with_or_without_adaptation() {
    let place = Workplace::with_photos();
    place.run("fit photos --model network --effort quick --out model.json");
    let adapted = place.json("score model.json blurred --csv scores.csv");
    let frozen = place.json("score model.json blurred --no-adapt");
    assert!(adapted["bits_per_pixel"].as_f64() < frozen["bits_per_pixel"].as_f64());
    let table = place.table("scores.csv");
    assert_eq!(table.len(), 7);
    for column in ["bits_per_pixel", "log_density", "redundancy"] {
        let figure = adapted["per_image"][3][column].as_f64().unwrap();
        assert_eq!(table[3][column], format!("{figure:.6}"));
    }

    let grouped = place.json("score model.json blurred --group-by blurred.(.)");
    assert_eq!(grouped["redundancy"], adapted["redundancy"]);
    assert_ne!(grouped["interval"], adapted["interval"]);
    let onto_model = place
        .command("score model.json blurred --csv model.json")
        .output();
    assert_eq!(onto_model.unwrap().status.code(), Some(1));
}

/// In order, on small stand-ins for their data.
#[test]
fn the_commands_in_the_docs_run() {
    let place = Workplace::with_photos().with_jpegs().with_planes();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut count = 0;
    for page in ["README.md", "docs/guide.md", "docs/command.md"] {
        let text = fs::read_to_string(root.join(page)).unwrap();
        for line in commands_in(&text) {
            // The examples quote only words without spaces.
            place.run(&line.replace('\'', ""));
            count += 1;
        }
    }
    assert!(count >= 10);
    let report = String::from_utf8(place.read("report.html")).unwrap();
    assert!(report.contains("Hosseini"));
    assert_eq!(
        image::load_from_memory(&place.read("colour.png"))
            .unwrap()
            .color()
            .channel_count(),
        3
    );
    assert!(place.read("quality.pdf").starts_with(b"%PDF"));
    assert_eq!(place.table("quality.csv").len(), 5 * 7);
}

/// The arguments of each `mirate` line in a `sh` block, up to a comment or a redirection.
fn commands_in(page: &str) -> impl Iterator<Item = &str> {
    page.split("```sh\n")
        .skip(1)
        .flat_map(|block| block.lines().take_while(|line| !line.contains("```")))
        .filter_map(|line| line.strip_prefix("mirate "))
        .filter_map(|line| line.split(['#', '>']).next())
}
