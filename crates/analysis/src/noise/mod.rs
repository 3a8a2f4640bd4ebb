//! The sensor's noise in one channel: its law, stated or measured, and its entropy at each level.

mod exposures;
mod photon_transfer;

use std::sync::OnceLock;

use mirate_data::{Dataset, Image, ImageId, Levels};
use mirate_estimators::{NoiseLaw, StoredLevels, Total};

use crate::{Bits, Error, Noise};

/// The share of the pixels that may have values which the noise cannot give, such as defects.
const MAX_IMPOSSIBLE_SHARE: f64 = 0.01;

/// A code may be shorter than the noise by this many bits, as 4% of variance would make it, and by
/// this many over the square root of its pixels.
const SLACK_BITS: f64 = 0.03;
const CHANCE_BITS: f64 = 6.0;

/// The noise of one channel.
#[derive(Debug)]
pub struct ChannelNoise {
    /// As stated or measured.
    pub law: NoiseLaw,
    of_shared_levels: Vec<Option<f64>>,
    /// For each image, once it is needed.
    of_own_levels: Vec<OnceLock<Vec<Option<f64>>>>,
}

/// Why some images cannot have the noise that was asked for.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum NoiseFault {
    /// A model's code is shorter than the noise, by this much.
    #[error(
        "the data contradict the noise: their code is {0:.2} bits a sample shorter than the noise alone, so the noise is overstated, or the values were smoothed, rescaled or interpolated"
    )]
    Contradicted(Bits),
    /// This share of the pixels has values that the noise cannot give.
    #[error("the data contradict the noise: {percent:.0}% of the values are below its offset or between whole photons; check GAIN and OFFSET and give READ, or use unprocessed frames", percent = 100.0 * .0)]
    Impossible(f64),
    /// Values that were said to be counts lie this far apart.
    #[error(
        "the data contradict the noise: the values lie about {0} apart, so they are not photon counts; give the gain, as in poisson:{0}"
    )]
    NotCounts(f64),
    /// No neighbouring image has the same size.
    #[error(
        "it has no repeat: exposures of one scene must have one size, and follow each other or share a group"
    )]
    NoRepeat,
    /// The closest exposure is brighter or darker.
    #[error(
        "it has no repeat, as the light flickers: the exposures beside it differ in brightness, which would pass for noise"
    )]
    Flickers,
    /// The closest exposure differs by more than independent noise.
    #[error(
        "it has no repeat, as the scene moves or the noise was smoothed: its difference from the exposures beside it is not independent from pixel to pixel"
    )]
    Moves,
    /// The repeats hardly differ.
    #[error(
        "the repeats are copies, or much of their noise is under half a grey level; store more bits, or state the noise"
    )]
    TooFaint,
    /// Only bands of the images are in memory.
    #[error(
        "the collection is too large to measure repeats on; measure a part of it, and state that noise"
    )]
    TooLarge,
}

impl ChannelNoise {
    /// Measures the noise if it is not stated, and refuses one that cannot give the values.
    pub fn new(noise: Noise, dataset: &Dataset) -> Result<Self, Error> {
        let law = match noise {
            Noise::Stated(law) => law,
            Noise::Repeats => photon_transfer::measure(dataset)?,
        };
        let shared = &dataset.collection.shared;
        let of_shared_levels = law.nats_of_levels(stored_levels(shared));
        let refusal = |fault| Err(Error::Noise(dataset.images[0].id.clone(), fault));

        // Under any other gain, wide steps may be those of the camera's converter.
        let step = usual_step(shared);
        if law.gain == 1.0 && law.read == 0.0 && shared.is_exact && step > 1.0 {
            return refusal(NoiseFault::NotCounts(step));
        }
        let counted = shared.counts.iter().zip(&of_shared_levels);
        let impossible: u64 = counted
            .filter(|(_, nats)| nats.is_none())
            .map(|(count, _)| count)
            .sum();
        let share = impossible as f64 / shared.counts.iter().sum::<u64>() as f64;
        if share > MAX_IMPOSSIBLE_SHARE {
            return refusal(NoiseFault::Impossible(share));
        }
        Ok(Self {
            law,
            of_shared_levels,
            of_own_levels: vec![OnceLock::new(); dataset.images.len()],
        })
    }

    /// The nats of noise that a level stands for, in the image that has the given number.
    pub(crate) fn nats(&self, number: usize, image: &Image, level: u16) -> f64 {
        let of_own_levels = || self.law.nats_of_levels(stored_levels(&image.table));
        let of_levels = match image.has_own_table {
            true => self.of_own_levels[number].get_or_init(of_own_levels),
            false => &self.of_shared_levels,
        };
        of_levels[usize::from(level)].unwrap_or(0.0)
    }

    /// Fails if a code, less the noise, is clearly negative. No code is shorter than the entropy.
    pub fn check(information: Total, image: &ImageId) -> Result<(), Error> {
        let tolerance = SLACK_BITS + CHANCE_BITS / information.pixels.sqrt();
        match information.mean() {
            Some(Bits(bits)) if bits < -tolerance => Err(Error::Noise(
                image.clone(),
                NoiseFault::Contradicted(Bits(-bits)),
            )),
            _ => Ok(()),
        }
    }
}

/// The mean distance between levels that are too common to be apart by chance, to two decimals.
fn usual_step(table: &Levels) -> f64 {
    const COMMON: u64 = 50;
    let mut sum = 0.0;
    let mut weights = 0.0;
    for ([below, above], &[a, b]) in table
        .values
        .array_windows()
        .zip(table.counts.array_windows())
    {
        // Zeros can be a mask, far below the rest.
        if a.min(b) >= COMMON && *below != 0.0 {
            let weight = a.min(b) as f64;
            sum += weight * (above - below);
            weights += weight;
        }
    }
    (100.0 * sum / weights).round() / 100.0
}

pub(crate) fn stored_levels(table: &Levels) -> StoredLevels<'_> {
    StoredLevels {
        values: &table.values,
        edges: &table.edges,
        counts: &table.counts,
        merged_nats: table.merged_nats.as_deref(),
    }
}
