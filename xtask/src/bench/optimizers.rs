//! How long EM and each conditional optimiser take to converge.

use anyhow::Result;
use mirate_core::{Bits, Extent, Samples, Seed, Silent, Stencil};
use mirate_data::{Dataset, Patches};
use mirate_models::{ConditionalGsm, ConditionalOptions, Gsm, Optimizer, Whitened};

use super::{heading, timed};

const PATCHES: usize = 300_000;
const MAX_PASSES: usize = 300;

/// A fit has arrived when its validation score is within this many bits of the best of any fit.
const NEAR: f64 = 0.002;

pub fn run(dataset: &Dataset) -> Result<()> {
    let (stencil, patches) = (
        Stencil::causal(3),
        Patches::new(&dataset.select(Extent::radius(3)), 1),
    );
    let (data, validation) = (
        Whitened::new(Samples::draw(&patches, &stencil, PATCHES, Seed::new(1))),
        Samples::draw(&patches, &stencil, PATCHES / 4, Seed::new(2)),
    );
    let (joint, seconds) = timed(|| Gsm::fit(&data, 10, &Silent));
    let (joint, count) = (joint?, data.samples().count() as f64);
    println!(
        "n = 25, K = 10, {PATCHES} patches. EM converges in {:.1} passes and {seconds:.3} s.\n",
        joint.trace.last().map_or(0, |step| step.patches) as f64 / count
    );

    let mut fits = Vec::new();
    for optimizer in [Optimizer::Lbfgs, Optimizer::Qn2, Optimizer::Cem] {
        let options = ConditionalOptions {
            optimizer,
            max_passes: MAX_PASSES,
        };
        let (fit, seconds) = timed(|| {
            ConditionalGsm::fit(
                &joint.model,
                data.clone(),
                validation.clone(),
                options,
                &Silent,
            )
        });
        let trace = fit?.trace;
        let gain = |step: &mirate_models::Step| {
            Bits::from_nats(
                step.validation.unwrap_or(f64::NAN) - trace[0].validation.unwrap_or(f64::NAN),
            )
            .0
        };
        fits.push((
            optimizer,
            seconds,
            trace
                .iter()
                .map(|step| (step.patches as f64 / count, gain(step)))
                .collect::<Vec<_>>(),
        ));
    }
    let top = |trace: &[(f64, f64)]| trace.iter().map(|step| step.1).fold(0.0, f64::max);
    let best = fits.iter().map(|fit| top(&fit.2)).fold(0.0, f64::max);
    heading(&[
        "optimiser",
        &format!("to within {NEAR} bit of the best"),
        "until it stops",
        "held-out gain over the joint fit",
    ]);
    for (optimizer, seconds, trace) in &fits {
        let passes = trace.last().map_or(1.0, |step| step.0);
        let near = trace.iter().find(|step| step.1 >= best - NEAR);
        let near = near.map_or("never".into(), |step| {
            format!("{} passes, {:.2} s", step.0, seconds * step.0 / passes)
        });
        println!(
            "| {optimizer:?} | {near} | {passes} passes, {seconds:.2} s | {:.4} bit |",
            top(trace)
        );
    }
    Ok(())
}
