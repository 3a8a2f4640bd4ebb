//! `bench`: times side by side, as Markdown tables. Run it on an idle machine.

mod codec;
mod formats;
mod inputs;
mod kernels;
mod optimizers;
mod peers;
mod python;
mod workloads;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use mirate_analysis::{ReadOptions, Silent, demo, discover};
use mirate_core::{Extent, Seed};
use mirate_data::{Dataset, Index, Multichannel, TransformKind};

use peers::Peers;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// EM, the MCGSM, the network and the nearest neighbour, beside NumPy, JAX and scikit-learn.
    Kernels,
    /// Time to convergence of EM and of each conditional optimiser.
    Optimizers,
    /// Code length and time, beside JPEG XL.
    Codec,
    /// Whole jobs on generated inputs, beside their floors.
    Workloads,
    /// Each format's reader, beside Python's.
    Formats,
    /// The Python package's calls, beside Rust's.
    Python,
}

pub fn run(
    parts: &[Part],
    data: Option<PathBuf>,
    options: &ReadOptions,
    python: Option<PathBuf>,
    scale: usize,
) -> Result<()> {
    let sources = match data {
        Some(folder) => discover(&[folder], options)?,
        None => demo(),
    };

    let index = Index::new(&sources, options, &Silent)?;
    let images = Multichannel::load(
        index,
        Dataset::DEFAULT_BUDGET,
        Extent::radius(8),
        Seed::new(0),
        &Silent,
    )?;
    let dataset = images
        .under(TransformKind::Log, Default::default())?
        .channels
        .remove(0);
    let threads = rayon::current_num_threads();
    println!("{threads} threads, {} images", dataset.images.len());
    let peers = |packages: &[&str]| Peers::new(python.clone(), packages);
    let own_package = crate::workspace("crates").join("python");
    for part in Part::value_variants() {
        if !parts.is_empty() && !parts.contains(part) {
            continue;
        }
        println!();
        match part {
            Part::Kernels => kernels::run(&dataset, &peers(&["numpy", "jax", "scikit-learn"])?)?,
            Part::Python => python::run(&Peers::new(python.clone(), &[&own_package])?)?,
            Part::Optimizers => optimizers::run(&dataset)?,
            Part::Codec => codec::run(&sources, options, &peers(&codec::PACKAGES)?)?,
            Part::Formats => formats::run(&peers(&formats::PACKAGES)?)?,
            Part::Workloads => workloads::run(scale)?,
        }
    }
    Ok(())
}

/// A result, and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// The least seconds of five tries. The peers are timed the same way.
fn fastest<T>(mut work: impl FnMut() -> T) -> f64 {
    (0..5)
        .map(|_| timed(|| std::hint::black_box(work())).1)
        .fold(f64::MAX, f64::min)
}

fn heading(columns: &[&str]) {
    println!("| {} |", columns.join(" | "));
    println!("|{}", "---|".repeat(columns.len()));
}
