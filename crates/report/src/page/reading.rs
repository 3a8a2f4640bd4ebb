//! The list that says how the data were read.

use mirate_analysis::{Estimate, Groups, Nodata, Split};

use super::methods::cell_widths;

pub(super) struct Fact {
    pub name: &'static str,
    pub text: String,
}

pub(super) fn facts(estimate: &Estimate) -> Vec<Fact> {
    let data = &estimate.data;
    let read = &estimate.settings.read;
    let merged = if data.merged_levels {
        ", each of several stored values"
    } else {
        ""
    };
    let groups = if data.split == Split::Images {
        "independent images"
    } else {
        "blocks"
    };

    let mut facts = Vec::new();
    let mut add = |name, text| facts.push(Fact { name, text });
    add(
        "Images",
        format!("{}, with {} pixels", estimate.images, data.pixels),
    );
    if let Some(slices) = data.slices {
        add("Slices", slices.to_string());
    }
    add(
        "Grey levels",
        format!(
            "{} shared{merged}; {} images with a table of their own",
            data.shared_levels, data.own_tables
        ),
    );
    add("Transform", format!("{:?}", data.transform).to_lowercase());
    add("Cells", cell_widths(data.cells).into());
    match &estimate.settings.groups {
        Groups::Found => {}
        Groups::Labels(_) => add("Groups", "by the labels given".into()),
        Groups::Pattern(pattern) => add("Groups", format!("by the first capture of “{pattern}”")),
    }
    add("Folds", format!("two, of {} {groups}", data.groups));
    add(
        "Scored",
        format!(
            "{} pixels with a complete neighbourhood of radius {}",
            estimate.pixels_scored, data.radius
        ),
    );
    if let Some(channel) = &read.channel {
        add("Channel", channel.to_string());
    }
    if read.nodata != Nodata::Auto {
        add("Missing values", read.nodata.to_string());
    }
    facts
}
