//! Rounding must not move a fit, even one with about as many parameters as samples.

use mirate_core::{Bits, Block, PatchSource, Samples, Seed, Silent, Stencil};
use mirate_numerics::ROWS;
use mirate_numerics::simd::at_each_level;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::conditional_gsm::sweep::{Need, Sweep};
use crate::{ConditionalGsmRecipe, ModelRecipe, PatchSupply, TrainingSet};

const PATCHES: usize = 8000;
const RADIUS: usize = 7;
const SEEDS: u64 = 3;

/// Noise whose contrast varies from patch to patch, and across each, as in a photograph.
struct Shaded {
    /// Decides which values have their last bit flipped.
    rounding: Seed,
}

impl PatchSource for Shaded {
    fn available(&self) -> usize {
        1 << 30
    }

    fn draw(&self, seed: Seed, block: &mut Block) {
        let mut rng = seed.rng();
        let mut flips = self.rounding.index(seed.bits()).rng();
        for patch in 0..ROWS {
            let [level, down, across]: [f32; 3] =
                std::array::from_fn(|_| rng.sample(StandardNormal));
            for (pixel, (row, column)) in block.pixels.iter_mut().zip(block.stencil.lags()) {
                let shading = (down * row as f32 + across * column as f32) / RADIUS as f32;
                let value = (level + shading).exp() * rng.sample::<f32, _>(StandardNormal);
                pixel[patch] = f32::from_bits(value.to_bits() ^ flips.random_range(0..2));
            }
        }
        block.len = ROWS;
    }
}

/// The held-out score in bits of a default fit.
fn score(seed: u64, rounding: u64) -> f64 {
    let stencil = Stencil::causal(RADIUS);
    let source = Shaded {
        rounding: Seed::new(rounding),
    };
    let supply = PatchSupply {
        training: &source,
        with_borders: &source,
        validation: &source,
        held_patches: PATCHES.into(),
        seed: Seed::new(seed),
    };
    let recipe = ConditionalGsmRecipe::by_effort(stencil.size(), PATCHES).standard;
    let fit = recipe.fit(&mut TrainingSet::new(supply, &stencil), &Silent);
    let test = Samples::draw(&source, &stencil, PATCHES, supply.seed.child("test"));
    Bits::from_nats(test.sweep(&fit.unwrap().model, Need::Value).value).0
}

#[test]
fn neither_the_last_bit_of_the_data_nor_the_instruction_set_moves_a_fit() {
    for seed in 0..SEEDS {
        let mut scores = at_each_level(|| score(seed, 0));
        scores.extend([score(seed, 1), score(seed, 2)]);
        scores.sort_by(f64::total_cmp);
        let spread = scores[scores.len() - 1] - scores[0];
        assert!(spread < 0.005, "seed {seed}: {scores:?}");
    }
}
