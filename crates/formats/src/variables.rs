//! Which array to read from a file that holds several.

use crate::{Cause, ReadOptions};

/// A numeric array in a file.
#[derive(Clone, Debug)]
pub(crate) struct Variable<T> {
    pub name: String,
    pub shape: Vec<usize>,
    /// What its reader needs to find it again.
    pub place: T,
}

/// The variable that the user named, or else the only one that could be images.
pub(crate) fn choose<T>(
    mut variables: Vec<Variable<T>>,
    options: &ReadOptions,
) -> Result<Variable<T>, Cause> {
    if variables.is_empty() {
        return Err(Cause::NoImages("the file has no numeric arrays".into()));
    }
    let is_wanted = |variable: &Variable<T>| match &options.variable {
        Some(name) => variable.name == name.trim_start_matches('/'),
        None => variables.len() == 1 || could_be_images(&variable.shape),
    };
    let wanted: Vec<usize> = (0..variables.len())
        .filter(|&index| is_wanted(&variables[index]))
        .collect();
    if let [index] = wanted[..] {
        return Ok(variables.swap_remove(index));
    }
    variables.sort_by_key(|variable| !could_be_images(&variable.shape));
    let describe = |variable: &Variable<T>| format!("{} {:?}", variable.name, variable.shape);
    Err(Cause::NeedsVariable {
        found: variables.iter().map(describe).collect(),
        given: options.variable.clone(),
    })
}

/// Whether an array of this shape could be images, rather than labels or settings.
pub(crate) fn could_be_images(shape: &[usize]) -> bool {
    shape.iter().filter(|&&length| length > 4).count() >= 2
}
