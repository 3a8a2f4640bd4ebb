//! What the network sees: the neighbours without their brightness and contrast, and those apart.
//!
//! | inputs, in order | kind |
//! |---|---|
//! | 1, (u − m)/c in the target's plane, its texture, ln c, m, ln of the previous cell's width | measures |
//! | the measures of the surroundings | measures |
//! | for each earlier plane: its centre, (centre − m)/c, (u − centre)/c, its texture | measures |
//! | whether the previous cell is an end cell, and the signs of the surroundings | signs |

use mirate_core::{Block, Reading, Stencil, Surroundings};
use mirate_numerics::simd::{self, Simd, add_scaled, rows};
use mirate_numerics::{Column, median};
use serde::{Deserialize, Serialize};

use super::anchor::{Anchor, fit_error_share, fit_predictor, write_ratio};
use super::summary::{self, GREY_CANDIDATES};
use super::texture::Texture;

/// Neighbours that set the contrast.
const NEAREST: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Inputs {
    predictor: Vec<f32>,
    nearest: Vec<usize>,
    texture: Texture,
    /// Half of a typical cell.
    floor: f32,
    /// The levels that a pixel may copy. There are none unless the network reads the surroundings.
    #[serde(default)]
    pub candidates: usize,
    /// The share of the local fit's error that the linear prediction leaves.
    #[serde(default)]
    error_share: f32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    planes: Vec<PlaneInputs>,
    /// What is added to the logit of each candidate that a grey network lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub head_starts: Vec<f32>,
}

/// The neighbours in one earlier plane, by their numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct PlaneInputs {
    centre: usize,
    others: Vec<usize>,
    texture: Texture,
}

/// How many inputs there are of each kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct InputCounts {
    pub measures: usize,
    pub signs: usize,
}

impl InputCounts {
    pub fn total(self) -> usize {
        self.measures + self.signs
    }
}

impl Inputs {
    /// The layout for a stencil, with nothing fitted.
    pub fn unfitted(stencil: &Stencil, has_surroundings: bool) -> Self {
        let by_distance = |plane| {
            let offsets = stencil.neighbours();
            let mut numbers: Vec<usize> = (0..offsets.len())
                .filter(|&number| offsets[number].plane == plane)
                .collect();
            numbers.sort_by_key(|&number| offsets[number].squared_length());
            numbers
        };
        let of_plane = |plane| {
            let numbers = by_distance(plane);
            PlaneInputs {
                centre: numbers[0],
                others: numbers[1..].to_vec(),
                texture: Texture::of_earlier_plane(stencil, &numbers),
            }
        };
        let own = by_distance(Default::default());
        let candidates = usize::from(has_surroundings) * Surroundings::candidate_count(stencil);
        Self {
            predictor: vec![0.0; stencil.neighbours().len() + 2 * usize::from(has_surroundings)],
            texture: Texture::new(stencil, &own),
            nearest: own.into_iter().take(NEAREST).collect(),
            floor: 1.0,
            error_share: 1.0,
            candidates,
            head_starts: vec![0.0; candidates.saturating_sub(GREY_CANDIDATES)],
            planes: stencil.planes().into_iter().map(of_plane).collect(),
        }
    }

    /// Fits the predictor to full blocks.
    pub fn fit(blocks: &[Block]) -> Self {
        let mut inputs = Self::unfitted(&blocks[0].stencil, blocks[0].surroundings.is_some());
        inputs.predictor = fit_predictor(blocks, inputs.nearest[0]);
        inputs.error_share = fit_error_share(blocks, &inputs.predictor);
        inputs.floor = 0.5 * median_cell_width(blocks);
        inputs.head_starts = (GREY_CANDIDATES..inputs.candidates)
            .map(|candidate| head_start(blocks, candidate))
            .collect();
        inputs
    }

    pub fn reading(&self) -> Reading {
        match self.candidates {
            0 => Reading::Centres,
            _ => Reading::Surroundings,
        }
    }

    pub fn counts(&self) -> InputCounts {
        let of_planes: usize = self.planes.iter().map(PlaneInputs::count).sum();
        let grey = self.counts_with(self.candidates);
        InputCounts {
            measures: grey.measures + of_planes,
            ..grey
        }
    }

    /// Those of the same network without earlier planes, whose inputs of each kind come first.
    pub fn grey_counts(&self) -> InputCounts {
        self.counts_with(self.candidates.min(GREY_CANDIDATES))
    }

    fn counts_with(&self, candidates: usize) -> InputCounts {
        let of_stencil = 1 + self.own_neighbours().len() + self.texture.count() + 3;
        match candidates {
            0 => InputCounts {
                measures: of_stencil,
                signs: 1,
            },
            _ => InputCounts {
                measures: of_stencil + summary::measure_count(candidates),
                signs: 1 + summary::sign_count(candidates),
            },
        }
    }

