//! Stored samples to grey values: the one place that knows channels, luma and missing pixels.

use super::{Fault, Number, ReadOptions, zeroed};
use crate::StoredImage;
use crate::stored_image::{Depth, MAX_WHOLE, Values};

/// One image inside a buffer of numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame<'a> {
    pub bytes: &'a [u8],
    pub number: Number,
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// Whether the last channel is opacity.
    pub alpha: bool,
    /// Steps between rows, columns and channels, counted in numbers.
    pub strides: [usize; 3],
}

impl<'a> Frame<'a> {
    /// Rows of pixels whose channels lie together. Two or four channels end in alpha.
    pub fn interleaved(
        bytes: &'a [u8],
        number: Number,
        width: usize,
        height: usize,
        channels: usize,
    ) -> Self {
        let (alpha, strides) = (matches!(channels, 2 | 4), [width * channels, channels, 1]);
        Self {
            bytes,
            number,
            width,
            height,
            channels,
            alpha,
            strides,
        }
    }

    pub fn to_image(self, options: &ReadOptions) -> Result<StoredImage, Fault> {
        let colours = self.channels - usize::from(self.alpha);
        let taken = match (options.channel, colours) {
            (Some(channel), _) if channel < self.channels => channel..channel + 1,
            (Some(0..=2) | None, 1) => 0..1,
            (None, 3) => 0..3,
            (Some(channel), _) => {
                return Err(format!(
                    "there is no channel {channel}: the last is {}",
                    self.channels - 1
                )
                .into());
            }
            (None, _) => {
                return Err(format!("it has {colours} channels; choose one with --channel").into());
            }
        };
        let depth = match self.number.kind {
            'f' => Depth::Float,
            kind => Depth::Integer {
                bits: 8 * self.number.bytes as u32,
                signed: kind == 'i',
            },
        };
        let mut luma = false;
        let plain = self.number.kind == 'u' && self.number.bytes <= 2 && self.channels == 1;
        let values = match plain && options.nodata.is_none() && self.strides[..2] == [self.width, 1]
        {
            true => Values::Whole {
                codes: self.codes(),
                offset: 0.0,
            },
            false => Values::narrowed(self.grey(taken, options.nodata, &mut luma)?),
        };
        Ok(StoredImage {
            width: self.width,
            height: self.height,
            values,
            depth,
            luma,
            border: 0,
        })
    }

    /// Whether the greatest value of the last channel is one that stands for full opacity.
    pub fn reaches_opaque(&self) -> bool {
        let mut values = vec![0.0; self.width];
        let greatest = |row| {
            self.decode(row, self.channels - 1, &mut values);
            values.iter().copied().fold(0.0, f64::max)
        };
        [1.0, 255.0, 65_535.0].contains(&(0..self.height).map(greatest).fold(0.0, f64::max))
    }

    /// The common case, which needs no detour through floats.
    fn codes(&self) -> Vec<u16> {
        let bytes = &self.bytes[..self.width * self.height * self.number.bytes];
        let pairs = bytes.as_chunks().0.iter().copied();
        match (self.number.bytes, self.number.big_endian) {
            (1, _) => bytes.iter().map(|&byte| byte.into()).collect(),
            (_, true) => pairs.map(u16::from_be_bytes).collect(),
            (_, false) => pairs.map(u16::from_le_bytes).collect(),
        }
    }

    /// Sets `coloured` if the channels of any pixel differ.
    fn grey(
        &self,
        taken: std::ops::Range<usize>,
        nodata: Option<f64>,
        coloured: &mut bool,
    ) -> Result<Vec<f64>, Fault> {
        let nodata = nodata.map_or(f64::NAN, |value| self.number.rounded(value));
        let mut values = zeroed(self.width * self.height)?;
        let [mut green, mut blue, mut alpha] = [(); 3].map(|()| vec![1.0; self.width]);
        for (row, grey) in values.chunks_mut(self.width).enumerate() {
            self.decode(row, taken.start, grey);
            if taken.len() == 3 {
                self.decode(row, 1, &mut green);
                self.decode(row, 2, &mut blue);
                for ((red, &green), &blue) in grey.iter_mut().zip(&green).zip(&blue) {
                    *coloured |= (*red - green).abs() + (green - blue).abs() > 0.0;
                    *red = self.luma(*red, green, blue, nodata);
                }
            }
            if self.alpha && taken.end < self.channels {
                self.decode(row, self.channels - 1, &mut alpha);
            }
            for (value, &alpha) in grey.iter_mut().zip(&alpha) {
                let missing =
                    alpha == 0.0 || !value.is_finite() || (taken.len() == 1 && *value == nodata);
                // Adding zero turns −0 into 0, which is the same level.
                *value = if missing { f64::NAN } else { *value + 0.0 };
            }
        }
        if self.number.kind != 'f'
            && self.number.bytes == 8
            && values.iter().any(|value| value.abs() > MAX_WHOLE)
        {
            return Err(
                "it has integers beyond 2⁵³, which cannot be told apart here; subtract their offset".into()
            );
        }
        Ok(values)
    }

    fn luma(&self, red: f64, green: f64, blue: f64, nodata: f64) -> f64 {
        if red == green && green == blue {
            return if red == nodata { f64::NAN } else { red };
        }
        let luma = (299.0 * red + 587.0 * green + 114.0 * blue) / 1000.0;
        if self.number.kind == 'f' {
            luma
        } else {
            luma.round()
        }
    }

    fn decode(&self, row: usize, channel: usize, values: &mut [f64]) {
        let start = (row * self.strides[0] + channel * self.strides[2]) * self.number.bytes;
        self.number
            .decode(&self.bytes[start..], self.strides[1], values);
    }
}
