//! The pages of a TIFF that are images, and their samples.

use std::collections::HashSet;

use oxiarc_tiff::colour::ycbcr_to_rgb;
use oxiarc_tiff::{ChunkType, CompressionMethod, Directory, FillOrder, ImageInfo};

use super::file::{DESCRIPTION, Tiff};
use super::format::{Format, is_ycbcr, stored_number};
use super::palette::Palette;
use super::predictor;
use super::shaped::Shape;
use crate::Cause;
use crate::readers::jpeg;
use crate::stack::{Slab, zeroed};

const NEW_SUBFILE_TYPE: u16 = 254;
const PREVIEW_BIT: u64 = 1;
const MASK_BIT: u64 = 4;
const OLD_SUBFILE_TYPE: u16 = 255;
const OLD_PREVIEW: u64 = 2;

/// The black and white of Y, Cb and Cr, and the weights of luma, as JPEG fixes them.
const JPEG_REFERENCE: [f64; 6] = [0.0, 255.0, 128.0, 255.0, 128.0, 255.0];
const JPEG_COEFFICIENTS: [f64; 3] = [0.299, 0.587, 0.114];

/// A page that is neither a preview nor a mask.
#[derive(Clone, Debug)]
pub(super) struct Page {
    /// Its position among all directories.
    pub index: usize,
    /// Where its directory lies.
    pub offset: u64,
    pub format: Format,
    /// Whether its samples lie in one run and need no decoding.
    pub is_plain: bool,
    /// The array that tifffile says begins here.
    pub shape: Option<Shape>,
    /// Where the directory of its mask lies.
    mask: Option<u64>,
}

impl Page {
    /// The pages of a file, of which there is at least one.
    pub fn all(tiff: &mut Tiff) -> Result<Vec<Self>, Cause> {
        let mut pages: Vec<Self> = Vec::new();
        let mut seen = HashSet::new();
        let mut next = Some(tiff.header.first_ifd);
        while let Some(offset) = next.filter(|&offset| offset != 0) {
            if !seen.insert(offset) {
                return Err(Cause::damaged("its pages form a loop"));
            }
            let directory = tiff.directory(offset)?;
            let flags = tiff.number(&directory, NEW_SUBFILE_TYPE)?;
            let is_old_preview = tiff.number(&directory, OLD_SUBFILE_TYPE)? == OLD_PREVIEW;
            match pages.last_mut() {
                _ if flags & PREVIEW_BIT != 0 || is_old_preview => {}
                Some(page) if flags & MASK_BIT != 0 => page.mask = Some(offset),
                _ => pages.push(Self::new(tiff, &directory, seen.len() - 1, offset)?),
            }
            next = directory.next_ifd().map(|pointer| pointer.get());
        }
        match pages.is_empty() {
            true => Err(Cause::NoImages("the TIFF has only previews".into())),
            false => Ok(pages),
        }
    }

    fn new(
        tiff: &mut Tiff,
        directory: &Directory,
        index: usize,
        offset: u64,
    ) -> Result<Self, Cause> {
        let info = tiff.info(directory)?;
        Ok(Self {
            index,
            offset,
            format: Format::of(tiff, directory, &info)?,
            is_plain: plain_start(&info).is_some(),
            shape: Shape::parse(&tiff.text(directory, DESCRIPTION)?),
            mask: None,
        })
    }

    /// One plane of this page, or of the page that lies `later` pages behind it without a directory.
    pub fn decode(
        &self,
        tiff: &mut Tiff,
        later: usize,
        plane: usize,
    ) -> Result<Slab<'static>, Cause> {
        let directory = tiff.directory(self.offset)?;
        let info = tiff.info(&directory)?;
        let mut slab = match plain_start(&info) {
            Some(start) => read_plain(tiff, &info, start, later * self.format.planes() + plane)?,
            None if later == 0 => read_chunks(tiff, &info, plane)?,
            None => {
                let what = "a compressed stack with only its first page indexed";
                return Err(Cause::unsupported(what, "save it without compression"));
            }
        };
        if let Some(palette) = Palette::of(&info, &tiff.description)? {
            slab = palette.colours(&slab, stored_number(&info)?, self.format.nodata.as_ref())?;
        } else if is_ycbcr(&info) {
            to_rgb(slab.bytes.to_mut(), &info);
        }
        if let Some(mask) = self.mask {
            self.apply_mask(tiff, mask, &mut slab)?;
        }
        Ok(slab)
    }

    fn apply_mask(&self, tiff: &mut Tiff, offset: u64, slab: &mut Slab) -> Result<(), Cause> {
        let directory = tiff.directory(offset)?;
        let info = tiff.info(&directory)?;
        let format = &self.format;
        let fits = [info.width as usize, info.height as usize] == [format.width, format.height];
        if !fits || info.samples_per_pixel != 1 || stored_number(&info)?.bytes != 1 {
            let what = "a mask that is not one byte or bit for each pixel";
            return Err(Cause::unsupported(
                what,
                "mark missing pixels with a no-data value",
            ));
        }
        let mask = read_chunks(tiff, &info, 0)?;
        let channels = format.channels / format.planes();
        let masked = slab.masked.to_mut();
        masked.resize(mask.bytes.len() * channels, false);
        for (pixel, &opacity) in masked.chunks_mut(channels).zip(mask.bytes.iter()) {
            if opacity == 0 {
                pixel.fill(true);
            }
        }
        Ok(())
    }
}

