//! Images at a coarser scale, as the means of squares of pixels.

use crate::{Source, StoredImage, Values};

impl Source {
    /// The source whose pixels are the means of this one's squares of `side` × `side` pixels.
    ///
    /// The means are of the stored values, and are not rounded. A square with a missing pixel is
    /// missing. Borders, partial squares and images with no whole square are left out.
    pub fn downsampled(self, side: usize) -> Self {
        match side {
            0 | 1 => self,
            _ => Self::Downsampled(Box::new(self), side),
        }
    }

    /// The source before any downsampling.
    pub(crate) fn as_stored(&self) -> &Self {
        match self {
            Self::Downsampled(source, _) => source.as_stored(),
            _ => self,
        }
    }

    /// What this source makes of a decoded image.
    pub(crate) fn at_scale(&self, image: StoredImage) -> Option<StoredImage> {
        match self {
            Self::Downsampled(source, side) => square_means(source.at_scale(image)?, *side),
            _ => Some(image),
        }
    }
}

/// `None` if the image has no whole square.
fn square_means(image: StoredImage, side: usize) -> Option<StoredImage> {
    let mut image = image.without_border();
    let width = image.width / side;
    let height = image.height / side;
    if width == 0 || height == 0 {
        return None;
    }
    let sums = match &image.values {
        Values::Whole { codes, offset } => {
            square_sums(codes, image.width, side, |code| offset + f64::from(code))
        }
        Values::Real(values) => square_sums(values, image.width, side, |value| value),
    };
    // Sums of whole numbers are exact, so equal sums give one level.
    let area = (side * side) as f64;
    let mean = |sum: f64| {
        if sum.is_finite() {
            sum / area
        } else {
            f64::NAN
        }
    };
    image.values = Values::Real(sums.into_iter().map(mean).collect());
    image.width = width;
    image.height = height;
    Some(image)
}

fn square_sums<T: Copy>(
    pixels: &[T],
    width: usize,
    side: usize,
    value: impl Fn(T) -> f64,
) -> Vec<f64> {
    let mut sums = Vec::with_capacity(pixels.len() / (side * side));
    for rows in pixels.chunks_exact(width * side) {
        let start = sums.len();
        sums.resize(start + width / side, 0.0);
        for row in rows.chunks_exact(width) {
            for (sum, run) in sums[start..].iter_mut().zip(row.chunks_exact(side)) {
                *sum += run.iter().copied().map(&value).sum::<f64>();
            }
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Array, ReadOptions};

    /// The images of a 5 × 7 array that counts up from `first`, after `change`.
    fn means(first: f64, side: usize, change: impl Fn(&mut [f64])) -> Vec<StoredImage> {
        let mut values: Vec<f64> = (0..35).map(|at| first + f64::from(at)).collect();
        change(&mut values);
        let array = Array::from_values(&[5, 7], &values).unwrap();
        let source = Source::Array("a".into(), Arc::new(array)).downsampled(side);
        let mut images = Vec::new();
        let options = ReadOptions::default();
        source
            .read(&options, &mut |image| images.push(image))
            .unwrap();
        images
    }

    #[test]
    fn means_are_exact_and_partial_squares_are_dropped() {
        let image = means(-9.0, 2, |values| values[0] += 1.0).remove(0);
        assert_eq!((image.width, image.height), (3, 2));
        assert_eq!(image.into_values(), [-4.75, -3.0, -1.0, 9.0, 11.0, 13.0]);
        assert!(means(0.0, 6, |_| ()).is_empty());
    }

    #[test]
    fn one_missing_pixel_makes_its_square_missing() {
        let image = means(0.0, 2, |values| values[10] = f64::NAN).remove(0);
        let missing: Vec<bool> = image.into_values().into_iter().map(f64::is_nan).collect();
        assert_eq!(missing, [false, true, false, false, false, false]);
    }

    #[test]
    fn a_border_is_cut_off_first() {
        let mut image = means(0.0, 1, |_| ()).remove(0);
        image.border = 1;
        let image = square_means(image, 3).unwrap();
        assert_eq!(image.border, 0);
        assert_eq!(image.into_values(), [16.0]);
    }
}
