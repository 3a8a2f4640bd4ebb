//! The n of each level under any noise, with its rounding and merging. The end cells are open, as if clipped.
//!
//! On a grid of means, let A hold the probability of each level and N its entropy. Landweber's iteration
//! brings A n close to N. It then goes on with only the means where A n is too high, until none is.

use std::f64::consts::{E, TAU};

use super::{NoiseLaw, StoredLevels};

/// More steps towards equality would make n swing from level to level.
const EQUALISING_STEPS: usize = 20;
const LOWERING_STEPS: usize = 40;

/// The steps end when no mean misses by more nats than this.
const TOLERANCE: f64 = 3e-4;

/// The grid has this many means to a standard deviation, but no more than this many to a cell.
const MEANS_PER_DEVIATION: f64 = 3.0;
const MEANS_PER_CELL: u32 = 6;

/// The means on the grid beyond each end of the table.
const MEANS_BEYOND: u32 = 12;

/// A level that is less likely than this, summed over the grid, cannot arise.
const LEAST_MASS: f64 = 1e-12;

/// Stands for the differential entropy of a value that has no noise.
const LEAST_NATS: f64 = -30.0;

/// What a pixel of one mean gives.
struct Response {
    first_level: usize,
    probabilities: Vec<f64>,
    entropy: f64,
}

pub(super) fn nats_of_levels(law: NoiseLaw, levels: StoredLevels) -> Vec<Option<f64>> {
    let means = grid(law, levels).into_iter();
    let responses: Vec<Response> = means.map(|mean| Response::new(law, mean, levels)).collect();
    let masses = spread(&responses, levels.values.len(), |_| 1.0);
    let mut nats: Vec<f64> = (0..masses.len())
        .map(|level| plug_in_nats(law, levels, level))
        .collect();
    let equalising: fn(f64) -> f64 = |shortfall| shortfall;
    let lowering: fn(f64) -> f64 = |shortfall| 2.0 * shortfall.min(0.0);
    for (steps, correction) in [(EQUALISING_STEPS, equalising), (LOWERING_STEPS, lowering)] {
        for _ in 0..steps {
            let mut largest = 0.0f64;
            let sums = spread(&responses, nats.len(), |response| {
                let own = correction(response.entropy - response.mean_of(&nats));
                largest = largest.max(own.abs());
                own
            });
            for ((nats, sum), mass) in nats.iter_mut().zip(sums).zip(&masses) {
                *nats += sum / mass.max(LEAST_MASS);
            }
            if largest < TOLERANCE {
                break;
            }
        }
    }
    let of_level = |level: usize| {
        // A far outlier's cell was drawn in, so it says nothing of the noise there.
        let is_in_place = levels.level_at(levels.values[level]) == level;
        (masses[level] > LEAST_MASS).then_some(if is_in_place { nats[level] } else { 0.0 })
    };
    (0..nats.len()).map(of_level).collect()
}

/// The entropy if the level's value were the mean, which is right away from the ends and the dark.
fn plug_in_nats(law: NoiseLaw, levels: StoredLevels, level: usize) -> f64 {
    let variance = law.variance(levels.values[level]);
    let nats = normal_nats(variance) - levels.step(level).ln();
    match levels.merged_nats {
        _ if level == 0 || level + 1 == levels.values.len() => 0.0,
        Some(_) => nats.max(0.0),
        None => nats.max(LEAST_NATS),
    }
}

fn normal_nats(variance: f64) -> f64 {
    0.5 * (TAU * E * variance).ln()
}

/// Aᵀ times a value for each mean.
fn spread(
    responses: &[Response],
    levels: usize,
    mut value: impl FnMut(&Response) -> f64,
) -> Vec<f64> {
    let mut sums = vec![0.0; levels];
    for response in responses {
        let value = value(response);
        for (sum, probability) in sums[response.first_level..]
            .iter_mut()
            .zip(&response.probabilities)
        {
            *sum += probability * value;
        }
    }
    sums
}

fn grid(law: NoiseLaw, levels: StoredLevels) -> Vec<f64> {
    let spacing = |mean| law.variance(mean).sqrt() / MEANS_PER_DEVIATION;
    let lowest = levels.edges[0];
    let highest = levels.edges[levels.values.len()];
    let mut candidates = Vec::new();
    candidates.extend(
        (1..=MEANS_BEYOND)
            .rev()
            .map(|step| lowest - f64::from(step) * spacing(lowest)),
    );
    for [lower, upper] in levels.edges.array_windows() {
        let part = (upper - lower) / f64::from(MEANS_PER_CELL);
        candidates.extend((0..MEANS_PER_CELL).map(|step| lower + f64::from(step) * part));
    }
    candidates.extend((0..=MEANS_BEYOND).map(|step| highest + f64::from(step) * spacing(highest)));
    candidates.retain(|&mean| law.read > 0.0 || mean > law.offset);
    candidates.dedup_by(|next, kept| *next < *kept + 0.99 * spacing(*kept));
    // The entropy has a corner where the light starts.
    candidates.extend((law.gain > 0.0).then_some(law.offset));
    candidates
}

impl Response {
    fn new(law: NoiseLaw, mean: f64, levels: StoredLevels) -> Self {
        let distribution = law.given(mean);
        let [first_level, last_level] = distribution.range().map(|value| levels.level_at(value));
        let mut below = vec![0.0];
        let inner_edges = &levels.edges[first_level + 1..last_level + 1];
        below.extend(inner_edges.iter().map(|&edge| distribution.below(edge)));
        below.push(distribution.below(f64::INFINITY));
        let mut response = Self {
            first_level,
            probabilities: below
                .array_windows()
                .map(|[a, b]| (b - a).max(0.0))
                .collect(),
            entropy: 0.0,
        };
        // The first is exact unless a wide cell hides values, and the second is exact then.
        let normal = response.normal_entropy(law.variance(mean), levels);
        response.entropy = response.entropy_of_cells(levels).min(normal);
        response
    }

    fn likely_levels(&self) -> impl Iterator<Item = (usize, f64)> {
        let levels = (self.first_level..).zip(self.probabilities.iter().copied());
        levels.filter(|&(_, probability)| probability > 0.0)
    }

    /// As if the values of each cell were equally likely.
    fn entropy_of_cells(&self, levels: StoredLevels) -> f64 {
        let term = |(level, probability): (usize, f64)| {
            probability * (levels.merged_nats_of(level) - probability.ln())
        };
        self.likely_levels().map(term).sum()
    }

    /// As if the values were normal, and then rounded.
    fn normal_entropy(&self, mut variance: f64, levels: StoredLevels) -> f64 {
        let mut log_step = 0.0;
        for (level, probability) in self.likely_levels() {
            let step = levels.step(level);
            log_step += probability * step.ln();
            if levels.merged_nats.is_some() {
                variance += probability * step * step / 12.0;
            }
        }
        (normal_nats(variance) - log_step).max(LEAST_NATS)
    }

    fn mean_of(&self, of_levels: &[f64]) -> f64 {
        mirate_numerics::dot(
            &self.probabilities,
            &of_levels[self.first_level..][..self.probabilities.len()],
        )
    }
}
