//! Matching the images of two sets by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mirate_data::Image;

use crate::Error;

/// An image's path within its set, without the extension, and its position in a stack.
type ShortName = (PathBuf, Option<usize>);

/// For each of the first images, the number of the one of the same name among the second.
pub(super) fn partners(first: &[Image], second: &[Image]) -> Result<Vec<usize>, Error> {
    let by_position = is_one_file(first) && is_one_file(second);
    let first_names = short_names(first, by_position)?;
    let second_names = short_names(second, by_position)?;
    let mut partners = vec![0; first.len()];
    for (name, &number) in &first_names {
        let no_partner = || Error::NoPartner(first[number].id.clone());
        partners[number] = *second_names.get(name).ok_or_else(no_partner)?;
    }
    match second_names
        .iter()
        .find(|(name, _)| !first_names.contains_key(*name))
    {
        Some((_, &number)) => Err(Error::NoPartner(second[number].id.clone())),
        None => Ok(partners),
    }
}

fn is_one_file(images: &[Image]) -> bool {
    images
        .iter()
        .all(|image| image.id.source == images[0].id.source)
}

/// The number of each image by its short name. Two single files are paired `by_position` alone.
fn short_names(images: &[Image], by_position: bool) -> Result<BTreeMap<ShortName, usize>, Error> {
    let mut ancestors = path(&images[0]).ancestors().skip(usize::from(!by_position));
    let holds_all = |folder: &&Path| images.iter().all(|image| path(image).starts_with(folder));
    let root = ancestors.find(holds_all).unwrap_or(Path::new(""));
    let mut names = BTreeMap::new();
    for (number, image) in images.iter().enumerate() {
        let within_set = path(image).strip_prefix(root).unwrap_or(path(image));
        if let Some(earlier) = names.insert((within_set.with_extension(""), image.id.page), number)
        {
            return Err(Error::SameName(
                images[earlier].id.clone(),
                image.id.clone(),
            ));
        }
    }
    Ok(names)
}

fn path(image: &Image) -> &Path {
    Path::new(&*image.id.source)
}
