//! The other term of the redundancy: what a pixel costs when its neighbours are ignored.
//!
//! ```text
//! redundancy = mean of ln p(y | u) − ln f(y), both over the same pixels
//! ```
//!
//! f is the collection's density for the pooled figure, and each image's own for the within-image one.

use std::sync::{Arc, OnceLock};

use mirate_core::{Cell, Cells, Plane};
use mirate_data::{Collection, Entry};
use mirate_estimators::PooledDensity;

use crate::evaluate::level_counts::LevelCounts;

/// A mean log density below this stands for a cell in which f is zero.
const OUTSIDE: f64 = -50.0;

/// The marginal terms of each level in each table of a collection, under one transform.
#[derive(Debug)]
pub(crate) struct Marginal<'a> {
    collection: &'a Collection,
    counts: Arc<LevelCounts>,
    density: PooledDensity,
    /// Made when first needed, since most tables of a large collection are never scored.
    terms: Vec<OnceLock<Vec<Terms>>>,
}

#[derive(Clone, Copy, Debug)]
struct Terms {
    pooled: f64,
    stored: f64,
}

/// Sums of log densities over the complete pixels of a strip.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Baseline {
    /// Of the collection's f.
    pub pooled: f64,
    /// Of the image's own f.
    pub own: f64,
    /// Of the pooled frequency of the stored value, over the cell's width, with the cost of an own
    /// table added. Own tables can invent redundancy against `pooled`, but not against this.
    pub stored: f64,
    /// Of the collection's f over all pixels, as a code that pays for its frequencies.
    pub coded: f64,
}

impl<'a> Marginal<'a> {
    pub fn new(collection: &'a Collection, images: &[Plane], counts: Arc<LevelCounts>) -> Self {
        let tables: Vec<(&Cells, &[u64])> = counts
            .tables
            .iter()
            .map(|(image, counts)| (&*images[*image].cells, &counts[..]))
            .collect();
        let (density, terms) = (
            PooledDensity::new(&tables),
            vec![OnceLock::new(); tables.len()],
        );
        Self {
            collection,
            counts,
            density,
            terms,
        }
    }

    /// The entropy of the working variable, in nats.
    pub fn entropy(&self) -> f64 {
        self.density.entropy()
    }

    /// Whether [`Baseline::stored`] has anything to guard against.
    pub fn has_own_tables(&self) -> bool {
        self.collection
            .entries
            .iter()
            .any(|entry| entry.has_own_table)
    }

    /// The sums over the pixels of a strip, given as its level counts in the image at `index`.
    pub fn baseline(&self, index: usize, image: &Plane, scanned: &[[u32; 2]]) -> Baseline {
        let mut sums = Baseline::default();
        if scanned.is_empty() {
            return sums;
        }
        let terms = self.terms[self.counts.table_of[index]]
            .get_or_init(|| self.terms_of(&self.collection.entries[index], &image.cells));
        let own = &self.counts.images[index];
        let total = own.iter().map(|&(_, count)| u64::from(count)).sum();
        for &(level, count) in own
            .iter()
            .filter(|(level, _)| scanned[usize::from(*level)][0] > 0)
        {
            let level = usize::from(level);
            let (pixels, log_width) = (
                f64::from(scanned[level][0]),
                f64::from(image.cells[level].width()).ln(),
            );
            sums.pooled += pixels * terms[level].pooled;
            sums.stored += pixels * terms[level].stored;
            sums.own += pixels * (PooledDensity::log_share(count.into(), total) - log_width);
        }
        // A level that only border pixels have is outside f, and is sent as the rarest of values.
        let frequency_cost = self.counts.frequency_cost();
        let coded = |([complete, other], terms): (&[u32; 2], &Terms)| {
            f64::from(complete + other)
                * (if terms.pooled > OUTSIDE {
                    terms.pooled
                } else {
                    terms.stored
                } - frequency_cost)
        };
        sums.coded = scanned.iter().zip(terms).map(coded).sum();
        sums
    }

    fn terms_of(&self, entry: &Entry, cells: &Cells) -> Vec<Terms> {
        let terms = |(&cell, &value): (&Cell, &f64)| Terms {
            pooled: self.density.mean_log_density(cell),
            stored: self.counts.log_share(value) - f64::from(cell.width()).ln()
                + entry.own_table_cost(),
        };
        cells.iter().zip(&entry.table.values).map(terms).collect()
    }
}
