//! Compressions for which the other formats already bring a decoder.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use flate2::{Decompress, FlushDecompress};
use image::ImageFormat;
use oxiarc_tiff::{Codec, CodecContext, CodecRegistry, Result};

/// Deflate, under either of its two numbers.
#[derive(Debug)]
struct Deflate(u16);

#[derive(Debug)]
struct Zstandard;

#[derive(Debug)]
struct WebP;

pub(super) fn registry() -> CodecRegistry {
    let mut registry = CodecRegistry::new();
    registry.register(Arc::new(Deflate(8)));
    registry.register(Arc::new(Deflate(32_946)));
    registry.register(Arc::new(Zstandard));
    registry.register(Arc::new(WebP));
    registry
}

impl Codec for Deflate {
    fn method(&self) -> u16 {
        self.0
    }

    fn decode_into(&self, chunk: &[u8], samples: &mut [u8], _: &CodecContext) -> Result<usize> {
        let mut inflater = Decompress::new(true);
        let status = inflater.decompress(chunk, samples, FlushDecompress::Finish);
        status.map_err(io::Error::other)?;
        Ok(inflater.total_out() as usize)
    }
}

impl Codec for Zstandard {
    fn method(&self) -> u16 {
        50_000
    }

    fn decode_into(&self, chunk: &[u8], samples: &mut [u8], _: &CodecContext) -> Result<usize> {
        rust_zstd::DecompressReader::new(chunk).read_exact(samples)?;
        Ok(samples.len())
    }
}

impl Codec for WebP {
    fn method(&self) -> u16 {
        50_001
    }

    fn decode_into(
        &self,
        chunk: &[u8],
        samples: &mut [u8],
        context: &CodecContext,
    ) -> Result<usize> {
        let image = image::load(Cursor::new(chunk), ImageFormat::WebP).map_err(io::Error::other)?;
        // An opaque chunk is stored without its alpha channel.
        let pixels = image.into_rgba8();
        let channels = usize::from(context.samples_per_pixel);
        if pixels.width() as usize != context.width || !(3..=4).contains(&channels) {
            return Err(io::Error::other("a WebP tile does not fit its page").into());
        }
        let decoded = pixels.pixels().flat_map(|pixel| &pixel.0[..channels]);
        Ok(samples
            .iter_mut()
            .zip(decoded)
            .map(|(sample, &value)| *sample = value)
            .count())
    }
}