    /// The numbers of the neighbours in the target's plane, which come after all others.
    fn own_neighbours(&self) -> std::ops::Range<usize> {
        let earlier = self.planes.iter().map(|plane| 1 + plane.others.len()).sum();
        let predictions = 2 * usize::from(self.candidates > 0);
        earlier..self.predictor.len().saturating_sub(predictions)
    }

    pub fn is_valid(&self, stencil: &Stencil) -> bool {
        let neighbours = stencil.neighbours().len();
        let layout = Self::unfitted(stencil, self.candidates > 0);
        self.predictor.len() == layout.predictor.len()
            && self.candidates == layout.candidates
            && self.planes == layout.planes
            && self.head_starts.len() == layout.head_starts.len()
            && !self.nearest.is_empty()
            && self.nearest.iter().all(|&index| index < neighbours)
            && self.texture.is_valid(neighbours)
            && self.floor > 0.0
    }

    /// Writes the anchor and the inputs of a block.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, block: &Block, anchor: &mut Anchor, x: &mut [Column]) {
        let u = block.neighbours();
        let cells = block.cells.as_ref().expect("a network reads cell centres");
        // With its floor at the local cell, a network knows no units, and so can start from the prior.
        anchor.floor = match block.surroundings {
            Some(_) => Column::from_fn(|row| 0.5 * cells.previous_width[row]),
            None => Column::filled(self.floor),
        };
        anchor.set(
            simd,
            &self.predictor,
            &self.nearest,
            self.error_share,
            block,
        );

        let (measures, signs) = x.split_at_mut(self.counts().measures);
        measures[0] = Column::filled(1.0);
        let own = &u[self.own_neighbours()];
        let (ratios, rest) = measures[1..].split_at_mut(own.len());
        let (texture, rest) = rest.split_at_mut(self.texture.count());
        let (levels, mut rest) = rest.split_at_mut(3);
        for (input, neighbour) in ratios.iter_mut().zip(own) {
            write_ratio(
                simd,
                neighbour,
                &anchor.mean,
                &anchor.inverse_contrast,
                input,
            );
        }
        self.texture
            .fill(simd, u, &anchor.inverse_contrast, texture);
        levels[0] = anchor.log_contrast;
        levels[1] = anchor.mean;
        for row in rows(simd) {
            let width = cells.previous_width.load(simd, row) * self.floor.recip();
            levels[2].store(simd, row, simd::ln(simd, width));
        }
        signs[0] = Column::from_fn(|row| cells.previous_end[row].abs());

        if let Some(surroundings) = &block.surroundings {
            add_scaled(simd, &mut levels[0], -1.0, &anchor.log_scale);
            let of_surroundings = rest.split_off_mut(..summary::measure_count(self.candidates));
            summary::write_measures(
                simd,
                surroundings,
                anchor,
                of_surroundings.unwrap_or_default(),
            );
            summary::write_signs(simd, surroundings, &mut signs[1..]);
        }
        for plane in &self.planes {
            plane.fill(
                simd,
                u,
                anchor,
                rest.split_off_mut(..plane.count()).unwrap_or_default(),
            );
        }
    }
}

impl PlaneInputs {
    fn count(&self) -> usize {
        2 + self.others.len() + self.texture.count()
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, u: &[Column], anchor: &Anchor, inputs: &mut [Column]) {
        let centre = &u[self.centre];
        inputs[0] = *centre;
        write_ratio(
            simd,
            centre,
            &anchor.mean,
            &anchor.inverse_contrast,
            &mut inputs[1],
        );
        let (ratios, texture) = inputs[2..].split_at_mut(self.others.len());
        for (input, &number) in ratios.iter_mut().zip(&self.others) {
            write_ratio(simd, &u[number], centre, &anchor.inverse_contrast, input);
        }
        self.texture
            .fill(simd, u, &anchor.inverse_contrast, texture);
    }
}

/// Twice the log odds that a candidate is right, if it mostly is. The prior knows nothing of other
/// planes, and a short fit would not learn to trust an exact copy.
fn head_start(blocks: &[Block], candidate: usize) -> f32 {
    let mut right = 1.0f32;
    let mut wrong = 1.0;
    for block in blocks {
        let levels = block.cells.iter().flat_map(|cells| cells.level.iter());
        for (level, proposed) in levels.zip(block.candidates()[candidate].iter()) {
            right += f32::from(level == proposed);
            wrong += f32::from(level != proposed);
        }
    }
    2.0 * (right / wrong).ln().max(0.0)
}

fn median_cell_width(blocks: &[Block]) -> f32 {
    let cells = blocks.iter().filter_map(|block| block.cells.as_ref());
    let widths = cells.flat_map(|cells| cells.width.map(f64::from));
    median(widths).expect("the blocks have cells") as f32
}
