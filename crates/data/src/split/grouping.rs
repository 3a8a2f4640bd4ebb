//! Groups that the user names, such as the photograph that some crops came from.

use std::collections::HashMap;

use regex_lite::Regex;

use crate::{DataError, Dataset};

/// How the user says which images belong together. Such groups join the links that are found.
#[derive(Clone, Debug)]
pub enum Grouping {
    /// By the first capture of a regular expression in each image's name.
    Pattern(Regex),
    /// By one label for each image or volume that was read, in order.
    Labels(Vec<String>),
}

impl Grouping {
    /// Checks a regular expression.
    pub fn pattern(pattern: &str) -> Result<Self, DataError> {
        let fault = |cause: String| DataError::GroupPattern {
            pattern: pattern.into(),
            cause,
        };
        let regex = Regex::new(pattern).map_err(|error| fault(error.to_string()))?;
        if regex.captures_len() < 2 {
            return Err(fault(
                "put the part that names the group in parentheses".into(),
            ));
        }
        Ok(Self::Pattern(regex))
    }
}

impl Dataset {
    /// Gives each image the number of its group.
    pub(crate) fn label(&mut self, grouping: &Grouping) -> Result<(), DataError> {
        let images = self.collection.images;
        if let Grouping::Labels(labels) = grouping
            && labels.len() != images
        {
            return Err(DataError::GroupCount {
                labels: labels.len(),
                images,
            });
        }
        let mut numbers = HashMap::new();
        for image in &mut self.images {
            let label = match grouping {
                Grouping::Labels(labels) => {
                    labels[self.collection.image_of_plane[image.number]].clone()
                }
                Grouping::Pattern(regex) => {
                    let name = image.id.to_string();
                    let capture = regex.captures(&name).and_then(|captures| captures.get(1));
                    capture
                        .ok_or_else(|| DataError::NoGroup(image.id.clone()))?
                        .as_str()
                        .into()
                }
            };
            let next = numbers.len();
            image.label = Some(*numbers.entry(label).or_insert(next));
        }
        Ok(())
    }
}
