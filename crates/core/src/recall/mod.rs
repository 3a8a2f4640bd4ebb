//! What has occurred before in a plane. Each index is built when first needed.

mod colours;
mod contexts;

use std::sync::OnceLock;

use crate::Plane;
pub use colours::Colours;
pub use contexts::Match;

/// In deeper planes colours hardly recur, and their index would only take memory.
const MAX_COLOUR_LEVELS: usize = 1024;

/// The indexes of one plane's levels, which must not change afterwards.
#[derive(Debug, Default)]
pub struct Recall {
    /// Whether to look for recurring contexts, which takes three bytes a pixel.
    pub searches_contexts: bool,
    matches: OnceLock<Vec<Match>>,
    colours: OnceLock<Colours>,
}

impl Recall {
    /// Builds nothing yet.
    pub fn new(searches_contexts: bool) -> Self {
        Self {
            searches_contexts,
            ..Self::default()
        }
    }
}

impl Plane {
    /// For each pixel, the level that last followed its context, if contexts are searched.
    pub fn matches(&self) -> Option<&[Match]> {
        let recall = self
            .recall
            .as_ref()
            .filter(|recall| recall.searches_contexts)?;
        Some(recall.matches.get_or_init(|| contexts::find(self)))
    }

    /// The levels that have gone with each colour of the earlier channels, unless the plane is deep.
    pub fn colours(&self) -> Option<&Colours> {
        let recall = self
            .recall
            .as_ref()
            .filter(|_| self.cells.len() <= MAX_COLOUR_LEVELS)?;
        Some(recall.colours.get_or_init(|| Colours::new(self)))
    }
}
