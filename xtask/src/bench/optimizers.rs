//! How long EM and each conditional optimiser take to converge.

use anyhow::Result;
use mirate_core::{Bits, Extent, Samples, Seed, Silent, Stencil};
use mirate_data::{Dataset, Patches};
use mirate_models::{ConditionalGsm, ConditionalOptions, Gsm, Optimizer, Step, Whitened};

use super::{heading, timed};

const PATCHES: usize = 300_000;
const MAX_PASSES: usize = 300;

/// A fit has arrived when its validation score is within this many bits of the best of any fit.
const NEAR: f64 = 0.002;

pub fn run(dataset: &Dataset) -> Result<()> {
    let stencil = Stencil::causal(3);
    let patches = Patches::new(&dataset.select(Extent::radius(3)), 1);
    let data = Whitened::new(Samples::draw(&patches, &stencil, PATCHES, Seed::new(1)));
    let validation = Samples::draw(&patches, &stencil, PATCHES / 4, Seed::new(2));
    let count = data.samples().count();

    let (joint, seconds) = timed(|| Gsm::fit(&data, 10, &Silent));
    let joint = joint?;
    let passes = joint.trace.last().map_or(0, |step| step.patches) as f64 / count as f64;
    println!(
        "n = 25, K = 10, {PATCHES} patches. EM converges in {passes:.1} passes and {seconds:.3} s.\n"
    );

    let mut runs = Vec::new();
    for optimizer in [Optimizer::Lbfgs, Optimizer::Qn2, Optimizer::Cem] {
        let options = ConditionalOptions {
            optimizer,
            max_passes: MAX_PASSES,
        };
        let data = data.clone();
        let validation = validation.clone();
        let (fit, seconds) =
            timed(|| ConditionalGsm::fit(&joint.model, data, validation, options, &Silent));
        runs.push(Run {
            optimizer,
            seconds,
            points: points(&fit?.trace, count),
        });
    }
    heading(&[
        "optimiser",
        &format!("to within {NEAR} bit of the best"),
        "until it stops",
        "held-out gain over the joint fit",
    ]);
    let best_gain = runs.iter().map(Run::best_gain).fold(0.0, f64::max);
    for run in &runs {
        run.print(best_gain);
    }
    Ok(())
}

/// One optimiser's fit.
struct Run {
    optimizer: Optimizer,
    seconds: f64,
    points: Vec<Point>,
}

struct Point {
    passes: usize,
    /// Bits on the validation patches, over the start.
    gain: f64,
}

fn points(trace: &[Step], training_patches: usize) -> Vec<Point> {
    let score = |step: &Step| step.validation.unwrap_or(f64::NAN);
    let points = trace.iter().map(|step| Point {
        passes: step.patches / training_patches,
        gain: Bits::from_nats(score(step) - score(&trace[0])).0,
    });
    points.collect()
}

impl Run {
    fn best_gain(&self) -> f64 {
        self.points
            .iter()
            .map(|point| point.gain)
            .fold(0.0, f64::max)
    }

    fn print(&self, best_of_all: f64) {
        let all_passes = self.points.last().map_or(1, |point| point.passes);
        let describe = |passes: usize| {
            let seconds = self.seconds * passes as f64 / all_passes as f64;
            format!("{passes} passes, {seconds:.2} s")
        };
        let arrival = self
            .points
            .iter()
            .find(|point| point.gain >= best_of_all - NEAR);
        println!(
            "| {:?} | {} | {} | {:.4} bit |",
            self.optimizer,
            arrival.map_or("never".into(), |point| describe(point.passes)),
            describe(all_passes),
            self.best_gain()
        );
    }
}
