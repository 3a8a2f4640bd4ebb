//! The option that says which images belong together.

use clap::Args;
use mirate_analysis::Groups;

#[derive(Debug, Args)]
pub struct Grouping {
    /// Name each image's group by the first capture in its path, as in '(patient\d+)'.
    /// A group stays in one fold, and counts once in an interval.
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    group_by: Option<String>,
}

impl From<Grouping> for Groups {
    fn from(grouping: Grouping) -> Self {
        grouping.group_by.map_or(Self::Found, Self::Pattern)
    }
}
