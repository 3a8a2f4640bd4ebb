//! The horizontal predictor, which `oxiarc-tiff` undoes about as slowly as it inflates.

use oxiarc_tiff::{ImageInfo, Predictor};

/// Takes the predictor off a page's description if it is one for [`undo`], and says so.
pub(super) fn take_over(info: &mut ImageInfo) -> bool {
    let is_simple = info.predictor == Predictor::Horizontal
        && info.compression.allows_predictor()
        && !info.is_subsampled()
        && matches!(info.uniform_bit_depth(), Some(8 | 16));
    if is_simple {
        info.predictor = Predictor::None;
    }
    is_simple
}

/// Adds up the differences along a row of a strip or tile, whose samples have `size` bytes.
pub(super) fn undo(row: &mut [u8], size: usize, channels: usize) {
    for channel in 0..channels {
        let mut sum: u16 = 0;
        if size == 1 {
            for pixel in row.chunks_exact_mut(channels) {
                sum = sum.wrapping_add(pixel[channel].into());
                pixel[channel] = sum as u8;
            }
        } else {
            for pixel in row.as_chunks_mut().0.chunks_exact_mut(channels) {
                sum = sum.wrapping_add(u16::from_ne_bytes(pixel[channel]));
                pixel[channel] = sum.to_ne_bytes();
            }
        }
    }
}
