use std::f64::consts::PI;

use mirate_numerics::simd::at_each_level;
use mirate_numerics::{ROWS, softmax};

use super::*;
use crate::{Reading, Seed, Stencil};

/// The logits, means and log scales of three components.
const PARAMETERS: [f64; 9] = [0.3, -1.0, 1.1, -0.5, 0.2, 1.5, -1.5, 0.4, -3.0];

fn mixture() -> Mixture {
    let columns = PARAMETERS.map(|value| Column::filled(value as f32));
    Mixture {
        logits: columns[..3].to_vec(),
        means: columns[3..6].to_vec(),
        log_scales: columns[6..].to_vec(),
        copies: Vec::new(),
    }
}

/// The weighted mean over the components of `value(mean, scale)`.
fn mix(parameters: &[f64; 9], value: impl Fn(f64, f64) -> f64) -> f64 {
    let weights = softmax(&parameters[..3]);
    (0..3)
        .map(|k| weights[k] * value(parameters[3 + k], parameters[6 + k].exp()))
        .sum()
}

/// One row for each cell of a grid whose cells range from very narrow to wide.
fn grid(reading: Reading) -> Block {
    let edge = |i: usize| 4.0 * (i as f32 / 256.0 - 1.0).powi(3);
    let mut block = Block::new(&Stencil::causal(1), reading);
    block.pixels[4] = Column::from_fn(|i| 0.5 * (edge(i) + edge(i + 1)));
    if let Some(cells) = &mut block.cells {
        cells.width = Column::from_fn(|i| edge(i + 1) - edge(i));
        cells.end[0] = -1.0;
        cells.end[ROWS - 1] = 1.0;
    }
    block
}

fn plain_cell_score(parameters: &[f64; 9], block: &Block, row: usize) -> f64 {
    let cells = block.cells.as_ref().unwrap();
    let centre = f64::from(block.target()[row]);
    let width = f64::from(cells.width[row]);
    let below = |edge: f64| {
        mix(parameters, |mean, scale| {
            1.0 / (1.0 + ((mean - edge) / scale).exp())
        })
    };
    let lower = if cells.end[row] < 0.0 {
        0.0
    } else {
        below(centre - width / 2.0)
    };
    let upper = if cells.end[row] > 0.0 {
        1.0
    } else {
        below(centre + width / 2.0)
    };
    ((upper - lower) / width).ln()
}

#[test]
fn cell_probabilities_match_plain_code_and_sum_to_one() {
    let block = grid(Reading::Centres);
    let widths = block.cells.as_ref().unwrap().width;
    at_each_level(|| {
        let score = mixture().score(&block);
        for row in 0..ROWS {
            let expected = plain_cell_score(&PARAMETERS, &block, row);
            assert!((f64::from(score[row]) - expected).abs() < 1e-4, "{row}");
        }
        let total: f32 = (0..ROWS).map(|row| score[row].exp() * widths[row]).sum();
        assert!((total - 1.0).abs() < 2e-5, "{total}");
    });
}

fn central_difference(block: &Block, row: usize, parameter: usize) -> f64 {
    let [above, below] = [1e-4, -1e-4].map(|step| {
        let mut parameters = PARAMETERS;
        parameters[parameter] += step;
        plain_cell_score(&parameters, block, row)
    });
    (above - below) / 2e-4
}

#[test]
fn the_gradient_for_cells_matches_central_differences() {
    let block = grid(Reading::Centres);
    at_each_level(|| {
        let mut gradient = Mixture::new(3);
        mixture().score_cells(&block, &mut gradient);
        let columns = [gradient.logits, gradient.means, gradient.log_scales].concat();
        for (parameter, column) in columns.iter().enumerate() {
            for row in (0..ROWS).step_by(7) {
                let expected = central_difference(&block, row, parameter);
                let error = (f64::from(column[row]) - expected).abs();
                assert!(error < 1e-3 * expected.abs().max(1.0), "{parameter} {row}");
            }
        }
    });
}

#[test]
fn the_normal_density_matches_plain_code() {
    let block = grid(Reading::Dithered);
    for scores in at_each_level(|| mixture().score(&block)) {
        for (&score, &y) in scores.iter().zip(block.target().iter()) {
            let density = mix(&PARAMETERS, |mean, scale| {
                let z = (f64::from(y) - mean) / scale;
                (-0.5 * z * z).exp() / (scale * (2.0 * PI).sqrt())
            });
            assert!((f64::from(score) - density.ln()).abs() < 1e-4);
        }
    }
}

#[test]
fn samples_have_the_moments_of_the_mixture() {
    const COUNT: usize = 200_000;
    let mixture = mixture();
    for (reading, variance) in [(Reading::Dithered, 1.0), (Reading::Centres, PI * PI / 3.0)] {
        let mut rng = Seed::new(1).rng();
        let block = grid(reading);
        let squares = (0..COUNT).map(|_| match mixture.sample(&block, 0, &mut rng) {
            Draw::Value(value) => f64::from(value).powi(2),
            Draw::Level(_) => f64::NAN,
        });
        let mean_square = squares.sum::<f64>() / COUNT as f64;
        let expected = mix(&PARAMETERS, |mean, scale| {
            mean * mean + variance * scale * scale
        });
        assert!((mean_square / expected - 1.0).abs() < 0.02);
    }
}

#[test]
fn copies_add_their_weight_to_their_levels() {
    const COPIES: [f64; 3] = [0.5, -1.0, 1.5];
    const LEVELS: [f32; 3] = [100.0, 300.0, 100.0];
    let mut block = grid(Reading::Surroundings);
    block.cells.as_mut().unwrap().level = Column::from_fn(|row| row as f32);
    block.surroundings.as_mut().unwrap().candidates = LEVELS.map(Column::filled).to_vec();
    let widths = block.cells.as_ref().unwrap().width;
    let copies = COPIES.map(|logit| Column::filled(logit as f32)).to_vec();
    let mixture = Mixture {
        copies,
        ..mixture()
    };
    let weights = softmax(&[&PARAMETERS[..3], &COPIES].concat());
    let smooth: f64 = weights[..3].iter().sum();
    at_each_level(|| {
        let score = mixture.score(&block);
        for (row, copied) in [
            (100, weights[3] + weights[5]),
            (200, 0.0),
            (300, weights[4]),
        ] {
            let density = smooth * plain_cell_score(&PARAMETERS, &block, row).exp()
                + copied / f64::from(widths[row]);
            assert!((f64::from(score[row]) - density.ln()).abs() < 1e-4, "{row}");
        }
    });
    let mut rng = Seed::new(2).rng();
    let draws = (0..20_000).filter(|_| mixture.sample(&block, 0, &mut rng) == Draw::Level(100));
    assert!((draws.count() as f64 / 20_000.0 - weights[3] - weights[5]).abs() < 0.015);
}
