//! The passes over patches, for spotting regressions. `cargo xtask bench` sets them beside peers.

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use mirate_core::{Block, Conditional, PatchSource, Reading, Samples, Seed, Silent, Stencil};
use mirate_models::{
    Gsm, Mcgsm, McgsmShape, Network, NetworkRecipe, NetworkShape, Schedule, Training, Whitened,
};
use mirate_numerics::ROWS;
use rand::RngExt;

const PATCHES: usize = 64 * ROWS;

const SCHEDULE: Schedule = Schedule {
    patches: PATCHES,
    batch: ROWS,
    rate: 0.01,
};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("patches");
    group.throughput(Throughput::Elements(PATCHES as u64));
    let training = Training {
        stencil: &Stencil::causal(3),
        patches: &Walks,
        validation: &Walks,
        seed: Seed::new(1),
    };
    em_pass(&mut group, &Stencil::causal(3));
    em_pass(&mut group, &Stencil::causal(8));
    mcgsm_gradient(&mut group, training);
    network_scoring(&mut group, training);
    group.finish();
    criterion.final_summary();
}

fn em_pass(group: &mut BenchmarkGroup<WallTime>, stencil: &Stencil) {
    let samples = Samples::draw(&Walks, stencil, PATCHES, Seed::new(1));
    let fit = Gsm::fit(&Whitened::new(samples.clone()), 10, &Silent).unwrap();
    group.bench_function(format!("EM pass, n = {}", stencil.size()), |bencher| {
        bencher.iter(|| fit.model.em_pass(&samples.blocks))
    });
}

fn mcgsm_gradient(group: &mut BenchmarkGroup<WallTime>, training: Training) {
    let shape = McgsmShape {
        components: 8,
        scales: 4,
        features: 24,
    };
    let fit = Mcgsm::fit(training, shape, SCHEDULE, &Silent).unwrap();
    let blocks = Walks.draw_blocks(training.stencil, Reading::Dithered, PATCHES, training.seed);
    group.bench_function("MCGSM gradient", |bencher| {
        bencher.iter(|| fit.model.gradient(&blocks))
    });
}

fn network_scoring(group: &mut BenchmarkGroup<WallTime>, training: Training) {
    let shape = NetworkShape {
        width: 48,
        depth: 3,
        components: 4,
    };
    let recipe = NetworkRecipe {
        shape,
        schedule: SCHEDULE,
        adaptation: 1e-4,
        surroundings: false,
        prior: false,
    };
    let network = Network::fit(training, training.patches, recipe, &Silent)
        .unwrap()
        .model;
    let blocks = Walks.draw_blocks(training.stencil, Reading::Centres, PATCHES, training.seed);
    group.bench_function("network scoring, adapting", |bencher| {
        bencher.iter(|| score_and_learn(&network, &blocks))
    });
}

fn score_and_learn(network: &Network, blocks: &[Block]) {
    let mut scorer = network.scorer();
    for block in blocks {
        std::hint::black_box(scorer.predict(block).score(block));
        scorer.learn(block);
    }
}

/// Random walks of varying step size.
struct Walks;

impl PatchSource for Walks {
    fn available(&self) -> usize {
        1 << 30
    }

    fn draw(&self, seed: Seed, block: &mut Block) {
        let mut rng = seed.rng();
        for row in 0..ROWS {
            let step = rng.random_range(-2f32..2.0).exp();
            let mut value = 0.0;
            for column in &mut block.pixels {
                value += rng.random_range(-step..step);
                column[row] = value;
            }
        }
        block.len = ROWS;
    }
}
