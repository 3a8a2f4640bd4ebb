//! The main job: images in, a lower bound on their redundancy out.

use std::collections::BTreeMap;

use mirate_core::{Bits, Progress};
use mirate_data::{Split, TransformKind};
use mirate_estimators::{Interval, Mean, Total};
use mirate_formats::Source;
use serde::{Deserialize, Serialize};

use crate::evaluate::held_out::{Figure, HeldOut, Scored};
use crate::train::study::{Rung, Set, Study, choose, load, reading_warnings};
use crate::{Error, FORMAT, Gallery, ModelKind, Options};

/// A lower bound on the multi-information rate. All figures are in bits per pixel, on held-out pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The version of this layout.
    pub format: u32,
    /// The version of mirate that made it.
    pub version: String,
    /// The number of images read.
    pub images: usize,
    /// The model behind the headline figures: the best on validation data.
    pub model: ModelKind,
    /// The bound, against the pooled histogram: the paper's quantity.
    pub redundancy: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// The part that the Gaussian finds.
    pub second_order: Bits,
    /// The rest.
    pub higher_order: Bits,
    /// The bound against each image's own histogram, unless the images are too small for that.
    pub within_image_redundancy: Option<Bits>,
    /// Its 95% interval.
    pub within_image_interval: Option<Interval>,
    /// The differential entropy of one pixel after the transform.
    pub marginal_entropy: Bits,
    /// The length of a lossless code, border pixels and tables included; `None` for continuous data.
    pub bits_per_pixel: Option<Bits>,
    /// The figures of each model. Unlike the headline ones, they can be negative.
    pub models: BTreeMap<ModelKind, ModelFigures>,
    /// The headline model's figures for each image.
    pub per_image: Vec<ImageFigures>,
    /// The pixels that the redundancy is a mean over.
    pub pixels_scored: u64,
    /// How the images were treated.
    pub data: DataSummary,
    /// What a reader of the result should know.
    pub warnings: Vec<String>,
    /// The options that reproduce the result.
    pub settings: Options,
    /// Pictures for a report, if the options asked for them.
    #[serde(skip)]
    pub gallery: Option<Gallery>,
}

/// What one model found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFigures {
    /// The pooled bound.
    pub redundancy: Bits,
    /// Its 95% interval.
    pub interval: Interval,
    /// The within-image bound.
    pub within_image_redundancy: Option<Bits>,
    /// The code length.
    pub bits_per_pixel: Option<Bits>,
    /// The pixels that the model conditions on.
    pub neighbours: usize,
}

/// What the headline model found in one image. Figures are `None` if none of its pixels was scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImageFigures {
    /// The file, followed by the position in it for a stack.
    pub name: String,
    /// The pixels that its redundancy is a mean over.
    pub pixels_scored: u64,
    /// Against the pooled histogram.
    pub redundancy: Option<Bits>,
    /// Against its own histogram.
    pub within_image_redundancy: Option<Bits>,
    /// Its code length.
    pub bits_per_pixel: Option<Bits>,
}

impl ImageFigures {
    /// What images are ranked by: the within-image redundancy, or the pooled one if there is none.
    pub fn ranking(&self) -> Option<Bits> {
        self.within_image_redundancy.or(self.redundancy)
    }
}

/// The choices that were made for the images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// Pixels read, not counting missing ones.
    pub pixels: u64,
    /// The transform.
    pub transform: TransformKind,
    /// Pixels were scored if their causal neighbourhood of this radius is complete.
    pub radius: usize,
    /// Whether folds and intervals are over images or blocks.
    pub split: Split,
    /// The number of independent units behind the interval.
    pub groups: usize,
    /// Images that were converted from colour to luma.
    pub converted_to_luma: usize,
    /// Levels in the shared table.
    pub shared_levels: usize,
    /// Whether that table merges neighbouring values.
    pub merged_levels: bool,
    /// Images that have a table of their own.
    pub own_tables: usize,
}

