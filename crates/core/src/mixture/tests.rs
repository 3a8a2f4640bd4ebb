use mirate_numerics::{ROWS, softmax};

use super::*;
use crate::{Seed, Stencil};

/// The logits, means and log scales of three components.
const PARAMETERS: [f64; 9] = [0.3, -1.0, 1.1, -0.5, 0.2, 1.5, -1.5, 0.4, -3.0];

fn mixture() -> Mixture {
    let columns = |first: usize| {
        (first..first + 3)
            .map(|i| Column::filled(PARAMETERS[i] as f32))
            .collect()
    };
    Mixture {
        logits: columns(0),
        means: columns(3),
        log_scales: columns(6),
    }
}

/// One row for each cell of a grid whose cells range from very narrow to wide.
fn grid(reading: Reading) -> Block {
    let edge = |i: usize| 4.0 * (i as f32 / 256.0 - 1.0).powi(3);
    let mut block = Block::new(&Stencil::causal(1), reading);
    block.pixels[4] = Column::from_fn(|i| 0.5 * (edge(i) + edge(i + 1)));
    if let Some(cells) = &mut block.cells {
        cells.width = Column::from_fn(|i| edge(i + 1) - edge(i));
        (cells.end[0], cells.end[ROWS - 1]) = (-1.0, 1.0);
    }
    block
}

fn plain_cell_score(parameters: &[f64; 9], block: &Block, row: usize) -> f64 {
    let cells = block.cells.as_ref().unwrap();
    let (centre, width) = (f64::from(block.target()[row]), f64::from(cells.width[row]));
    let below = |edge: f64| {
        let each =
            |k: usize| 1.0 / (1.0 + (-(edge - parameters[3 + k]) / parameters[6 + k].exp()).exp());
        softmax(&parameters[..3])
            .iter()
            .enumerate()
            .map(|(k, weight)| weight * each(k))
            .sum::<f64>()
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
    let (score, widths) = (mixture().score(&block), block.cells.as_ref().unwrap().width);
    for row in 0..ROWS {
        assert!(
            (f64::from(score[row]) - plain_cell_score(&PARAMETERS, &block, row)).abs() < 1e-4,
            "{row}"
        );
    }
    let total: f32 = (0..ROWS).map(|row| score[row].exp() * widths[row]).sum();
    assert!((total - 1.0).abs() < 2e-5, "{total}");
}

#[test]
fn cell_slopes_match_finite_differences() {
    let (block, mut slopes) = (grid(Reading::Centres), Mixture::new(3));
    mixture().score_cells(block.target(), block.cells.as_ref().unwrap(), &mut slopes);
    for (i, slope) in [slopes.logits, slopes.means, slopes.log_scales]
        .concat()
        .iter()
        .enumerate()
    {
        for row in (0..ROWS).step_by(7) {
            let moved = |by: f64| {
                let mut parameters = PARAMETERS;
                parameters[i] += by;
                plain_cell_score(&parameters, &block, row)
            };
            let expected = (moved(1e-4) - moved(-1e-4)) / 2e-4;
            assert!(
                (f64::from(slope[row]) - expected).abs() < 1e-3 * expected.abs().max(1.0),
                "{i} {row}"
            );
        }
    }
}

#[test]
fn the_normal_density_matches_plain_code() {
    let block = grid(Reading::Dithered);
    for (&score, &y) in mixture().score(&block).iter().zip(block.target().iter()) {
        let each = |(k, weight): (usize, &f64)| {
            let scale = PARAMETERS[6 + k].exp();
            let z = (f64::from(y) - PARAMETERS[3 + k]) / scale;
            weight * (-0.5 * z * z).exp() / (scale * std::f64::consts::TAU.sqrt())
        };
        let density: f64 = softmax(&PARAMETERS[..3]).iter().enumerate().map(each).sum();
        assert!((f64::from(score) - density.ln()).abs() < 1e-4);
    }
}

#[test]
fn samples_have_the_moments_of_the_mixture() {
    let (mixture, weights) = (mixture(), softmax(&PARAMETERS[..3]));
    for (reading, variance) in [
        (Reading::Dithered, 1.0),
        (Reading::Centres, std::f64::consts::PI.powi(2) / 3.0),
    ] {
        let mut rng = Seed::new(1).rng();
        let squares = (0..200_000).map(|_| f64::from(mixture.sample(0, reading, &mut rng)).powi(2));
        let each = |k: usize| {
            weights[k] * (PARAMETERS[3 + k].powi(2) + variance * (2.0 * PARAMETERS[6 + k]).exp())
        };
        assert!((squares.sum::<f64>() / 2e5 / (0..3).map(each).sum::<f64>() - 1.0).abs() < 0.02);
    }
}
