//! Channels and slices: which planes a plane gets, also in bands and in a stream.

use mirate_core::{Block, Extent, PlaneOffset, Reading, Seed, Silent, Stencil};
use mirate_data::{DataError, Gatherer, Image, Index, Multichannel};
use mirate_formats::{Channels, ReadOptions, Source};

use crate::array;

const SLICES: usize = 40;
const HEIGHT: usize = 70;
const WIDTH: usize = 12;

/// A value that tells the plane, and the place among its neighbours.
fn value(channel: usize, slice: usize, row: usize, column: usize) -> usize {
    ((channel * SLICES + slice) * 5 + row % 5) * 4 + column % 4
}

fn volume() -> [Source; 1] {
    let places = itertools::iproduct!(0..2, 0..SLICES, 0..HEIGHT, 0..WIDTH);
    let values: Vec<f64> = places
        .map(|(c, z, y, x)| value(c, z, y, x) as f64)
        .collect();
    [array(&[2, SLICES, HEIGHT, WIDTH], &values)]
}

fn options() -> ReadOptions {
    ReadOptions {
        axes: "czyx".parse().ok(),
        channel: Some(Channels::All),
        volume: true,
        ..ReadOptions::default()
    }
}

fn load(budget: usize) -> Multichannel {
    let sources = volume();
    let options = options();
    let index = Index::new(&sources, &options, &Silent).unwrap();
    Multichannel::load(index, budget, Extent::radius(2), Seed::new(0), &Silent).unwrap()
}

/// Checks the patch of a complete pixel against the stored values.
fn check_patch(images: &Multichannel, image: &Image, row: usize, column: usize) {
    let stencil = Stencil::causal(2).with_planes(&images.channels[image.channel].earlier);
    let mut block = Block::new(&stencil, Reading::Centres);
    Gatherer::new(&stencil).append(&image.plane, row, column..column + 1, &mut block);
    for (pixel, offset) in block.pixels.iter().zip(stencil.offsets()) {
        let channel = image.channel - usize::from(offset.plane.channels);
        let transform = &images.channels[channel].transform;
        let expected = value(
            channel,
            image.slice - usize::from(offset.plane.slices),
            (image.plane.top + row).wrapping_add_signed(offset.row as isize),
            column.wrapping_add_signed(offset.column as isize),
        );
        let stored = f64::from(pixel[0]) * transform.scale + transform.centre;
        assert!(
            (stored - expected as f64).abs() < 0.01,
            "{offset:?} of {}",
            image.id
        );
    }
}

#[test]
fn complete_pixels_have_their_true_neighbours_in_earlier_planes_even_in_bands() {
    let whole = (SLICES - 4) * (HEIGHT - 4) * (WIDTH - 4);
    for (budget, share) in [(usize::MAX, 1.0..1.01), (25_000, 0.2..0.3)] {
        let images = load(budget);
        let dataset = &images.channels[1];
        let selection = dataset.select(Extent::radius(2));
        assert!(share.contains(&(selection.count() as f64 / whole as f64)));
        for strip in selection.strips() {
            let image = &dataset.images[strip.region.image];
            let check = selection.for_each_row::<()>(strip, |pixels| {
                if let Some(pixel) = pixels.iter().find(|pixel| pixel.complete) {
                    check_patch(&images, image, pixel.row as usize, pixel.column as usize);
                }
                Ok(())
            });
            check.unwrap();
        }
    }
}

#[test]
fn a_stream_gives_each_slice_the_planes_that_it_has_in_memory() {
    let loaded = load(usize::MAX);
    let transforms = Vec::from_iter(
        loaded
            .channels
            .iter()
            .map(|dataset| dataset.transform.clone()),
    );
    let earlier = Vec::from_iter(
        loaded
            .channels
            .iter()
            .map(|dataset| dataset.earlier.clone()),
    );
    let levels = |image: &Image, offset: PlaneOffset| {
        image.plane.at(offset).map(|plane| plane.levels.clone())
    };
    let sources = volume();
    let options = options();
    let index = Index::new(&sources, &options, &Silent).unwrap();
    let numbers = index.stream(&transforms, &earlier, Seed::new(0), |channels| {
        let image = &channels[1];
        for &offset in &earlier[1] {
            assert_eq!(
                levels(image, offset),
                levels(&loaded.channels[1].images[image.number], offset)
            );
        }
        Ok::<_, DataError>(image.number)
    });
    assert_eq!(numbers.unwrap(), Vec::from_iter(0..SLICES));
}

#[test]
fn images_with_different_channels_are_refused() {
    let ramp = |count: usize| Vec::from_iter((0..count).map(|at| at as f64));
    let sources = [array(&[8, 8, 3], &ramp(192)), array(&[8, 8], &ramp(64))];
    let options = ReadOptions {
        channel: Some(Channels::All),
        ..ReadOptions::default()
    };
    let error = Index::new(&sources, &options, &Silent).unwrap_err();
    assert!(
        error.to_string().contains("have 3 and 1 channels"),
        "{error}"
    );
}
