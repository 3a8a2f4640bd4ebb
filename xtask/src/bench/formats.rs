//! Each format's reader beside its usual Python one, both on one thread.
//!
//! Both turn colour into luma. Ours also puts the pixels in raster order, and floats in 64 bits.

use anyhow::{Result, bail};
use mirate_analysis::{ReadOptions, discover};

use super::peers::Peers;
use super::{fastest, heading};

pub const PACKAGES: [&str; 9] = [
    "astropy",
    "h5py",
    "imagecodecs",
    "mrcfile",
    "nibabel",
    "pillow",
    "pydicom",
    "scipy",
    "tifffile",
];

pub fn run(peers: &Peers) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let printed = peers.run("formats.py", [scratch.path()])?;
    heading(&["format", "ms", "Python's reader", "its ms", "ratio"]);
    for line in printed.lines() {
        let [name, folder, reader, seconds] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("formats.py printed {line:?}");
        };
        read(folder)?;
        let ours = 1000.0 * fastest(|| read(folder));
        let theirs = 1000.0 * seconds.parse::<f64>()?;
        let ratio = ours / theirs;
        println!("| {name} | {ours:.1} | {reader} | {theirs:.1} | {ratio:.2} |");
    }
    Ok(())
}

fn read(folder: &str) -> Result<()> {
    let options = ReadOptions::default();
    for source in discover(&[folder], &options)? {
        source.read(&options, &mut |image| drop(std::hint::black_box(image)))?;
    }
    Ok(())
}
