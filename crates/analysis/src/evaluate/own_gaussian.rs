//! What each image's own Gaussian spends on it: its second-order code, within images.
//!
//! One Gaussian for all images misfits each, as they differ in contrast and spectrum, and that would
//! pass for higher-order structure. Here each image gets the least-squares predictor of its own
//! scored pixels. With k weights and n pixels, that fit gains (k + 1)/2n nats a pixel over the true
//! weights, which is given back.

use std::f64::consts::TAU;

use mirate_core::{Block, Reading, Stencil};
use mirate_data::{Gatherer, Selection, Strip};
use mirate_numerics::{Column, Gram, Matrix, ROWS};
use rayon::prelude::*;

/// An image needs this many scored pixels for each weight.
const PIXELS_PER_WEIGHT: usize = 8;

/// The sum of ln p over the complete pixels of each strip, unless some image has too few for a fit.
pub(super) fn log_scores(selection: &Selection, stencil: &Stencil) -> Option<Vec<f64>> {
    let by_image = selection
        .strips()
        .par_chunk_by(|a, b| a.region.image == b.region.image);
    let scores: Option<Vec<Vec<f64>>> = by_image
        .map(|strips| of_image(selection, strips, stencil))
        .collect();
    Some(scores?.concat())
}

fn of_image(selection: &Selection, strips: &[Strip], stencil: &Stencil) -> Option<Vec<f64>> {
    let sums: Vec<Gram> = strips
        .iter()
        .map(|strip| products(selection, strip, stencil))
        .collect();
    let size = stencil.size() + 1;
    let mut total = Gram::new(size);
    for sum in &sums {
        total.merge(sum);
    }
    // The first variable is the constant 1.
    let pixels = total.mean(1)[(0, 0)];
    if pixels == 0.0 {
        return Some(vec![0.0; strips.len()]);
    }
    if pixels < (PIXELS_PER_WEIGHT * size) as f64 {
        return None;
    }
    // The last row of the whitener takes a patch to its prediction error, in standard deviations.
    let whitener = total
        .mean(pixels as usize)
        .ridged_cholesky(1e-10)
        .lower_inverse();
    let to_error: Vec<f64> = (0..size)
        .map(|column| whitener[(size - 1, column)])
        .collect();
    let log_peak = to_error[size - 1].ln() - 0.5 * TAU.ln() - 0.5 * size as f64 / pixels;
    let score = |sum: &Gram| {
        let products = sum.mean(1);
        products[(0, 0)] * log_peak - 0.5 * quadratic_form(&products, &to_error)
    };
    Some(sums.iter().map(score).collect())
}

/// The sum of xxᵀ over the complete pixels of a strip, where x is 1 and then the patch.
fn products(selection: &Selection, strip: &Strip, stencil: &Stencil) -> Gram {
    let mut gram = Gram::new(stencil.size() + 1);
    let mut gatherer = Gatherer::new(stencil);
    let mut block = Block::new(stencil, Reading::Dithered);
    let Ok(()) = selection.for_each_row::<!>(strip, |pixels| {
        let runs = pixels.chunk_by(|a, b| a.column + 1 == b.column && a.complete == b.complete);
        for run in runs
            .filter(|run| run[0].complete)
            .flat_map(|run| run.chunks(ROWS))
        {
            if block.len + run.len() > ROWS {
                add_block(&mut gram, &mut block);
            }
            let start = run[0].column as usize;
            gatherer.append(
                selection.plane(strip),
                run[0].row as usize,
                start..start + run.len(),
                &mut block,
            );
        }
        Ok(())
    });
    add_block(&mut gram, &mut block);
    gram
}

/// Adds a block and empties it. Pixels enter as differences from the last neighbour, which changes no
/// prediction error and keeps those of smooth images within single precision.
fn add_block(gram: &mut Gram, block: &mut Block) {
    let pivot_number = block.pixels.len() - 2;
    let pivot = block.pixels[pivot_number];
    let mut variables = vec![Column::filled(1.0)];
    for (number, column) in block.pixels.iter().enumerate() {
        let difference = Column::from_fn(|row| column[row] - pivot[row]);
        variables.push(if number == pivot_number {
            pivot
        } else {
            difference
        });
    }
    let is_filled = Column::from_fn(|row| f32::from(row < block.len));
    gram.add_block(&is_filled, &variables);
    block.len = 0;
}

fn quadratic_form(matrix: &Matrix, vector: &[f64]) -> f64 {
    mirate_numerics::dot(&matrix.transposed_times(vector), vector)
}
