//! One set of images under a study's transform, with its folds and histograms.

use std::sync::Arc;

use mirate_core::{Extent, Interrupted, Progress, Seed};
use mirate_data::{Dataset, Fold, Folds, LevelCounts, Multichannel, Region, Selection};

use super::{Ladder, Study};
use crate::evaluate::Marginal;
use crate::noise::ChannelNoise;
use crate::{Error, Noise};

/// Images that are ready for fitting.
pub(crate) struct Set {
    pub images: Multichannel,
    pub folds: Arc<Folds>,
    /// For each channel.
    pub counts: Vec<Arc<LevelCounts>>,
    /// For each channel, or empty if the noise is unknown.
    pub noise: Arc<[ChannelNoise]>,
    marginals: Vec<Marginal>,
}

/// One channel of a set, which has models of its own.
#[derive(Clone, Copy)]
pub(crate) struct Channel<'a> {
    pub dataset: &'a Dataset,
    pub marginal: &'a Marginal,
    pub folds: &'a Folds,
}

impl Set {
    pub fn new(
        images: Multichannel,
        noise: Option<Noise>,
        extent: Extent,
        seed: Seed,
    ) -> Result<Self, Error> {
        let of_channels = images
            .channels
            .iter()
            .filter_map(|dataset| Some(ChannelNoise::new(noise?, dataset)));
        let noise = of_channels.collect::<Result<_, _>>()?;
        let folds = Arc::new(Folds::new(&images, extent, seed.child("folds")));
        let count = |dataset: &Dataset| Arc::new(LevelCounts::of_targets(&dataset.select(extent)));
        let counts = images.channels.iter().map(count).collect();
        let set = Self::with_marginals(images, folds, counts, noise);
        for channel in set.channels() {
            let is_empty = |regions: &[Region]| channel.select(regions, extent).count() == 0;
            let is_unusable = |fold: &Fold| is_empty(&fold.training) || is_empty(&fold.validation);
            if set.folds.folds.iter().any(is_unusable) {
                return Err(Error::TooFewRows(channel.dataset.images[0].id.clone()));
            }
        }
        Ok(set)
    }

    /// The same folds, for the same images under another transform.
    pub fn with_images(&self, images: Multichannel) -> Self {
        Self::with_marginals(
            images,
            self.folds.clone(),
            self.counts.clone(),
            self.noise.clone(),
        )
    }

    pub fn channels(&self) -> impl Iterator<Item = Channel<'_>> {
        let channels = self.images.channels.iter().zip(&self.marginals);
        channels.map(|(dataset, marginal)| Channel {
            dataset,
            marginal,
            folds: &self.folds,
        })
    }

    /// Whether the images have enough pixels at each level for a within-image figure.
    pub fn knows_each_image(&self) -> bool {
        self.marginals.iter().all(Marginal::knows_each_image)
    }

    fn with_marginals(
        images: Multichannel,
        folds: Arc<Folds>,
        counts: Vec<Arc<LevelCounts>>,
        noise: Arc<[ChannelNoise]>,
    ) -> Self {
        let channels = images.channels.iter().zip(&counts);
        let marginals = channels.map(|(dataset, counts)| Marginal::exact(dataset, counts.clone()));
        Self {
            marginals: marginals.collect(),
            images,
            folds,
            counts,
            noise,
        }
    }
}

impl<'a> Channel<'a> {
    /// Fits the study's models to each of `folds`.
    pub fn fit(
        self,
        study: &Study,
        folds: &[Fold],
        progress: &dyn Progress,
    ) -> Result<Ladder, Interrupted> {
        let planned = study.plan.reading(&self.dataset.earlier);
        Ladder::fit(study, self, &planned, study.budget, folds, progress)
    }

    pub fn select(self, regions: &[Region], extent: Extent) -> Selection<'a> {
        Selection::new(&self.dataset.images, regions.iter().cloned(), extent)
    }

    /// All its pixels, in the regions of the folds.
    pub fn select_all(self, extent: Extent) -> Selection<'a> {
        Selection::new(&self.dataset.images, self.folds.regions(), extent)
    }
}
