//! The images that jobs are fitted to and tested on, and their division between the two.

use std::sync::Arc;

use mirate_analysis::steps::ChannelNoise;
use mirate_core::{Extent, PatchSource, Progress, Samples, Seed, Stencil};
use mirate_data::{Dataset, Folds, Multichannel, Patches, Prewhitener, Region, Selection};

use crate::config::Holdout;
use crate::field::{Analytic, GaussianField};
use crate::originals::Originals;
use crate::units::Units;
use crate::{Error, Job};

/// Patches that a pre-whitening filter is fitted to.
const FILTER_PATCHES: usize = 1_000_000;

/// Folds are balanced for the paper's best radius, whatever the stencil.
const FOLD_RADIUS: usize = 3;

/// One channel of some images, ready to be sampled.
pub(crate) struct Material {
    pub dataset: Dataset,
    /// Present if the images are of a Gaussian field.
    pub analytic: Option<Analytic>,
    pub noise: Option<ChannelNoise>,
    pub folds: Arc<Folds>,
    pub units: Units,
}

/// One way to divide the images between fitting and testing.
pub(crate) struct Division {
    /// The images, pre-whitened if the jobs ask for that.
    pub dataset: Dataset,
    pub training: Vec<Region>,
    pub validation: Vec<Region>,
    pub test: Vec<Region>,
}

impl Material {
    /// Transforms each channel of the images, or draws the field.
    pub fn of_channels(originals: &Originals, progress: &dyn Progress) -> Result<Vec<Self>, Error> {
        let config = originals.config;
        let seed = Seed::new(config.seed);
        let images = originals.transformed()?;
        let Some(field) = config.data.field() else {
            let images = images.expect("images are read unless there is a field");
            let mut channels = Self::of(images, None, seed);
            for channel in &mut channels {
                let measure = |noise| ChannelNoise::new(noise, &channel.dataset);
                channel.noise = originals.noise().map(measure).transpose()?;
            }
            return Ok(channels);
        };
        progress.begin("drawing the field", 1.0);
        let field = GaussianField::new(field, images.as_ref().map(Multichannel::first));
        let (squares, analytic) =
            rayon::join(|| field.draw(seed.child("field")), || field.analytic());
        let dataset = originals.load_field(squares?, progress)?;
        Ok(Self::of(dataset, Some(analytic?), seed))
    }

    /// One division for the paper's split, or one for each fold. Each fits its own filter.
    pub fn divide(
        &self,
        holdout: Holdout,
        prewhiten: usize,
        seed: Seed,
    ) -> Result<Vec<Division>, Error> {
        let mut divisions = match holdout {
            Holdout::Patches => vec![self.undivided()],
            Holdout::Images if self.folds.overlapping => return Err(Error::Overlapping),
            Holdout::Images => vec![self.fitted_to_fold(0), self.fitted_to_fold(1)],
        };
        if prewhiten > 0 {
            for division in &mut divisions {
                division.prewhiten(Stencil::causal(prewhiten), seed.child("filter"))?;
            }
        }
        Ok(divisions)
    }

    /// The pixels of some regions that are complete within `extent`, before any pre-whitening.
    pub fn select(&self, regions: &[Region], extent: Extent) -> Selection<'_> {
        Selection::new(&self.dataset.images, regions.iter().cloned(), extent)
    }

    /// A job's stencil, with windows in the planes before this channel's.
    pub fn stencil(&self, job: &Job) -> Stencil {
        job.shape.stencil().with_planes(&self.dataset.earlier)
    }

    fn of(images: Multichannel, mut analytic: Option<Analytic>, seed: Seed) -> Vec<Self> {
        // Tiny images have no pixel at the usual radius.
        let mut extents = (0..=FOLD_RADIUS).rev().map(Extent::radius);
        let extent = extents.find(|&extent| images.first().select(extent).count() > 0);
        let extent = extent.unwrap_or_default();
        let folds = Arc::new(Folds::new(&images, extent, seed.child("folds")));
        let of_channel = |dataset| Self {
            units: Units::new(&folds),
            dataset,
            analytic: analytic.take(),
            noise: None,
            folds: folds.clone(),
        };
        images.channels.into_iter().map(of_channel).collect()
    }

    fn undivided(&self) -> Division {
        let all = Region::all(&self.dataset.images);
        Division {
            dataset: self.dataset.clone(),
            training: all.clone(),
            validation: all,
            // The same pixels, in regions that know their groups.
            test: self.folds.regions().collect(),
        }
    }

    fn fitted_to_fold(&self, fold: usize) -> Division {
        let folds = &self.folds.folds;
        Division {
            dataset: self.dataset.clone(),
            training: folds[fold].training.clone(),
            validation: folds[fold].validation.clone(),
            test: folds[1 - fold].regions.clone(),
        }
    }
}

impl Division {
    /// The pixels of some regions that are complete within `extent`.
    pub fn select(&self, regions: &[Region], extent: Extent) -> Selection<'_> {
        Selection::new(&self.dataset.images, regions.iter().cloned(), extent)
    }

    /// The patches of a stencil in some regions, unless there are none.
    pub fn patches(
        &self,
        regions: &[Region],
        stencil: &Stencil,
        streak: usize,
    ) -> Result<Patches<'_>, Error> {
        let patches = Patches::new(&self.select(regions, stencil.extent()), streak);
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
