//! Giving an image its cells, and counting what a decoder would have to be told about them.

use std::borrow::Cow;
use std::sync::Arc;

use mirate_core::{Cells, Extent};

use crate::levels::{Popularity, mean_and_deviation};
use crate::sample::count_levels;
use crate::{Collection, DataError, Image, Region, Transform};

/// Smaller images have too few pixels to pay for cells of their own.
const MIN_PIXELS_FOR_OWN_CELLS: u64 = 1024;

/// The nats a pixel that an image's own widths must gain, beyond their cost. Smoothing also flattens
/// true peaks a little, which is no gain to a model.
const MIN_OWN_GAIN: f64 = 0.05;

/// The nats a pixel from which the unevenness of an own table's counts is a comb, and not true peaks.
const DEEP_COMB: f64 = 0.2;

/// The nats that send an image's mean and deviation, as two single-precision floats.
const STANDARDISING_NATS: f64 = 64.0 * std::f64::consts::LN_2;

/// How an image's cells came about.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The cells of its table, in which the collection's density is taken. Those of the plane differ
    /// if the image has widths of its own or is standardised.
    pub table_cells: Arc<Cells>,
    /// Whose counts set the widths.
    pub widths: Widths,
    /// The nats a pixel that send its own table, with the widths of that.
    pub own_table_cost: f64,
    /// The nats a pixel that send how the plane's cells differ from the table's.
    pub own_cells_cost: f64,
    /// The nats a pixel that widths of its own, within the shared table, gain beyond their cost.
    pub own_comb: f64,
    /// The nats a pixel that send the collection's table and widths.
    pub shared_cost: f64,
}

/// Whose counts set the widths of an image's cells. They flatter a model on the pixels counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Widths {
    /// Nobody's: the cells lie between midpoints.
    Midpoints,
    /// The collection's.
    Shared,
    /// The image's own.
    Own,
}

/// Gives the images of a collection their cells under one transform.
pub(super) struct Placer<'a> {
    pub collection: &'a Collection,
    transform: &'a Transform,
    shared_edges: Cow<'a, [f64]>,
    shared_cells: Option<Arc<Cells>>,
    shared_widths_nats: f64,
}

impl<'a> Placer<'a> {
    pub fn new(collection: &'a Collection, transform: &'a Transform) -> Self {
        let shared_edges = transform.layout.edges(&collection.shared);
        Self {
            collection,
            transform,
            shared_cells: transform.cells(&shared_edges).map(Arc::new),
            shared_edges,
            shared_widths_nats: transform.layout.widths_nats(&collection.shared),
        }
    }

    /// One for each channel.
    pub fn of_channels(
        collections: &'a [Arc<Collection>],
        transforms: &'a [Transform],
    ) -> Vec<Self> {
        let channels = collections.iter().zip(transforms);
        channels
            .map(|(collection, transform)| Self::new(collection, transform))
            .collect()
    }

    /// Sets the image's placement and the cells of its plane.
    pub fn place(&self, image: &mut Image) -> Result<(), DataError> {
        let layout = self.transform.layout;
        let table = image.table.clone();
        let pixels = image.pixels as f64;
        let outside = || DataError::OutsideTransform(image.id.clone());
        let mut edges = Cow::Borrowed(&*self.shared_edges);
        let mut placement = Placement::unplaced();
        placement.shared_cost = self.shared_nats(image) / self.collection.pixels as f64;
        let cells;
        if image.has_own_table {
            edges = layout.edges(&table);
            cells = Arc::new(self.transform.cells(&edges).ok_or_else(outside)?);
            placement.own_table_cost = table.table_nats / pixels;
            let widths_cost = layout.widths_nats(&table) / pixels;
            // The pooled density ignores a deep comb, or it would count knowing an image by its comb.
            let comb = log_widths(&edges, &table.counts) - log_widths(&table.edges, &table.counts);
            if layout.smoothing.is_none() || comb > DEEP_COMB * pixels {
                placement.table_cells = cells.clone();
                placement.own_table_cost += widths_cost;
            } else {
                placement.table_cells =
                    Arc::new(self.transform.cells(&table.edges).ok_or_else(outside)?);
                placement.own_cells_cost = widths_cost;
            }
            // Merged levels were cut to hold equal numbers of the image's pixels.
            if layout.smoothing.is_some() || !table.is_exact {
                placement.widths = Widths::Own;
            }
        } else {
            cells = self.shared_cells.clone().ok_or_else(outside)?;
            placement.table_cells = cells.clone();
            if layout.smoothing.is_some() {
                placement.widths = Widths::Shared;
            }
        }
        image.plane.cells = cells;
        image.placement = placement;
        if !layout.is_plain() && image.pixels >= MIN_PIXELS_FOR_OWN_CELLS {
            self.fit_to_image(image, edges);
        }
        Ok(())
    }

