//! The images that an experiment's patches come from, and their division for fitting and testing.

use std::sync::Arc;

use mirate_analysis::CellLayout;
use mirate_analysis::steps::choose_layout;
use mirate_core::{Bits, Extent, PatchSource, Progress, Samples, Seed, Stencil};
use mirate_data::{
    Autocovariance, DataError, Dataset, Folds, Patches, Prewhitener, Region, Selection,
    gaussian_field,
};
use mirate_estimators::gaussian;
use mirate_formats::{ReadOptions, Source};

use crate::config::{Field, Holdout, MarginalKind};
use crate::originals::{Originals, load_dataset};
use crate::{Config, Error, Shape};

/// Patches that a pre-whitening filter is fitted to.
const FILTER_PATCHES: usize = 1_000_000;

/// Folds are balanced for the paper's best radius, whatever the stencil.
const FOLD_RADIUS: usize = 3;

/// Images that are ready to be sampled.
pub(crate) struct Material {
    pub dataset: Dataset,
    /// For a field: J of each square, from side 1 up.
    of_squares: Vec<Bits>,
    /// For a field: I_inc of each radius, from 1 up.
    of_radii: Vec<Bits>,
}

/// One way to divide the images between fitting and testing.
pub(crate) struct Division {
    /// The images, pre-whitened if the job asks for that.
    pub dataset: Dataset,
    pub training: Vec<Region>,
    pub validation: Vec<Region>,
    pub test: Vec<Region>,
    /// How often the windows of small images recur across the folds.
    pub recurrence: f64,
}

impl Material {
    /// Transforms the images, or draws the field.
    pub fn new(originals: &Originals, progress: &dyn Progress) -> Result<Self, Error> {
        let config = originals.config;
        let dataset = originals
            .dataset
            .as_ref()
            .map(|dataset| transformed(dataset, config));
        match (config.field(), dataset.transpose()?) {
            (Some(field), dataset) => Self::of_field(field, dataset, config, progress),
            (None, Some(dataset)) => Ok(Self {
                dataset,
                of_squares: Vec::new(),
                of_radii: Vec::new(),
            }),
            (None, None) => unreachable!("images are read unless there is a field"),
        }
    }

    fn of_field(
        field: Field,
        images: Option<Dataset>,
        config: &Config,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.begin("drawing the field", 1.0);
        let side = field.side.0;
        let [vertical, horizontal] = field.correlation.unwrap_or_default();
        let separable =
            |(row, column): (i32, i32)| vertical.powi(row.abs()) * horizontal.powi(column.abs());
        let covariance = match images {
            Some(dataset) => Autocovariance::measure(&dataset.images, side),
            None => Autocovariance::from_fn(side, separable),
        };
        let at = |lag| covariance.at(lag);
        let seed = Seed::new(config.seed).child("field");
        let (fields, analytic) = rayon::join(
            || gaussian_field(&covariance, side, field.count.0, seed),
            || {
                gaussian::square_information(&at, side)
                    .zip(gaussian::incremental(&at, (side - 1) / 2))
            },
        );
        let (of_squares, of_radii) = analytic.ok_or(DataError::NotPositiveDefinite(side))?;
        let source = Source::Array("the field".into(), Arc::new(fields?));
        let read = ReadOptions {
            axes: "nyx".parse().ok(),
            ..ReadOptions::default()
        };
        let dataset = load_dataset(&[source], &read, config, progress)?;
        Ok(Self {
            dataset,
            of_squares,
            of_radii,
        })
    }

    /// The exact information of a square, or of a causal neighbourhood, in the field.
    pub fn analytic(&self, shape: &Shape) -> Bits {
        match shape {
            Shape::Square(side) => self.of_squares[side - 1],
            _ => self.of_radii[shape.stencil().extent().up - 1],
        }
    }

    /// One division for the paper's split, or one for each fold. Each fits its own filter.
    pub fn divide(
        &self,
        holdout: Holdout,
        prewhiten: usize,
        seed: Seed,
    ) -> Result<Vec<Division>, Error> {
        let images = &self.dataset.images;
        let division = |training: &[Region], validation: &[Region], test: &[Region]| Division {
            dataset: self.dataset.clone(),
            training: training.to_vec(),
            validation: validation.to_vec(),
            test: test.to_vec(),
            recurrence: 0.0,
        };
        let mut divisions = Vec::new();
        if holdout == Holdout::Patches {
            let all = Region::all(images);
            divisions.push(division(&all, &all, &all));
        } else {
            let folds = Folds::new(images, Extent::radius(FOLD_RADIUS), seed.child("folds"));
            if folds.overlapping {
                return Err(Error::Overlapping);
            }
            let [a, b] = &folds.folds;
            for (fitted, tested) in [(a, b), (b, a)] {
                let division = division(&fitted.training, &fitted.validation, &tested.regions);
                divisions.push(Division {
                    recurrence: folds.recurrence,
                    ..division
                });
            }
        }
        if prewhiten > 0 {
            for division in &mut divisions {
                division.prewhiten(Stencil::causal(prewhiten), seed.child("filter"))?;
            }
        }
        Ok(divisions)
    }
}

impl Division {
    /// The pixels of some regions at which a stencil is complete.
    pub fn select(&self, regions: &[Region], stencil: &Stencil) -> Selection<'_> {
        Selection::new(
            &self.dataset.images,
            regions.iter().cloned(),
            stencil.extent(),
        )
    }

    /// Their patches, unless there are none.
    pub fn patches(
        &self,
        regions: &[Region],
        stencil: &Stencil,
        streak: usize,
    ) -> Result<Patches<'_>, Error> {
        let patches = Patches::new(&self.select(regions, stencil), streak);
        match patches.available() {
            0 => Err(Error::NoPatches(stencil.size())),
            _ => Ok(patches),
        }
    }

    fn prewhiten(&mut self, stencil: Stencil, seed: Seed) -> Result<(), Error> {
        let patches = self.patches(&self.training, &stencil, 1)?;
        let samples = Samples::draw(&patches, &stencil, FILTER_PATCHES, seed);
        self.dataset = Prewhitener::fit(stencil, &samples).apply(&self.dataset);
        Ok(())
    }
}

/// The images under the config's transform. The paper's marginal comes with the paper's cells.
fn transformed(dataset: &Dataset, config: &Config) -> Result<Dataset, Error> {
    let transform = config.data.transform;
    let layout = match config.marginal {
        MarginalKind::Jackknife => CellLayout::default(),
        MarginalKind::Exact => choose_layout(
            dataset,
            transform,
            config.judge(),
            Seed::new(config.seed).child("probe"),
        )?,
    };
    Ok(dataset.under(transform, layout)?)
}
