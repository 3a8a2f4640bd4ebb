//! The passes over patches, for spotting regressions. `cargo xtask bench` sets them beside peers.

use criterion::{Criterion, Throughput};
use mirate_core::{Block, Conditional, PatchSource, Reading, Samples, Seed, Silent, Stencil};
use mirate_models::{Gsm, Mcgsm, McgsmShape, Network, NetworkShape, Schedule, Training, Whitened};
use mirate_numerics::ROWS;
use rand::RngExt;

/// Random walks of varying step size.
struct Walks;

impl PatchSource for Walks {
    fn available(&self) -> usize {
        1 << 30
    }

    fn draw(&self, seed: Seed, block: &mut Block) {
        let mut rng = seed.rng();
        for row in 0..ROWS {
            let (mut value, step) = (0.0, rng.random_range(-2f32..2.0).exp());
            for column in &mut block.pixels {
                value += rng.random_range(-step..step);
                column[row] = value;
            }
        }
        block.len = ROWS;
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("patches");
    let (count, seed) = (64 * ROWS, Seed::new(1));
    group.throughput(Throughput::Elements(count as u64));
    for stencil in [3, 8].map(Stencil::causal) {
        let samples = Samples::draw(&Walks, &stencil, count, seed);
        let model = Gsm::fit(&Whitened::new(samples.clone()), 10, &Silent)
            .unwrap()
            .model;
        group.bench_function(format!("EM pass, n = {}", stencil.size()), |bencher| {
            bencher.iter(|| model.em_pass(&samples.blocks))
        });
    }

    let (stencil, schedule) = (
        Stencil::causal(3),
        Schedule {
            patches: count,
            batch: ROWS,
            rate: 0.01,
        },
    );
    let training = Training {
        stencil: &stencil,
        patches: &Walks,
        validation: &Walks,
        seed,
    };
    let mcgsm = Mcgsm::fit(
        training,
        McgsmShape {
            components: 8,
            scales: 4,
            features: 24,
        },
        schedule,
        &Silent,
    )
    .unwrap()
    .model;
    let blocks = Walks.draw_blocks(&stencil, Reading::Dithered, count, seed);
    group.bench_function("MCGSM gradient", |bencher| {
        bencher.iter(|| mcgsm.gradient(&blocks))
    });

    let shape = NetworkShape {
        width: 48,
        depth: 3,
        components: 4,
    };
    let network = Network::fit(training, shape, schedule, &Silent)
        .unwrap()
        .model
        .with_adaptation(1e-4);
    let blocks = Walks.draw_blocks(&stencil, Reading::Centres, count, seed);
    let scan = || {
        let mut scorer = network.scorer();
        for block in &blocks {
            std::hint::black_box(scorer.predict(block).score(block));
            scorer.learn(block);
        }
    };
    group.bench_function("network scoring, adapting", |bencher| bencher.iter(scan));
    group.finish();
    criterion.final_summary();
}
