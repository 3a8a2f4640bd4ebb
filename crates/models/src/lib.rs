//! Density models of patches. Nothing here reads a file or prints.
//!
//! | model | density | fit |
//! |---|---|---|
//! | [`Gsm`], Gaussian for one scale | joint | EM |
//! | [`Unmixed`]: ICA and Lp-spherical | joint | minibatch ascent |
//! | [`ConditionalGsm`] | conditional | conditional EM, QN2 or L-BFGS |
//! | [`Mcgsm`] | conditional | minibatch ascent |
//! | [`Network`] | conditional | minibatch ascent, which goes on while it scores |
//!
//! Each fit takes samples, options and an observer, to which it reports one unit of work.

mod conditional_gsm;
mod dc_apart;
mod fitted;
mod gsm;
mod line_mixture;
mod mcgsm;
mod minibatch;
mod network;
mod scales;
#[cfg(test)]
mod testing;
mod unmixed;
mod whitened;

pub use conditional_gsm::{ConditionalGsm, ConditionalOptions, Optimizer};
pub use dc_apart::{DcApart, DcSplit};
pub use fitted::{Fitted, Step, Stop};
pub use gsm::{EmPass, Gsm};
pub use mcgsm::{Mcgsm, McgsmShape};
pub use minibatch::{Schedule, Training};
pub use network::{Network, NetworkShape};
pub use scales::Scales;
pub use unmixed::Unmixed;
pub use whitened::Whitened;
