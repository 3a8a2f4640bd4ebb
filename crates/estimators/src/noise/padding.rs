//! Carrying a table on past an end that is not clipped.
//!
//! An end cell takes all values beyond it, which lowers the entropy of the means nearby. Where the
//! values merely run out, as in a blank frame, that would understate the noise.

use super::{NoiseLaw, StoredLevels};

/// An end may be clipped if it has more than this many pixels, and this share of all.
const STRAY_PIXELS: f64 = 3.0;
const STRAY_SHARE: f64 = 3e-4;

/// The cells that are added to an end, each half a standard deviation wide or more.
const CELLS: usize = 24;

pub(super) struct Padded {
    /// The cells that were added below the table's.
    pub below: usize,
    values: Vec<f64>,
    edges: Vec<f64>,
    merged_nats: Option<Vec<f64>>,
}

impl Padded {
    pub fn new(law: NoiseLaw, levels: StoredLevels) -> Self {
        let count = levels.values.len();
        let strays = STRAY_PIXELS + STRAY_SHARE * levels.counts.iter().sum::<u64>() as f64;
        let step = (0..count)
            .map(|level| levels.step(level))
            .fold(f64::INFINITY, f64::min);
        let mut padded = Self {
            below: 0,
            values: levels.values.to_vec(),
            edges: levels.edges.to_vec(),
            merged_nats: levels.merged_nats.map(<[f64]>::to_vec),
        };
        for (level, edge, direction) in [
            (count - 1, levels.edges[count], 1.0),
            (0, levels.edges[0], -1.0),
        ] {
            if levels.counts[level] as f64 <= strays {
                let steps = (0.5 * law.variance(edge).sqrt() / step).ceil().max(1.0);
                for _ in 0..CELLS {
                    padded.add_cell(direction * steps * step, steps.ln());
                }
            }
        }
        padded
    }

    /// It has no counts.
    pub fn levels(&self) -> StoredLevels<'_> {
        StoredLevels {
            values: &self.values,
            counts: &[],
            edges: &self.edges,
            merged_nats: self.merged_nats.as_deref(),
        }
    }

    /// A negative width goes below the others.
    fn add_cell(&mut self, width: f64, merged_nats: f64) {
        let is_below = width < 0.0;
        let place = if is_below { 0 } else { self.values.len() };
        let edge = self.edges[place];
        self.values.insert(place, edge + width / 2.0);
        self.edges
            .insert(place + usize::from(!is_below), edge + width);
        if let Some(nats) = &mut self.merged_nats {
            nats.insert(place, merged_nats);
        }
        self.below += usize::from(is_below);
    }
}
