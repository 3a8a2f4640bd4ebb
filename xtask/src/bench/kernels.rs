//! The passes over patches, beside the same work in NumPy and JAX.

use anyhow::Result;
use mirate_analysis::{Effort, ModelKind};
use mirate_core::{Extent, PatchSource, Reading, Samples, Seed, Silent, Stencil};
use mirate_data::{Dataset, Patches};
use mirate_models::{
    Gsm, GsmRecipe, Mcgsm, McgsmRecipe, McgsmShape, ModelRecipe, Network, NetworkRecipe, Schedule,
    Training, Whitened,
};
use mirate_numerics::dense::{self, Write};
use mirate_numerics::{Column, ROWS};
use rayon::prelude::*;

use super::{Peers, fastest, heading, timed};

const EM_PATCHES: usize = 1_000_000;
const SCALES: usize = 10;

pub fn run(dataset: &Dataset, peers: &Peers) -> Result<()> {
    let (patches, rate) = (
        Patches::new(&dataset.select(Extent::radius(8)), Patches::STREAK),
        multiply_add_rate(),
    );
    println!("faer's dense rate: {:.0} GFLOP/s\n", 2e-9 * rate);
    heading(&[
        "work, for each patch",
        "mirate",
        "peer",
        "peer / mirate",
        "mirate / floor",
    ]);
    let report = |work: &str, ours: f64, peer: &str, theirs: f64, multiply_adds: f64| {
        println!(
            "| {work} | {:.1} ns | {peer}: {:.1} ns | {:.1} | {:.1} |",
            1e9 * ours,
            1e9 * theirs,
            theirs / ours,
            ours * rate / multiply_adds
        );
    };

    for stencil in [3, 8].map(Stencil::causal) {
        let (samples, size) = (
            Samples::draw(&patches, &stencil, EM_PATCHES, Seed::new(1)),
            stencil.size(),
        );
        let start = Whitened::new(Samples::draw(
            &patches,
            &stencil,
            EM_PATCHES / 20,
            Seed::new(2),
        ));
        let model = Gsm::fit(&start, SCALES, &Silent)?.model;
        let ours = fastest(|| model.em_pass(&samples.blocks)) / samples.count() as f64;
        let theirs = peers.seconds("numpy_em.py", &[EM_PATCHES, size, SCALES])? / EM_PATCHES as f64;
        report(
            &format!("EM pass, n = {size}, K = {SCALES}"),
            ours,
            "NumPy",
            theirs,
            GsmRecipe { scales: SCALES }.cost(size).multiply_adds as f64,
        );
    }

    let (stencil, shape) = (
        Stencil::causal(3),
        McgsmShape {
            components: 8,
            scales: 4,
            features: 24,
        },
    );
    let schedule = Schedule {
        patches: 200_000,
        batch: 4096,
        rate: 0.01,
    };
    let model = Mcgsm::fit(
        Training {
            stencil: &stencil,
            patches: &patches,
            validation: &patches,
            seed: Seed::new(3),
        },
        shape,
        schedule,
        &Silent,
    )?
    .model;
    let blocks = patches.draw_blocks(&stencil, Reading::Dithered, 1 << 19, Seed::new(4));
    let ours = fastest(|| {
        blocks
            .par_chunks(32)
            .map(|blocks| model.gradient(blocks))
            .collect::<Vec<_>>()
    }) / (blocks.len() * ROWS) as f64;
    let theirs = peers.seconds(
        "jax_mcgsm.py",
        &[
            stencil.size() - 1,
            shape.components,
            shape.scales,
            shape.features,
        ],
    )?;
    report(
        "MCGSM gradient, 8 × 4, n = 25",
        ours,
        "JAX",
        theirs,
        McgsmRecipe { shape, schedule }
            .cost(stencil.size())
            .multiply_adds as f64,
    );

    for effort in [Effort::Quick, Effort::Standard, Effort::Thorough] {
        let stencil = Stencil::half_disc(effort.radius(ModelKind::Network));
        let recipe = effort.pick(NetworkRecipe::by_effort(stencil.size(), 1 << 40));
        let NetworkRecipe {
            shape, schedule, ..
        } = recipe;
        let multiply_adds = recipe.cost(stencil.size()).multiply_adds as f64;
        let schedule = Schedule {
            patches: (4.0 * rate / multiply_adds) as usize,
            ..schedule
        };
        // The two folds train side by side, as in an estimate. Gathering and validation are timed too.
        let fit = |fold| {
            Network::fit(
                Training {
                    stencil: &stencil,
                    patches: &patches,
                    validation: &patches,
                    seed: Seed::new(fold),
                },
                shape,
                schedule,
                &Silent,
            )
        };
        let ours = timed(|| rayon::join(|| fit(0), || fit(1))).1 / (2 * schedule.patches) as f64;
        let theirs = peers.seconds(
            "jax_network.py",
            &[
                stencil.size() + 13,
                shape.width,
                shape.depth,
                shape.components,
                schedule.batch,
            ],
        )?;
        report(
            &format!("network training, {}", effort.name()),
            ours,
            "JAX",
            theirs,
            multiply_adds,
        );
    }
    Ok(())
}

/// The multiply-adds a second of faer's dense product, in cache and on all threads.
pub fn multiply_add_rate() -> f64 {
    const WIDTH: usize = 128;
    const REPEATS: usize = 100;
    let work = |_| {
        let (input, mut output, weights) = (
            vec![Column::filled(0.5); WIDTH],
            Column::zeros(WIDTH),
            vec![0.5; WIDTH * WIDTH],
        );
        (0..REPEATS).for_each(|_| dense::forward(&mut output, Write::Replace, &input, &weights));
    };
    (rayon::current_num_threads() * REPEATS * ROWS * WIDTH * WIDTH) as f64
        / fastest(|| rayon::broadcast(|context| work(context.index())))
}
