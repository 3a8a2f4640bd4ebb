//! How many of the pixels that can be scored have each level. No transform changes that.

use std::collections::HashMap;

use mirate_core::{Extent, Plane};
use mirate_data::Collection;
use mirate_estimators::PooledDensity;
use rayon::prelude::*;

/// If more pixels than this are alone at their level, an image's own f is too poorly known.
const MAX_LONE_SHARE: f64 = 0.05;

#[derive(Debug)]
pub(crate) struct LevelCounts {
    /// The occupied levels of each image, with their counts.
    pub images: Vec<Box<[(u16, u32)]>>,
    /// Each table in use: an image that has it, and the pixels at each of its levels.
    pub tables: Vec<(usize, Vec<u64>)>,
    /// The index in `tables` of each image's.
    pub table_of: Vec<usize>,
    /// The pixels that have each stored value, by its bits.
    by_value: HashMap<u64, u64>,
    total: u64,
}

impl LevelCounts {
    pub fn new(collection: &Collection, images: &[Plane], reach: Extent) -> Self {
        let count = |(index, image)| count_image(collection, index, image, reach);
        let (images, shares): (Vec<_>, Vec<f64>) = images.par_iter().enumerate().map(count).unzip();
        // Where some images are bands, each must weigh as much as its pixels in memory.
        let least = shares
            .iter()
            .copied()
            .filter(|&share| share > 0.0)
            .fold(1.0, f64::min);
        let (mut tables, mut table_of, mut shared) =
            (Vec::<(usize, Vec<u64>)>::new(), Vec::new(), None);
        for (index, entry) in collection.entries.iter().enumerate() {
            let table = if entry.has_own_table {
                tables.len()
            } else {
                *shared.get_or_insert(tables.len())
            };
            if table == tables.len() {
                tables.push((index, vec![0; entry.table.values.len()]));
            }
            for &(level, count) in &images[index] {
                tables[table].1[usize::from(level)] +=
                    (f64::from(count) * (shares[index] / least)).round() as u64;
            }
            table_of.push(table);
        }
        let mut by_value = HashMap::new();
        for (image, counts) in &tables {
            for (value, count) in collection.entries[*image].table.values.iter().zip(counts) {
                *by_value.entry(value.to_bits()).or_default() += count;
            }
        }
        Self {
            images,
            tables,
            table_of,
            total: by_value.values().sum(),
            by_value,
        }
    }

    /// Whether the images have enough pixels at each level for a within-image figure.
    pub fn know_each_image(&self) -> bool {
        let counts = self.images.iter().flatten().map(|&(_, count)| count);
        counts.clone().filter(|&count| count == 1).count() as f64
            <= MAX_LONE_SHARE * counts.map(f64::from).sum::<f64>()
    }

    /// The log of the pooled frequency of a value from one of the tables.
    pub fn log_share(&self, value: f64) -> f64 {
        PooledDensity::log_share(self.by_value[&value.to_bits()].max(1), self.total)
    }

    /// The nats a pixel that it takes to send those frequencies.
    pub fn frequency_cost(&self) -> f64 {
        0.5 * self.by_value.len() as f64 * (self.total as f64).ln() / self.total as f64
    }
}

/// The occupied levels of one image with their counts, and the share of those that is in memory.
fn count_image(
    collection: &Collection,
    index: usize,
    image: &Plane,
    reach: Extent,
) -> (Box<[(u16, u32)]>, f64) {
    let mut counts = vec![0u32; image.cells.len()];
    let sum = |counts: &[u32]| counts.iter().map(|&count| u64::from(count)).sum::<u64>() as f64;
    collection
        .region(index)
        .for_each_run(image, reach, |row, columns| {
            let counts = counts.as_mut_slice();
            image.row(row)[columns]
                .iter()
                .for_each(|&level| counts[usize::from(level)] += 1);
        });
    let in_memory = sum(&counts);
    for &(level, count) in collection.entries[index].whole_counts.iter().flatten() {
        counts[usize::from(level)] = count.max(counts[usize::from(level)]);
    }
    let share = in_memory / sum(&counts).max(1.0);
    (
        (0..=u16::MAX)
            .zip(counts)
            .filter(|&(_, count)| count > 0)
            .collect(),
        share,
    )
}
