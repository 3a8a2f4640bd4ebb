//! The experiment runner: known answers, the store, configs and the paper's figures.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use mirate_analysis::{Inputs, Interrupted, Progress, Raster, Silent};
use mirate_experiment::{Config, Estimator, Results, Run, run};

use crate::simulate::*;

const FIELD: &str = "[data.field]\nside = 24\ncount = 1500\ncorrelation = [0.7, 0.6]\n";

const SMALL: &str = r#"
repeats = 2
train = 5000
test = 5000
[data]
paths = "images"
transform = "none"
[[sweep]]
model = ["gsm", "conditional-gsm"]
components = [2, 3]
causal = [1, 2]
passes = 5
"#;

fn config(folder: &Path, text: &str) -> Result<Config, String> {
    std::fs::write(folder.join("test.toml"), text).unwrap();
    Config::load(&folder.join("test.toml")).map_err(|error| {
        error
            .to_string()
            .replace(&folder.display().to_string(), "")
            .replace('\\', "/")
    })
}

fn results(text: &str) -> Results {
    let folder = tempfile::tempdir().unwrap();
    run(
        &config(folder.path(), text).unwrap(),
        folder.path(),
        None,
        &Silent,
    )
    .unwrap()
    .results
    .unwrap()
}

fn write_images(folder: &Path, seed: u64) {
    std::fs::create_dir_all(folder.join("images")).unwrap();
    for (index, values) in markov(4, 64, [0.7, 0.6], seed).into_iter().enumerate() {
        std::fs::write(
            folder.join(format!("images/{index}.npy")),
            mirate_report::npy(&Raster { width: 64, values }).unwrap(),
        )
        .unwrap();
    }
}

/// Stops a run after some reports of progress.
struct Fuse(AtomicUsize);

impl Progress for Fuse {
    fn advance(&self, _: f64) -> Result<(), Interrupted> {
        self.0
            .try_update(Ordering::Relaxed, Ordering::Relaxed, |left| {
                left.checked_sub(1)
            })
            .map(drop)
            .map_err(|_| Interrupted)
    }
}

#[test]
fn estimates_on_a_gaussian_field_meet_its_analytic_values_raw_and_pre_whitened() {
    let sweeps = "[[sweep]]\nmodel = ['analytic', 'gaussian']\ncausal = 2\nsquare = 4\n[[sweep]]\nmodel = 'gaussian'\ncausal = 1\nsquare = 3\nprewhiten = 1";
    for split in ["patches", "images"] {
        let (rows, rate) = (
            results(&format!(
                "split = '{split}'\ntrain = 1e5\ntest = 2e5\n{FIELD}{sweeps}"
            ))
            .rows,
            markov_rate([0.7, 0.6]),
        );
        assert_eq!(rows.len(), 9);
        for row in rows {
            let truth = match (row.estimator, row.job.prewhiten) {
                (Estimator::Cumulative, 0) => rate * 3.0 / 4.0,
                (Estimator::CumulativeStar, 0) => rate * 4.0 / 5.0,
                _ => rate,
            };
            assert!(
                (row.total.bits.0 - truth).abs()
                    < if row.job.model() == "analytic" {
                        1e-9
                    } else {
                        0.02
                    },
                "{row:?}"
            );
            assert!(
                row.job.prewhiten == 0 || row.residual.bits.0.abs() < 0.01,
                "{row:?}"
            );
        }
    }
}

#[test]
fn every_model_runs_from_a_config_and_none_passes_the_truth() {
    let sweeps = "[[sweep]]\nmodel = ['mcgsm', 'network']\neffort = 'quick'\nhalf_disc = 2\npatches = 2e5\n\
        [[sweep]]\nmodel = 'conditional-gsm'\noptimizer = ['cem', 'qn2', 'lbfgs']\npasses = 10\ncustom = [[-1, -1], [-1, 0], [0, -1]]\n\
        [[sweep]]\nmodel = ['ica', 'lp-spherical']\nsquare = 3\npatches = 2e5\nbatch = 512\nestimator = 'cumulative'";
    for row in results(&format!("train = 3e4\ntest = 2e5\n{FIELD}{sweeps}")).rows {
        // Setting the DC apart gives up its correlation with the rest.
        let (truth, slack) = if row.estimator == Estimator::Cumulative {
            (2.0 / 3.0, 0.05)
        } else {
            (1.0, 0.08)
        };
        assert!(
            (-slack..0.02).contains(&(row.total.bits.0 - truth * markov_rate([0.7, 0.6]))),
            "{row:?}"
        );
    }
}

