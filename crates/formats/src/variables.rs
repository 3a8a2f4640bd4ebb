//! Which arrays to read from a file that holds several.

use crate::{Cause, ReadOptions};

/// A numeric array in a file.
#[derive(Clone, Debug)]
pub(crate) struct Variable<T> {
    pub name: Name,
    pub shape: Vec<usize>,
    /// What its reader needs to find it again.
    pub place: T,
}

/// The name of an array, which in MATLAB may lie inside cells and structs.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// Such as `scans(2).image`.
    full: String,
    /// The same without indices, `scans.image`, which stands for all such arrays.
    family: String,
    /// The variable that it is or lies in, `scans`.
    root: String,
}

impl Name {
    pub fn new(name: &str) -> Self {
        Self {
            full: name.to_owned(),
            family: name.to_owned(),
            root: name.to_owned(),
        }
    }

    /// A field of this struct.
    pub fn field(&self, field: &str) -> Self {
        Self {
            full: format!("{}.{field}", self.full),
            family: format!("{}.{field}", self.family),
            root: self.root.clone(),
        }
    }

    /// An entry of this cell array, by its index from 0.
    pub fn entry(&self, index: usize) -> Self {
        let full = format!("{}{{{}}}", self.full, index + 1);
        Self {
            full,
            ..self.clone()
        }
    }

    /// An element of this array of `count` structs, by its index from 0.
    pub fn element(&self, index: usize, count: usize) -> Self {
        let full = match count {
            1 => self.full.clone(),
            _ => format!("{}({})", self.full, index + 1),
        };
        Self {
            full,
            ..self.clone()
        }
    }
}

/// The arrays that the user named, or else the only array or family that could be images.
pub(crate) fn choose<'a, T>(
    variables: &'a [Variable<T>],
    options: &ReadOptions,
) -> Result<Vec<&'a Variable<T>>, Cause> {
    if variables.is_empty() {
        let text = "the file has no arrays of real numbers";
        return Err(Cause::NoImages(text.into()));
    }
    let chosen = match &options.variable {
        Some(name) => named(variables, name.trim_start_matches('/')),
        None => likely(variables),
    };
    let is_one_family = chosen
        .iter()
        .all(|other| other.name.family == chosen[0].name.family);
    if !chosen.is_empty() && is_one_family {
        return Ok(chosen);
    }
    let mut listed: Vec<&Variable<T>> = variables.iter().collect();
    listed.sort_by_key(|variable| !variable.could_be_images());
    let describe = |variable: &&Variable<T>| format!("{} {:?}", variable.name.full, variable.shape);
    Err(Cause::NeedsVariable {
        found: listed.iter().map(describe).collect(),
        given: options.variable.clone(),
    })
}

fn named<'a, T>(variables: &'a [Variable<T>], name: &str) -> Vec<&'a Variable<T>> {
    let is_named = |variable: &&Variable<T>| {
        variable.name.full == name || (variable.name.family == name && variable.could_be_images())
    };
    variables.iter().filter(is_named).collect()
}

/// What lies inside a cell or struct is only taken unasked if the file has no other variable.
fn likely<T>(variables: &[Variable<T>]) -> Vec<&Variable<T>> {
    let has_one_root = variables
        .iter()
        .all(|other| other.name.root == variables[0].name.root);
    let is_likely = |variable: &&Variable<T>| {
        let is_outermost = variable.name.full == variable.name.root;
        variables.len() == 1 || (variable.could_be_images() && (is_outermost || has_one_root))
    };
    variables.iter().filter(is_likely).collect()
}

impl<T> Variable<T> {
    /// Whether its shape speaks for images, rather than labels or settings.
    fn could_be_images(&self) -> bool {
        self.shape.iter().filter(|&&length| length > 4).count() >= 2
    }
}
