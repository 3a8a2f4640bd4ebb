//! Palette pages, which the `tiff` crate refuses. It is shown them as grey, and gives their indices.

use std::io::{self, Read, Seek};

use tiff::decoder::Decoder;
use tiff::tags::{PhotometricInterpretation, Tag};

use super::tiff::Fault;

/// The slope of a lookup table changes by less than this, of 255, in the mean. Rounding gives about ½.
const MAX_MEAN_BEND: f64 = 1.0;

/// A file in which one byte can be made to say that a page is grey.
pub(super) struct Masked<R> {
    file: R,
    position: u64,
    mask: Option<u64>,
}

/// The colour of each index.
pub(super) struct Palette(Vec<[u8; 3]>);

impl Palette {
    /// The palette of the current page, which is number `page` in the file, if it has one. The
    /// decoder then takes the page for grey.
    pub fn take(
        decoder: &mut Decoder<Masked<impl Read + Seek>>,
        page: usize,
    ) -> Result<Option<Self>, Fault> {
        let photometric = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?;
        if photometric != Some(PhotometricInterpretation::RGBPalette.to_u16()) {
            return Ok(None);
        }
        // All reds come first, then the greens, then the blues. Some writers use 8 bits of the 16.
        let map = decoder.get_tag_u16_vec(Tag::ColorMap)?;
        let (count, shift) = (
            map.len() / 3,
            if map.iter().all(|&value| value < 256) {
                0
            } else {
                8
            },
        );
        let colour =
            |index: usize| [0, 1, 2].map(|channel| (map[channel * count + index] >> shift) as u8);
        decoder.inner().mask = Some(photometric_position(decoder)?);
        decoder.seek_to_image(page)?;
        Ok(Some(Self((0..count).map(colour).collect())))
    }

    /// Whether the colours lie along a few straight lines, as in a lookup table such as Green or Fire.
    pub fn is_ramp(&self) -> bool {
        let bend = |[a, b, c]: &[[u8; 3]; 3]| {
            (0..3)
                .map(|channel| {
                    (u32::from(a[channel]) + u32::from(c[channel]))
                        .abs_diff(2 * u32::from(b[channel]))
                })
                .sum::<u32>()
        };
        // A short palette is padded with one colour, which says nothing.
        let used = self.0.array_windows().filter(|[a, b, c]| a != b || b != c);
        f64::from(used.clone().map(bend).sum::<u32>()) <= 3.0 * MAX_MEAN_BEND * used.count() as f64
    }

    /// The red, green and blue of each index in turn.
    pub fn colours(&self, indices: &[u8]) -> Result<Vec<u8>, Fault> {
        let colours: Option<Vec<[u8; 3]>> = indices
            .iter()
            .map(|&index| self.0.get(usize::from(index)).copied())
            .collect();
        Ok(colours
            .ok_or("the TIFF is damaged: its palette is too short")?
            .into_flattened())
    }
}

/// Where the low byte of the current page's photometric interpretation lies.
///
/// A directory is a count and its entries: a tag, a type, a count, and a value in the last 4 bytes
/// of 12, or in BigTIFF the last 8 of 20.
fn photometric_position(decoder: &mut Decoder<impl Read + Seek>) -> Result<u64, Fault> {
    let directory = decoder.ifd_pointer().ok_or("the TIFF has no directory")?.0;
    decoder.goto_offset(2)?;
    let (first, size, value) = if decoder.read_short()? == 43 {
        (8, 20, 12)
    } else {
        (2, 12, 8)
    };
    let mut entry = directory + first;
    loop {
        decoder.goto_offset_u64(entry)?;
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            decoder.goto_offset_u64(entry + value)?;
            let mut bytes = [0; 8];
            decoder.inner().read_exact(&mut bytes)?;
            let low_byte = bytes.iter().position(|&byte| byte != 0).unwrap_or(0);
            return Ok(entry + value + low_byte as u64);
        }
        entry += size;
    }
}

impl<R> Masked<R> {
    /// The file, which must be at its start, with nothing masked.
    pub fn new(file: R) -> Self {
        Self {
            file,
            position: 0,
            mask: None,
        }
    }
}

impl<R: Read> Read for Masked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let offset = self.mask.and_then(|mask| mask.checked_sub(self.position));
        if let Some(byte) = offset.and_then(|offset| buffer[..count].get_mut(offset as usize)) {
            *byte = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl<R: Seek> Seek for Masked<R> {
    fn seek(&mut self, target: io::SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(target)?;
        Ok(self.position)
    }
}
