//! Which models to fit, and on what neighbourhoods, given the size of the images.

use mirate_core::{Extent, PlaneOffset, Stencil};
use mirate_data::{Dataset, Image, Multichannel};

use super::widening::{MAX_SMOOTH_RADIUS, smooth_radius};
use crate::{Effort, Error, ModelKind, Options, Warning};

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
    /// From the Gaussian up, with their stencils in the target's plane.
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
    /// The plan that suits every one of `sets`.
    pub fn new(sets: &[Multichannel], options: &Options) -> Result<Self, Error> {
        // The last channel reads the most planes, so it has the fewest complete pixels.
        let datasets: Vec<&Dataset> = sets.iter().filter_map(|set| set.channels.last()).collect();
        datasets.iter().copied().try_for_each(refuse_tiny_images)?;
        let smooth = match options.radius {
            Some(_) => 0,
            None => {
                widest_smooth_radius(sets, fitting_radius(&datasets, MAX_SMOOTH_RADIUS), options)?
            }
        };
        let limit = options
            .radius
            .unwrap_or_else(|| fitting_radius(&datasets, options.largest_radius()))
            .max(smooth);
        let mut plan = Self {
            models: Vec::new(),
            radius: 0,
            warnings: Vec::new(),
        };
        for kind in options.kinds() {
            let usual = options.radius_of(kind);
            let knows_borders = kind.facts().knows_borders;
            let radius = if kind.facts().widens {
                usual.max(smooth).min(limit)
            } else {
                usual.min(limit)
            };
            let stencil = kind.stencil(if knows_borders { usual } else { radius });
            let needed = kind
                .facts()
                .pixels_needed(stencil.with_planes(&datasets[0].earlier).size());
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

    /// The models, with windows in some earlier planes.
    pub fn reading(&self, planes: &[PlaneOffset]) -> Vec<Planned> {
        self.models
            .iter()
            .map(|planned| planned.reading(planes))
            .collect()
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

impl Planned {
    pub fn reading(&self, planes: &[PlaneOffset]) -> Self {
        Self {
            kind: self.kind,
            stencil: self.stencil.with_planes(planes),
        }
    }

    /// The nats a pixel by which the model can score too well on content that the folds share. As in
    /// Akaike's criterion, that is its number of parameters over the number of different patches.
    pub fn optimism(&self, effort: Effort, available: usize, recurrence: f64) -> f64 {
        let recipe = effort.recipe(self.kind, &self.stencil, available);
        recipe.parameters(self.stencil.size()) as f64 * recurrence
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

/// The radius that the smoothest set asks for, or 0.
fn widest_smooth_radius(
    sets: &[Multichannel],
    limit: usize,
    options: &Options,
) -> Result<usize, Error> {
    let mut widest = 0;
    for set in sets {
        let radius = smooth_radius(set.first(), limit, options.root_seed().child("widening"))?;
        widest = widest.max(radius.unwrap_or(0));
    }
    Ok(widest)
}

/// The largest radius, up to `wanted`, that leaves enough pixels complete in every dataset.
pub(crate) fn fitting_radius(datasets: &[&Dataset], wanted: usize) -> usize {
    let mut radius = wanted;
    for dataset in datasets {
        // No radius completes the first slices of a volume.
        let first_slices = dataset.images.iter().filter(|image| {
            image
                .plane
                .earlier
                .iter()
                .any(|earlier| earlier.plane.is_none())
        });
        let share = 1.0 - first_slices.count() as f64 / dataset.images.len() as f64;
        let enough = MIN_COMPLETE_SHARE * share * complete_pixels(dataset, 0) as f64;
        while radius > 1 && (complete_pixels(dataset, radius) as f64) < enough {
            radius -= 1;
        }
    }
    radius
}

fn complete_pixels(dataset: &Dataset, radius: usize) -> usize {
    dataset.select(Extent::radius(radius)).count()
}
