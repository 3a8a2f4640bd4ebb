//! Tests on van Hateren images, which run when `MIRATE_DATA` names a folder of them.

use mirate_analysis::{Estimate, ModelKind, Options, Silent, TransformKind, discover, estimate};

use crate::simulate::quick;

/// The images of the sample that the absolute values below were measured on by independent code.
const SAMPLE_IMAGES: usize = 48;

fn run(options: Options) -> Option<Estimate> {
    let Some(folder) = std::env::var_os("MIRATE_DATA") else {
        eprintln!("skipped: MIRATE_DATA is not set");
        return None;
    };
    Some(
        estimate(
            &discover(&[folder], &options.read).unwrap(),
            &options,
            &Silent,
        )
        .unwrap(),
    )
}

#[test]
fn the_papers_ladder_has_its_values() {
    let Some(result) = run(Options {
        models: vec![ModelKind::Gsm, ModelKind::ConditionalGsm],
        ..Options::default()
    }) else {
        return;
    };
    let [gaussian, gsm, conditional] = [
        ModelKind::Gaussian,
        ModelKind::Gsm,
        ModelKind::ConditionalGsm,
    ]
    .map(|kind| result.models[&kind].redundancy.0);
    assert!(
        result.data.transform == TransformKind::Log
            && conditional - gsm >= 0.035
            && gsm - gaussian > 0.3,
        "{result}"
    );
    if result.images == SAMPLE_IMAGES {
        for (found, expected) in [
            (result.marginal_entropy.0, 1.34),
            (gaussian, 2.67),
            (gsm, 3.12),
        ] {
            assert!((found - expected).abs() < 0.02, "{result}");
        }
    }
}

#[test]
fn a_quick_run_beats_the_published_record() {
    let Some(result) = run(quick()) else { return };
    assert!(
        result.model == ModelKind::Network
            && (result.redundancy - result.models[&ModelKind::ConditionalGsm].redundancy).0 >= 0.18,
        "{result}"
    );
}

#[test]
fn the_mcgsm_has_its_published_margin() {
    let Some(result) = run(Options {
        models: vec![ModelKind::ConditionalGsm, ModelKind::Mcgsm],
        ..Options::default()
    }) else {
        return;
    };
    assert!(
        (result.models[&ModelKind::Mcgsm].redundancy
            - result.models[&ModelKind::ConditionalGsm].redundancy)
            .0
            >= 0.12,
        "{result}"
    );
}
