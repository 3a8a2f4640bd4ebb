//! A network as files hold it.
//!
//! Some have their first layer on whitened measures, and no curvature. Their whitener is multiplied into
//! that layer, which leaves every prediction as it was.

use mirate_numerics::Matrix;
use mirate_numerics::optimize::Factor;
use serde::Deserialize;

use super::inputs::Inputs;
use super::{Network, NetworkShape};

#[derive(Deserialize)]
pub(super) struct StoredNetwork {
    inputs: StoredInputs,
    shape: NetworkShape,
    parameters: Vec<f32>,
    adaptation: f32,
    #[serde(default)]
    curvature: Vec<[Factor; 2]>,
}

#[derive(Deserialize)]
struct StoredInputs {
    #[serde(flatten)]
    inputs: Inputs,
    whitener: Option<Matrix>,
}

impl TryFrom<StoredNetwork> for Network {
    type Error = &'static str;

    fn try_from(stored: StoredNetwork) -> Result<Self, Self::Error> {
        let mut network = Self {
            inputs: stored.inputs.inputs,
            shape: stored.shape,
            parameters: stored.parameters,
            adaptation: stored.adaptation,
            curvature: stored.curvature,
        };
        if let Some(whitener) = stored.inputs.whitener {
            if !network.has_all_weights()
                || !whitener.is_square_of(network.inputs.counts().measures)
            {
                return Err("the weights do not suit the inputs");
            }
            network.absorb(&whitener);
            network.curvature = network.shape.flat_curvature(&network.inputs);
        }
        Ok(network)
    }
}

impl Network {
    fn absorb(&mut self, whitener: &Matrix) {
        let counts = self.inputs.counts();
        for unit in self
            .parameters
            .chunks_mut(counts.total())
            .take(self.shape.width)
        {
            let whitened = Vec::from_iter(unit[..counts.measures].iter().copied().map(f64::from));
            for (weight, plain) in unit.iter_mut().zip(whitener.transposed_times(&whitened)) {
                *weight = plain as f32;
            }
        }
    }
}
