//! Our code length and time, beside those of JPEG XL at its highest effort.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use mirate_analysis::{Effort, Options, ReadOptions, Silent, Source, estimate};
use rayon::prelude::*;

use super::peers::output;
use super::{heading, timed};

pub fn run(sources: &[Source]) -> Result<()> {
    if output(Command::new("cjxl").arg("--version")).is_err() {
        output(Command::new("apt-get").args(["install", "--yes", "libjxl-tools"]))
            .context("install cjxl, from libjxl")?;
    }
    let (folder, mut pictures) = (tempfile::tempdir()?, Vec::new());
    for source in sources {
        source.read(&ReadOptions::default(), &mut |picture| {
            pictures.push(picture)
        })?;
    }
    let (mut files, mut pixels) = (Vec::new(), 0);
    for (index, picture) in pictures.into_iter().enumerate() {
        let (width, height, values) = (picture.width, picture.height, picture.into_values());
        ensure!(
            values.iter().all(|&value| value == f64::from(value as u16)),
            "cjxl is compared on 8-bit and 16-bit images"
        );
        let deep = values.iter().any(|&value| value > 255.0);
        let mut content =
            format!("P5 {width} {height} {}\n", if deep { 65_535 } else { 255 }).into_bytes();
        content.extend(values.iter().flat_map(|&value| {
            (value as u16)
                .to_be_bytes()
                .into_iter()
                .skip(usize::from(!deep))
        }));
        files.push(folder.path().join(format!("{index}.pgm")));
        std::fs::write(&files[index], content)?;
        pixels += values.len();
    }
    let compress = |file: &std::path::PathBuf| -> Result<u64> {
        output(
            Command::new("cjxl")
                .arg(file)
                .arg(file.with_extension("jxl"))
                .args(["-q", "100", "-e", "9", "--num_threads=0"]),
        )?;
        Ok(file.with_extension("jxl").metadata()?.len())
    };
    let (bytes, seconds) = timed(|| files.par_iter().map(compress).sum::<Result<u64>>());

    heading(&["coder", "bits per pixel", "seconds"]);
    println!(
        "| cjxl -q 100 -e 9 | {:.3} | {seconds:.1} |",
        8.0 * bytes? as f64 / pixels as f64
    );
    for effort in [Effort::Quick, Effort::Standard] {
        let (result, seconds) = timed(|| {
            estimate(
                sources,
                &Options {
                    effort,
                    ..Options::default()
                },
                &Silent,
            )
        });
        println!(
            "| mirate, {} | {:.3} | {seconds:.1} |",
            effort.name(),
            result?.bits_per_pixel.unwrap_or_default()
        );
    }
    Ok(())
}
