//! Tests on the van Hateren images in the folder `MIRATE_DATA`: `cargo test -- --include-ignored`.

use mirate_analysis::ModelKind::{self, ConditionalGsm, Gaussian, Gsm, Mcgsm, Network};
use mirate_analysis::{Estimate, Options, Silent, TransformKind, discover, estimate};

use crate::simulate::quick;

/// The images of the sample that the absolute values below were measured on by independent code.
const SAMPLE_IMAGES: usize = 48;

#[test]
#[ignore = "needs van Hateren images in MIRATE_DATA"]
fn the_papers_ladder_has_its_values() {
    let result = run(&with_models(&[Gsm, ConditionalGsm]));
    assert_eq!(result.data.transform, TransformKind::Log);
    assert!(margin(&result, ConditionalGsm, Gsm) >= 0.035, "{result}");
    assert!(margin(&result, Gsm, Gaussian) > 0.3, "{result}");
    if result.images == SAMPLE_IMAGES {
        assert!((result.marginal_entropy.0 - 1.34).abs() < 0.02, "{result}");
        assert!((bound(&result, Gaussian) - 2.67).abs() < 0.02, "{result}");
        assert!((bound(&result, Gsm) - 3.12).abs() < 0.02, "{result}");
    }
}

#[test]
#[ignore = "needs van Hateren images in MIRATE_DATA"]
fn a_quick_run_beats_the_published_record() {
    let result = run(&quick());
    assert_eq!(result.model, Network);
    assert!(margin(&result, Network, ConditionalGsm) >= 0.18, "{result}");
}

#[test]
#[ignore = "needs van Hateren images in MIRATE_DATA"]
fn the_mcgsm_has_its_published_margin() {
    let result = run(&with_models(&[ConditionalGsm, Mcgsm]));
    assert!(margin(&result, Mcgsm, ConditionalGsm) >= 0.12, "{result}");
}

fn run(options: &Options) -> Estimate {
    let folder = std::env::var_os("MIRATE_DATA").expect("MIRATE_DATA must name the images");
    let sources = discover(&[folder], &options.read).unwrap();
    estimate(&sources, options, &Silent).unwrap()
}

fn with_models(models: &[ModelKind]) -> Options {
    Options {
        models: models.to_vec(),
        ..Options::default()
    }
}

fn bound(result: &Estimate, model: ModelKind) -> f64 {
    result.models[&model].redundancy.0
}

fn margin(result: &Estimate, model: ModelKind, baseline: ModelKind) -> f64 {
    bound(result, model) - bound(result, baseline)
}
