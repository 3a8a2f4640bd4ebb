//! A picture that an analysis makes.

/// Values by slice, row, column and channel, of which the last runs fastest. NaN stands for none.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster<T = f32> {
    /// Pixels in a row.
    pub width: usize,
    /// Values in a pixel.
    pub channels: usize,
    /// Slices or frames.
    pub slices: usize,
    /// The values.
    pub values: Vec<T>,
}

impl<T> Raster<T> {
    /// One slice of one channel.
    pub fn grey(width: usize, values: Vec<T>) -> Self {
        Self {
            width,
            channels: 1,
            slices: 1,
            values,
        }
    }

    /// The number of rows in a slice.
    pub fn height(&self) -> usize {
        self.values.len() / (self.width * self.channels * self.slices)
    }

    /// The length of each axis, without those of a lone slice or channel.
    pub fn shape(&self) -> Vec<usize> {
        let several = |count: usize| (count > 1).then_some(count);
        let axes = [
            several(self.slices),
            Some(self.height()),
            Some(self.width),
            several(self.channels),
        ];
        axes.into_iter().flatten().collect()
    }
}
