//! A picture that an analysis makes.

/// Values in raster order, with NaN where there is none.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster<T = f32> {
    /// Values in a row.
    pub width: usize,
    /// The values.
    pub values: Vec<T>,
}

impl<T> Raster<T> {
    /// The number of rows.
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }
}
