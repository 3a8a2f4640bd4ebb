//! The `[data]` table.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mirate_analysis::Noise;
use mirate_data::{Dataset, Grouping, TransformKind};
use mirate_formats::{Interface, ReadOptions};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::Fault;
use super::values::{Count, List};

/// A name must fit under an axis.
const MAX_NAME_LENGTH: usize = 40;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Data {
    pub paths: List<PathBuf>,
    pub transform: TransformKind,
    pub read: ReadOptions,
    noise: Option<Noise>,
    group_by: Option<Spanned<GroupPattern>>,
    #[serde(rename = "set")]
    pub sets: Vec<Spanned<DataSet>>,
    field: Option<Spanned<Field>>,
}

/// Images that are measured together.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DataSet {
    pub name: String,
    pub paths: List<PathBuf>,
    /// In place of the options that all sets have.
    pub read: Option<ReadOptions>,
    /// The same for the noise.
    noise: Option<Noise>,
}

/// A regular expression whose first capture in an image's path names its group.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct GroupPattern(Grouping);

/// A Gaussian field in place of the images.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    pub side: Count<4, 64>,
    pub count: Count<1, 1_000_000>,
    /// Between vertical and between horizontal neighbours. If absent, the images' autocovariance.
    pub correlation: Option<[f64; 2]>,
}

impl Data {
    /// The names of the sets. Without `[[data.set]]` tables there is one set, whose name is empty.
    pub fn names(&self) -> Vec<&str> {
        match self.sets.is_empty() {
            true => vec![""],
            false => self.named_sets().map(|set| set.name.as_str()).collect(),
        }
    }

    /// The files and folders of a set.
    pub fn paths_of(&self, name: &str) -> &[PathBuf] {
        &self.set(name).map_or(&self.paths, |set| &set.paths).0
    }

    pub fn read_options_of(&self, name: &str) -> &ReadOptions {
        let own = self.set(name).and_then(|set| set.read.as_ref());
        own.unwrap_or(&self.read)
    }

    pub fn noise_of(&self, name: &str) -> Option<Noise> {
        self.set(name).and_then(|set| set.noise).or(self.noise)
    }

    pub fn field(&self) -> Option<Field> {
        self.field.as_ref().map(|field| *field.get_ref())
    }

    pub fn grouping(&self) -> Option<&Grouping> {
        self.group_by.as_ref().map(|pattern| &pattern.get_ref().0)
    }

    /// Whether any images are read. A field with given correlations needs none.
    pub fn has_images(&self) -> bool {
        self.field().is_none_or(|field| field.correlation.is_none())
    }

    /// Refuses a name that no set has.
    pub fn check_names(&self, names: &[String]) -> Result<(), String> {
        match names.iter().find(|name| self.set(name).is_none()) {
            Some(name) => Err(format!(
                "no data set is named \"{name}\"; add a [[data.set]] with that `name`"
            )),
            None => Ok(()),
        }
    }

    /// Makes the paths relative to the folder of a config.
    pub(super) fn resolve_paths(&mut self, config: &Path) {
        let of_sets = self.sets.iter_mut().map(|set| &mut set.get_mut().paths);
        for paths in of_sets.chain([&mut self.paths]) {
            for path in &mut paths.0 {
                *path = config.with_file_name(&*path);
            }
        }
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        if let Some(field) = &self.field {
            field.get_ref().check().map_err(Fault::at(field))?;
        }
        if let Some(pattern) = &self.group_by
            && self.field.is_some()
        {
            let message = "the squares of a field are independent; remove `group_by`";
            return Err(Fault::at(pattern)(message.into()));
        }
        let mut names = HashSet::new();
        for set in &self.sets {
            let name = &set.get_ref().name;
            let is_new = names.insert(name);
            self.check_set(name, is_new).map_err(Fault::at(set))?;
        }
        Ok(())
    }

    fn check_set(&self, name: &str, is_new: bool) -> Result<(), String> {
        let length = name.chars().count();
        if !(1..=MAX_NAME_LENGTH).contains(&length) || name.contains(char::is_control) {
            Err(format!(
                "give the set a `name` of 1 to {MAX_NAME_LENGTH} characters, on one line"
            ))
        } else if !is_new {
            Err(format!("two sets are named \"{name}\"; rename one"))
        } else if !self.paths.0.is_empty() {
            Err("each set has its own `paths`; remove those of [data]".into())
        } else if !self.has_images() {
            Err("a field with a `correlation` uses no images; remove that, or the sets".into())
        } else {
            Ok(())
        }
    }

    fn set(&self, name: &str) -> Option<&DataSet> {
        self.named_sets().find(|set| set.name == name)
    }

    fn named_sets(&self) -> impl Iterator<Item = &DataSet> {
        self.sets.iter().map(Spanned::get_ref)
    }
}

impl Default for Data {
    fn default() -> Self {
        Self {
            paths: List::default(),
            transform: TransformKind::Log,
            read: ReadOptions::default(),
            noise: None,
            group_by: None,
            sets: Vec::new(),
            field: None,
        }
    }
}

impl TryFrom<String> for GroupPattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let grouping = Grouping::pattern(&pattern);
        grouping
            .map(Self)
            .map_err(|error| error.message(Interface::Config))
    }
}

impl Field {
    fn check(&self) -> Result<(), String> {
        let mut correlations = self.correlation.iter().flatten();
        if self.side.0.pow(2) * self.count.0 > Dataset::DEFAULT_BUDGET {
            Err(format!(
                "a field may have {} pixels in all; lower `count`",
                Dataset::DEFAULT_BUDGET
            ))
        } else if !correlations.all(|correlation| correlation.abs() < 1.0) {
            Err("each `correlation` must lie strictly between -1 and 1".into())
        } else {
            Ok(())
        }
    }
}
