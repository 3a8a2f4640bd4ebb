//! What is known of all the images that were read together, whether or not they are in memory.

use std::sync::Arc;

use mirate_formats::PassedOver;

use super::survey::ChannelSurvey;
use crate::levels::Teeth;
use crate::{CellLayout, DataError, Levels, Transform, TransformKind};

/// The facts that a survey finds about one channel of a set of images. The first channel has those
/// that concern all.
#[derive(Clone, Debug)]
pub struct Collection {
    /// The number of the channel in its files, if any was asked for.
    pub channel: Option<usize>,
    /// The number of images, of which each volume is one.
    pub images: usize,
    /// For each plane that was read, the number of its image or volume.
    pub image_of_plane: Vec<usize>,
    /// The hash of each image or slice.
    pub fingerprints: Vec<u64>,
    /// The pixels in all images, not counting missing ones.
    pub pixels: u64,
    /// The table of the images that have none of their own.
    pub shared: Arc<Levels>,
    /// How many images were converted from colour to luma.
    pub converted: usize,
    /// Values far outside all others that fill regions. They were read as missing.
    pub fill_values: Vec<f64>,
    /// The user's no-data values that no pixel has.
    pub unmatched_nodata: Vec<f64>,
    /// The channels that were left out, as they have only one value or none.
    pub constant_channels: Vec<usize>,
    /// Why images were left out, on request, as unusable.
    pub skipped: Vec<Arc<DataError>>,
    /// The files beside the images that look like data and were not read.
    pub passed_over: Option<PassedOver>,
}

impl Collection {
    pub(super) fn new(survey: &ChannelSurvey, teeth: Option<&Teeth>) -> Self {
        let records = &survey.records;
        let volumes = records.chunk_by(|_, record| record.slice > 0);
        let mut areas: Vec<usize> = records.iter().map(|record| record.area()).collect();
        let (_, median_area, _) = areas.select_nth_unstable(records.len() / 2);
        Self {
            channel: records[0].position.channel.number,
            images: volumes.clone().count(),
            image_of_plane: volumes
                .enumerate()
                .flat_map(|(image, slices)| vec![image; slices.len()])
                .collect(),
            constant_channels: Vec::new(),
            fingerprints: records.iter().map(|record| record.fingerprint).collect(),
            pixels: survey.pooled.pixels(),
            shared: Arc::new(Levels::shared(&survey.pooled, *median_area, teeth)),
            converted: records.iter().filter(|record| record.luma).count(),
            skipped: Vec::new(),
            fill_values: survey.fill_values.clone(),
            unmatched_nodata: Vec::new(),
            passed_over: None,
        }
    }

    /// The transform of the given kind that standardises these images.
    pub fn transform(&self, kind: TransformKind, layout: CellLayout) -> Transform {
        Transform::standardising(kind, layout, &self.shared)
    }
}
