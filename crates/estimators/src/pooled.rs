//! The density f of one pixel, exactly, from level counts.
//!
//! The working variable is uniform within each cell, so f is piecewise constant, and
//! H = −∫ f ln f needs no sampling and no bin width.

use mirate_core::{Cell, Cells};
use rayon::prelude::*;

use crate::special::digamma;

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

/// One end of a cell, where the density jumps.
struct Edge {
    position: f32,
    /// The jump of the density with bias correction, which is the one whose logarithm is taken.
    corrected_jump: f64,
    /// The jump of the density of plain frequencies, which weighs that logarithm.
    frequency_jump: f64,
    opens_cell: bool,
}

impl PooledDensity {
    /// Pools tables of cells, each with its number of pixels at each level.
    ///
    /// Frequencies overstate the probability of the levels that were seen, which makes H low.
    /// For one table, [`log_share`](Self::log_share) removes most of that. Several tables overlap
    /// in ways that it does not cover, and are left on the low, safe side.
    pub fn new(tables: &[(&Cells, &[u64])]) -> Self {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut entropy = 0.0;
        let mut corrected = 0.0;
        let mut frequency = 0.0;
        let mut open_cells = 0;
        for edge in sorted_edges(tables) {
            let start = f64::from(edge.position);
            let before = pieces.last().copied().unwrap_or(Piece::empty(start));
            entropy -= frequency * (start - before.start) * before.log_density;

            open_cells += if edge.opens_cell { 1 } else { -1 };
            corrected += edge.corrected_jump;
            frequency += edge.frequency_jump;
            if open_cells == 0 {
                // Drops the rounding errors of the running sums.
                corrected = 0.0;
                frequency = 0.0;
            }
            pieces.pop_if(|piece| piece.start == start);
            pieces.push(Piece {
                start,
                log_density: corrected.ln().max(EMPTY),
                integral: before.integral_to(start),
            });
        }
        Self { pieces, entropy }
    }

    /// An estimate of ln p for a level that holds `count` of `total` pixels: ψ(count) − ψ(total).
    ///
    /// This is Grassberger's bias correction, without its alternating term. For a level that
    /// expects λ independent pixels, its mean over them exceeds ln p by the exponential integral
    /// E₁(λ). That is positive, so an entropy is never overstated, and it is under 0.004 from
    /// λ = 4 on.
    pub fn log_share(count: u64, total: u64) -> f64 {
        digamma(count as f64) - digamma(total as f64)
    }

    /// By how much ln `count` overstates the log of what a level expects, in the mean over its pixels.
    pub fn plug_in_bias(count: u64) -> f64 {
        (count as f64).ln() - digamma(count as f64)
    }

    /// H, in nats.
    pub fn entropy(&self) -> f64 {
        self.entropy
    }

    /// The mean of ln f over a cell.
    pub fn mean_log_density(&self, cell: Cell) -> f64 {
        let lower = f64::from(cell.lower);
        let upper = f64::from(cell.upper);
        let up_to_lower = self.pieces.partition_point(|piece| piece.start <= lower);
        let below_upper = self.pieces.partition_point(|piece| piece.start < upper);
        let first = self.last_of_first(up_to_lower);
        if up_to_lower == below_upper {
            return first.log_density;
        }
        let last = self.last_of_first(below_upper);
        (last.integral_to(upper) - first.integral_to(lower)) / (upper - lower)
    }

    /// The last of the first `count` pieces. For none, it is the empty stretch below them all.
    fn last_of_first(&self, count: usize) -> Piece {
        match count.checked_sub(1) {
            Some(index) => self.pieces[index],
            None => Piece::empty(self.pieces[0].start),
        }
    }
}

impl Piece {
    fn empty(start: f64) -> Self {
        Self {
            start,
            log_density: EMPTY,
            integral: 0.0,
        }
    }

    fn integral_to(self, position: f64) -> f64 {
        self.integral + (position - self.start) * self.log_density
    }
}

/// Both ends of each cell that holds pixels, from low to high.
fn sorted_edges(tables: &[(&Cells, &[u64])]) -> Vec<Edge> {
    let total: u64 = tables.iter().flat_map(|(_, counts)| *counts).sum();
    let occupied = tables
        .iter()
        .flat_map(|(cells, counts)| cells.iter().zip(*counts))
        .filter(|(_, count)| **count > 0);
    let mut edges = Vec::new();
    for (cell, &count) in occupied {
        let share = count as f64 / total as f64;
        let corrected_share = if tables.len() == 1 {
            PooledDensity::log_share(count, total).exp()
        } else {
            share
        };
        let width = f64::from(cell.upper) - f64::from(cell.lower);
        edges.push(Edge {
            position: cell.lower,
            corrected_jump: corrected_share / width,
            frequency_jump: share / width,
            opens_cell: true,
        });
        edges.push(Edge {
            position: cell.upper,
            corrected_jump: -corrected_share / width,
            frequency_jump: -share / width,
            opens_cell: false,
        });
    }
    // Closing cells first lets the running sums restart from exactly zero wherever they can.
    edges.par_sort_by(|a, b| {
        let by_position = a.position.total_cmp(&b.position);
        by_position.then(a.opens_cell.cmp(&b.opens_cell))
    });
    edges
}

#[cfg(test)]
mod tests {
    use mirate_core::Seed;

    use super::*;

    #[test]
    fn overlapping_tables_pool_exactly() {
        let a = Cells::new([0.0, 1.0, 3.0]);
        let b = Cells::new([2.0, 4.0, 5.0]);
        let pooled = PooledDensity::new(&[(&a, &[2, 4]), (&b, &[2, 0])]);
        // f is 2/8, 2/8, 3/8 and 1/8 on the four unit intervals.
        let densities = [0.25f64, 0.25, 0.375, 0.125];
        let entropy: f64 = densities.iter().map(|f| -f * f.ln()).sum();
        assert!((pooled.entropy() - entropy).abs() < 1e-12);
        assert!((pooled.mean_log_density(a[1]) - 0.5 * (0.25f64 * 0.375).ln()).abs() < 1e-12);
        assert_eq!(pooled.mean_log_density(b[1]), EMPTY);
    }

    #[test]
    fn few_pixels_a_level_give_an_entropy_that_is_close_and_never_high() {
        let cells = Cells::new((0..=20_000).map(f64::from));
        for (pixels_per_level, max_shortfall) in [(1, 0.24), (2, 0.06), (4, 0.008), (16, 0.002)] {
            let mut counts = vec![0; 20_000];
            for pixel in 0..20_000 * pixels_per_level {
                counts[Seed::new(pixel).below(20_000)] += 1;
            }
            let error = PooledDensity::new(&[(&cells, &counts)]).entropy() - 20_000f64.ln();
            assert!(
                (-max_shortfall..0.002).contains(&error),
                "{pixels_per_level}: {error}"
            );
        }
    }
}
