//! From images to fitted models.
//!
//! A [`Study`] makes a plan, splits each set and picks a transform. A [`Ladder`] then has each model
//! of the plan, fitted to each fold by a [`Fitter`] from its [`Recipe`].

mod choice;
mod fitter;
mod ladder;
mod plan;
mod probe;
pub(crate) mod recipe;
mod set;
mod study;
mod waves;
mod widening;

pub use choice::{choose_layout, judge};
pub use fitter::{Fitter, PixelModel};
pub(crate) use ladder::{Ladder, best_model};
pub(crate) use plan::fitting_radius;
pub use recipe::Recipe;
pub(crate) use set::{Channel, Set};
pub(crate) use study::{Study, load, load_one_of};
pub(crate) use waves::in_waves;
