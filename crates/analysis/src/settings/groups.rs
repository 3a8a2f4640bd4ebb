//! The groups of images that a user names.

use mirate_data::Grouping;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Which images are not independent of each other, beside those that are found to be linked.
/// A group stays in one fold, and counts once in an interval.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Groups {
    /// Only those that are found.
    #[default]
    Found,
    /// Those for which a regular expression has the same first capture in their names.
    Pattern(String),
    /// Those with the same label. There is a list for each set, with a label for each image.
    Labels(Vec<Vec<String>>),
}

impl Groups {
    /// The grouping of the set that has the given number.
    pub(crate) fn of_set(&self, number: usize, sets: usize) -> Result<Option<Grouping>, Error> {
        match self {
            Self::Found => Ok(None),
            Self::Pattern(pattern) => Ok(Some(Grouping::pattern(pattern)?)),
            Self::Labels(lists) if lists.len() == sets => {
                Ok(Some(Grouping::Labels(lists[number].clone())))
            }
            Self::Labels(lists) => Err(Error::LabelLists {
                lists: lists.len(),
                sets,
            }),
        }
    }

    pub(crate) fn are_found(&self) -> bool {
        *self == Self::Found
    }
}
