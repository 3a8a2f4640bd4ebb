//! The list that says how the data were read.

use mirate_analysis::{Estimate, Split};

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
    add(
        "Grey levels",
        format!(
            "{} shared{merged}; {} images with a table of their own",
            data.shared_levels, data.own_tables
        ),
    );
    add("Transform", format!("{:?}", data.transform).to_lowercase());
    add("Folds", format!("two, of {} {groups}", data.groups));
    add(
        "Scored",
        format!(
            "{} pixels with a complete neighbourhood of radius {}",
            estimate.pixels_scored, data.radius
        ),
    );
    if let Some(channel) = read.channel {
        add("Channel", channel.to_string());
    }
    if read.nodata != mirate_analysis::Nodata::Auto {
        add("Missing value", read.nodata.to_string());
    }
    facts
}
