//! The passes over patches, beside the same work in NumPy and JAX.

use anyhow::Result;
use mirate_analysis::{Effort, ModelKind};
use mirate_core::{
    Block, Conditional, Extent, Joint, PatchSource, Reading, Samples, Seed, Silent, Stencil,
};
use mirate_data::{Dataset, Patches};
use mirate_models::{
    Gsm, GsmRecipe, Mcgsm, McgsmRecipe, McgsmShape, ModelRecipe, NearestNeighbour, Network,
    NetworkRecipe, Schedule, Training, Whitened,
};
use mirate_numerics::dense::{self, Write};
use mirate_numerics::{Column, ROWS};
use rayon::prelude::*;

use super::{Peers, fastest, heading, timed};

const EM_PATCHES: usize = 1_000_000;
const SCALES: usize = 10;

pub fn run(dataset: &Dataset, peers: &Peers) -> Result<()> {
    let selection = dataset.select(Extent::radius(8));
    let bench = Bench {
        patches: &Patches::new(&selection, Patches::STREAK),
        streaks: &Patches::new(&selection, Patches::LONG_STREAK),
        rows: &Patches::new(&selection, ROWS),
        peers,
        dense_rate: multiply_add_rate(),
    };
    println!(
        "faer's dense rate: {:.0} GFLOP/s\n",
        2e-9 * bench.dense_rate
    );
    heading(&[
        "work, for each patch",
        "mirate",
        "peer",
        "peer / mirate",
        "mirate / floor",
    ]);
    for radius in [3, 8] {
        bench.print(bench.em_pass(&Stencil::causal(radius))?);
    }
    bench.print(bench.mcgsm_gradient()?);
    bench.print(bench.nearest_neighbour()?);
    for effort in [Effort::Quick, Effort::Standard, Effort::Thorough] {
        for timing in bench.network(effort)? {
            bench.print(timing);
        }
    }
    Ok(())
}

struct Bench<'a> {
    patches: &'a dyn PatchSource,
    /// As the network is trained, and as it scores.
    streaks: &'a dyn PatchSource,
    rows: &'a dyn PatchSource,
    peers: &'a Peers,
    /// Multiply-adds a second.
    dense_rate: f64,
}

/// One line of the table. Times and counts are for one patch.
struct Timing {
    work: String,
    seconds: f64,
    peer: &'static str,
    peer_seconds: f64,
    multiply_adds: usize,
}

