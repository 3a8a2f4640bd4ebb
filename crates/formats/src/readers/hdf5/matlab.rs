//! MATLAB 7.3: arrays are datasets with their axes reversed, structs are groups, and cells hold
//! references.

use std::path::Path;

use rust_hdf5::{DatatypeMessage, H5Dataset, H5File};

use super::conventions::texts;
use super::dataset::Dataset;
use crate::Cause;
use crate::readers::matlab::MAX_NESTING;
use crate::stack::{Cutter, Naming, Stack};
use crate::variables::{self, Name, Variable};

/// The search of a file for its numeric arrays.
struct Search {
    file: H5File,
    /// Those of all datasets.
    paths: Vec<String>,
    variables: Vec<Variable<Dataset>>,
}

pub(crate) fn read(path: &Path, cutter: &mut Cutter) -> Result<(), Cause> {
    let file = super::open(path)?;
    let mut search = Search {
        paths: file.dataset_names()?,
        file,
        variables: Vec::new(),
    };
    // The groups #refs# and #subsystem# hold what cells and objects refer to.
    for path in search
        .paths
        .clone()
        .iter()
        .filter(|path| !path.starts_with('#'))
    {
        let (root, fields) = path.split_once('/').unwrap_or((path, ""));
        search.add(path, Name::new(root), fields, 0)?;
    }
    for variable in variables::choose(&search.variables, cutter.options)? {
        let dataset = &variable.place;
        let stack = Stack {
            column_major: true,
            ..Stack::new(variable.shape.clone(), Naming::StackedLast, dataset.number)
        };
        cutter.cut(&stack, &mut dataset.store())?;
    }
    Ok(())
}

impl Search {
    /// Adds the dataset at `path`, which the `fields` of the struct `name` lead to.
    fn add(&mut self, path: &str, name: Name, fields: &str, nesting: usize) -> Result<(), Cause> {
        let with_fields = |name: Name| {
            let fields = fields.split('/').filter(|field| !field.is_empty());
            fields.fold(name, |name, field| name.field(field))
        };
        let dataset = self.file.dataset(path)?;
        let class = texts(&dataset, "MATLAB_class").unwrap_or_default().concat();
        if !matches!(dataset.datatype(), Ok(DatatypeMessage::Reference { .. })) {
            return self.add_array(dataset, with_fields(name), &class);
        }
        let references = dataset.read_references()?;
        for (index, reference) in references.iter().enumerate() {
            // Without a class, this is a field of an array of structs.
            let name = match class.as_str() {
                "" => with_fields(name.element(index, references.len())),
                _ => with_fields(name.clone()).entry(index),
            };
            if let Some(target) = reference.path().filter(|_| nesting < MAX_NESTING) {
                self.add_target(target.trim_start_matches('/'), name, nesting + 1)?;
            }
        }
        Ok(())
    }

    /// Adds what a reference leads to: a dataset, or the datasets of a struct.
    fn add_target(&mut self, target: &str, name: Name, nesting: usize) -> Result<(), Cause> {
        if self.file.dataset(target).is_ok() {
            return self.add(target, name, "", nesting);
        }
        let group = format!("{target}/");
        let inside = self.paths.iter().filter(|path| path.starts_with(&group));
        for path in inside.cloned().collect::<Vec<_>>() {
            self.add(&path, name.clone(), &path[group.len()..], nesting)?;
        }
        Ok(())
    }

    fn add_array(&mut self, dataset: H5Dataset, name: Name, class: &str) -> Result<(), Cause> {
        let is_numeric = class.contains("int") || ["double", "single", "logical"].contains(&class);
        let is_empty = dataset.attr("MATLAB_empty").is_ok();
        if let Some(dataset) = Dataset::numeric(dataset)?.filter(|_| is_numeric && !is_empty) {
            self.variables.push(Variable {
                name,
                shape: dataset.shape.iter().rev().copied().collect(),
                place: dataset,
            });
        }
        Ok(())
    }
}
