//! A quantised image: a level at each pixel, and a cell of the working variable for each level.

use std::ops::Range;
use std::sync::Arc;

use mirate_numerics::vectorized;

use crate::{Dither, PlaneOffset, Reading, Recall, Seed};

/// The level of a pixel that has no value.
pub const MISSING: u16 = u16::MAX;

/// A grey image, or one channel or slice, as models see it.
///
/// A density fitted to tied values can score without limit. The working variable is therefore
/// uniform within the cell of each pixel's level.
#[derive(Clone, Debug)]
pub struct Plane {
    /// Pixels in a row.
    pub width: usize,
    /// The level of each pixel in raster order, or [`MISSING`].
    pub levels: Arc<Vec<u16>>,
    /// Whether any pixel is missing.
    pub has_holes: bool,
    /// The cell of each level.
    pub cells: Arc<Cells>,
    /// With a pixel's position, this decides where in its cell it lies.
    pub dither: Seed,
    /// The row of the whole image at which it starts.
    pub top: usize,
    /// The channels and slices before it that models may read.
    pub earlier: Vec<EarlierPlane>,
    /// `None` while its levels can change.
    pub recall: Option<Arc<Recall>>,
}

/// A plane that precedes another.
#[derive(Clone, Debug)]
pub struct EarlierPlane {
    /// How far back it lies.
    pub offset: PlaneOffset,
    /// `None` if it would lie before the first slice. It has no earlier planes of its own.
    pub plane: Option<Plane>,
}

/// Adjoining intervals of the working variable, one for each level.
#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    cells: Vec<Cell>,
    /// The centre of each, to be looked up in bulk.
    centres: Vec<f32>,
}

/// One interval of the working variable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// Where it starts.
    pub lower: f32,
    /// Where the next one starts.
    pub upper: f32,
}

impl Plane {
    /// A whole plane that has none before it.
    pub fn new(width: usize, levels: Vec<u16>, cells: Arc<Cells>, dither: Seed) -> Self {
        Self {
            width,
            has_holes: levels.contains(&MISSING),
            levels: Arc::new(levels),
            cells,
            dither,
            top: 0,
            earlier: Vec::new(),
            recall: None,
        }
    }

    /// This plane or an earlier one, if that exists.
    pub fn at(&self, offset: PlaneOffset) -> Option<&Self> {
        if offset == PlaneOffset::OWN {
            return Some(self);
        }
        self.earlier
            .iter()
            .find(|earlier| earlier.offset == offset)?
            .plane
            .as_ref()
    }

    /// The same pixels without the planes before them.
    pub fn alone(&self) -> Self {
        Self {
            levels: self.levels.clone(),
            cells: self.cells.clone(),
            earlier: Vec::new(),
            recall: None,
            ..*self
        }
    }

    /// A rectangle of this plane and of those before it, by the rows of the whole image.
    pub fn crop(&self, rows: &Range<usize>, columns: &Range<usize>) -> Self {
        let levels = rows
            .clone()
            .flat_map(|row| &self.row(row - self.top)[columns.clone()]);
        let dither = self
            .dither
            .index(rows.start as u64)
            .index(columns.start as u64);
        let crop = |earlier: &EarlierPlane| EarlierPlane {
            offset: earlier.offset,
            plane: earlier
                .plane
                .as_ref()
                .map(|plane| plane.crop(rows, columns)),
        };
        Self {
            earlier: self.earlier.iter().map(crop).collect(),
            recall: self
                .recall
                .as_ref()
                .map(|recall| Recall::new(recall.searches_contexts).into()),
            ..Self::new(
                columns.len(),
                levels.copied().collect(),
                self.cells.clone(),
                dither,
            )
        }
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.levels.len() / self.width
    }

