//! The second pass over a collection, in which its pictures become levels.

use std::ops::Range;
use std::sync::Arc;

use mirate_core::{Progress, Seed};
use rayon::prelude::*;

use crate::dataset::survey::Page;
use crate::levels::histogram::Histogram;
use crate::{DataError, Entry, Levels, StoredImage};
use mirate_formats::{ReadOptions, Source};

/// Thinner bands would be mostly context.
const MIN_BAND_ROWS: usize = 32;

/// The images that a survey found, ready to be read as entries.
#[derive(Debug)]
pub struct Catalogue<'a> {
    pub(crate) sources: &'a [Source],
    pub(crate) options: &'a ReadOptions,
    pub(crate) pages: Vec<Page>,
    pub(crate) shared: Arc<Levels>,
}

/// A page, its number in the catalogue, and the rows to keep of it.
struct Order {
    page: Page,
    number: usize,
    rows: Range<usize>,
}

impl Catalogue<'_> {
    /// The pixels of all images, missing ones included.
    pub fn area(&self) -> usize {
        self.pages.iter().map(|page| page.width * page.height).sum()
    }

    /// Runs `work` on the number and the whole of each image, a few at a time.
    pub fn map<T: Send, E: Send + From<DataError>>(
        self,
        work: impl Fn(usize, Entry) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.map_rows(|_, height| Some(0..height), work)
    }

    /// A random band of each image, such that each row is in one with probability 1/`parts`.
    pub(crate) fn bands(
        self,
        parts: usize,
        seed: Seed,
        progress: &dyn Progress,
    ) -> Result<Vec<Entry>, DataError> {
        let band = |number: usize, height: usize| {
            let (bands, chosen) = (
                parts.min(height / MIN_BAND_ROWS).max(1),
                seed.index(number as u64).below(parts),
            );
            (chosen < bands).then(|| chosen * height / bands..(chosen + 1) * height / bands)
        };
        let wanted = self
            .pages
            .iter()
            .enumerate()
            .filter_map(|(number, page)| band(number, page.height));
        progress.begin("finding grey levels", wanted.count() as f64);
        self.map_rows(band, |_, entry| {
            Ok(progress.advance(1.0).map(|()| entry)?)
        })
    }

    fn map_rows<T: Send, E: Send + From<DataError>>(
        mut self,
        rows: impl Fn(usize, usize) -> Option<Range<usize>>,
        work: impl Fn(usize, Entry) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let order = |(number, page): (usize, Page)| {
            Some(Order {
                rows: rows(number, page.height)?,
                number,
                page,
            })
        };
        let mut orders: Vec<Order> = self.pages.drain(..).enumerate().filter_map(order).collect();
        let by_source = orders.par_chunk_by_mut(|a, b| a.page.source == b.page.source);
        let results: Result<Vec<Vec<T>>, E> = by_source
            .map(|orders| self.map_source(orders, &work))
            .collect();
        Ok(results?.into_iter().flatten().collect())
    }

    /// The pages of one source, from the cache or by reading it again.
    fn map_source<T: Send, E: Send + From<DataError>>(
        &self,
        orders: &mut [Order],
        work: &(impl Fn(usize, Entry) -> Result<T, E> + Sync),
    ) -> Result<Vec<T>, E> {
        let source = &self.sources[orders[0].page.source];
        let finish =
            |Order { page, number, rows }: &Order, picture: StoredImage, histogram: Histogram| {
                work(
                    *number,
                    Entry::new(page, rows, picture, &histogram, &self.shared),
                )
            };
        let from_cache = |order: &mut Order| {
            order
                .page
                .cached
                .take()
                .map(|(picture, histogram)| finish(order, picture, histogram))
        };
        let mut results: Vec<Option<Result<T, E>>> =
            orders.par_iter_mut().map(from_cache).collect();
        let missing: Vec<usize> = (0..results.len())
            .filter(|&slot| results[slot].is_none())
            .collect();
        let load = |index, picture: StoredImage| {
            let slot = missing[missing
                .binary_search_by_key(&index, |&slot| orders[slot].page.index)
                .ok()?];
            let (picture, order) = (picture.without_border(), &orders[slot]);
            let histogram = (picture.fingerprint() == order.page.fingerprint)
                .then(|| Histogram::of(&picture))?;
            Some((slot, finish(order, picture, histogram)))
        };
        if !missing.is_empty() {
            source
                .map(self.options, load, |loaded| {
                    loaded
                        .into_iter()
                        .for_each(|(slot, result)| results[slot] = Some(result))
                })
                .map_err(DataError::from)?;
        }
        let changed = || {
            Err(
                DataError::unusable(&source.name(), "the file changed while it was being read")
                    .into(),
            )
        };
        results
            .into_iter()
            .map(|result| result.unwrap_or_else(changed))
            .collect()
    }
}
