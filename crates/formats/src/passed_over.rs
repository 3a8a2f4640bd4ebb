//! Files in a folder that look like data and are not read.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::source::display;
use crate::{Source, format};

/// Files that look like data but were passed over in the search of a folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassedOver {
    /// Their number, by extension.
    counts: BTreeMap<String, usize>,
}

impl PassedOver {
    /// All that was passed over in the folders in which `sources` were found, if anything.
    pub fn beside(sources: &[Source]) -> Option<Self> {
        let mut total = Self::default();
        let mut seen = HashSet::new();
        for source in sources {
            if let Source::Found(_, folder) = source.as_stored()
                && seen.insert(Arc::as_ptr(folder))
            {
                for (extension, count) in &folder.counts {
                    *total.counts.entry(extension.clone()).or_default() += count;
                }
            }
        }
        (total.count() > 0).then_some(total)
    }

    /// The number of files.
    pub fn count(&self) -> usize {
        self.counts.values().sum()
    }

    pub(crate) fn add(&mut self, path: &Path) {
        let extension = display(format::extension(path).as_ref());
        *self.counts.entry(extension).or_default() += 1;
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let describe = |(extension, count): (&String, &usize)| match extension.as_str() {
            "" => format!("{count} without an extension"),
            _ => format!("{count} .{extension}"),
        };
        let kinds: Vec<String> = self.counts.iter().map(describe).collect();
        let kinds = crate::error::abridged(&kinds);
        match self.count() {
            1 => write!(
                formatter,
                "1 file that looks like data was passed over ({kinds})"
            ),
            count => write!(
                formatter,
                "{count} files that look like data were passed over ({kinds})"
            ),
        }
    }
}
