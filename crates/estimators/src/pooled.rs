//! The density f of one pixel, exactly, from level counts.
//!
//! The working variable is uniform within each cell, so f is piecewise constant, and
//! H = −∫ f ln f needs no sampling and no bin width.

use mirate_core::{Cell, Cells};
use rayon::prelude::*;

/// Stands in for ln 0, on stretches where no counted pixel lies.
const EMPTY: f64 = -60.0;

/// A piecewise constant density.
#[derive(Clone, Debug)]
pub struct PooledDensity {
    /// Each piece runs from its start to the next one's.
    pieces: Vec<Piece>,
    entropy: f64,
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    start: f64,
    log_density: f64,
    /// ∫ ln f up to the start.
    integral: f64,
}

impl PooledDensity {
    /// Pools tables of cells, each with its number of pixels at each level.
    ///
    /// Frequencies overstate the probability of the levels that were seen, which makes H low.
    /// For one table, [`log_share`](Self::log_share) removes most of that. Several tables overlap
    /// in ways that it does not cover, and are left on the low, safe side.
    pub fn new(tables: &[(&Cells, &[u64])]) -> Self {
        let total: u64 = tables.iter().flat_map(|(_, counts)| *counts).sum();
        let mut steps: Vec<(f32, f64, f64, i32)> = Vec::new();
        for (cell, &count) in tables
            .iter()
            .flat_map(|(cells, counts)| cells.iter().zip(*counts))
            .filter(|(_, count)| **count > 0)
        {
            let share = count as f64 / total as f64;
            let corrected = if tables.len() == 1 {
                Self::log_share(count, total).exp()
            } else {
                share
            };
            let width = f64::from(cell.upper) - f64::from(cell.lower);
            steps.extend([
                (cell.lower, corrected / width, share / width, 1),
                (cell.upper, -corrected / width, -share / width, -1),
            ]);
        }
        // Closing cells first lets the running sums restart from exactly zero wherever they can.
        steps.par_sort_by(|a, b| a.0.total_cmp(&b.0).then(a.3.cmp(&b.3)));

        let mut pieces: Vec<Piece> = Vec::new();
        let (mut density, mut frequency, mut open, mut entropy) = (0.0, 0.0, 0, 0.0);
        for (position, by_density, by_frequency, by_open) in steps {
            let start = f64::from(position);
            let before = pieces.last().copied().unwrap_or(Piece {
                start,
                log_density: EMPTY,
                integral: 0.0,
            });
            entropy -= frequency * (start - before.start) * before.log_density;
            open += by_open;
            (density, frequency) = if open == 0 {
                (0.0, 0.0)
            } else {
                (density + by_density, frequency + by_frequency)
            };
            pieces.pop_if(|piece| piece.start == start);
            pieces.push(Piece {
                start,
                log_density: density.ln().max(EMPTY),
                integral: before.integral_to(start),
            });
        }
        Self { pieces, entropy }
    }

    /// An estimate of ln p for a level that holds `count` of `total` pixels: ψ(count) − ψ(total).
    ///
    /// For a level that expects λ independent pixels, its mean over them exceeds ln p by the
    /// exponential integral E₁(λ). That is positive, so an entropy is never overstated, and it is
    /// under 0.004 from λ = 4 on.
    pub fn log_share(count: u64, total: u64) -> f64 {
        digamma(count as f64) - digamma(total as f64)
    }

    /// H, in nats.
    pub fn entropy(&self) -> f64 {
        self.entropy
    }

    /// The mean of ln f over a cell.
    pub fn mean_log_density(&self, cell: Cell) -> f64 {
        let (lower, upper) = (f64::from(cell.lower), f64::from(cell.upper));
        let first = self.pieces.partition_point(|piece| piece.start <= lower);
        let last = self.pieces.partition_point(|piece| piece.start < upper);
        let piece = |after: usize| match after.checked_sub(1) {
            Some(index) => self.pieces[index],
            None => Piece {
                log_density: EMPTY,
                ..self.pieces[0]
            },
        };
        if first == last {
            return piece(first).log_density;
        }
        (piece(last).integral_to(upper) - piece(first).integral_to(lower)) / (upper - lower)
    }
}

impl Piece {
    fn integral_to(self, position: f64) -> f64 {
        self.integral + (position - self.start) * self.log_density
    }
}

/// ψ(x) for x > 0, by recurrence up to where the asymptotic series holds.
fn digamma(mut x: f64) -> f64 {
    let mut shift = 0.0;
    while x < 8.0 {
        (shift, x) = (shift - x.recip(), x + 1.0);
    }
    let square = (x * x).recip();
    shift + x.ln() - 0.5 / x - square * (1.0 / 12.0 - square * (1.0 / 120.0 - square / 252.0))
}

#[cfg(test)]
mod tests {
    use mirate_core::Seed;

    use super::*;

    #[test]
    fn overlapping_tables_pool_exactly() {
        let (a, b) = (Cells::new([0.0, 1.0, 3.0]), Cells::new([2.0, 4.0, 5.0]));
        let pooled = PooledDensity::new(&[(&a, &[2, 4]), (&b, &[2, 0])]);
        // f is 2/8, 2/8, 3/8 and 1/8 on the four unit intervals.
        let densities = [0.25f64, 0.25, 0.375, 0.125];
        assert!(
            (pooled.entropy() + densities.iter().map(|f| f * f.ln()).sum::<f64>()).abs() < 1e-12
        );
        assert!((pooled.mean_log_density(a[1]) - 0.5 * (0.25f64 * 0.375).ln()).abs() < 1e-12);
        assert_eq!(pooled.mean_log_density(b[1]), EMPTY);
    }

    #[test]
    fn few_pixels_a_level_give_an_entropy_that_is_close_and_never_high() {
        let cells = Cells::new((0..=20_000).map(f64::from));
        for (pixels_per_level, most_low) in [(1, 0.24), (2, 0.06), (4, 0.008), (16, 0.002)] {
            let mut counts = vec![0; 20_000];
            (0..20_000 * pixels_per_level)
                .for_each(|pixel| counts[Seed::new(pixel).below(20_000)] += 1);
            let error = PooledDensity::new(&[(&cells, &counts)]).entropy() - 20_000f64.ln();
            assert!(
                (-most_low..0.002).contains(&error),
                "{pixels_per_level}: {error}"
            );
        }
    }

    #[test]
    fn digamma_has_its_known_values() {
        assert!((digamma(1.0) + std::f64::consts::EULER_GAMMA).abs() < 1e-9);
        assert!((digamma(101.0) - digamma(100.0) - 0.01).abs() < 1e-12);
    }
}