impl Bench<'_> {
    fn em_pass(&self, stencil: &Stencil) -> Result<Timing> {
        let size = stencil.size();
        let samples = Samples::draw(self.patches, stencil, EM_PATCHES, Seed::new(1));
        let few = Samples::draw(self.patches, stencil, EM_PATCHES / 20, Seed::new(2));
        let model = Gsm::fit(&Whitened::new(few), SCALES, &Silent)?.model;
        let seconds = fastest(|| model.em_pass(&samples.blocks));
        let peer_seconds = self
            .peers
            .seconds("numpy_em.py", &[EM_PATCHES, size, SCALES])?;
        Ok(Timing {
            work: format!("EM pass, n = {size}, K = {SCALES}"),
            seconds: seconds / samples.count() as f64,
            peer: "NumPy",
            peer_seconds: peer_seconds / EM_PATCHES as f64,
            multiply_adds: GsmRecipe { scales: SCALES }.cost(size).multiply_adds,
        })
    }

    fn mcgsm_gradient(&self) -> Result<Timing> {
        const PATCHES: usize = 1 << 19;
        let stencil = Stencil::causal(3);
        let size = stencil.size();
        let shape = McgsmShape {
            components: 8,
            scales: 4,
            features: 24,
        };
        let schedule = Schedule {
            patches: 200_000,
            batch: 4096,
            rate: 0.01,
        };
        let model = Mcgsm::fit(self.training(&stencil, 3), shape, schedule, &Silent)?.model;
        let blocks = self
            .patches
            .draw_blocks(&stencil, Reading::Dithered, PATCHES, Seed::new(4));
        let seconds = fastest(|| {
            let gradients = blocks.par_chunks(32).map(|part| model.gradient(part));
            gradients.collect::<Vec<_>>()
        });
        let arguments = [size - 1, shape.components, shape.scales, shape.features];
        Ok(Timing {
            work: "MCGSM gradient, 8 × 4, n = 25".into(),
            seconds: seconds / PATCHES as f64,
            peer: "JAX",
            peer_seconds: self.peers.seconds("jax_mcgsm.py", &arguments)?,
            multiply_adds: McgsmRecipe { shape, schedule }.cost(size).multiply_adds,
        })
    }

    /// The two folds train side by side, as in an estimate. Gathering and validation are timed too.
    fn nearest_neighbour(&self) -> Result<Timing> {
        const REFERENCES: usize = 1 << 17;
        const QUERIES: usize = 1 << 12;
        let stencil = Stencil::square(8);
        let size = stencil.size();
        let references = Samples::draw(self.patches, &stencil, REFERENCES, Seed::new(5));
        let queries = Samples::draw(self.patches, &stencil, QUERIES, Seed::new(6));
        let model = NearestNeighbour::new(references, REFERENCES, self.patches.available(), false);
        Ok(Timing {
            work: format!("nearest of 2¹⁷ patches, n = {size}"),
            seconds: fastest(|| queries.mean(|x| model.log_density(x))) / QUERIES as f64,
            peer: "scikit-learn",
            peer_seconds: self
                .peers
                .seconds("sklearn_neighbours.py", &[size, REFERENCES, QUERIES])?,
            multiply_adds: size * REFERENCES,
        })
    }

    /// Training, and then scoring.
    fn network(&self, effort: Effort) -> Result<[Timing; 2]> {
        const SECONDS_AT_THE_DENSE_RATE: f64 = 3.0;
        let kind = ModelKind::Network;
        let stencil = kind.stencil(effort.radius(kind));
        let recipe = effort.pick(NetworkRecipe::by_effort(stencil.size(), 1 << 40));
        let multiply_adds = recipe.cost(stencil.size()).multiply_adds;
        let shape = recipe.shape;
        let schedule = Schedule {
            patches: (SECONDS_AT_THE_DENSE_RATE * self.dense_rate) as usize / multiply_adds,
            ..recipe.schedule
        };
        let fit = |fold| {
            Network::fit(
                self.training(&stencil, fold),
                self.streaks,
                NetworkRecipe { schedule, ..recipe },
                &Silent,
            )
        };
        let ((fitted, _), training) = timed(|| rayon::join(|| fit(0), || fit(1)));
        let network = fitted?.model;
        let score = |image| self.score(&network, &stencil, schedule.patches, Seed::new(image));
        let (_, scoring) = timed(|| rayon::join(|| score(0), || score(1)));
        let timing = |work: &str, seconds: f64, batch: usize| -> Result<Timing> {
            let inputs = recipe.input_count(&stencil);
            let candidates = mirate_core::Surroundings::candidate_count(&stencil);
            let arguments = [
                inputs,
                shape.width,
                shape.depth,
                shape.components,
                candidates,
                batch,
            ];
            Ok(Timing {
                work: format!("network {work}, {}", effort.name()),
                seconds: seconds / (2 * schedule.patches) as f64,
                peer: "JAX",
                peer_seconds: self.peers.seconds("jax_network.py", &arguments)?,
                multiply_adds,
            })
        };
        Ok([
            timing("training", training, schedule.batch)?,
            timing("scoring", scoring, ROWS)?,
        ])
    }

    /// The summed log score of some pixels, with a step after each block.
    fn score(&self, network: &Network, stencil: &Stencil, pixels: usize, seed: Seed) -> f64 {
        let mut scorer = network.scorer();
        let mut block = Block::new(stencil, network.reading());
        let mut sum = 0.0;
        for number in 0..pixels.div_ceil(ROWS) {
            self.rows.draw(seed.index(number as u64), &mut block);
            sum += scorer.predict(&block).score(&block).total(ROWS);
            scorer.learn(&block);
        }
        sum
    }

    fn training<'a>(&'a self, stencil: &'a Stencil, seed: u64) -> Training<'a> {
        Training {
            stencil,
            patches: self.patches,
            validation: self.patches,
            seed: Seed::new(seed),
        }
    }

    fn print(&self, timing: Timing) {
        let floor = timing.multiply_adds as f64 / self.dense_rate;
        println!(
            "| {} | {:.1} ns | {}: {:.1} ns | {:.1} | {:.1} |",
            timing.work,
            1e9 * timing.seconds,
            timing.peer,
            1e9 * timing.peer_seconds,
            timing.peer_seconds / timing.seconds,
            timing.seconds / floor
        );
    }
}

/// The multiply-adds a second of faer's dense product, in cache and on all threads.
pub fn multiply_add_rate() -> f64 {
    const WIDTH: usize = 128;
    const REPEATS: usize = 100;
    fn multiply() {
        let input = vec![Column::filled(0.5); WIDTH];
        let weights = vec![0.5; WIDTH * WIDTH];
        let mut output = Column::zeros(WIDTH);
        for _ in 0..REPEATS {
            dense::forward(&mut output, Write::Replace, &input, &weights);
        }
    }
    let seconds = fastest(|| rayon::broadcast(|_| multiply()));
    let multiply_adds = rayon::current_num_threads() * REPEATS * ROWS * WIDTH * WIDTH;
    multiply_adds as f64 / seconds
}
