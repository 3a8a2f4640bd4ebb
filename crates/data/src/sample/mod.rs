//! Which pixels are scored or trained on, and how their patches are gathered.

pub(crate) mod gather;
pub(crate) mod patches;
pub(crate) mod region;
