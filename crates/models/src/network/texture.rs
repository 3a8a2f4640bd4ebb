//! How rough the neighbourhood is, by direction and by distance.
//!
//! A network could learn these sums of absolute differences, but only with much of its width.

use mirate_core::{Offset, Stencil};
use mirate_numerics::Column;
use mirate_numerics::simd::{self, Simd, SimdBase, SimdFloat, rows, splat};
use serde::{Deserialize, Serialize};

/// Where the middle and the far ring start, counted in 2×2 squares from the nearest.
const RINGS: [usize; 2] = [6, 20];

/// Keeps the logarithm of a flat ring finite, in units of the patch's contrast.
const FLOOR: f32 = 0.05;

/// The 2×2 squares of a stencil, in rings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Texture(Vec<Vec<Square>>);

/// The indices of a pixel and of its left, upper and upper-left neighbours.
type Square = [usize; 4];

impl Texture {
    /// `nearest` lists the indices of the neighbours by distance.
    pub fn new(stencil: &Stencil, nearest: &[usize]) -> Self {
        Self::in_rings(stencil, nearest, RINGS)
    }

    /// The square that ends at the target shows how surprising that plane was there.
    pub fn of_earlier_plane(stencil: &Stencil, nearest: &[usize]) -> Self {
        Self::in_rings(stencil, nearest, [1, usize::MAX])
    }

    fn in_rings(stencil: &Stencil, nearest: &[usize], starts: [usize; 2]) -> Self {
        let squares: Vec<Square> = nearest
            .iter()
            .filter_map(|&index| square_at(stencil, index))
            .collect();
        let [middle, far] = starts.map(|start| start.min(squares.len()));
        let mut rings = vec![
            squares[..middle].to_vec(),
            squares[middle..far].to_vec(),
            squares[far..].to_vec(),
        ];
        rings.retain(|ring| !ring.is_empty());
        Self(rings)
    }

    /// The number of inputs.
    pub fn count(&self) -> usize {
        3 * self.0.len()
    }

    pub fn is_valid(&self, neighbours: usize) -> bool {
        self.0.iter().all(|ring| {
            !ring.is_empty() && ring.as_flattened().iter().all(|&index| index < neighbours)
        })
    }

    /// Writes the log of each ring's mean absolute horizontal, vertical and mixed difference.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &self,
        simd: S,
        u: &[Column],
        inverse_contrast: &Column,
        inputs: &mut [Column],
    ) {
        for (ring, inputs) in self.0.iter().zip(inputs.chunks_mut(3)) {
            for row in rows(simd) {
                let mut sums = [splat(simd, 0.0); 3];
                for &[here, left, above, corner] in ring {
                    let here = u[here].load(simd, row);
                    let above = u[above].load(simd, row);
                    let across = here - u[left].load(simd, row);
                    sums[0] += across.abs();
                    sums[1] += (here - above).abs();
                    sums[2] += (across - above + u[corner].load(simd, row)).abs();
                }
                let factor = inverse_contrast.load(simd, row) * (ring.len() as f32).recip();
                for (input, sum) in inputs.iter_mut().zip(sums) {
                    input.store(simd, row, simd::ln(simd, sum.mul_add(factor, FLOOR)));
                }
            }
        }
    }
}

/// The square whose lower right pixel is the neighbour `index`, if all of it is in the stencil.
fn square_at(stencil: &Stencil, index: usize) -> Option<Square> {
    let Offset { plane, row, column } = stencil.offsets()[index];
    let find = |lag| stencil.position(plane.at(lag));
    let left = find((row, column - 1))?;
    let above = find((row - 1, column))?;
    let corner = find((row - 1, column - 1))?;
    Some([index, left, above, corner])
}
