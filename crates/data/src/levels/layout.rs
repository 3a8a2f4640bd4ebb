//! Where the cells of the levels lie, before the transform.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Popularity;
use crate::Levels;

/// How cells are laid out. By default each lies between the midpoints to its neighbouring levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CellLayout {
    /// If present, cells are as wide as their levels are popular, down to this detail in the normal
    /// score. An image that has a comb of its own then gets widths of its own.
    pub smoothing: Option<f64>,
    /// Whether models see the levels of each own table evenly spaced, which undoes a curve that each
    /// image went through, such as histogram equalisation.
    pub evenly_spaced: bool,
    /// Whether models see each image with mean 0 and variance 1.
    pub standardised: bool,
}

impl CellLayout {
    /// The edges of a table's cells, in stored units.
    pub fn edges(self, table: &Levels) -> Cow<'_, [f64]> {
        self.moved(&table.counts, &table.edges)
    }

    /// The edges of cells that have `counts` pixels between `edges`.
    pub(crate) fn moved<'a>(self, counts: &[u64], edges: &'a [f64]) -> Cow<'a, [f64]> {
        match self.smoothing {
            Some(smoothing) => Popularity::new(counts).edges(edges, smoothing).into(),
            None => Cow::Borrowed(edges),
        }
    }

    /// Whether a stored layout can be used.
    pub fn is_valid(self) -> bool {
        self.smoothing
            .is_none_or(|smoothing| (0.01..=10.0).contains(&smoothing))
    }

    /// The nats that it takes to send the widths of a table's cells.
    pub(crate) fn widths_nats(self, table: &Levels) -> f64 {
        self.smoothing
            .map_or(0.0, |_| Popularity::new(&table.counts).nats())
    }

    pub(crate) fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}