#[test]
fn resumed_and_sharded_runs_equal_a_plain_one() {
    let folder = tempfile::tempdir().unwrap();
    write_images(folder.path(), 1);
    let config = config(folder.path(), SMALL).unwrap();
    let go = |store: &str, shard: Option<&str>| {
        run(
            &config,
            &folder.path().join(store),
            shard.map(|shard| shard.parse().unwrap()),
            &Silent,
        )
        .unwrap()
    };
    let plain = go("plain", None);
    assert_eq!((plain.computed, plain.reused), (16, 0));

    assert!(
        run(
            &config,
            &folder.path().join("resumed"),
            None,
            &Fuse(60.into())
        )
        .is_err()
    );
    let damaged = std::fs::read_dir(folder.path().join("resumed"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    std::fs::write(damaged, "{\"format\":1,").unwrap();
    let resumed = go("resumed", None);
    assert!(
        resumed.reused > 0 && resumed.computed > 1,
        "{} and {}",
        resumed.reused,
        resumed.computed
    );
    assert_eq!(resumed.results, plain.results);

    let (second, first, gathered) = (
        go("shards", Some("2/2")),
        go("shards", Some("1/2")),
        go("shards", None),
    );
    assert_eq!(
        [first.computed, second.computed, gathered.computed],
        [8, 8, 0]
    );
    assert_eq!(gathered.results, plain.results);
}

#[test]
fn a_changed_setting_or_image_is_never_answered_from_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let go = |text: &str| -> Run {
        run(
            &config(folder.path(), text).unwrap(),
            &folder.path().join("store"),
            None,
            &Silent,
        )
        .unwrap()
    };
    write_images(folder.path(), 1);
    go(SMALL);
    assert_eq!(go(SMALL).computed, 0);
    assert_eq!(go(&SMALL.replace("passes = 5", "passes = 6")).computed, 8);
    for changed in [
        format!("seed = 1{SMALL}"),
        format!("split = 'patches'{SMALL}"),
        SMALL.replace("none", "log"),
        SMALL.replace("test = 5000", "test = 6000"),
    ] {
        assert_eq!(go(&changed).reused, 0, "{changed}");
    }
    write_images(folder.path(), 2);
    assert_eq!(go(SMALL).reused, 0);
}

#[test]
fn config_errors_give_the_line_and_the_remedy() {
    let (folder, sweep) = (
        tempfile::tempdir().unwrap(),
        "[[sweep]]\nmodel = 'gsm'\ncausal = 1\n",
    );
    let errors = [
        String::new(),
        format!("repeat = 3\n{sweep}"),
        format!("repeats = 0\n{sweep}"),
        format!("train = '1000'\n{sweep}"),
        format!("{sweep}components = [4, -1]"),
        format!("{sweep}components = []"),
        format!("{sweep}width = 8"),
        format!("{sweep}custom = [[0, 1]]"),
        format!("{sweep}square = 32\ntrain = 1e8"),
        format!("{sweep}[[panel]]\nsweep = 'other'"),
        format!("{sweep}[[panel]]\ny = 'margin'"),
        format!("\n\n{}", sweep.replace("gsm", "gms")),
        format!("\n\n{}", sweep.replace("gsm", "analytic")),
        format!("{}estimator = 'cumulative'", sweep.replace("gsm", "mcgsm")),
        format!("{}{sweep}", FIELD.replace("0.7", "1.0")),
        format!(
            "repeats = 1000\n{sweep}components = {:?}",
            (1..=101).collect::<Vec<_>>()
        ),
        "[[sweep]]\nmodel = 'gsm'".into(),
        "[[sweep]\nmodel = 'gsm'".into(),
    ];
    insta::assert_snapshot!(
        errors
            .map(|text| config(folder.path(), &text).unwrap_err())
            .join("\n")
    );
}

/// Two decimals could round either way on another processor, so the snapshot is read back and
/// compared with a tolerance; insta only sees a table that has really moved.
fn assert_table(name: &str, table: &str) {
    let stored = std::fs::read_to_string(format!(
        "src/snapshots/mirate_tests__experiments__{name}.snap"
    ))
    .unwrap_or_default();
    let stored = stored
        .splitn(3, "---\n")
        .nth(2)
        .unwrap_or_default()
        .trim_end();
    let close = |(old, new): (&str, &str)| {
        old == new
            || old
                .parse::<f64>()
                .ok()
                .zip(new.parse::<f64>().ok())
                .is_some_and(|(old, new)| (old - new).abs() < 0.015)
    };
    let fields = |text| str::split(text, [',', '\n']);
    let unchanged = fields(stored).count() == fields(table).count()
        && fields(stored).zip(fields(table)).all(close);
    insta::assert_snapshot!(name, if unchanged { stored } else { table });
}

#[test]
fn the_figures_keep_their_numbers_at_a_small_size() {
    let folder = tempfile::tempdir().unwrap();
    for name in [
        "figure-1",
        "figure-2",
        "figure-3",
        "figure-4",
        "figure-5",
        "figure-6",
        "figure-7",
        "figure-beyond",
        "table",
    ] {
        let text = std::fs::read_to_string(format!("../configs/{name}.toml"))
            .unwrap()
            .replace("count = 10_000", "count = 100");
        let mut config = config(folder.path(), &text).unwrap().shrunk(8000, 400);
        config.name = name.into();
        let results = config.diagrams.is_empty().then(|| {
            run(&config, &folder.path().join("jobs"), None, &Silent)
                .unwrap()
                .results
                .unwrap()
        });
        let files =
            mirate_report::publish(&config, results.as_ref(), folder.path(), &Inputs::default())
                .unwrap();
        for (extension, start) in [("svg", &b"<svg"[..]), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
            .into_iter()
            .filter(|_| name != "table")
        {
            assert!(
                std::fs::read(files[0].with_extension(extension))
                    .unwrap()
                    .starts_with(start)
            );
        }
        if results.is_some() {
            let csv = std::fs::read_to_string(&files[0]).unwrap();
            assert_table(
                name,
                &csv.lines()
                    .map(|line| line.split(',').take(5).collect::<Vec<_>>().join(","))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
            assert!(
                name == "table"
                    || std::fs::read_to_string(&files[1])
                        .unwrap()
                        .contains("built-in photographs")
            );
        }
    }
}

#[test]
fn the_example_in_the_docs_runs() {
    let docs = std::fs::read_to_string("../docs/experiments.md").unwrap();
    let (folder, example) = (
        tempfile::tempdir().unwrap(),
        docs.split("```toml\n")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap(),
    );
    let config = config(folder.path(), example)
        .unwrap()
        .with_data(Vec::new())
        .shrunk(2000, 100);
    let results = run(&config, folder.path(), None, &Silent).unwrap().results;
    assert_eq!(
        mirate_report::publish(&config, results.as_ref(), folder.path(), &Inputs::default())
            .unwrap()
            .len(),
        4
    );
}