    /// Moves the plane's cells from `edges` to suit this image alone.
    fn fit_to_image(&self, image: &mut Image, mut edges: Cow<[f64]>) {
        let layout = self.transform.layout;
        let counts = own_counts(image);
        let mut placement = image.placement.clone();
        let mut nats = 0.0;
        if let Some(smoothing) = layout.smoothing.filter(|_| !image.has_own_table) {
            let popularity = Popularity::new(&counts);
            let own_edges = popularity.edges(&image.table.edges, smoothing);
            let gain = log_widths(&own_edges, &counts) - log_widths(&edges, &counts);
            // Without a code to lengthen, the widths need only gain more than chance gives them.
            let by_chance = 0.5 * counts.iter().filter(|&&count| count > 0).count() as f64;
            let price = if image.table.merged_nats.is_some() {
                popularity.nats()
            } else {
                by_chance
            };
            if gain > price + MIN_OWN_GAIN * image.pixels as f64 {
                placement.own_comb = (gain - popularity.nats()) / image.pixels as f64;
                edges = own_edges.into();
                nats += popularity.nats();
                placement.widths = Widths::Own;
            }
        }
        let is_respaced = layout.evenly_spaced && image.has_own_table && image.table.is_exact;
        if is_respaced {
            edges = layout
                .moved(&image.table.counts, &evenly_spaced(&edges))
                .into_owned()
                .into();
        }
        let (mean, deviation) = match layout.standardised {
            true => mean_and_deviation(&Vec::from_iter(self.transform.apply(&edges)), &counts),
            false => (0.0, 1.0),
        };
        if layout.standardised {
            nats += STANDARDISING_NATS;
        }
        let own = self.transform.followed_by(mean, deviation);
        if (nats > 0.0 || is_respaced)
            && let Some(cells) = own.cells(&edges)
        {
            image.plane.cells = Arc::new(cells);
            placement.own_cells_cost += nats / image.pixels as f64;
            image.placement = placement;
        }
    }

    fn shared_nats(&self, image: &Image) -> f64 {
        let shared = &self.collection.shared;
        match image.has_own_table {
            _ if shared.merged_nats.is_none() => 0.0,
            false => shared.table_nats + self.shared_widths_nats,
            // An own table is sent as a part of the shared one, if that lists every value.
            true if shared.is_exact => shared.table_nats,
            true => 0.0,
        }
    }
}

impl Placement {
    pub(crate) fn unplaced() -> Self {
        Self {
            table_cells: Arc::new(Cells::new([])),
            widths: Widths::Midpoints,
            own_table_cost: 0.0,
            own_cells_cost: 0.0,
            own_comb: 0.0,
            shared_cost: 0.0,
        }
    }

    /// The nats a pixel that send all that is the image's own.
    pub fn own_cost(&self) -> f64 {
        self.own_table_cost + self.own_cells_cost
    }
}

/// The pixels of the whole image at each level of its table.
pub(super) fn own_counts(image: &Image) -> Vec<u64> {
    if image.has_own_table {
        return image.table.counts.clone();
    }
    let occupied = match &image.band {
        Some(band) => band.whole_counts.clone(),
        None => count_levels(&image.plane, &Region::whole(0, image), Extent::default()),
    };
    let mut counts = vec![0; image.table.values.len()];
    for own in occupied {
        counts[usize::from(own.level)] = own.count;
    }
    counts
}

/// As many edges, evenly spaced between the same ends.
fn evenly_spaced(edges: &[f64]) -> Vec<f64> {
    let cells = edges.len() - 1;
    let step = (edges[cells] - edges[0]) / cells as f64;
    (0..=cells)
        .map(|edge| edges[0] + edge as f64 * step)
        .collect()
}

/// The sum of ln width over some pixels. What it gains from new edges, a smooth model gains too.
fn log_widths(edges: &[f64], counts: &[u64]) -> f64 {
    let occupied = edges
        .array_windows()
        .zip(counts)
        .filter(|(_, count)| **count > 0);
    occupied
        .map(|([lower, upper], &count)| count as f64 * (upper - lower).ln())
        .sum()
}
