//! Which pixels are scored or trained on, and how their patches are gathered.

mod counts;
mod crops;
mod front;
mod gather;
mod patches;
mod region;
mod runs;
mod scattered;
mod selection;
mod strip;
mod surroundings;
mod window;

pub(crate) use counts::count_levels;
pub use counts::{LevelCount, LevelCounts};
pub use crops::Crops;
pub use front::{FrontGatherer, FrontPixel, Wavefront};
pub use gather::Gatherer;
pub use patches::Patches;
pub use region::Region;
pub use selection::Selection;
pub use strip::{Pixel, Strip, StripCount};
