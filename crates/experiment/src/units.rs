//! The independent parts of some images, over which errors are taken.

use std::collections::BTreeMap;

use itertools::Itertools;
use mirate_data::{Folds, Region};
use mirate_estimators::Total;

/// More would add little to an error's precision, and each takes at least one block of patches.
const MAX_UNITS: usize = 32;

/// A sum for each unit, by its number.
pub(crate) type ByUnit = BTreeMap<usize, Total>;

/// The scenes, or the tiles of a lone scene, dealt into a few units.
pub(crate) struct Units {
    label: fn(&Region) -> usize,
    of_label: BTreeMap<usize, usize>,
}

impl Units {
    pub fn new(folds: &Folds) -> Self {
        let label: fn(&Region) -> usize = match folds.scenes() {
            1 => |region| region.group,
            _ => |region| region.scene,
        };
        let labels = folds.regions().map(|region| label(&region)).unique();
        let of_label = labels.zip((0..MAX_UNITS).cycle()).collect();
        Self { label, of_label }
    }

    /// The regions of each unit.
    pub fn deal(&self, regions: &[Region]) -> BTreeMap<usize, Vec<Region>> {
        let mut by_unit = BTreeMap::<usize, Vec<Region>>::new();
        for region in regions {
            let unit = self.unit_of(region);
            by_unit.entry(unit).or_default().push(region.clone());
        }
        by_unit
    }

    /// The sum of some parts in each unit that has pixels.
    pub fn sum(&self, parts: Vec<(&Region, Total)>) -> ByUnit {
        let mut sums = ByUnit::new();
        let occupied = parts.into_iter().filter(|(_, part)| part.pixels > 0.0);
        add_to(
            &mut sums,
            occupied.map(|(region, part)| (self.unit_of(region), part)),
        );
        sums
    }

    fn unit_of(&self, region: &Region) -> usize {
        self.of_label[&(self.label)(region)]
    }
}

/// Adds each part to the sum of its unit.
pub(crate) fn add_to(sums: &mut ByUnit, parts: impl IntoIterator<Item = (usize, Total)>) {
    for (unit, part) in parts {
        *sums.entry(unit).or_default() += part;
    }
}
