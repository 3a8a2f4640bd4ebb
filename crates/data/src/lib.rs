//! From files to blocks of patches. Nothing here knows a model.
//!
//! ```text
//! Source ─read→ StoredImage ─levels→ Collection ─Transform→ Plane ─Folds→ Region ─Patches→ Block
//! ```

mod autocovariance;
mod blocks;
mod catalogue;
mod collection;
mod entry;
mod error;
mod field;
mod folds;
mod gather;
mod groups;
mod histogram;
mod inspect;
mod levels;
mod patches;
mod prewhiten;
mod region;
mod survey;
mod thresholds;
mod transform;

pub use autocovariance::Autocovariance;
pub use catalogue::Catalogue;
pub use collection::Collection;
pub use entry::Entry;
pub use error::DataError;
pub use field::gaussian_field;
pub use folds::{Fold, Folds, Split};
pub use gather::Gatherer;
pub use inspect::{Inspection, inspect};
pub use levels::Levels;
pub use mirate_formats::StoredImage;
pub use patches::Patches;
pub use prewhiten::Prewhitener;
pub use region::{Region, complete_runs};
pub use survey::split_page;
pub use transform::{Transform, TransformKind};
