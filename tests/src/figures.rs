//! The configs of the paper's figures and of the docs, at a small size.

use std::fs;
use std::path::{Path, PathBuf};

use mirate_analysis::{Inputs, Silent};
use mirate_experiment::{Config, run};
use mirate_test_support::snapshot::within_tolerance;

use crate::experiments::{config, write_squares};
use crate::simulate::{mapped, markov};

const CONFIGS: [&str; 10] = [
    "figure-1",
    "figure-2",
    "figure-3",
    "figure-4",
    "figure-5",
    "figure-6",
    "figure-7",
    "figure-beyond",
    "scale",
    "table",
];

/// How each kind of drawing starts.
const SIGNATURES: [(&str, &[u8]); 3] = [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")];

#[test]
fn the_figures_keep_their_numbers_at_a_small_size() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for name in CONFIGS {
        let text = fs::read_to_string(format!("../configs/{name}.toml")).unwrap();
        let text = text.replace("count = 10_000", "count = 200");
        let mut config = config(folder, &text).unwrap().shrunk(8000, 400);
        config.name = name.into();
        run_and_publish(&config, folder);

        let read = |extension| fs::read(folder.join(name).with_extension(extension)).unwrap();
        let read_text = |extension| String::from_utf8(read(extension)).unwrap();
        let has_drawing = name != "table";
        let has_numbers = config.diagrams.is_empty();
        if has_drawing {
            for (extension, signature) in SIGNATURES {
                assert!(read(extension).starts_with(signature), "{name}.{extension}");
            }
        }
        if has_numbers {
            assert_table(name, &read_text("csv"));
        }
        if has_drawing && has_numbers {
            for statement in ["built-in photographs", "Transform: ", "--quick"] {
                assert!(read_text("svg").contains(statement), "{name}: {statement}");
            }
        }
    }
}

#[test]
fn the_examples_in_the_docs_run() {
    let docs = fs::read_to_string("../docs/experiments.md").unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (name, seed) in [("photos", 1), ("city", 2), ("forest", 3)] {
        let images = mapped(&markov(4, 48, [0.7, 0.6], seed), f64::exp);
        write_squares(&folder.path().join(name), &images);
    }
    let examples: Vec<&str> = docs.split("```toml\n").skip(1).collect();
    assert_eq!(examples.len(), 2);
    for from_example in examples {
        let (example, _) = from_example.split_once("```").unwrap();
        let config = config(folder.path(), example).unwrap().shrunk(2000, 100);
        assert_eq!(run_and_publish(&config, folder.path()).len(), 4);
    }
}

fn run_and_publish(config: &Config, folder: &Path) -> Vec<PathBuf> {
    let mut results = None;
    if config.diagrams.is_empty() {
        results = run(config, &folder.join("jobs"), None, &Silent)
            .unwrap()
            .results;
    }
    mirate_report::publish(config, results.as_ref(), folder, &Inputs::default()).unwrap()
}

/// Holds the columns up to the bound to their snapshot.
fn assert_table(name: &str, csv: &str) {
    let mut table = String::new();
    for line in csv.lines() {
        let fields: Vec<&str> = line.split(',').take(5).collect();
        table += &fields.join(",");
        table.push('\n');
    }
    let snapshot = format!("src/snapshots/mirate_tests__figures__{name}.snap");
    insta::assert_snapshot!(name, within_tolerance(&snapshot, &table, 0.015));
}