/// Where the samples begin, if they lie in one run and need no decoding.
fn plain_start(info: &ImageInfo) -> Option<u64> {
    let offsets = info.chunks.offsets();
    let counts = info.chunks.byte_counts();
    let is_plain = info.compression == CompressionMethod::None
        && info.chunk_type() == ChunkType::Strip
        && info.fill_order == FillOrder::from_u16(1)
        && !info.is_subsampled()
        && matches!(info.uniform_bit_depth(), Some(8 | 16 | 32 | 64));
    let mut strips = offsets.array_windows().zip(counts);
    let is_one_run = strips.all(|(&[start, next], &count)| start.checked_add(count) == Some(next));
    let total = counts
        .iter()
        .fold(0u64, |sum, &count| sum.saturating_add(count));
    let is_full = info
        .expected_total_bytes()
        .is_ok_and(|bytes| bytes == total);
    offsets
        .first()
        .copied()
        .filter(|_| is_plain && is_one_run && is_full)
}

fn plane_samples(info: &ImageInfo) -> usize {
    info.width as usize * info.height as usize * usize::from(info.plane_samples_per_pixel())
}

fn read_plain(
    tiff: &mut Tiff,
    info: &ImageInfo,
    start: u64,
    plane: usize,
) -> Result<Slab<'static>, Cause> {
    let size = stored_number(info)?.bytes;
    let length = (plane_samples(info) * size) as u64;
    let mut bytes = tiff.bytes(start.saturating_add(plane as u64 * length), length)?;
    info.endian.to_native_in_place(&mut bytes, size);
    Ok(bytes.into())
}

/// A plane from its strips or tiles. Those that were never written are masked.
fn read_chunks(tiff: &mut Tiff, info: &ImageInfo, plane: usize) -> Result<Slab<'static>, Cause> {
    let size = stored_number(info)?.bytes;
    let channels = usize::from(info.plane_samples_per_pixel());
    let mut bytes: Vec<u8> = zeroed(plane_samples(info) * size)?;
    let mut masked = Vec::new();
    let info = &mut info.clone();
    let has_differences = predictor::take_over(info);
    let first = plane as u64 * info.chunks_per_plane();
    for index in first..first + info.chunks_per_plane() {
        let (left, top) = info.chunk_origin(index)?;
        let (width, height) = info.chunk_data_dimensions(index)?;
        let length = width as usize * channels;
        let start = |row: u32| (row as usize * info.width as usize + left as usize) * channels;
        let starts = (top..top + height).map(start);
        if info.chunks.byte_counts().get(index as usize) == Some(&0) {
            masked.resize(plane_samples(info), false);
            starts.for_each(|start| masked[start..][..length].fill(true));
            continue;
        }
        let (shape, chunk) = tiff.chunk(info, index)?;
        for (start, row) in starts.zip(chunk.chunks(shape.row_bytes())) {
            let samples = &mut bytes[start * size..][..length * size];
            samples.copy_from_slice(&row[..length * size]);
            if has_differences {
                predictor::undo(samples, size, channels);
            }
        }
    }
    Ok(Slab {
        bytes: bytes.into(),
        masked: masked.into(),
    })
}

fn to_rgb(pixels: &mut [u8], info: &ImageInfo) {
    let reference = info
        .reference_black_white
        .map(|reference| reference.map(|ratio| ratio.as_f64().unwrap_or_default()));
    let reference = reference.unwrap_or(JPEG_REFERENCE);
    let is_jpeg = info.compression == CompressionMethod::Jpeg;
    let is_like_jpeg = reference == JPEG_REFERENCE && info.ycbcr_coefficients == JPEG_COEFFICIENTS;
    if is_jpeg || is_like_jpeg {
        return jpeg::to_rgb(pixels);
    }
    for pixel in pixels.as_chunks_mut::<3>().0 {
        let [luma, blue, red] = pixel.map(f64::from);
        let colour = ycbcr_to_rgb(luma, blue, red, info.ycbcr_coefficients, reference, 255.0);
        *pixel = colour.map(|value| value.round() as u8);
    }
}