/// Fits a ladder of models to each half of the images, and scores the other half.
pub fn estimate(
    sources: &[Source],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Estimate, Error> {
    let collections = [load(sources, options, progress)?];
    Ok(
        estimate_each(&Study::new(&collections, options, progress)?, progress)?
            .remove(0)
            .0,
    )
}

/// The estimate of each set of a study, by one headline model, with the scores behind it.
pub(crate) fn estimate_each(
    study: &Study,
    progress: &dyn Progress,
) -> Result<Vec<(Estimate, HeldOut)>, Error> {
    let ladders = study
        .sets
        .iter()
        .map(|set| study.fit(set, &set.folds.folds, progress))
        .collect::<Result<Vec<_>, _>>()?;
    let (model, best) = choose(&ladders);
    let finish = |(set, ladder): (&Set, &Vec<Rung>)| {
        let held_out = HeldOut::new(study, set, ladder, progress)?;
        let mut estimate = Estimate::new(study, set, &held_out, model)?;
        if study.options.gallery {
            estimate.gallery = Some(Gallery::new(
                study,
                set,
                &ladder[best],
                &held_out,
                &estimate,
                progress,
            )?);
        }
        Ok((estimate, held_out))
    };
    study.sets.iter().zip(&ladders).map(finish).collect()
}

impl Estimate {
    fn new(study: &Study, set: &Set, held_out: &HeldOut, model: ModelKind) -> Result<Self, Error> {
        let mean = |strips: &[Scored], kind, figure| {
            held_out.sum(strips, kind, figure).and_then(Total::mean)
        };
        let figures = |kind, neighbours| {
            let pooled = held_out.mean(kind, Figure::Pooled)?;
            let [within_image_redundancy, bits_per_pixel] = [Figure::Within, Figure::CodeLength]
                .map(|figure| mean(&held_out.strips, kind, figure));
            Some((
                kind,
                ModelFigures {
                    redundancy: pooled.value,
                    interval: pooled.interval(),
                    within_image_redundancy,
                    bits_per_pixel,
                    neighbours,
                },
            ))
        };
        let ladder = study
            .plan
            .models
            .iter()
            .map(|(kind, stencil)| (*kind, stencil.neighbours().len()));
        let ladder = ladder.chain((model == ModelKind::Marginal).then_some((model, 0)));
        let models: Option<BTreeMap<_, _>> = ladder
            .map(|(kind, neighbours)| figures(kind, neighbours))
            .collect();
        let models = models.ok_or_else(|| {
            let name = &set.collection.entries[0].name;
            Error::Invalid(format!(
                "{name}: too few of the scored pixels have a complete neighbourhood to give an interval"
            ))
        })?;

        let scored = |strips: &[Scored]| {
            held_out
                .sum(strips, model, Figure::Pooled)
                .map_or(0, |total| total.pixels as u64)
        };
        let of_image = |strips: &[Scored]| ImageFigures {
            name: set.collection.entries[strips[0].strip.region.image]
                .name
                .clone(),
            pixels_scored: scored(strips),
            redundancy: mean(strips, model, Figure::Pooled),
            within_image_redundancy: mean(strips, model, Figure::Within),
            bits_per_pixel: mean(strips, model, Figure::CodeLength),
        };
        // No redundancy is negative, so 0 is always a bound too.
        let (headline, within) = (&models[&model], held_out.mean(model, Figure::Within));
        let redundancy = headline.redundancy.at_least_zero();
        let second_order =
            Bits(models[&ModelKind::Gaussian].redundancy.0.min(redundancy.0)).at_least_zero();
        Ok(Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            images: set.collection.fingerprints.len(),
            model,
            redundancy,
            interval: headline.interval.map(Bits::at_least_zero),
            second_order,
            higher_order: redundancy - second_order,
            within_image_redundancy: within.map(|mean| mean.value.at_least_zero()),
            within_image_interval: within
                .map(Mean::interval)
                .map(|interval| interval.map(Bits::at_least_zero)),
            marginal_entropy: Bits::from_nats(set.marginal.entropy() + set.transform.scale.ln()),
            bits_per_pixel: headline.bits_per_pixel,
            per_image: held_out.by_image().map(of_image).collect(),
            pixels_scored: scored(&held_out.strips),
            data: DataSummary::new(study, set, held_out),
            warnings: warnings(study, set, held_out),
            settings: Options {
                gallery: false,
                ..study.options.clone()
            },
            gallery: None,
            models,
        })
    }
}

impl DataSummary {
    fn new(study: &Study, set: &Set, held_out: &HeldOut) -> Self {
        let scored = held_out
            .strips
            .iter()
            .filter(|scored| scored.strip.area() > 0);
        Self {
            pixels: set.collection.pixels,
            transform: set.transform.kind,
            radius: study.plan.radius,
            split: set.folds.split,
            groups: scored
                .map(|scored| scored.strip.region.group)
                .collect::<std::collections::BTreeSet<_>>()
                .len(),
            converted_to_luma: set.collection.converted,
            shared_levels: set.collection.shared.values.len(),
            merged_levels: !set.collection.shared.is_exact,
            own_tables: set
                .collection
                .entries
                .iter()
                .filter(|entry| entry.has_own_table)
                .count(),
        }
    }
}

fn warnings(study: &Study, set: &Set, held_out: &HeldOut) -> Vec<String> {
    let (folds, mut warnings) = (&set.folds, reading_warnings(set.collection));
    let mut warn = |applies: bool, text: &str| warnings.extend(applies.then(|| text.to_owned()));
    warn(
        folds.split == Split::Blocks,
        "There are too few independent images to split by image, so they were cut into blocks. The interval describes these images alone.",
    );
    warn(
        folds.overlapping,
        "The images are copies or overlapping crops of too few pictures to keep the folds apart. Only models too small to \
         memorise were used, and the interval may be too narrow.",
    );
    warn(
        folds.linked > 0 && !folds.overlapping,
        &format!(
            "{} of the images repeat, overlap or closely resemble another. What they share was kept in one fold, \
             and counts once in the interval.",
            folds.linked
        ),
    );
    warn(
        !held_out.has_within,
        "There is no within-image figure: each image has too few pixels for its number of grey levels.",
    );
    warn(
        held_out.capped,
        "The images have different tables of grey levels, so the figures are limited to what a lossless code saves.",
    );
    warnings.extend(study.plan.warnings.iter().cloned());
    warnings
}
