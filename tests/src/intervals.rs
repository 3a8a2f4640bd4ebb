//! Intervals cover the truth as often as they say, and are no wider than that needs.

use mirate_analysis::Estimate;
use rayon::prelude::*;

use crate::simulate::*;

const FIELD: [f64; 2] = [0.7, 0.6];
const RUNS: u64 = 100;

#[test]
fn intervals_cover_as_often_as_they_say() {
    for (count, side, max_margin) in [(16, 64, 2.7), (4, 128, 3.7), (1, 256, 2.7)] {
        let simulate = |seed| markov(count, side, FIELD, 100 + seed);
        assert_calibrated(&format!("{count} images"), simulate, max_margin);
    }
}

#[test]
fn intervals_cover_on_videos() {
    // One smaller scene has too few pixels for the bound to come close to the truth.
    assert_calibrated("one video", |seed| videos(1, 6, 128, seed), 2.7);
    assert_calibrated("six videos", |seed| videos(6, 3, 64, seed), 3.3);
}

/// Frames that are each the field, but mostly the same within a scene.
fn videos(scenes: usize, frames_per_scene: usize, side: usize, seed: u64) -> Vec<Square> {
    let stills = markov(scenes, side, FIELD, 300 + seed);
    let mut frames = markov(scenes * frames_per_scene, side, FIELD, 1000 + seed);
    for (index, frame) in frames.iter_mut().enumerate() {
        let still = &stills[index / frames_per_scene];
        for (value, still_value) in frame.iter_mut().zip(still) {
            // 0.28² + 0.96² = 1
            *value = 0.28 * *value + 0.96 * still_value;
        }
    }
    frames
}

/// Simulates a collection from each seed. An interval's margin, which is half of its width, must on
/// average be under `max_margin` standard deviations of the estimates. Student's t gives 2.1 for
/// 16 groups, 2.5 for six and 2.9 for four. The limits add a quarter for the noise of 100 runs.
fn assert_calibrated(name: &str, simulate: impl Fn(u64) -> Vec<Square> + Sync, max_margin: f64) {
    let results: Vec<Estimate> = (0..RUNS)
        .into_par_iter()
        .map(|seed| measure(&simulate(seed), &gaussian_only()))
        .collect();
    let intervals = results.iter().map(|result| result.interval);
    let covered = intervals
        .clone()
        .filter(|[low, high]| (low.0..high.0).contains(&markov_rate(FIELD)))
        .count();
    assert!(covered >= 88, "{name}: {covered} of {RUNS}");

    let estimates = results.iter().map(|result| result.redundancy.0);
    let centre = mean(estimates.clone());
    let standard_deviation = mean(estimates.map(|bits| (bits - centre).powi(2))).sqrt();
    let margin = mean(intervals.map(|[low, high]| (high - low).0 / 2.0)) / standard_deviation;
    println!("{name}: {covered} of {RUNS} cover, with a margin of {margin:.2} deviations");
    assert!(
        margin < max_margin,
        "{name}: a margin of {margin:.2} deviations"
    );
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