    /// The levels of one row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u16] {
        &self.levels[row * self.width..][..self.width]
    }

    /// Writes the working values from (`row`, `column`) rightwards, with NaN for missing pixels.
    pub fn read(&self, reading: Reading, row: usize, column: usize, values: &mut [f32]) {
        let levels = &self.row(row)[column..];
        if reading != Reading::Dithered {
            return self.cells.write_centres(levels, values);
        }
        // First each pixel's fraction of its cell, then its value.
        let dither = Dither::at(self.dither, row, column);
        vectorized!(_simd => for (across, fraction) in values.iter_mut().enumerate() {
            *fraction = dither.fraction(across as i32);
        });
        for (value, &level) in values.iter_mut().zip(levels) {
            let cell = self.cells.get(usize::from(level));
            *value = cell.map_or(f32::NAN, |cell| cell.at(*value));
        }
    }

    /// The centre of a pixel's cell, or NaN if the pixel is missing or outside the plane.
    #[inline]
    pub fn centre(&self, row: usize, column: usize) -> f32 {
        let at = row.saturating_mul(self.width).saturating_add(column);
        let level = self.levels.get(at).filter(|_| column < self.width);
        self.cells.centre(level.copied().unwrap_or(MISSING))
    }

    /// The dithered values of the whole image in raster order, with NaN for missing pixels.
    pub fn dithered(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.levels.len()];
        for (row, values) in values.chunks_mut(self.width).enumerate() {
            self.read(Reading::Dithered, row, 0, values);
        }
        values
    }
}

impl Cells {
    /// The cells between successive `edges`. A cell too narrow for `f32` is widened upwards.
    pub fn new(edges: impl IntoIterator<Item = f64>) -> Self {
        let mut edges = edges.into_iter().map(|edge| edge as f32);
        let mut upper = edges.next().unwrap_or_default();
        let cells = edges.map(|edge| {
            let lower = upper;
            upper = edge.max(lower.next_up()).max(lower + 1e-12);
            Cell { lower, upper }
        });
        let cells: Vec<Cell> = cells.collect();
        Self {
            centres: cells.iter().map(|cell| cell.centre()).collect(),
            cells,
        }
    }

    fn write_centres(&self, levels: &[u16], values: &mut [f32]) {
        for (value, &level) in values.iter_mut().zip(levels) {
            *value = self.centre(level);
        }
    }

    #[inline]
    fn centre(&self, level: u16) -> f32 {
        *self.centres.get(usize::from(level)).unwrap_or(&f32::NAN)
    }

    /// The level whose cell holds `value`, or the nearest end.
    pub fn level_at(&self, value: f32) -> u16 {
        let cells_below = self.cells.partition_point(|cell| cell.upper <= value);
        cells_below.min(self.cells.len() - 1) as u16
    }

    /// The same with a fraction, which is 0 at the centre of a cell.
    pub fn fractional_level(&self, value: f32) -> f32 {
        let level = self.level_at(value);
        let cell = self.cells[usize::from(level)];
        f32::from(level) + (value - cell.centre()) / cell.width()
    }
}

impl std::ops::Deref for Cells {
    type Target = [Cell];

    #[inline]
    fn deref(&self) -> &[Cell] {
        &self.cells
    }
}

impl Cell {
    /// The middle of the interval.
    #[inline]
    pub fn centre(self) -> f32 {
        self.at(0.5)
    }

    /// The point that has a fraction of the interval below it.
    #[inline]
    pub fn at(self, fraction: f32) -> f32 {
        self.lower + fraction * self.width()
    }

    /// The length of the interval.
    #[inline]
    pub fn width(self) -> f32 {
        self.upper - self.lower
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dither_is_uniform_uncorrelated_and_a_function_of_position() {
        let cells = Arc::new(Cells::new([-0.5, 0.5]));
        let image = Plane::new(500, vec![0; 250_000], cells, Seed::new(1));
        let values = image.dithered();
        for at_level in mirate_numerics::simd::at_each_level(|| image.dithered()) {
            assert!(at_level == values);
        }
        for lag in [0, 1, 2, 3, 499, 500, 501, 1000] {
            let products = values
                .iter()
                .zip(&values[lag..])
                .map(|(a, b)| f64::from(a * b));
            let correlation = 12.0 * products.sum::<f64>() / 250_000.0;
            assert!(
                (correlation - f64::from(lag == 0)).abs() < 0.008,
                "lag {lag}: {correlation}"
            );
        }
        let mut part = [0.0; 7];
        image.read(Reading::Dithered, 3, 11, &mut part);
        assert_eq!(part, values[1511..1518]);
    }
}
