//! Which models to fit, and on what neighbourhoods, given the size of the images.

use mirate_core::{Extent, Plane, Stencil};
use mirate_data::Collection;
use rayon::prelude::*;

use crate::{Error, ModelKind, Options};

/// A default radius shrinks until this share of the pixels has a complete neighbourhood.
const MIN_COMPLETE_SHARE: f64 = 0.4;

/// The ladder of models for one run.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// From the Gaussian up.
    pub models: Vec<(ModelKind, Stencil)>,
    /// The largest radius among them. Only pixels that are complete within it are scored.
    pub radius: usize,
    pub warnings: Vec<String>,
}

impl Plan {
    /// The plan that suits every one of `sets`.
    pub fn new(sets: &[(&Collection, &[Plane])], options: &Options) -> Result<Self, Error> {
        let mut kinds = match options.models.as_slice() {
            [] => vec![ModelKind::ConditionalGsm, ModelKind::Network],
            chosen => chosen.to_vec(),
        };
        kinds.push(ModelKind::Gaussian);
        kinds.retain(|&kind| kind != ModelKind::Marginal);
        kinds.sort();
        kinds.dedup();

        let wanted = |kind| options.radius.unwrap_or(options.effort.radius(kind));
        let complete = |radius| {
            sets.iter()
                .map(move |&(collection, images)| complete_pixels(collection, images, radius))
        };
        let present: Vec<usize> = complete(0).collect();
        let fits = |&radius: &usize| {
            complete(radius)
                .zip(&present)
                .all(|(some, &all)| some as f64 >= MIN_COMPLETE_SHARE * all as f64)
        };
        let largest = kinds.iter().map(|&kind| wanted(kind)).max().unwrap_or(1);
        let limit = options
            .radius
            .or_else(|| (2..=largest).rev().find(fits))
            .unwrap_or(1);

        let mut plan = Self {
            models: Vec::new(),
            radius: 0,
            warnings: Vec::new(),
        };
        for kind in kinds {
            let radius = wanted(kind).min(limit);
            let stencil = kind.stencil(radius);
            let (pixels, needed) = (
                complete(radius).min().unwrap_or(0),
                kind.facts().pixels_needed(stencil.size()),
            );
            if pixels >= needed {
                plan.models.push((kind, stencil));
                plan.radius = plan.radius.max(radius);
            } else if kind == ModelKind::Gaussian {
                let name = &sets[complete(radius)
                    .position(|count| count == pixels)
                    .unwrap_or(0)]
                .0
                .entries[0]
                    .name;
                return Err(Error::Invalid(format!(
                    "{name}: too little data: {pixels} pixels in all have a complete neighbourhood of radius {radius}, \
                     and at least {needed} are needed"
                )));
            } else {
                plan.warnings.push(format!(
                    "The {kind} model was left out: it needs {needed} pixels, and there are {pixels}."
                ));
            }
        }
        Ok(plan)
    }

    pub fn reach(&self) -> Extent {
        Extent::radius(self.radius)
    }

    /// Drops the models that are large enough to learn pixels by heart.
    pub fn keep_small_models(&mut self) {
        self.models.retain(|(kind, _)| !kind.facts().can_memorise);
    }
}

fn complete_pixels(collection: &Collection, images: &[Plane], radius: usize) -> usize {
    let count = |(index, image): (usize, &Plane)| {
        collection
            .region(index)
            .complete_pixels(image, Extent::radius(radius))
    };
    images.par_iter().enumerate().map(count).sum()
}
