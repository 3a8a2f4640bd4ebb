//! Our code length and time, beside those of lossless JPEG XL and, for a volume, of Tomoz.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use mirate_analysis::{Effort, Options, Raster, ReadOptions, Silent, Source, estimate};

use super::{Peers, heading, timed};

pub const PACKAGES: [&str; 2] = ["imagecodecs", "tomoz"];

pub fn run(sources: &[Source], read: &ReadOptions, peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let samples = write_arrays(sources, read, folder.path())?;
    let threads = rayon::current_num_threads().to_string();
    heading(&["coder", "bits a sample", "seconds"]);
    let coders = match (read.volume, read.has_channels()) {
        (false, _) => &["images"][..],
        (true, true) => &["slices"],
        (true, false) => &["slices", "volumes"],
    };
    for coder in coders {
        let printed = peers.run(
            "coders.py",
            [coder.as_ref(), folder.path().as_os_str(), threads.as_ref()],
        )?;
        let [name, bytes, seconds] = printed
            .lines()
            .collect_array()
            .context("coders.py must print three lines")?;
        print_row(
            name,
            8.0 * bytes.parse::<f64>()? / samples as f64,
            seconds.parse()?,
        );
    }
    for effort in [Effort::Quick, Effort::Standard] {
        let options = Options {
            effort,
            read: read.clone(),
            ..Options::default()
        };
        let (result, seconds) = timed(|| estimate(sources, &options, &Silent));
        let bits = result?
            .bits_per_sample
            .context("the images have no code length")?;
        print_row(
            &format!("mirate, {}, without its fitted weights", effort.name()),
            bits.0,
            seconds,
        );
    }
    Ok(())
}

/// Writes each image, or all slices as one volume, as a 16-bit .npy file. Returns the number of samples.
fn write_arrays(sources: &[Source], read: &ReadOptions, folder: &Path) -> Result<usize> {
    let mut planes = Vec::new();
    for source in sources {
        source.read(read, &mut |plane| planes.push(plane))?;
    }
    let mut images = Raster::of_planes(planes);
    if read.volume {
        ensure!(
            images.iter().map(Raster::shape).all_equal(),
            "the slices must have one size"
        );
        images = Vec::from_iter(images.into_iter().reduce(|mut volume, slice| {
            volume.values.extend(slice.values);
            volume.slices += 1;
            volume
        }));
    }
    let mut samples = 0;
    for (index, image) in images.iter().enumerate() {
        let lowest = image.values.iter().copied().fold(0.0, f64::min);
        let fits = image
            .values
            .iter()
            .all(|value| value - lowest == f64::from((value - lowest) as u16));
        ensure!(
            fits,
            "coders are compared on whole numbers of up to 16 bits"
        );
        samples += image.values.len();
        let content = mirate_report::npy(&image.map(|value| (value - lowest) as u16))?;
        fs::write(folder.join(format!("{index}.npy")), content)?;
    }
    Ok(samples)
}

fn print_row(coder: &str, bits_per_sample: f64, seconds: f64) {
    println!("| {coder} | {bits_per_sample:.3} | {seconds:.1} |");
}
