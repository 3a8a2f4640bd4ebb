//! Palettes, which either hold an image's colours or only display its values.

use std::ops::RangeInclusive;

use oxiarc_tiff::{ImageInfo, PhotometricInterpretation};

use super::{imagej, ome};
use crate::stack::Slab;
use crate::{Cause, Number};

/// On a straight stretch of a table, rounding bends the three colours by no more than this in all.
const MAX_ROUNDING_BEND: u32 = 4;

/// The colour of each index.
pub(super) struct Palette(Vec<[u8; 3]>);

impl Palette {
    /// The palette of a page, unless it only displays the values, as in the files of microscopes.
    pub fn of(info: &ImageInfo, description: &str) -> Result<Option<Self>, Cause> {
        let is_indexed = info.photometric == PhotometricInterpretation::Palette;
        let Some(map) = info.color_map.as_ref().filter(|_| is_indexed) else {
            return Ok(None);
        };
        let palette = Self::from_map(map);
        let is_microscopy = imagej::describes(description) || ome::describes(description);
        if is_microscopy && (info.bits_per_sample[0] > 8 || palette.is_ramp()) {
            Ok(None)
        } else if is_microscopy {
            let text = "its lookup table may hold the colours, or only display the values; \
                        save it as RGB, or with the Grays table";
            Err(Cause::Unsupported(text.into()))
        } else if info.samples_per_pixel > 1 {
            Err(Cause::unsupported(
                "a palette with further channels",
                "save it as RGB",
            ))
        } else {
            Ok(Some(palette))
        }
    }

    /// The red, green and blue of each index in turn. The no-data value is an index, not a colour.
    pub fn colours(
        &self,
        indices: &Slab,
        number: Number,
        nodata: Option<&RangeInclusive<f64>>,
    ) -> Result<Slab<'static>, Cause> {
        let mut codes = vec![0; indices.bytes.len() / number.bytes];
        if number.code_base() != Some(0) {
            return Err(Cause::damaged(
                "its palette has indices that are signed or too wide",
            ));
        }
        number.decode_codes(&indices.bytes, 1, &mut codes);
        let colour = |&code: &u16| self.0.get(usize::from(code)).copied();
        let colours: Option<Vec<[u8; 3]>> = codes.iter().map(colour).collect();
        let colours = colours.ok_or_else(|| Cause::damaged("its palette is too short"))?;
        let mut slab = Slab::from(colours.into_flattened());
        if nodata.is_some() || !indices.masked.is_empty() {
            let is_missing = |(pixel, &code): (usize, &u16)| {
                let is_nodata = nodata.is_some_and(|range| range.contains(&code.into()));
                [is_nodata || indices.masked.get(pixel) == Some(&true); 3]
            };
            slab.masked = codes.iter().enumerate().flat_map(is_missing).collect();
        }
        Ok(slab)
    }

    /// All reds come first, then the greens, then the blues. Some writers use 8 bits of the 16.
    fn from_map(map: &[u16]) -> Self {
        let count = map.len() / 3;
        let shift = if map.iter().all(|&value| value < 256) {
            0
        } else {
            8
        };
        let colour = |index| [0, 1, 2].map(|channel| (map[channel * count + index] >> shift) as u8);
        Self((0..count).map(colour).collect())
    }

    /// Whether the colours lie along a few straight lines, as in Green, Fire or HiLo.
    fn is_ramp(&self) -> bool {
        // A short palette is padded with one colour, which says nothing.
        let used = self.0.array_windows().filter(|[a, b, c]| a != b || b != c);
        let corners = used
            .clone()
            .filter(|colours| bend(colours) > MAX_ROUNDING_BEND);
        5 * corners.count() <= used.count()
    }
}

/// The size of the second difference of three colours.
fn bend([before, middle, after]: &[[u8; 3]; 3]) -> u32 {
    let of_channel = |channel: usize| {
        let ends = u32::from(before[channel]) + u32::from(after[channel]);
        ends.abs_diff(2 * u32::from(middle[channel]))
    };
    (0..3).map(of_channel).sum()
}
