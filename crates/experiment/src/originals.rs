//! One data set at one scale, before any field is made from it.

use mirate_analysis::steps::choose_layout;
use mirate_analysis::{CellLayout, Noise, Warning};
use mirate_core::{Extent, PlaneOffset, Progress, Seed};
use mirate_data::{DataError, Dataset, Index, Multichannel, SlightNoise};
use mirate_formats::{Nodata, ReadOptions, Source};
use xxhash_rust::xxh3::xxh3_128;

use crate::config::{Holdout, MarginalKind};
use crate::field::GaussianField;
use crate::{Config, Error, Job, Subject};

/// A model with more free parameters than this for each pixel learns a part of its images by heart.
/// On their own patches it gains about half as many nats.
const MAX_PARAMETERS_PER_PIXEL: f64 = 0.025;

/// The rows that are kept above a band of a large collection.
const CONTEXT: usize = 8;

pub(crate) struct Originals<'a> {
    pub config: &'a Config,
    subject: &'a Subject,
    /// `None` for a field with given correlations.
    images: Option<Multichannel>,
}

impl<'a> Originals<'a> {
    pub fn load(
        config: &'a Config,
        subject: &'a Subject,
        sources: &[Source],
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        // Where there is a field, that is what is downsampled.
        let downsample = config.data.field().map_or(subject.downsample, |_| 1);
        let read = config.data.read_options_of(&subject.data);
        let slight_noise = SlightNoise::kept_if(config.data.noise_of(&subject.data).is_some());
        let load = || load(sources, read, downsample, slight_noise, config, progress);
        Ok(Self {
            config,
            subject,
            images: config.data.has_images().then(load).transpose()?,
        })
    }

    /// Loads the squares of the field that stands in for these images.
    pub fn load_field(
        &self,
        squares: Source,
        progress: &dyn Progress,
    ) -> Result<Multichannel, Error> {
        let read = GaussianField::read_options();
        let downsample = self.subject.downsample;
        load(
            &[squares],
            &read,
            downsample,
            SlightNoise::Dropped,
            self.config,
            progress,
        )
    }

    /// The images under the config's transform. The paper's marginal comes with the paper's cells.
    pub fn transformed(&self) -> Result<Option<Multichannel>, Error> {
        let Some(images) = &self.images else {
            return Ok(None);
        };
        let config = self.config;
        let transform = config.data.transform;
        let seed = Seed::new(config.seed).child("probe");
        let layout = match config.marginal {
            MarginalKind::Jackknife => CellLayout::default(),
            MarginalKind::Exact => choose_layout(images, transform, config.judge(), seed)?,
        };
        Ok(Some(images.under(transform, layout)?))
    }

    /// Everything outside a job that its outcome depends on, with the images by their content.
    pub fn context(&self) -> String {
        let collections = self.channels().iter().map(|dataset| &dataset.collection);
        let fingerprints = collections.flat_map(|collection| &collection.fingerprints);
        let hashes: Vec<u8> = fingerprints.flat_map(|hash| hash.to_le_bytes()).collect();
        let images = xxh3_128(&hashes);
        let loaded = self.channels().iter().flat_map(|dataset| &dataset.images);
        let labels = loaded.flat_map(|image| {
            [
                image.label.unwrap_or(usize::MAX),
                image.channel,
                image.slice,
            ]
        });
        let groups = xxh3_128(&labels.flat_map(usize::to_le_bytes).collect::<Vec<u8>>());
        let Config {
            seed,
            split,
            marginal,
            data,
            ..
        } = self.config;
        let field = serde_json::to_string(&data.field()).expect("a field is plain data");
        let transform = data.transform;
        let judge = self.config.judge();
        let noise = self
            .noise()
            .map_or(String::new(), |noise| format!(" noise={noise}"));
        format!(
            "images={images:032x} groups={groups:032x} transform={transform:?} field={field} \
             split={split:?} marginal={marginal:?} judge={judge} seed={seed}{noise}"
        )
    }

