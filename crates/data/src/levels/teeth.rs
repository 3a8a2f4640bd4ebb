//! Continuous values that crowd around a few points, as whole numbers under slight noise do.
//!
//! If a value's place within its tooth is independent of its neighbours', it holds no redundancy, and
//! only blurs them for a model. Each tooth then becomes one level.

use std::ops::Range;

use mirate_formats::{StoredImage, Values};

use super::{Histogram, bulk};

/// Gaps are tried from an eighth of the span of the values down to this many halvings of it.
const MAX_HALVINGS: i32 = 13;

/// Fewer values can crowd by chance.
const MIN_VALUES_IN_TOOTH: usize = 8;

/// A value that this many pixels have, for each that the rarest has, is a tooth by itself.
const SPIKE_PIXELS: u64 = 1000;

/// A tooth's standard deviation is at most this share of the distance to the next.
const MAX_SPREAD: f64 = 0.15;

/// There must be this many teeth, with this share of the pixels.
const MIN_TEETH: usize = 4;
const MIN_SHARE: f64 = 0.8;

/// The places of neighbours within their teeth count as independent under this correlation.
const MAX_CORRELATION: f64 = 0.1;

/// The teeth of a histogram, in rising order.
#[derive(Debug)]
pub(crate) struct Teeth(Vec<Cluster>);

/// Values with no wide gap between them.
#[derive(Clone, Debug)]
struct Cluster {
    entries: Range<usize>,
    pixels: f64,
    mean: f64,
    deviation: f64,
}

/// Sums over pairs of neighbours that both lie in teeth, of their places there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlaceSums {
    across: f64,
    down: f64,
    squares: f64,
}

impl Teeth {
    /// The coarsest teeth that hold most of the pixels, if there are any.
    pub fn find(histogram: &Histogram) -> Option<Self> {
        if histogram.is_discrete() {
            return None;
        }
        let (low, high) = bulk(histogram);
        let enough = MIN_SHARE * histogram.pixels() as f64;
        let gaps = (3..=MAX_HALVINGS).map(|halvings| (high - low) / 2f64.powi(halvings));
        let mut candidates = gaps.map(|gap| tight(&clusters(histogram, gap)));
        let holds_most =
            |teeth: &Vec<Cluster>| teeth.iter().map(|tooth| tooth.pixels).sum::<f64>() >= enough;
        candidates
            .find(|teeth| teeth.len() >= MIN_TEETH && holds_most(teeth))
            .map(Self)
    }

    /// The given runs of entries, cut and joined so that each tooth is one.
    pub fn impose_on(&self, bins: &[Range<usize>]) -> Vec<Range<usize>> {
        let is_inside_tooth = |entry: usize| {
            let before = self.0.partition_point(|tooth| tooth.entries.start < entry);
            before > 0 && entry < self.0[before - 1].entries.end
        };
        let mut borders: Vec<usize> = bins
            .iter()
            .map(|bin| bin.end)
            .filter(|&end| !is_inside_tooth(end))
            .collect();
        borders.extend(
            self.0
                .iter()
                .flat_map(|tooth| [tooth.entries.start, tooth.entries.end]),
        );
        borders.push(0);
        borders.sort_unstable();
        borders.dedup();
        borders
            .array_windows()
            .map(|&[start, end]| start..end)
            .collect()
    }

    pub fn place_sums(&self, stored: &StoredImage) -> PlaceSums {
        let Values::Real(values) = &stored.values else {
            return PlaceSums::default();
        };
        let places: Vec<f64> = values.iter().map(|&value| self.place(value)).collect();
        let products = |lag: usize| places.iter().zip(&places[lag..]).map(|(a, b)| a * b).sum();
        PlaceSums {
            across: products(1),
            down: products(stored.width),
            squares: products(0),
        }
    }

    /// How many deviations a value lies from the mean of the nearest tooth, or 0 if it is in none.
    fn place(&self, value: f64) -> f64 {
        let above = self.0.partition_point(|tooth| tooth.mean < value);
        let near = &self.0[above.saturating_sub(1)..self.0.len().min(above + 1)];
        let mut places = near
            .iter()
            .map(|tooth| (value - tooth.mean) / tooth.deviation);
        places
            .find(|place| place.abs() < 0.5 / MAX_SPREAD)
            .unwrap_or(0.0)
    }
}

impl PlaceSums {
    pub fn add(self, other: Self) -> Self {
        Self {
            across: self.across + other.across,
            down: self.down + other.down,
            squares: self.squares + other.squares,
        }
    }

    pub fn are_independent(self) -> bool {
        self.across.abs().max(self.down.abs()) < MAX_CORRELATION * self.squares
    }
}

/// The runs of entries between gaps wider than `gap`, but for those with few values. A common value
/// that stands alone, such as an exact zero, counts too.
fn clusters(histogram: &Histogram, gap: f64) -> Vec<Cluster> {
    let lone_count = histogram.counts().min().unwrap_or(1);
    let mut clusters = Vec::new();
    let mut start = 0;
    for run in histogram.entries.chunk_by(|a, b| b.value - a.value <= gap) {
        let entries = start..start + run.len();
        start = entries.end;
        let pixels: u64 = run.iter().map(|entry| entry.count).sum();
        if run.len() < MIN_VALUES_IN_TOOTH && pixels < SPIKE_PIXELS * lone_count {
            continue;
        }
        let pixels = pixels as f64;
        let mut mean_excess = 0.0;
        let mut mean_square = 0.0;
        for entry in run {
            let excess = entry.value - run[0].value;
            mean_excess += entry.count as f64 * excess;
            mean_square += entry.count as f64 * excess * excess;
        }
        mean_excess /= pixels;
        let deviation = (mean_square / pixels - mean_excess.powi(2)).max(0.0).sqrt();
        clusters.push(Cluster {
            entries,
            pixels,
            mean: run[0].value + mean_excess,
            deviation,
        });
    }
    clusters
}

/// The clusters that are narrow beside the distance to their neighbours.
fn tight(clusters: &[Cluster]) -> Vec<Cluster> {
    let is_tight = |number: usize| {
        let cluster = &clusters[number];
        let neighbours = [number.wrapping_sub(1), number + 1].map(|other| clusters.get(other));
        let mut distances = neighbours
            .into_iter()
            .flatten()
            .map(|other| (other.mean - cluster.mean).abs());
        distances.all(|distance| cluster.deviation <= MAX_SPREAD * distance)
    };
    (0..clusters.len())
        .filter(|&number| is_tight(number))
        .map(|number| clusters[number].clone())
        .collect()
}
