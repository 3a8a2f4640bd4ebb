//! Palette pages, which the `tiff` crate refuses. It is shown them as grey, and gives their indices.

use std::io::{self, Read, Seek};

use tiff::decoder::Decoder;
use tiff::tags::{PhotometricInterpretation, Tag};

use super::Fault;

/// A lookup table that only displays values changes by less than this, of 255, from step to step.
const MAX_SMOOTH_STEP: usize = 8;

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
    pub fn take(decoder: &mut Decoder<Masked<impl Read + Seek>>, page: usize) -> Result<Option<Self>, Fault> {
        let photometric = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?;
        if photometric != Some(PhotometricInterpretation::RGBPalette.to_u16()) {
            return Ok(None);
        }
        // All reds come first, then the greens, then the blues. Some writers use 8 bits of the 16.
        let map = decoder.get_tag_u16_vec(Tag::ColorMap)?;
        let (count, shift) = (map.len() / 3, if map.iter().all(|&value| value < 256) { 0 } else { 8 });
        let colour = |index: usize| [0, 1, 2].map(|channel| (map[channel * count + index] >> shift) as u8);
        decoder.inner().mask = Some(photometric_position(decoder)?);
        decoder.seek_to_image(page)?;
        Ok(Some(Self((0..count).map(colour).collect())))
    }

    /// Whether this is a smooth lookup table, such as a microscope's green, whose indices are the data.
    pub fn only_displays(&self) -> bool {
        let step = |pair: &[[u8; 3]]| {
            (0..3).map(|channel| usize::from(pair[0][channel].abs_diff(pair[1][channel]))).sum()
        };
        let steps: Vec<usize> = self.0.windows(2).map(step).filter(|&step| step > 0).collect();
        steps.iter().sum::<usize>() <= 3 * MAX_SMOOTH_STEP * steps.len()
    }

    /// The red, green and blue of each index in turn.
    pub fn colours(&self, indices: &[u8]) -> Result<Vec<u8>, Fault> {
        let colours: Option<Vec<[u8; 3]>> =
            indices.iter().map(|&index| self.0.get(usize::from(index)).copied()).collect();
        Ok(colours.ok_or("the TIFF is damaged: its palette is too short")?.into_flattened())
    }
}

/// Where the low byte of the current page's photometric interpretation lies.
///
/// A directory is a count and its entries: a tag, a type, a count, and a value in the last 4 bytes
/// of 12, or in BigTIFF the last 8 of 20.
fn photometric_position(decoder: &mut Decoder<impl Read + Seek>) -> Result<u64, Fault> {
    let directory = decoder.ifd_pointer().ok_or("the TIFF has no directory")?.0;
    decoder.goto_offset(2)?;
    let (first, size, value) = if decoder.read_short()? == 43 { (8, 20, 12) } else { (2, 12, 8) };
    let mut entry = directory + first;
    loop {
        decoder.goto_offset_u64(entry)?;
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            decoder.goto_offset_u64(entry + value)?;
            let low_byte = decoder.read_offset()?.iter().position(|&byte| byte != 0).unwrap_or(0);
            return Ok(entry + value + low_byte as u64);
        }
        entry += size;
    }
}

impl<R> Masked<R> {
    /// The file, which must be at its start, with nothing masked.
    pub fn new(file: R) -> Self {
        Self { file, position: 0, mask: None }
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
