//! The pictures of a report: the most and least predictable images, and samples from the model.

use std::ops::Range;

use mirate_core::{Interrupted, Progress, Reading, Silent};
use mirate_data::Region;
use rayon::prelude::*;

use crate::evaluate::code_length::{Overhead, paint};
use crate::evaluate::held_out::{HeldOut, Scored};
use crate::evaluate::scan::Strip;
use crate::jobs::model::Palette;
use crate::train::study::{Rung, Set, Study};
use crate::{Estimate, Raster, jobs::sample};

/// The side of the central crop that is shown of each image, and of each sample.
const EXAMPLE_SIDE: usize = 384;
const SAMPLE_SIDE: usize = 256;

/// Pictures that show what an estimate is made of. Grey values are after the transform.
#[derive(Clone, Debug, PartialEq)]
pub struct Gallery {
    /// The most predictable image, then the least unless that is the same.
    pub examples: Vec<Example>,
    /// One sample from each fold's model.
    pub samples: Vec<Raster>,
}

/// The centre of one image.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// Its index in [`Estimate::per_image`].
    pub image: usize,
    /// Its pixels.
    pub grey: Raster,
    /// Their held-out code lengths in bits.
    pub surprise: Raster,
}

impl Gallery {
    pub(crate) fn new(
        study: &Study,
        set: &Set,
        rung: &Rung,
        held_out: &HeldOut,
        estimate: &Estimate,
        progress: &dyn Progress,
    ) -> Result<Self, Interrupted> {
        progress.begin("drawing pictures", 1.0);
        let ranked = estimate
            .per_image
            .iter()
            .enumerate()
            .filter_map(|(index, image)| Some((index, image.ranking()?.0)));
        let extremes = [
            ranked.clone().max_by(|a, b| a.1.total_cmp(&b.1)),
            ranked.min_by(|a, b| a.1.total_cmp(&b.1)),
        ];
        let mut extremes: Vec<usize> = extremes
            .into_iter()
            .flatten()
            .map(|(index, _)| index)
            .collect();
        extremes.dedup();
        let strips: Vec<&[Scored]> = held_out.by_image().collect();
        let examples = extremes
            .par_iter()
            .map(|&image| Example::new(study, set, rung, image, strips[image]))
            .collect::<Result<_, _>>()?;

        let palette = Palette::of(set.collection);
        let cells = set
            .transform
            .cells(&palette.edges)
            .expect("the transform was made for this palette");
        let sample = |(fold, predictor)| {
            let seed = study
                .options
                .root_seed()
                .child("samples")
                .index(fold as u64);
            let levels = sample::draw(
                predictor,
                &set.transform,
                &palette,
                [SAMPLE_SIDE; 2],
                seed,
                &Silent,
            )?;
            Ok(Raster {
                width: SAMPLE_SIDE,
                values: levels
                    .iter()
                    .map(|&level| cells[usize::from(level)].lower)
                    .collect(),
            })
        };
        let samples = rung
            .predictors
            .par_iter()
            .enumerate()
            .map(sample)
            .collect::<Result<_, Interrupted>>()?;
        progress.advance(1.0)?;
        Ok(Self { examples, samples })
    }
}

impl Example {
    fn new(
        study: &Study,
        set: &Set,
        rung: &Rung,
        index: usize,
        strips: &[Scored],
    ) -> Result<Self, Interrupted> {
        let centre = |range: Range<usize>| {
            let spare = range.len().saturating_sub(EXAMPLE_SIDE);
            range.start + spare / 2..range.end - spare.div_ceil(2)
        };
        let (entry, image) = (&set.collection.entries[index], &set.images[index]);
        let overhead = Overhead::new(set.collection, entry, image);
        let (rows, columns) = (centre(entry.rows.clone()), centre(0..image.width));
        let blank = Raster {
            width: columns.len(),
            values: vec![f32::NAN; rows.len() * columns.len()],
        };
        let (mut grey, mut surprise) = (blank.clone(), blank);
        for (row, values) in rows.clone().zip(grey.values.chunks_mut(columns.len())) {
            image.read(Reading::Centres, row, columns.start, values);
        }
        let shared = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        for Scored {
            strip: Strip { region, .. },
            scored_by,
            ..
        } in strips
        {
            let part = Region {
                rows: shared(&region.rows, &rows),
                columns: shared(&region.columns, &columns),
                ..*region
            };
            if part.area() > 0 {
                let start = (part.rows.start - rows.start) * columns.len() + part.columns.start
                    - columns.start;
                let canvas = (&mut surprise.values[start..], columns.len());
                paint(
                    &Strip::whole(part),
                    image,
                    &rung.predictors[*scored_by],
                    study.plan.reach(),
                    &overhead,
                    canvas,
                    &Silent,
                )?;
            }
        }
        Ok(Self {
            image: index,
            grey,
            surprise,
        })
    }
}
