//! How often comparisons are wrong, and how close entropy rates come, on simulated images.
//!
//! The tests ask the same of the cheap models. This asks it of the default ones, at quick effort.

use anyhow::{Context, Result};
use mirate_analysis::{Groups, Options, Silent, compare};
use mirate_test_support::simulate::*;
use rand::RngExt;
use rayon::prelude::*;

/// Temperatures, and Onsager's entropy per site at each, in bits.
const ONSAGER: [(f64, f64); 5] = [
    (1.5, 0.0551),
    (2.0, 0.2207),
    (2.2692, 0.4421),
    (2.5, 0.6304),
    (3.0, 0.7840),
];

/// Scenes in each set, and their side. Each size has enough pixels for the network.
const SIZES: [(usize, usize); 4] = [(2, 128), (3, 104), (12, 56), (48, 32)];

/// Two sets of simulated photographs.
#[derive(Clone, Copy)]
struct Study {
    scenes: usize,
    crops_per_scene: usize,
    side: usize,
    /// Whether both sets show scenes of the same kinds, with fresh pixels.
    paired: bool,
    /// The bits a pixel by which the second set is more redundant.
    difference: f64,
}

/// What sets a scene apart from others.
#[derive(Clone, Copy)]
struct Scene {
    correlation: f64,
    exposure: f64,
}

pub fn run(trials: u64) -> Result<()> {
    entropy_rates()?;
    println!("\n| scenes | crops of each | side | paired | true difference | found |");
    println!("|---|---|---|---|---|---|");
    for study in studies() {
        let verdicts = (0..trials)
            .into_par_iter()
            .map(|trial| study.finds_difference(trial).map(u64::from));
        let found = verdicts.sum::<Result<u64>>()?;
        let Study {
            scenes,
            crops_per_scene,
            side,
            paired,
            difference,
        } = study;
        println!(
            "| {scenes} | {crops_per_scene} | {side} | {paired} | {difference} | {found} of {trials} |"
        );
    }
    Ok(())
}

fn entropy_rates() -> Result<()> {
    println!("| temperature | exact | entropy rate | interval |");
    println!("|---|---|---|---|");
    for (temperature, exact) in ONSAGER {
        let result = measure(&ising(16, 192, temperature, 1), &quick());
        let figures = result.entropy_rate.zip(result.entropy_rate_interval);
        let (rate, [low, high]) = figures.context("spins have an entropy rate")?;
        println!(
            "| {temperature} | {exact:.4} | {:.4} | {:.4} to {:.4} |",
            rate.0, low.0, high.0
        );
    }
    Ok(())
}

fn studies() -> Vec<Study> {
    let plain = |(scenes, side), paired| Study {
        scenes,
        crops_per_scene: 1,
        side,
        paired,
        difference: 0.0,
    };
    let mut studies: Vec<Study> = SIZES
        .into_iter()
        .flat_map(|size| [plain(size, false), plain(size, true)])
        .collect();
    studies.push(Study {
        crops_per_scene: 4,
        ..plain((6, 40), false)
    });
    studies.push(Study {
        difference: 0.05,
        ..plain((24, 64), true)
    });
    studies
}

impl Study {
    fn finds_difference(self, trial: u64) -> Result<bool> {
        let mut rng = rng(trial);
        let first_scenes = self.draw_scenes(&mut rng);
        let second_scenes = if self.paired {
            first_scenes.clone()
        } else {
            self.draw_scenes(&mut rng)
        };
        let first = sources(&self.photograph(&first_scenes, 0.0, &mut rng));
        let second = sources(&self.photograph(&second_scenes, self.difference, &mut rng));
        let scene_of = |crop| format!("scene {}", crop / self.crops_per_scene);
        let labels: Vec<String> = (0..first.len()).map(scene_of).collect();
        let options = Options {
            groups: Groups::Labels(vec![labels; 2]),
            seed: trial,
            ..quick()
        };
        Ok(compare(&first, &second, self.paired, &options, &Silent)?.significant)
    }

    fn draw_scenes(self, rng: &mut Rng) -> Vec<Scene> {
        let draw = |_| Scene {
            correlation: rng.random_range(0.5..0.8),
            exposure: rng.random_range(0.5..1.5),
        };
        (0..self.scenes).map(draw).collect()
    }

    fn photograph(self, scenes: &[Scene], added_bits: f64, rng: &mut Rng) -> Vec<Square> {
        let mut images = Vec::new();
        for &Scene {
            correlation,
            exposure,
        } in scenes
        {
            // A correlation c along one axis is worth −½ log₂(1 − c²) bits.
            let across = (1.0 - (1.0 - correlation.powi(2)) / 4f64.powf(added_bits)).sqrt();
            let fields = markov(
                self.crops_per_scene,
                self.side,
                [correlation, across],
                rng.random(),
            );
            images.extend(mapped(&fields, |value| {
                (exposure * (40.0 + 6.0 * value)).round()
            }));
        }
        images
    }
}
