//! A temporary folder to run the command in.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::GrayImage;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use mirate_analysis::{Raster, ReadOptions, Source, demo};
use mirate_test_support::simulate::{Square, blurred};
use serde_json::Value;
use tempfile::TempDir;

pub struct Workplace(TempDir);

impl Workplace {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One with `photos/` and `blurred/`: crops of the built-in photographs.
    pub fn with_photos() -> Self {
        let place = Self::empty();
        for source in demo() {
            let name = source.name();
            let crop = crop_of(&source);
            place.write(&format!("blurred/{name}"), png(blurred(&crop, 0.2)));
            place.write(&format!("photos/{name}"), png(crop));
        }
        place
    }

    /// Adds the same crops at five JPEG qualities, from `jpeg/q90/` to `jpeg/q10/`.
    pub fn with_jpegs(self) -> Self {
        for source in demo() {
            let name = source.name().replace(".png", ".jpg");
            let crop = crop_of(&source);
            for quality in [90, 70, 50, 30, 10] {
                self.write(&format!("jpeg/q{quality}/{name}"), jpeg(&crop, quality));
            }
        }
        self
    }

    /// Adds `colour/`, whose channels are those crops under more and more blur, and `film.npy`, which drifts.
    pub fn with_planes(self) -> Self {
        let crops: Vec<Square> = demo().iter().map(crop_of).collect();
        for (number, crop) in crops.iter().enumerate().take(4) {
            let channels = [0.0, 0.2, 0.4].map(|share| blurred(crop, share));
            let values =
                (0..crop.len()).flat_map(|at| channels.each_ref().map(|channel| channel[at]));
            let image = Raster {
                channels: 3,
                ..Raster::grey(crop.len().isqrt(), values.collect())
            };
            self.write(
                &format!("colour/{number}.npy"),
                mirate_report::npy(&image).unwrap(),
            );
        }
        let frames =
            std::iter::successors(Some(crops[0].clone()), |frame| Some(blurred(frame, 0.3)));
        let film = Raster {
            slices: 6,
            ..Raster::grey(crops[0].len().isqrt(), frames.take(6).flatten().collect())
        };
        self.write("film.npy", mirate_report::npy(&film).unwrap());
        self
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The paths in a folder, or none if it does not exist.
    pub fn list(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirate"));
        command.current_dir(self.root());
        command.args(line.split_whitespace());
        command
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn output(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{line}: {errors}");
        output
    }

    /// What such a command prints.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        String::from_utf8(self.output(line).stdout).unwrap()
    }

    /// The rows of a CSV file, by the names of its columns.
    pub fn table(&self, name: &str) -> Vec<HashMap<String, String>> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }
}

pub fn png(image: Square) -> Vec<u8> {
    let mut file = Vec::new();
    grey(&image)
        .write_with_encoder(PngEncoder::new(&mut file))
        .unwrap();
    file
}

fn jpeg(image: &Square, quality: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let encoder = JpegEncoder::new_with_quality(&mut file, quality);
    grey(image).write_with_encoder(encoder).unwrap();
    file
}

fn grey(image: &Square) -> GrayImage {
    let side = image.len().isqrt() as u32;
    let shades = image.iter().map(|value| value.round() as u8);
    GrayImage::from_raw(side, side, shades.collect()).unwrap()
}

pub fn npy(image: Square) -> Vec<u8> {
    mirate_report::npy(&raster(image)).unwrap()
}

fn raster(values: Square) -> Raster<f64> {
    let width = values.len().isqrt();
    Raster::grey(width, values)
}

fn crop_of(source: &Source) -> Square {
    let mut images = Vec::new();
    source
        .read(&ReadOptions::default(), &mut |image| images.push(image))
        .unwrap();
    let image = images.remove(0);
    let width = image.width;
    let values = image.into_values();
    let rows = values.chunks(width).skip(150).take(96);
    rows.flat_map(|row| row[200..296].to_vec()).collect()
}
