//! The images that an experiment's patches come from.

use std::sync::Arc;

use mirate_core::{Bits, Extent, Plane, Progress, Samples, Seed, Stencil};
use mirate_data::{
    Autocovariance, Collection, Fold, Folds, Patches, Prewhitener, Region, TransformKind,
    gaussian_field,
};
use mirate_estimators::gaussian;
use mirate_formats::{ReadOptions, Source, discover};
use xxhash_rust::xxh3::xxh3_128;

use crate::config::{Field, Split};
use crate::{Config, Error};

/// Patches that a pre-whitening filter is fitted to.
const FILTER_PATCHES: usize = 1_000_000;

/// The images that a config names, before any field is made from them.
pub(crate) struct Originals {
    pub sources: Vec<Source>,
    /// `None` for a field with given correlations.
    collection: Option<Collection>,
}

/// Images that are ready to be sampled.
pub(crate) struct Material {
    collection: Collection,
    pub images: Vec<Plane>,
    pub log_scale: f64,
    /// For a field: J of each square, and I_inc of each radius.
    pub analytic: Option<(Vec<Bits>, Vec<Bits>)>,
}

/// One way to divide the images between fitting and testing.
pub(crate) struct Division {
    /// The images, pre-whitened if the job asks for that.
    pub images: Vec<Plane>,
    pub training: Vec<Region>,
    pub validation: Vec<Region>,
    pub test: Vec<Region>,
}

impl Originals {
    pub fn load(config: &Config, progress: &dyn Progress) -> Result<Self, Error> {
        if config
            .field()
            .is_some_and(|field| field.correlation.is_some())
        {
            return Ok(Self {
                sources: Vec::new(),
                collection: None,
            });
        }
        let (paths, read) = (&config.data.paths.0, &config.data.read);
        let sources = if paths.is_empty() {
            mirate_analysis::demo()
        } else {
            discover(paths, read)?
        };
        let collection = Collection::load(
            &sources,
            read,
            Collection::DEFAULT_BUDGET,
            Seed::new(config.seed),
            progress,
        )?;
        Ok(Self {
            sources,
            collection: Some(collection),
        })
    }

    /// What the data are, for a caption.
    pub fn description(&self, config: &Config) -> String {
        let count = self
            .collection
            .as_ref()
            .map_or(0, |collection| collection.fingerprints.len());
        let images = match config.data.paths.0.is_empty() {
            true => format!("the {count} built-in photographs, not the paper's data"),
            false => format!("{count} images"),
        };
        let Some(field) = config.field() else {
            return images;
        };
        let fields = format!(
            "{} Gaussian fields of {1}×{1} pixels",
            field.count.0, field.side.0
        );
        match field.correlation {
            Some([vertical, horizontal]) => {
                format!("{fields} with correlations {vertical} and {horizontal}")
            }
            None => format!("{fields} with the autocovariance of {images}"),
        }
    }

    /// Everything outside a job that its outcome depends on, with the images by their content.
    pub fn context(&self, config: &Config) -> String {
        let hashes = self
            .collection
            .iter()
            .flat_map(|collection| &collection.fingerprints);
        let content = xxh3_128(
            &hashes
                .flat_map(|hash| hash.to_le_bytes())
                .collect::<Vec<u8>>(),
        );
        let field = serde_json::to_string(&config.field()).expect("a field is plain data");
        let (
            version,
            Config {
                seed, split, data, ..
            },
        ) = (env!("CARGO_PKG_VERSION"), config);
        format!(
            "mirate {version} images={content:032x} transform={:?} field={field} split={split:?} seed={seed}",
            data.transform
        )
    }

    pub fn warnings(&self) -> Vec<String> {
        self.collection
            .iter()
            .flat_map(mirate_analysis::steps::reading_warnings)
            .collect()
    }

