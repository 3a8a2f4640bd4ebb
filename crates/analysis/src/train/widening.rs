//! Wider neighbourhoods for very smooth data, whose best linear predictor reaches far.

use mirate_core::{Extent, Interrupted, PatchSource, Seed, Silent};
use mirate_data::{Dataset, Fold, Patches, Region, Selection};
use mirate_estimators::Total;

use super::Fitter;
use crate::evaluate::TestPatches;
use crate::{Effort, ModelKind};

/// The paper's radius, and those that are tried after it.
const RADII: [usize; 3] = [3, 5, MAX_SMOOTH_RADIUS];
pub(super) const MAX_SMOOTH_RADIUS: usize = 8;

/// The nats a pixel that a Gaussian must gain on validation rows by each step.
const MIN_GAIN: f64 = 0.1;

/// The most patches that it is fitted to and validated on, and the most images that those come from.
const TRAINING_PATCHES: usize = 30_000;
const VALIDATION_PATCHES: usize = 10_000;
const MAX_IMAGES: usize = 256;

/// The radius, up to `limit`, past which a Gaussian gains little, if that is wider than the paper's.
pub(super) fn smooth_radius(
    dataset: &Dataset,
    limit: usize,
    seed: Seed,
) -> Result<Option<usize>, Interrupted> {
    let fold = Fold::of_rows(&dataset.images, MAX_IMAGES, seed);
    let mut widest = None;
    for &[narrow, wide] in RADII.array_windows().take_while(|[_, wide]| *wide <= limit) {
        let patches = |regions: &[Region]| {
            let selection = Selection::new(
                &dataset.images,
                regions.iter().cloned(),
                Extent::radius(wide),
            );
            Patches::new(&selection, Patches::STREAK)
        };
        let training = patches(&fold.training);
        let validation = patches(&fold.validation);
        let needed = ModelKind::Gsm
            .facts()
            .pixels_needed(ModelKind::Gsm.stencil(wide).size());
        if training.available() < needed || validation.available() == 0 {
            break;
        }
        let score = |radius| log_score(radius, &training, &validation, seed);
        let (before, after) = rayon::join(|| score(narrow), || score(wide));
        if after? - before? < MIN_GAIN {
            break;
        }
        widest = Some(wide);
    }
    Ok(widest)
}

fn log_score(
    radius: usize,
    training: &Patches,
    validation: &Patches,
    seed: Seed,
) -> Result<f64, Interrupted> {
    let stencil = ModelKind::Gaussian.stencil(radius);
    let recipe = Effort::Quick.recipe(ModelKind::Gaussian, &stencil, TRAINING_PATCHES);
    let mut fitter = Fitter::new(training, validation, TRAINING_PATCHES, seed);
    let model = fitter.conditional(&stencil, &recipe, &Silent)?.model;
    let patches = TestPatches::draw(
        validation,
        &stencil,
        VALIDATION_PATCHES,
        seed.child("validation"),
    );
    let total: Total = patches.score_conditional(&model).into_iter().sum();
    Ok(total.nats / total.pixels)
}