    /// Where a job's test pixels come from. A model that can memorise never gets its own images.
    pub fn holdout(&self, job: &Job) -> Holdout {
        if self.config.split == Holdout::Images || job.method.can_memorise() {
            return Holdout::Images;
        }
        let stencil = job.shape.stencil().with_planes(self.earlier_planes());
        let limit = MAX_PARAMETERS_PER_PIXEL * self.complete_pixels(stencil.extent()) as f64;
        match job.method.parameters(stencil.size()) as f64 > limit {
            true => Holdout::Images,
            false => Holdout::Patches,
        }
    }

    /// What was done to the images, and which models were not tested as the config says.
    pub fn warnings(&self) -> Vec<Warning> {
        let read = self.config.data.read_options_of(&self.subject.data);
        let mut warnings: Vec<Warning> = self
            .images
            .iter()
            .flat_map(|images| Warning::of_reading(images, read))
            .collect();
        for job in self.config.series.iter().map(|series| &series.job) {
            let is_fitted_here = job.subject == *self.subject && !job.is_analytic();
            if is_fitted_here && self.holdout(job) != self.config.split {
                warnings.push(Warning::HeldOutByImage(job.model()));
            }
        }
        warnings
    }

    /// Refuses what is defined for one plane alone, if the images have channels or slices.
    pub fn check_planes(&self, jobs: &[&Job]) -> Result<(), Error> {
        let needs_one_plane = |job: &&Job| job.method.is_joint() || job.prewhiten > 0;
        let is_asked = self.config.data.field().is_some() || jobs.iter().any(needs_one_plane);
        match is_asked && !self.earlier_planes().is_empty() {
            true => Err(Error::NeedsOnePlane),
            false => Ok(()),
        }
    }

    /// The noise of the sensor, if the config gives it.
    pub fn noise(&self) -> Option<Noise> {
        self.config.data.noise_of(&self.subject.data)
    }

    /// The number of images or volumes.
    pub fn count(&self) -> usize {
        self.channels()
            .first()
            .map_or(0, |dataset| dataset.collection.images)
    }

    fn channels(&self) -> &[Dataset] {
        self.images.as_ref().map_or(&[], |images| &images.channels)
    }

    /// Those of the last channel, which has the most.
    fn earlier_planes(&self) -> &[PlaneOffset] {
        self.channels()
            .last()
            .map_or(&[], |dataset| &dataset.earlier)
    }

    fn complete_pixels(&self, extent: Extent) -> usize {
        let Some(field) = self.config.data.field() else {
            let count = |dataset: &Dataset| dataset.select(extent).count();
            return self.channels().last().map_or(0, count);
        };
        let side = field.side.0 / self.subject.downsample;
        let rows = side.saturating_sub(extent.up);
        let columns = side.saturating_sub(extent.left + extent.right);
        field.count.0 * rows * columns
    }
}

fn load(
    sources: &[Source],
    read: &ReadOptions,
    downsample: usize,
    slight_noise: SlightNoise,
    config: &Config,
    progress: &dyn Progress,
) -> Result<Multichannel, Error> {
    let read = naming_fill_values(sources, read, downsample, progress)?;
    let downsampled = |source: &Source| source.clone().downsampled(downsample);
    let sources: Vec<Source> = sources.iter().map(downsampled).collect();
    let index = match Index::with(&sources, &read, slight_noise, progress) {
        Err(DataError::NoImages) if downsample > 1 => return Err(Error::NothingLeft(downsample)),
        outcome => outcome?,
    };
    let extent = Extent::radius(CONTEXT);
    let seed = Seed::new(config.seed);
    let budget = Dataset::DEFAULT_BUDGET;
    let mut dataset = Multichannel::load(index, budget, extent, seed, progress)?;
    if let Some(grouping) = config.data.grouping() {
        dataset.label(grouping)?;
    }
    Ok(dataset)
}

/// Fill values must be found in the stored images, or they would be averaged with their neighbours.
fn naming_fill_values(
    sources: &[Source],
    read: &ReadOptions,
    downsample: usize,
    progress: &dyn Progress,
) -> Result<ReadOptions, Error> {
    let mut named = read.clone();
    if downsample > 1 && read.nodata == Nodata::Auto {
        let stored = Index::new(sources, read, progress)?;
        let fill_values = stored
            .collections
            .iter()
            .flat_map(|channel| channel.fill_values.clone());
        named.nodata = Nodata::Values(fill_values.collect());
    }
    Ok(named)
}