    /// Transforms the images, or draws the field.
    pub fn into_material(
        self,
        config: &Config,
        progress: &dyn Progress,
    ) -> Result<Material, Error> {
        let images = self
            .collection
            .map(|collection| Material::new(collection, config.data.transform))
            .transpose()?;
        match (config.field(), images) {
            (None, Some(images)) => Ok(images),
            (Some(field), images) => {
                Material::of_field(field, images, Seed::new(config.seed), progress)
            }
            (None, None) => unreachable!("images are read unless there is a field"),
        }
    }
}

impl Material {
    fn new(collection: Collection, kind: TransformKind) -> Result<Self, Error> {
        let transform = collection.transform(kind);
        Ok(Self {
            images: collection.images(&transform)?,
            log_scale: transform.scale.ln(),
            collection,
            analytic: None,
        })
    }

    fn of_field(
        field: Field,
        images: Option<Self>,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.begin("drawing the field", 1.0);
        let (side, [vertical, horizontal]) = (field.side.0, field.correlation.unwrap_or_default());
        let covariance = match images {
            Some(material) => Autocovariance::measure(&material.images, side),
            None => Autocovariance::from_fn(side, |(row, column)| {
                vertical.powi(row.abs()) * horizontal.powi(column.abs())
            }),
        };
        let at = |lag| covariance.at(lag);
        let (fields, analytic) = rayon::join(
            || gaussian_field(&covariance, side, field.count.0, seed.child("field")),
            || {
                gaussian::square_information(&at, side)
                    .zip(gaussian::incremental(&at, (side - 1) / 2))
            },
        );
        let source = Source::Array("the field".into(), Arc::new(fields?));
        let read = ReadOptions {
            axes: "nyx".parse().ok(),
            ..ReadOptions::default()
        };
        let collection =
            Collection::load(&[source], &read, Collection::DEFAULT_BUDGET, seed, progress)?;
        Ok(Self {
            analytic,
            ..Self::new(collection, TransformKind::None)?
        })
    }

    /// Every image, without the rows that are only there as context.
    pub fn regions(&self) -> Vec<Region> {
        (0..self.images.len())
            .map(|index| self.collection.region(index))
            .collect()
    }

    /// One division for the paper's split, or one for each fold. Each fits its own filter.
    pub fn divide(
        &self,
        split: Split,
        prewhiten: usize,
        seed: Seed,
    ) -> Result<Vec<Division>, Error> {
        let regions = match split {
            Split::Patches => vec![[(); 3].map(|()| self.regions())],
            Split::Images => {
                let folds = Folds::new(
                    &self.collection,
                    &self.images,
                    Extent::radius(3),
                    seed.child("folds"),
                );
                if folds.overlapping {
                    return Err(Error::invalid(
                        "the images overlap too much to be split by image; use split = \"patches\"",
                    ));
                }
                let [a, b] = folds.folds;
                let parts = |fold: &Fold, other: &Fold| {
                    [
                        fold.training.clone(),
                        fold.validation.clone(),
                        other.regions.clone(),
                    ]
                };
                vec![parts(&a, &b), parts(&b, &a)]
            }
        };
        let divide = |[training, validation, test]: [Vec<Region>; 3]| {
            let images = if prewhiten == 0 {
                self.images.clone()
            } else {
                let stencil = Stencil::causal(prewhiten);
                let samples = Samples::draw(
                    &patches(&self.images, &training, &stencil, 1)?,
                    &stencil,
                    FILTER_PATCHES,
                    seed.child("filter"),
                );
                Prewhitener::fit(stencil, &samples).apply(&self.images)
            };
            Ok(Division {
                images,
                training,
                validation,
                test,
            })
        };
        regions.into_iter().map(divide).collect()
    }
}

/// The patches of some regions, unless there are none.
pub(crate) fn patches<'a>(
    images: &'a [Plane],
    regions: &[Region],
    stencil: &Stencil,
    streak: usize,
) -> Result<Patches<'a>, Error> {
    let patches = Patches::new(images, regions, stencil.extent(), streak);
    match mirate_core::PatchSource::available(&patches) {
        0 => Err(Error::invalid(format!(
            "the images are too small or too few for patches of {} pixels",
            stencil.size()
        ))),
        _ => Ok(patches),
    }
}
