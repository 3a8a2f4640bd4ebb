mod bounds;
mod gradient;
mod optimizers;
mod reference;
mod stability;

use rand::{Rng, RngExt};

use super::ConditionalGsm;
use super::coordinates::Coordinates;
use crate::testing::{GsmSource, known_gsm, vectors};
use reference::Plain;

/// `base` with every coordinate moved by up to `distance`.
fn perturbed(base: &ConditionalGsm, distance: f64, rng: &mut impl Rng) -> ConditionalGsm {
    let coordinates = Coordinates::for_em(base.predictor.len());
    let mut position = coordinates.pack(base);
    for value in &mut position {
        *value += distance * rng.random_range(-1.0..1.0);
    }
    coordinates.unpack(&position)
}

fn plain_data(size: usize, components: usize, count: usize) -> Plain {
    let samples = GsmSource(known_gsm(size, components)).samples(count, 1);
    Plain(vectors(&samples))
}
