//! Generated inputs in the shapes and formats that users bring.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use image::{GrayImage, RgbImage};
use mirate_analysis::Raster;
use mirate_core::Seed;
use rayon::prelude::*;
use tiff::encoder::{TiffEncoder, colortype::Gray16, colortype::Gray32Float};

/// The layout of the raw film.
pub const RAW: &str = "640x480:u16le";

/// A name, and what fills a folder with that input at a scale.
pub type Input = (&'static str, fn(&Path, usize) -> Result<()>);

pub const INPUTS: [Input; 12] = [
    ("one PNG of 256×256", |folder, scale| {
        Ok(grey(256, 256 * scale, 0).save(folder.join("small.png"))?)
    }),
    ("50,000 PNG crops of 32×32", |folder, scale| {
        each(50_000 * scale, |index| {
            Ok(grey(32, 32, index).save(folder.join(format!("{index}.png")))?)
        })
    }),
    ("one PGM of 100 megapixels", |folder, scale| {
        Ok(grey(10_000, 10_000 * scale.min(5), 0).save(folder.join("large.pgm"))?)
    }),
    ("a float TIFF stack, 100 of 512×512", float_stack),
    ("100 colour JPEG files of 2 megapixels", |folder, scale| {
        each(100 * scale, |index| {
            Ok(colour(1600, 1200, index).save(folder.join(format!("{index}.jpg")))?)
        })
    }),
    ("50 16-bit TIFF files of 1 megapixel", |folder, scale| {
        each(50 * scale, |index| deep_tiff(folder, index))
    }),
    ("24 van Hateren files", |folder, scale| {
        each(24 * scale, |index| {
            let content: Vec<u8> = deep(1536, 1024, index)
                .into_iter()
                .flat_map(u16::to_be_bytes)
                .collect();
            Ok(std::fs::write(
                folder.join(format!("{index}.iml")),
                content,
            )?)
        })
    }),
    ("a raw film, 100 frames of 640×480", raw_film),
    ("100 BMP files of 512×512", |folder, scale| {
        each(100 * scale, |index| {
            Ok(grey(512, 512, index).save(folder.join(format!("{index}.bmp")))?)
        })
    }),
    ("50 compressed .npz files of 512×512", |folder, scale| {
        each(50 * scale, |index| archive(folder, index))
    }),
    ("50 .mat files of 512×512", |folder, scale| {
        each(50 * scale, |index| matlab(folder, index))
    }),
    ("200 float .npy files of 256×256", |folder, scale| {
        float_arrays(folder, 200 * scale)
    }),
];

pub fn float_arrays(folder: &Path, count: usize) -> Result<()> {
    each(count, |index| {
        let content = mirate_report::npy(&Raster::grey(256, texture(256, 256, index)))?;
        Ok(std::fs::write(
            folder.join(format!("{index}.npy")),
            content,
        )?)
    })
}

fn each(count: usize, write: impl Fn(u64) -> Result<()> + Send + Sync) -> Result<()> {
    (0..count as u64).into_par_iter().try_for_each(write)
}

/// A correlated field with heavy tails, mostly between 0 and 1.
fn texture(width: usize, height: usize, index: u64) -> Vec<f32> {
    let (mut values, seed) = (vec![0.5f32; width * height], Seed::new(index));
    for at in 0..values.len() {
        let noise = seed.index(at as u64).below(2001) as f32 / 1000.0 - 1.0;
        let (left, above) = (
            values[at.saturating_sub(1)],
            values[at.saturating_sub(width)],
        );
        values[at] = 0.005 + 0.495 * (left + above) + 0.08 * noise.powi(3) + 0.01 * noise;
    }
    values
}

fn grey(width: usize, height: usize, index: u64) -> GrayImage {
    let values = texture(width, height, index)
        .iter()
        .map(|value| (255.0 * value) as u8)
        .collect();
    GrayImage::from_vec(width as u32, height as u32, values).expect("the values fill the image")
}

fn colour(width: usize, height: usize, index: u64) -> RgbImage {
    let grey = grey(width, height, index);
    RgbImage::from_fn(grey.width(), grey.height(), |x, y| {
        [
            grey[(x, y)][0],
            grey[(x, y)][0] / 2 + 60,
            200 - grey[(x, y)][0] / 4,
        ]
        .into()
    })
}

fn float_stack(folder: &Path, scale: usize) -> Result<()> {
    let mut file = BufWriter::new(File::create(folder.join("stack.tif"))?);
    let mut encoder = TiffEncoder::new_big(&mut file)?;
    for index in 0..100 * scale as u64 {
        encoder.write_image::<Gray32Float>(512, 512, &texture(512, 512, index))?;
    }
    Ok(file.flush()?)
}

fn deep(width: usize, height: usize, index: u64) -> Vec<u16> {
    texture(width, height, index)
        .iter()
        .map(|value| (40_000.0 * value) as u16)
        .collect()
}

fn deep_tiff(folder: &Path, index: u64) -> Result<()> {
    let mut encoder = TiffEncoder::new(File::create(folder.join(format!("{index}.tif")))?)?;
    Ok(encoder.write_image::<Gray16>(1024, 1024, &deep(1024, 1024, index))?)
}

/// One still scene in 12 bits, with fresh noise in each frame.
fn raw_film(folder: &Path, scale: usize) -> Result<()> {
    let (mut file, scene) = (
        BufWriter::new(File::create(folder.join("film.raw"))?),
        deep(640, 480, 0),
    );
    for frame in 0..100 * scale as u64 {
        for (value, at) in scene.iter().zip(0..) {
            file.write_all(
                &(value / 16 + Seed::new(frame).index(at).below(32) as u16).to_le_bytes(),
            )?;
        }
    }
    Ok(file.flush()?)
}

fn archive(folder: &Path, index: u64) -> Result<()> {
    let mut archive = zip::ZipWriter::new(File::create(folder.join(format!("{index}.npz")))?);
    archive.start_file("x.npy", zip::write::SimpleFileOptions::default())?;
    archive.write_all(&mirate_report::npy(&Raster::grey(
        512,
        texture(512, 512, index),
    ))?)?;
    Ok(archive.finish().map(drop)?)
}

/// A version 5 file: the tags of a matrix, its flags, shape and name `x`, then 16-bit values.
fn matlab(folder: &Path, index: u64) -> Result<()> {
    const BYTES: u32 = 2 * 512 * 512;
    let tags = [
        14,
        48 + BYTES,
        6,
        8,
        11,
        0,
        5,
        8,
        512,
        512,
        0x1_0001,
        b'x'.into(),
        4,
        BYTES,
    ];
    let mut content = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes();
    content.extend(tags.into_iter().flat_map(u32::to_le_bytes));
    content.extend(deep(512, 512, index).into_iter().flat_map(u16::to_le_bytes));
    Ok(std::fs::write(
        folder.join(format!("{index}.mat")),
        content,
    )?)
}
