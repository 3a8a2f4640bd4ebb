//! The other term of the redundancy: what a pixel costs when its neighbours are ignored.
//!
//! ```text
//! redundancy = mean of ln p(y | u) − ln f(y), both over the same pixels
//! ```
//!
//! f is the collection's density for the pooled figure, and each image's own for the within-image one.
//!
//! # The cap on own tables
//!
//! An image's own table is side information. It lays out the cells, and the cells of a pixel's
//! neighbours can then tell a model which image it is in, although their values do not. In noise
//! with 99% zeros, the zero's cell differs from image to image, and that alone would pass for a bit
//! of redundancy. The stored values know nothing of cells. So their pooled histogram gives a second
//! code, which a model must beat while it pays for the own tables. The shorter code counts.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use mirate_core::{Cells, Samples, Seed, Stencil};
use mirate_data::{Dataset, Image, LevelCounts, Patches, StripCount, Widths};
use mirate_estimators::{PooledDensity, histogram_entropy};

use super::strip_codes::optimism;

/// A mean log density below this stands for a cell in which f is zero.
const OUTSIDE: f64 = -50.0;

/// If more pixels than this are alone at their level, an image's own f is too poorly known.
const MAX_LONE_SHARE: f64 = 0.05;

/// The density of one pixel.
#[derive(Debug)]
pub struct Marginal(Kind);

#[derive(Debug)]
enum Kind {
    Exact(Box<Exact>),
    /// Only an entropy, in nats.
    Jackknife(f64),
}

#[derive(Debug)]
struct Exact {
    counts: Arc<LevelCounts>,
    density: PooledDensity,
    /// The pixels that have each stored value, by its bits, and their sum.
    by_value: HashMap<u64, u64>,
    pixels: u64,
    /// Made when first needed, since most are never needed for an own table.
    shared_codes: OnceLock<Vec<LevelCodes>>,
}

/// The nats that the collection's histograms spend on one level.
#[derive(Clone, Copy, Debug)]
struct LevelCodes {
    pooled: f64,
    stored: f64,
}

/// The nats that histograms spend on the levels of a strip.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HistogramCodes {
    /// By the collection's f, on the complete pixels.
    pub pooled: f64,
    /// By the pooled frequencies of the stored values, on those.
    pub stored: f64,
    /// By the image's own f, on those.
    pub own: f64,
    /// By the collection's f on all pixels, as a code that pays for its frequencies.
    pub all_pixels: f64,
}

impl Marginal {
    /// The piecewise constant density that the counts of a dataset's levels give.
    pub fn exact(dataset: &Dataset, counts: Arc<LevelCounts>) -> Self {
        let tables = counts.tables(&dataset.images);
        let mut by_value = HashMap::new();
        for (image, counts) in &tables {
            for (value, count) in image.table.values.iter().zip(*counts) {
                *by_value.entry(value.to_bits()).or_default() += count;
            }
        }
        let cells: Vec<(&Cells, &[u64])> = tables
            .iter()
            .map(|&(image, counts)| (&*image.placement.table_cells, counts))
            .collect();
        Self(Kind::Exact(Box::new(Exact {
            density: PooledDensity::new(&cells),
            pixels: by_value.values().sum(),
            by_value,
            shared_codes: OnceLock::new(),
            counts: counts.clone(),
        })))
    }

    /// The paper's jackknifed histogram of `count` dithered pixels.
    ///
    /// Its bins smooth any narrow peak, which overstates the entropy, so it gives no bound in general.
    pub fn jackknife(pixels: &Patches, count: usize, seed: Seed) -> Self {
        let samples = Samples::draw(pixels, &Stencil::square(1), count, seed);
        let values: Vec<f32> = samples.blocks.iter().flat_map(|block| *block[0]).collect();
        Self(Kind::Jackknife(histogram_entropy(&values)))
    }

    /// The entropy of the working variable, in nats.
    pub fn entropy(&self) -> f64 {
        match &self.0 {
            Kind::Exact(exact) => exact.density.entropy(),
            Kind::Jackknife(entropy) => *entropy,
        }
    }

