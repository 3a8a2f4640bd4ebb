//! The other term of the redundancy: what a pixel costs when its neighbours are ignored.
//!
//! ```text
//! redundancy = mean of ln p(y | u) − ln f(y), both over the same pixels
//! ```
//!
//! f is the collection's density for the pooled figure, and each image's own for the within-image one.

use std::collections::HashMap;

use mirate_core::{Cells, Extent, Image};
use mirate_data::Collection;
use mirate_estimators::PooledDensity;
use rayon::prelude::*;

/// If more pixels than this are alone at their level, an image's own f is too poorly known.
const MAX_LONE_SHARE: f64 = 0.05;

/// The occupied levels of each image and their counts, over the pixels that can be scored.
#[derive(Debug)]
pub(crate) struct LevelCounts {
    images: Vec<Box<[(u16, u32)]>>,
    /// What makes each image's counts proportional to its pixels in memory, where some are bands.
    weights: Vec<f64>,
}

/// The marginal terms of each level in each table of a collection.
#[derive(Debug)]
pub(crate) struct Marginal<'a> {
    collection: &'a Collection,
    counts: &'a LevelCounts,
    /// The entropy of the working variable, in nats.
    pub entropy: f64,
    /// The shared table, then the own ones.
    tables: Vec<Vec<Terms>>,
    table_of: Vec<usize>,
    /// The nats a pixel that it takes to send the level frequencies.
    frequency_cost: f64,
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

impl LevelCounts {
    pub fn new(collection: &Collection, images: &[Image], reach: Extent) -> Self {
        let count = |(index, image): (usize, &Image)| {
            let (entry, mut counts) = (&collection.entries[index], vec![0u32; image.cells.len()]);
            collection.region(index).for_each_run(image, reach, |row, columns| {
                image.row(row)[columns].iter().for_each(|&level| counts[usize::from(level)] += 1);
            });
            let in_memory: f64 = counts.iter().map(|&count| f64::from(count)).sum();
            for &(level, count) in entry.whole_counts.iter().flatten() {
                counts[usize::from(level)] = count.max(counts[usize::from(level)]);
            }
            let counted: f64 = counts.iter().map(|&count| f64::from(count)).sum();
            (
                (0..=u16::MAX).zip(counts).filter(|&(_, count)| count > 0).collect(),
                in_memory / counted.max(1.0),
            )
        };
        let (images, shares): (_, Vec<f64>) = images.par_iter().enumerate().map(count).unzip();
        let least = shares.iter().copied().filter(|&share| share > 0.0).fold(1.0, f64::min);
        Self { images, weights: shares.iter().map(|share| share / least).collect() }
    }

    /// Whether the images have enough pixels at each level for a within-image figure.
    pub fn know_each_image(&self) -> bool {
        let counts = self.images.iter().flatten().map(|&(_, count)| count);
        counts.clone().filter(|&count| count == 1).count() as f64
            <= MAX_LONE_SHARE * counts.map(f64::from).sum::<f64>()
    }
}

impl<'a> Marginal<'a> {
    pub fn new(collection: &'a Collection, images: &[Image], counts: &'a LevelCounts) -> Self {
        // Each table in use: an image that has it, and the pixels at each of its levels.
        let (mut tables, mut table_of, mut shared) = (Vec::<(usize, Vec<u64>)>::new(), Vec::new(), None);
        for (index, entry) in collection.entries.iter().enumerate() {
            let table = if entry.has_own_table { tables.len() } else { *shared.get_or_insert(tables.len()) };
            if table == tables.len() {
                tables.push((index, vec![0; entry.table.values.len()]));
            }
            for &(level, count) in &counts.images[index] {
                tables[table].1[usize::from(level)] +=
                    (f64::from(count) * counts.weights[index]).round() as u64;
            }
            table_of.push(table);
        }
        let pooled: Vec<(&Cells, &[u64])> =
            tables.iter().map(|(image, counts)| (&*images[*image].cells, &counts[..])).collect();
        let (density, mut by_value) = (PooledDensity::new(&pooled), HashMap::<u64, u64>::new());
        for (image, counts) in &tables {
            for (value, count) in collection.entries[*image].table.values.iter().zip(counts) {
                *by_value.entry(value.to_bits()).or_default() += count;
            }
        }
        let total: u64 = by_value.values().sum();
        let terms = |&(image, _): &(usize, _)| {
            let entry = &collection.entries[image];
            let table_cost = entry.own_table_cost();
            let term = |(&cell, value): (&mirate_core::Cell, &f64)| Terms {
                pooled: density.mean_log_density(cell),
                stored: PooledDensity::log_share(by_value[&value.to_bits()].max(1), total)
                    - f64::from(cell.width()).ln()
                    + table_cost,
            };
            images[image].cells.iter().zip(&entry.table.values).map(term).collect()
        };
        let frequency_cost = 0.5 * by_value.len() as f64 * (total as f64).ln() / total as f64;
        Self {
            collection,
            counts,
            entropy: density.entropy(),
            tables: tables.par_iter().map(terms).collect(),
            table_of,
            frequency_cost,
        }
    }

    /// Whether [`Baseline::stored`] has anything to guard against.
    pub fn has_own_tables(&self) -> bool {
        self.collection.entries.iter().any(|entry| entry.has_own_table)
    }

    /// The sums over the pixels of a strip, given as its level counts in the image at `index`.
    pub fn baseline(&self, index: usize, image: &Image, scanned: &[[u32; 2]]) -> Baseline {
        let mut sums = Baseline::default();
        if scanned.is_empty() {
            return sums;
        }
        let (terms, own) = (&self.tables[self.table_of[index]], &self.counts.images[index]);
        let total = own.iter().map(|&(_, count)| u64::from(count)).sum();
        for &(level, count) in own {
            let level = usize::from(level);
            let (pixels, log_width) =
                (f64::from(scanned[level][0]), f64::from(image.cells[level].width()).ln());
            sums.pooled += pixels * terms[level].pooled;
            sums.stored += pixels * terms[level].stored;
            sums.own += pixels * (PooledDensity::log_share(count.into(), total) - log_width);
        }
        // A level that only border pixels have is outside f, and is sent as the rarest of values.
        let coded = |([complete, other], terms): (&[u32; 2], &Terms)| {
            f64::from(complete + other)
                * (if terms.pooled > -50.0 { terms.pooled } else { terms.stored } - self.frequency_cost)
        };
        sums.coded = scanned.iter().zip(terms).map(coded).sum();
        sums
    }
}
