//! From stored values to grey levels, and from levels to cells of the working variable.

pub(crate) mod histogram;
pub(crate) mod table;
pub(crate) mod thresholds;
pub(crate) mod transform;