    /// The same, less what the cap on own tables and the bias of shared widths take off.
    pub fn capped_entropy(&self, dataset: &Dataset) -> f64 {
        let Kind::Exact(exact) = &self.0 else {
            return self.entropy();
        };
        let mut excess = 0.0;
        let mut flattery = 0.0;
        for (image, counts) in exact.counts.tables(&dataset.images) {
            for (level, &count) in (0..=u16::MAX).zip(counts).filter(|(_, count)| **count > 0) {
                let codes = exact.level_codes(image, level);
                excess += count as f64 * (codes.pooled - codes.stored);
                flattery += count as f64 * optimism(image, level);
            }
        }
        let excess = if self.has_own_tables() {
            excess.max(0.0)
        } else {
            0.0
        };
        self.entropy() - (excess + flattery) / exact.pixels as f64
    }

    /// Whether the images have enough pixels at each level for a within-image figure.
    pub fn knows_each_image(&self) -> bool {
        matches!(&self.0, Kind::Exact(exact) if exact.counts.lone_share <= MAX_LONE_SHARE)
    }

    pub(super) fn has_own_tables(&self) -> bool {
        matches!(&self.0, Kind::Exact(exact) if !exact.counts.own_tables.is_empty())
    }

    /// The codes of a strip that has the given counts, in the image that has the given number.
    pub(super) fn codes(
        &self,
        number: usize,
        image: &Image,
        counts: &[StripCount],
    ) -> HistogramCodes {
        match &self.0 {
            Kind::Exact(exact) => exact.codes(number, image, counts),
            Kind::Jackknife(entropy) => {
                let of_level =
                    |level| entropy - image.log_width(level) + image.placement.own_table_cost;
                let pooled = counts
                    .iter()
                    .map(|count| f64::from(count.complete) * of_level(count.level));
                HistogramCodes {
                    pooled: pooled.sum(),
                    ..HistogramCodes::default()
                }
            }
        }
    }
}

impl Exact {
    fn codes(&self, number: usize, image: &Image, counts: &[StripCount]) -> HistogramCodes {
        let own_counts = self.counts.of_image(number, image);
        let own_pixels = own_counts.iter().map(|own| own.count).sum();
        let frequency_cost =
            0.5 * self.by_value.len() as f64 * (self.pixels as f64).ln() / self.pixels as f64;
        let mut sums = HistogramCodes::default();
        for count in counts {
            let codes = self.cached_level_codes(image, count.level);
            // A level that only border pixels have is outside f, and is sent as the rarest of values.
            let is_outside = codes.pooled > -OUTSIDE;
            let sent = if is_outside {
                codes.stored
            } else {
                codes.pooled
            };
            sums.all_pixels +=
                f64::from(count.all) * (sent - image.placement.own_cost() + frequency_cost);
            if count.complete > 0 {
                let pixels = f64::from(count.complete);
                let own = own_counts[own_counts.partition_point(|own| own.level < count.level)];
                // As with own tables, the pooled figure takes no credit for knowing an image by its comb.
                sums.pooled += pixels * (codes.pooled - image.placement.own_comb);
                sums.stored += pixels * codes.stored;
                sums.own += pixels * own_code(image, own.count, own_pixels);
            }
        }
        sums
    }

    fn cached_level_codes(&self, image: &Image, level: u16) -> LevelCodes {
        if image.has_own_table {
            return self.level_codes(image, level);
        }
        let levels = 0..image.table.values.len() as u16;
        let all = || levels.map(|level| self.level_codes(image, level)).collect();
        self.shared_codes.get_or_init(all)[usize::from(level)]
    }

    fn level_codes(&self, image: &Image, level: u16) -> LevelCodes {
        let cell = image.placement.table_cells[usize::from(level)];
        let log_mass = self.density.mean_log_density(cell) + f64::from(cell.width()).ln();
        let value = image.table.values[usize::from(level)];
        let count = self.by_value.get(&value.to_bits()).copied().unwrap_or(0);
        LevelCodes {
            pooled: image.placement.own_table_cost - log_mass,
            stored: -PooledDensity::log_share(count.max(1), self.pixels),
        }
    }
}

/// The nats that an image's own histogram spends on a level that has `count` of its `pixels`.
///
/// It pays for the image's cells, as the model does, so that cost cancels. Widths that follow the
/// image's own counts flatter the model, and the plain frequency flatters the histogram as much.
fn own_code(image: &Image, count: u64, pixels: u64) -> f64 {
    let log_share = match image.placement.widths {
        Widths::Own => (count as f64 / pixels as f64).ln(),
        Widths::Shared | Widths::Midpoints => PooledDensity::log_share(count, pixels),
    };
    image.placement.own_cost() - log_share
}
