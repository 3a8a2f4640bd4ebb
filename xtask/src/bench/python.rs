//! Each call of the Python package, beside the same call in Rust.

use anyhow::Result;
use mirate_analysis::{Effort, Options, Silent, compare, discover, estimate, fit};

use super::inputs::float_arrays;
use super::{Peers, heading, timed};

const FILES: usize = 50;

pub fn run(peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let options = Options {
        effort: Effort::Quick,
        ..Options::default()
    };
    float_arrays(folder.path(), FILES)?;
    let sources = discover(&[folder.path()], &options.read)?;
    let (_, estimating) = timed(|| estimate(&sources, &options, &Silent));
    let (_, comparing) = timed(|| compare(&sources, &sources, false, &options, &Silent));
    let (model, fitting) = timed(|| fit(&sources, &options, &Silent));
    let model = model?;
    let (_, scoring) = timed(|| model.score(&sources, &Default::default(), None, &Silent));
    let (_, sampling) = timed(|| model.sample(1024, 1024, 0, &Silent));
    let calls = [
        ("estimate, from a folder", estimating),
        ("estimate, from arrays", estimating),
        ("compare", comparing),
        ("fit", fitting),
        ("score", scoring),
        ("sample", sampling),
    ];
    let printed = peers.run("python_calls.py", [folder.path()])?;
    heading(&["call", "Rust, seconds", "Python, seconds", "Python / Rust"]);
    for ((call, rust), line) in calls.into_iter().zip(printed.lines()) {
        let python: f64 = line.parse()?;
        let ratio = python / rust;
        println!("| {call} | {rust:.2} | {python:.2} | {ratio:.2} |");
    }
    Ok(())
}
