//! Each call of the Python package, beside the same call in Rust.

use anyhow::Result;
use mirate_analysis::{Effort, Options, Silent, compare, discover, estimate, fit};

use super::inputs::float_arrays;
use super::{Peers, heading, timed};

const FILES: usize = 50;

pub fn run(peers: &Peers) -> Result<()> {
    let (folder, options) = (
        tempfile::tempdir()?,
        Options {
            effort: Effort::Quick,
            ..Options::default()
        },
    );
    float_arrays(folder.path(), FILES)?;
    let sources = discover(&[folder.path()], &options.read)?;
    let estimating = timed(|| estimate(&sources, &options, &Silent)).1;
    let comparing = timed(|| compare(&sources, &sources, false, &options, &Silent)).1;
    let (model, fitting) = timed(|| fit(&sources, &options, &Silent));
    let model = model?;
    let calls = [
        ("estimate, from a folder", estimating),
        ("estimate, from arrays", estimating),
        ("compare", comparing),
        ("fit", fitting),
        (
            "score",
            timed(|| model.score(&sources, &options.read, None, &Silent)).1,
        ),
        ("sample", timed(|| model.sample(1024, 1024, 0, &Silent)).1),
    ];
    heading(&["call", "Rust, seconds", "Python, seconds", "Python / Rust"]);
    for ((call, ours), line) in calls
        .into_iter()
        .zip(peers.run("python_calls.py", [folder.path()])?.lines())
    {
        let theirs: f64 = line.parse()?;
        println!(
            "| {call} | {ours:.2} | {theirs:.2} | {:.2} |",
            theirs / ours
        );
    }
    Ok(())
}
