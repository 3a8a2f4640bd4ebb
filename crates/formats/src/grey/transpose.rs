//! Puts an image that is stored by columns into rows.

use super::Pixels;
use crate::Cause;
use crate::stack::{Extent, Slab, zeroed};

/// Squares of this side are copied at a time, so that what is read and written stays in cache.
const SIDE: usize = 32;

impl<'a> Pixels<'a> {
    /// Whether reading a row would touch a cache line for each pixel.
    pub(super) fn is_by_columns(&self) -> bool {
        self.rows.stride == 1 && self.columns.stride >= SIDE && self.slab.masked.is_empty()
    }

    /// The samples, with each channel in raster order.
    pub(super) fn transposed(&self) -> Result<Slab<'static>, Cause> {
        let size = self.stack.number.bytes;
        let plane_bytes = self.width() * self.height() * size;
        let mut bytes = zeroed(plane_bytes * self.channels.length)?;
        for (channel, plane) in bytes.chunks_mut(plane_bytes).enumerate() {
            match size {
                1 => self.transpose::<1>(channel, plane),
                2 => self.transpose::<2>(channel, plane),
                4 => self.transpose::<4>(channel, plane),
                _ => self.transpose::<8>(channel, plane),
            }
        }
        Ok(bytes.into())
    }

    /// The same image, in the slab that [`Self::transposed`] gave.
    pub(super) fn in_rows(&self, slab: &'a Slab) -> Self {
        let with_stride = |extent: Extent, stride| Extent { stride, ..extent };
        Self {
            stack: self.stack,
            slab,
            start: 0,
            rows: with_stride(self.rows, self.width()),
            columns: with_stride(self.columns, 1),
            channels: with_stride(self.channels, self.width() * self.height()),
        }
    }

    fn transpose<const N: usize>(&self, channel: usize, plane: &mut [u8]) {
        let width = self.width();
        let stored = self.row_bytes(0, channel).as_chunks::<N>().0;
        let bands = plane.as_chunks_mut::<N>().0.chunks_mut(SIDE * width);
        for (band, top) in bands.zip((0..).step_by(SIDE)) {
            for left in (0..width).step_by(SIDE) {
                for (row, samples) in (top..).zip(band.chunks_mut(width)) {
                    for column in left..width.min(left + SIDE) {
                        samples[column] = stored[column * self.columns.stride + row];
                    }
                }
            }
        }
    }
}
