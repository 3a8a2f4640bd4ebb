//! The images that a config names, before any field is made from them.

use mirate_analysis::Warning;
use mirate_core::{Extent, Progress, Seed};
use mirate_data::{Dataset, Index};
use mirate_formats::{ReadOptions, Source, discover};
use xxhash_rust::xxh3::xxh3_128;

use crate::config::Holdout;
use crate::job::{Method, Series};
use crate::{Config, Error, Job};

/// A model with more free parameters than this for each pixel learns a part of its images by heart.
/// On their own patches it gains about half as many nats.
const MAX_PARAMETERS_PER_PIXEL: f64 = 0.025;

/// The rows that are kept above a band of a large collection.
const CONTEXT: usize = 8;

pub(crate) struct Originals<'a> {
    pub config: &'a Config,
    pub sources: Vec<Source>,
    /// `None` for a field with given correlations.
    pub dataset: Option<Dataset>,
}

impl<'a> Originals<'a> {
    pub fn load(config: &'a Config, progress: &dyn Progress) -> Result<Self, Error> {
        if config
            .field()
            .is_some_and(|field| field.correlation.is_some())
        {
            return Ok(Self {
                config,
                sources: Vec::new(),
                dataset: None,
            });
        }
        let read = &config.data.read;
        let sources = match config.data.paths.0.as_slice() {
            [] => mirate_analysis::demo(),
            paths => discover(paths, read)?,
        };
        let dataset = Some(load_dataset(&sources, read, config, progress)?);
        Ok(Self {
            config,
            sources,
            dataset,
        })
    }

    /// What the data are, for a caption.
    pub fn description(&self) -> String {
        let count = self.fingerprints().len();
        let images = match self.config.data.paths.0.is_empty() {
            true => format!("the {count} built-in photographs, not the paper's data"),
            false => format!("{count} images"),
        };
        let Some(field) = self.config.field() else {
            return images;
        };
        let side = field.side.0;
        let fields = format!("{} Gaussian fields of {side}×{side} pixels", field.count.0);
        match field.correlation {
            Some([vertical, horizontal]) => {
                format!("{fields} with correlations {vertical} and {horizontal}")
            }
            None => format!("{fields} with the autocovariance of {images}"),
        }
    }

    /// Everything outside a job that its outcome depends on, with the images by their content.
    pub fn context(&self) -> String {
        let hashes: Vec<u8> = self
            .fingerprints()
            .iter()
            .flat_map(|hash| hash.to_le_bytes())
            .collect();
        let images = xxh3_128(&hashes);
        let field = serde_json::to_string(&self.config.field()).expect("a field is plain data");
        let Config {
            seed,
            split,
            marginal,
            data,
            ..
        } = self.config;
        let transform = data.transform;
        let judge = self.config.judge();
        format!(
            "images={images:032x} transform={transform:?} field={field} split={split:?} \
             marginal={marginal:?} judge={judge} seed={seed}"
        )
    }

    /// Where a job's test pixels come from. A model that can memorise never gets its own images.
    pub fn holdout(&self, job: &Job) -> Holdout {
        if self.config.split == Holdout::Images || job.method.can_memorise() {
            return Holdout::Images;
        }
        let stencil = job.shape.stencil();
        let limit = MAX_PARAMETERS_PER_PIXEL * self.complete_pixels(stencil.extent()) as f64;
        match job.method.parameters(stencil.size()) as f64 > limit {
            true => Holdout::Images,
            false => Holdout::Patches,
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings: Vec<Warning> =
            self.dataset.iter().flat_map(Warning::of_reading).collect();
        let fitted = |series: &&Series| !matches!(series.job.method, Method::Analytic { .. });
        for series in self.config.series.iter().filter(fitted) {
            let warning = Warning::HeldOutByImage(series.job.model());
            if !warnings.contains(&warning) && self.holdout(&series.job) != self.config.split {
                warnings.push(warning);
            }
        }
        warnings
    }

    fn fingerprints(&self) -> &[u64] {
        self.dataset
            .as_ref()
            .map_or(&[], |dataset| &dataset.collection.fingerprints)
    }

    fn complete_pixels(&self, extent: Extent) -> usize {
        match (self.config.field(), &self.dataset) {
            (Some(field), _) => {
                let rows = field.side.0.saturating_sub(extent.up);
                let columns = field.side.0.saturating_sub(extent.left + extent.right);
                field.count.0 * rows * columns
            }
            (None, dataset) => dataset
                .iter()
                .map(|dataset| dataset.select(extent).count())
                .sum(),
        }
    }
}

pub(crate) fn load_dataset(
    sources: &[Source],
    read: &ReadOptions,
    config: &Config,
    progress: &dyn Progress,
) -> Result<Dataset, Error> {
    let index = Index::new(sources, read, progress)?;
    let seed = Seed::new(config.seed);
    Ok(Dataset::load(
        index,
        Dataset::DEFAULT_BUDGET,
        Extent::radius(CONTEXT),
        seed,
        progress,
    )?)
}
