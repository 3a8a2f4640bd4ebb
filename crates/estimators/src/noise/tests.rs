use std::f64::consts::{E, LN_2, TAU};

use super::*;

/// A table of whole numbers, `merged` to a level, which is clipped at both ends.
struct Table {
    counts: Vec<u64>,
    values: Vec<f64>,
    edges: Vec<f64>,
    merged_nats: Vec<f64>,
}

impl Table {
    fn new(lowest: i32, levels: i32, merged: i32) -> Self {
        let start = |level| f64::from(lowest + level * merged);
        Self {
            values: (0..levels)
                .map(|level| start(level) + f64::from(merged / 2))
                .collect(),
            edges: (0..=levels).map(|level| start(level) - 0.5).collect(),
            counts: vec![100; levels as usize],
            merged_nats: vec![f64::from(merged).ln(); levels as usize],
        }
    }

    fn levels(&self) -> StoredLevels<'_> {
        StoredLevels {
            values: &self.values,
            edges: &self.edges,
            counts: &self.counts,
            merged_nats: Some(&self.merged_nats),
        }
    }

    /// The bits by which the mean of n is below the entropy, both by a plain sum over fine steps.
    fn shortfall(&self, law: NoiseLaw, mean: f64) -> f64 {
        let nats = law.nats_of_levels(self.levels());
        let lowest = self.edges[0] + 0.5;
        let highest = self.edges[self.values.len()] - 0.5;
        let mut of_values = vec![0.0; (highest - lowest) as usize + 1];
        for (centre, weight) in peaks(law, mean) {
            for step in -3000..3000 {
                let z = (f64::from(step) + 0.5) / 500.0;
                let value = (centre + z * law.read).round().clamp(lowest, highest);
                of_values[(value - lowest) as usize] +=
                    weight * (-z * z / 2.0).exp() / TAU.sqrt() / 500.0;
            }
        }
        let mut shortfall = 0.0;
        for (value, probability) in (0..)
            .zip(of_values)
            .filter(|(_, probability)| *probability > 1e-14)
        {
            let level = self.levels().level_at(lowest + f64::from(value));
            shortfall += probability * (-probability.ln() - nats[level].unwrap());
        }
        shortfall / LN_2
    }
}

fn peaks(law: NoiseLaw, mean: f64) -> Vec<(f64, f64)> {
    if law.gain == 0.0 || mean == law.offset {
        return vec![(mean, 1.0)];
    }
    let photons = (mean - law.offset) / law.gain;
    let peak = |count: f64| {
        let log_weight = count * photons.ln() - photons - libm::lgamma(count + 1.0);
        (law.offset + law.gain * count, log_weight.exp())
    };
    (0..2 * photons as u32 + 30)
        .map(f64::from)
        .map(peak)
        .collect()
}

fn poisson(gain: f64, offset: f64, read: f64) -> NoiseLaw {
    NoiseLaw { gain, offset, read }
}

#[test]
fn counts_fall_short_by_the_known_amount() {
    let table = Table::new(0, 80, 1);
    for (photons, bits) in [
        (0.5, 0.158),
        (1.0, 0.071),
        (2.0, 0.011),
        (3.0, 0.002),
        (20.0, 0.0),
    ] {
        let shortfall = table.shortfall(poisson(1.0, 0.0, 0.0), photons);
        assert!((shortfall - bits).abs() < 1e-3, "{photons}: {shortfall}");
    }
}

#[test]
fn no_mean_is_overstated_even_where_it_is_clipped_or_hardly_rounded() {
    let table = Table::new(0, 60, 1);
    for law in [
        NoiseLaw::gaussian(3.0),
        NoiseLaw::gaussian(0.3),
        poisson(1.0, 0.0, 0.0),
        poisson(0.5, 0.0, 0.0),
        poisson(2.0, 10.0, 3.0),
        poisson(8.0, 6.0, 1.6),
    ] {
        for step in 0..50 {
            let mean = law.offset + 0.03 * f64::from(step).powi(2);
            let shortfall = table.shortfall(law, mean);
            assert!(
                (-0.01..1.0).contains(&shortfall),
                "{law:?} at {mean}: {shortfall}"
            );
        }
    }
}

#[test]
fn away_from_the_ends_the_entropy_is_met_also_with_merged_levels() {
    for merged in [1, 4, 25] {
        let table = Table::new(-100, 800 / merged, merged);
        for law in [
            NoiseLaw::gaussian(3.0),
            poisson(2.0, 100.0, 3.0),
            poisson(0.3, 200.0, 0.0),
        ] {
            let shortfall = table.shortfall(law, 303.0);
            assert!(
                shortfall.abs() < 0.02,
                "{law:?}, {merged} merged: {shortfall}"
            );
        }
    }
}

#[test]
fn continuous_values_have_the_differential_entropy_however_wide_their_cells() {
    let table = Table::new(0, 400, 1);
    let levels = StoredLevels {
        merged_nats: None,
        ..table.levels()
    };
    for deviation in [0.01, 0.4, 9.0] {
        let nats = NoiseLaw::gaussian(deviation).nats_of_levels(levels)[200].unwrap();
        let exact = 0.5 * (TAU * E * deviation * deviation).ln();
        assert!((nats - exact).abs() < 0.005, "{deviation}: {nats}");
    }
}

#[test]
fn an_end_that_hardly_any_pixel_reaches_is_no_clip() {
    let mut table = Table::new(0, 25, 1);
    table.counts[0] = 1;
    table.counts[24] = 1;
    let shortfall = table.shortfall(NoiseLaw::gaussian(3.0), 12.0);
    assert!(shortfall.abs() < 0.003, "{shortfall}");
}

#[test]
fn a_gap_between_flat_fields_takes_nothing_from_their_noise() {
    let values = Vec::from_iter((0..9).chain(40..49).map(f64::from));
    let middles = values
        .array_windows()
        .map(|[below, above]| below.midpoint(*above));
    let table = Table {
        edges: itertools::chain!([-0.5], middles, [48.5]).collect(),
        counts: [1, 50, 900, 4000, 7000, 4000, 900, 50, 1].repeat(2),
        merged_nats: vec![0.0; values.len()],
        values,
    };
    for mean in [4.0, 4.5, 44.0] {
        let shortfall = table.shortfall(NoiseLaw::gaussian(1.0), mean);
        assert!(shortfall.abs() < 0.003, "{mean}: {shortfall}");
    }
}

#[test]
fn values_between_whole_photons_cannot_arise() {
    let nats = poisson(3.0, 0.0, 0.0).nats_of_levels(Table::new(0, 30, 1).levels());
    let can_arise = Vec::from_iter(nats[3..7].iter().map(Option::is_some));
    assert_eq!(can_arise, [true, false, false, true]);
}
