//! Density models of patches. Nothing here reads a file or prints.
//!
//! | model | density | fit |
//! |---|---|---|
//! | [`Gsm`], Gaussian for one scale | joint | EM |
//! | [`Unmixed`]: ICA and Lp-spherical | joint | minibatch ascent |
//! | [`NearestNeighbour`] | none: it estimates the joint entropy | holds its patches |
//! | [`ConditionalGsm`] | conditional | conditional EM, QN2 or L-BFGS |
//! | [`Mcgsm`] | conditional | minibatch ascent |
//! | [`Network`] | conditional | minibatch ascent, which goes on while it scores |
//!
//! Each fit takes samples, options and an observer, to which it reports one unit of work.
//! Each conditional model has a [`ModelRecipe`], which is all that the rest of the program knows of it.

mod conditional_gsm;
mod dc_apart;
mod fitted;
mod gsm;
mod joint_recipe;
mod line_mixture;
mod mcgsm;
mod minibatch;
mod nearest_neighbour;
mod network;
mod recipe;
mod scales;
mod settings;
#[cfg(test)]
mod testing;
mod training_set;
mod unmixed;
mod whitened;

pub use conditional_gsm::{ConditionalGsm, ConditionalGsmRecipe, ConditionalOptions, Optimizer};
pub use dc_apart::{DcApart, DcSplit};
pub use fitted::{Fitted, Step};
pub use gsm::{EmPass, GaussianRecipe, Gsm, GsmRecipe, PAPER_SCALES};
pub use joint_recipe::JointRecipe;
pub use mcgsm::{Mcgsm, McgsmRecipe, McgsmShape};
pub use minibatch::{Schedule, Training};
pub use nearest_neighbour::NearestNeighbour;
pub use network::{Network, NetworkRecipe, NetworkShape, Prior};
pub use recipe::{ByEffort, Cost, ModelRecipe, PatchUse, StoredModel};
pub use scales::Scales;
pub use settings::{Field, Setting, Settings};
pub use training_set::{HeldPatches, PatchSupply, TrainingSet};
pub use unmixed::Unmixed;
pub use whitened::Whitened;
