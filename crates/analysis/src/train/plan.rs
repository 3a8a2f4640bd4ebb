//! Which models to fit, and on what neighbourhoods, given the size of the images.

use mirate_core::{Extent, Stencil};
use mirate_data::{Dataset, Image};

use crate::{Error, ModelKind, Options, Warning};

/// A default radius shrinks until this share of the pixels has a complete neighbourhood.
const MIN_COMPLETE_SHARE: f64 = 0.4;

/// A model that could gain more nats than this by heart is left out. Its gain is then too uncertain
/// to be taken off.
const MAX_OPTIMISM: f64 = 0.05;

/// Smaller images cannot be told from copies of each other.
const MIN_IMAGE_PIXELS: usize = 25;

/// The models of one run.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// From the Gaussian up.
    pub models: Vec<Planned>,
    /// The largest radius among them. Only pixels that are complete within it are scored.
    pub radius: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub(crate) struct Planned {
    pub kind: ModelKind,
    pub stencil: Stencil,
}

impl Plan {
    /// The plan that suits every one of `datasets`.
    pub fn new(datasets: &[Dataset], options: &Options) -> Result<Self, Error> {
        datasets.iter().try_for_each(refuse_tiny_images)?;
        let limit = options
            .radius
            .unwrap_or_else(|| fitting_radius(datasets, options.largest_radius()));
        let mut plan = Self {
            models: Vec::new(),
            radius: 0,
            warnings: Vec::new(),
        };
        for kind in options.kinds() {
            let radius = options.radius_of(kind).min(limit);
            let stencil = kind.stencil(radius);
            let needed = kind.facts().pixels_needed(stencil.size());
            let sizes = datasets
                .iter()
                .map(|dataset| (complete_pixels(dataset, radius), dataset));
            let (pixels, smallest) = sizes
                .min_by_key(|(pixels, _)| *pixels)
                .expect("a study has a set");
            if pixels >= needed {
                plan.models.push(Planned { kind, stencil });
                plan.radius = plan.radius.max(radius);
            } else if kind == ModelKind::Gaussian {
                let image = smallest.images[0].id.clone();
                return Err(Error::TooFewPixels {
                    image,
                    radius,
                    pixels,
                    needed,
                });
            } else {
                plan.warnings.push(Warning::ModelLeftOut {
                    model: kind,
                    pixels,
                    needed,
                });
            }
        }
        Ok(plan)
    }

    pub fn extent(&self) -> Extent {
        Extent::radius(self.radius)
    }

    /// Drops the models that would learn much of the windows that recur at the given rate.
    pub fn drop_memorisers(&mut self, recurrence: f64, optimism: impl Fn(&Planned) -> f64) {
        let memorises = |planned: &mut Planned| {
            planned.kind != ModelKind::Gaussian && optimism(planned) > MAX_OPTIMISM
        };
        for planned in self.models.extract_if(.., memorises) {
            let windows = recurrence.recip().round() as usize;
            self.warnings.push(Warning::WouldMemorise {
                model: planned.kind,
                windows,
            });
        }
    }

    /// Drops the models that are large enough to learn pixels by heart.
    pub fn keep_small_models(&mut self) {
        self.models.retain(|model| !model.kind.facts().can_memorise);
    }
}

/// Fails if most of the pixels are in tiny images.
fn refuse_tiny_images(dataset: &Dataset) -> Result<(), Error> {
    let is_tiny = |image: &&Image| image.plane.levels.len() < MIN_IMAGE_PIXELS;
    let tiny: Vec<&Image> = dataset.images.iter().filter(is_tiny).collect();
    let tiny_pixels: u64 = tiny.iter().map(|image| image.pixels).sum();
    if 2 * tiny_pixels > dataset.collection.pixels {
        return Err(Error::TinyImages {
            image: tiny[0].id.clone(),
            needed: MIN_IMAGE_PIXELS,
        });
    }
    Ok(())
}

/// The largest radius, up to `wanted`, that leaves enough pixels complete in every dataset.
fn fitting_radius(datasets: &[Dataset], wanted: usize) -> usize {
    let mut radius = wanted;
    for dataset in datasets {
        let enough = MIN_COMPLETE_SHARE * complete_pixels(dataset, 0) as f64;
        while radius > 1 && (complete_pixels(dataset, radius) as f64) < enough {
            radius -= 1;
        }
    }
    radius
}

fn complete_pixels(dataset: &Dataset, radius: usize) -> usize {
    dataset.select(Extent::radius(radius)).count()
}
