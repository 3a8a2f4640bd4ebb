//! Our code length and time, beside those of lossless JPEG XL at a high effort.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use mirate_analysis::{Effort, Options, Raster, ReadOptions, Silent, Source, estimate};

use super::{Peers, heading, timed};

pub fn run(sources: &[Source], peers: &Peers) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let pixels = write_arrays(sources, folder.path())?;
    let threads = rayon::current_num_threads().to_string();
    let printed = peers.run("jpeg_xl.py", [folder.path().as_os_str(), threads.as_ref()])?;
    let [version, bytes, seconds] = printed
        .lines()
        .collect_array()
        .context("jpeg_xl.py must print three lines")?;
    let bits_per_pixel = 8.0 * bytes.parse::<f64>()? / pixels as f64;

    heading(&["coder", "bits per pixel", "seconds"]);
    print_row(
        &format!("{version}, effort 9"),
        bits_per_pixel,
        seconds.parse()?,
    );
    for effort in [Effort::Quick, Effort::Standard] {
        let options = Options {
            effort,
            ..Options::default()
        };
        let (result, seconds) = timed(|| estimate(sources, &options, &Silent));
        let bits = result?
            .bits_per_pixel
            .context("the images have no code length")?;
        print_row(&format!("mirate, {}", effort.name()), bits.0, seconds);
    }
    Ok(())
}

/// Writes each image as a 16-bit .npy file, and returns the number of pixels in all.
fn write_arrays(sources: &[Source], folder: &Path) -> Result<usize> {
    let mut images = Vec::new();
    for source in sources {
        source.read(&ReadOptions::default(), &mut |image| images.push(image))?;
    }
    let mut pixels = 0;
    for (index, image) in images.into_iter().enumerate() {
        let width = image.width;
        let values = image.into_values();
        let fits = values.iter().all(|&value| value == f64::from(value as u16));
        ensure!(fits, "JPEG XL is compared on 8-bit and 16-bit images");
        pixels += values.len();
        let values = values.into_iter().map(|value| value as u16).collect();
        let content = mirate_report::npy(&Raster::grey(width, values))?;
        fs::write(folder.join(format!("{index}.npy")), content)?;
    }
    Ok(pixels)
}

fn print_row(coder: &str, bits_per_pixel: f64, seconds: f64) {
    println!("| {coder} | {bits_per_pixel:.3} | {seconds:.1} |");
}
