//! Weights that were trained on simulated images, by `cargo xtask train-prior`, for fits to start from.
//!
//! A prior is a grey network's weights as little-endian `f32`. Earlier planes start with weights of zero.

use mirate_core::Stencil;

use super::inputs::Inputs;
use super::summary::GREY_CANDIDATES;
use super::{Network, NetworkShape};

/// A network of one size and radius, and its prior.
#[derive(Clone, Copy)]
pub struct Prior {
    /// The name of its file, in the folder `priors` of this crate.
    pub name: &'static str,
    /// Its size.
    pub shape: NetworkShape,
    /// That of its half disc.
    pub radius: usize,
    pub(super) bytes: &'static [u8],
}

impl Prior {
    /// Those of quick, standard and thorough effort.
    pub const ALL: [Self; 3] = [
        Self {
            name: "small",
            shape: NetworkShape {
                width: 32,
                depth: 2,
                components: 3,
            },
            radius: 4,
            bytes: include_bytes!("../../priors/small.f32"),
        },
        Self {
            name: "medium",
            shape: NetworkShape {
                width: 48,
                depth: 3,
                components: 4,
            },
            radius: 6,
            bytes: include_bytes!("../../priors/medium.f32"),
        },
        Self {
            name: "large",
            shape: NetworkShape {
                width: 128,
                depth: 4,
                components: 5,
            },
            radius: 8,
            bytes: include_bytes!("../../priors/large.f32"),
        },
    ];

    /// The prior of a size of network on a stencil, if there is one.
    pub(super) fn of(shape: NetworkShape, stencil: &Stencil) -> Option<Self> {
        let own: Vec<_> = stencil
            .offsets()
            .iter()
            .copied()
            .filter(|offset| offset.is_own())
            .collect();
        let suits = |prior: &Self| {
            prior.shape == shape && Stencil::half_disc(prior.radius).offsets() == own
        };
        Self::ALL.into_iter().find(suits)
    }

    /// The same function as weights for `inputs`.
    pub(super) fn weights_for(self, inputs: &Inputs) -> Vec<f32> {
        let stored: Vec<f32> = self
            .bytes
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect();
        let grey = inputs.grey_counts();
        let counts = inputs.counts();
        let (first_layer, later_layers) = stored.split_at(grey.total() * self.shape.width);

        let mut weights = Vec::new();
        for unit in first_layer.chunks(grey.total()) {
            let start = weights.len();
            let (of_measures, of_signs) = unit.split_at(grey.measures);
            weights.extend(of_measures);
            weights.resize(start + counts.measures, 0.0);
            weights.extend(of_signs);
            weights.resize(start + counts.total(), 0.0);
        }
        weights.extend(later_layers);
        weights.resize(
            weights.len() + (inputs.candidates - GREY_CANDIDATES) * self.shape.width,
            0.0,
        );
        weights
    }
}

impl Network {
    /// The content of a prior's file.
    pub fn to_prior(&self) -> Vec<u8> {
        self.parameters
            .iter()
            .copied()
            .flat_map(f32::to_le_bytes)
            .collect()
    }
}
