//! From files to blocks of patches. Nothing here knows a model.
//!
//! ```text
//! Source ─read→ StoredImage ─levels→ Collection ─Transform→ Plane ─Folds→ Region ─Patches→ Block
//! ```

mod dataset;
mod error;
mod levels;
mod paper;
mod sample;
mod split;

pub use dataset::catalogue::Catalogue;
pub use dataset::collection::Collection;
pub use dataset::entry::Entry;
pub use dataset::inspect::{Inspection, inspect};
pub use dataset::survey::split_page;
pub use error::DataError;
pub use levels::table::Levels;
pub use levels::transform::{Transform, TransformKind};
pub use mirate_formats::StoredImage;
pub use paper::autocovariance::Autocovariance;
pub use paper::field::gaussian_field;
pub use paper::prewhiten::Prewhitener;
pub use sample::gather::Gatherer;
pub use sample::patches::Patches;
pub use sample::region::{Region, complete_runs};
pub use split::folds::{Fold, Folds, Split};
