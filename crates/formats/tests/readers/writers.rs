//! Small files, written byte by byte or by an encoder.

use std::io::{Cursor, Write};

use image::{DynamicImage, GrayImage, ImageFormat};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

pub fn encode(code: &str, value: f64) -> Vec<u8> {
    let mut bytes = match &code[1..] {
        "f2" => half::f16::from_f64(value).to_le_bytes().to_vec(),
        "f4" => (value as f32).to_le_bytes().to_vec(),
        "f8" => value.to_le_bytes().to_vec(),
        integer => (value as i64).to_le_bytes()[..integer[1..].parse().unwrap()].to_vec(),
    };
    if code.starts_with('>') {
        bytes.reverse();
    }
    bytes
}

pub fn npy(code: &str, fortran: bool, shape: &[usize], stored: &[f64]) -> Vec<u8> {
    let (order, shape) = (
        if fortran { "True" } else { "False" },
        shape
            .iter()
            .map(|length| format!("{length},"))
            .collect::<String>(),
    );
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '{code}', 'fortran_order': {order}, 'shape': ({shape}), }}")
    );
    [
        b"\x93NUMPY\x01\x00\x76\x00".to_vec(),
        header.into_bytes(),
        stored
            .iter()
            .flat_map(|&value| encode(code, value))
            .collect(),
    ]
    .concat()
}

pub fn npz(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive
            .start_file(
                format!("{name}.npy"),
                zip::write::SimpleFileOptions::default(),
            )
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A version 5 file with one array of doubles, named `x`.
pub fn mat(shape: &[usize], stored: &[f64]) -> Vec<u8> {
    let element = |kind: u32, data: Vec<u8>| {
        [
            &kind.to_le_bytes()[..],
            &(data.len() as u32).to_le_bytes(),
            &data,
            &vec![0; data.len().next_multiple_of(8) - data.len()],
        ]
        .concat()
    };
    let sides = shape
        .iter()
        .flat_map(|&side| (side as i32).to_le_bytes())
        .collect();
    let parts = [
        element(6, vec![6, 0, 0, 0, 0, 0, 0, 0]),
        element(5, sides),
        element(1, b"x".to_vec()),
        element(
            9,
            stored
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect(),
        ),
    ];
    [
        format!("{:124}", "MATLAB 5.0 MAT-file").into_bytes(),
        b"\x00\x01IM".to_vec(),
        element(14, parts.concat()),
    ]
    .concat()
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn ramp(count: usize) -> Vec<f64> {
    (0..count).map(|at| (at * 7 % 101) as f64).collect()
}

pub fn float_tiff(pages: &[Vec<f32>]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new_big(&mut file)
        .unwrap()
        .with_compression(tiff::encoder::Compression::Lzw);
    pages.iter().for_each(|page| {
        encoder
            .write_image::<colortype::Gray32Float>(8, 8, page)
            .unwrap()
    });
    file.into_inner()
}

/// Two pages whose pixels are the indices 0 to 63 of a palette of scrambled greys.
pub fn palette_tiff() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let (mut encoder, indices) = (TiffEncoder::new(&mut file).unwrap(), Vec::from_iter(0..64));
    let greys: Vec<u16> = (0..3 * 256)
        .map(|index| 257 * (index % 256 * 37 % 256))
        .collect();
    for _ in 0..2 {
        let mut page = encoder.new_image::<colortype::Gray8>(8, 8).unwrap();
        page.encoder()
            .write_tag(Tag::PhotometricInterpretation, 3u16)
            .unwrap();
        page.encoder().write_tag(Tag::ColorMap, &greys[..]).unwrap();
        page.write_data(&indices).unwrap();
    }
    file.into_inner()
}

/// One good file of each kind, of 8×8 pixels or a stack of such.
pub fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let grey =
        GrayImage::from_vec(8, 8, ramp(64).iter().map(|&value| value as u8).collect()).unwrap();
    let rasters = [
        ("a.png", ImageFormat::Png),
        ("a.bmp", ImageFormat::Bmp),
        ("a.jpg", ImageFormat::Jpeg),
        ("a.pgm", ImageFormat::Pnm),
    ];
    let array = npy("<f4", false, &[2, 8, 8], &ramp(128));
    let others = [
        ("a.npz", npz(&[("x", array.clone())])),
        ("a.npy", array),
        ("palette.tif", palette_tiff()),
        ("a.mat", mat(&[8, 8], &ramp(64))),
        ("a.tif", float_tiff(&[vec![1.5; 64], vec![2.5; 64]])),
    ];
    rasters
        .map(|(name, format)| (name, encoded(grey.clone(), format)))
        .into_iter()
        .chain(others)
        .collect()
}
