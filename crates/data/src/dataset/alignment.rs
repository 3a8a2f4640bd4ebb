//! Which planes are the channels of one image, and which are the slices of one volume.
//!
//! The k-th plane of each channel belongs to the k-th image, even where channels lie in different files.

use std::path::Path;

use mirate_formats::Slice;

use super::record::Record;
use crate::DataError;

/// The records of each channel, in order. Fails unless every image has every channel, in one size.
pub(super) fn by_channel(records: Vec<Record>) -> Result<Vec<Vec<Record>>, DataError> {
    let count = records[0].position.channel.count;
    if let Some(odd) = records
        .iter()
        .find(|record| record.position.channel.count != count)
    {
        let of = |record: &Record| (record.id.clone(), record.position.channel.count);
        return Err(DataError::MixedChannels(Box::new([
            of(&records[0]),
            of(odd),
        ])));
    }
    let mut channels: Vec<Vec<Record>> = (0..count).map(|_| Vec::new()).collect();
    for record in records {
        channels[record.channel].push(record);
    }
    let longest = channels.iter().max_by_key(|records| records.len());
    for (number, record) in longest.into_iter().flatten().enumerate() {
        let matches =
            |others: &Vec<Record>| others.get(number).map(Record::size) == Some(record.size());
        if !channels.iter().all(matches) {
            return Err(DataError::UnmatchedChannel(record.id.clone()));
        }
    }
    Ok(channels)
}

/// Leaves out the images in which some channel has no pixel, and says which they were.
pub(super) fn drop_partly_blank(channels: &mut [Vec<Record>]) -> Vec<DataError> {
    let is_blank: Vec<bool> = (0..channels[0].len())
        .map(|number| channels.iter().any(|records| records[number].is_blank()))
        .collect();
    let dropped = channels[0]
        .iter()
        .zip(&is_blank)
        .filter(|(_, is_blank)| **is_blank);
    let errors = dropped
        .map(|(record, _)| DataError::BlankChannel(record.id.clone()))
        .collect();
    for records in channels {
        let mut is_blank = is_blank.iter();
        records.retain(|_| is_blank.next() == Some(&false));
    }
    errors
}

/// Gives each record its channel, its number and, if there are volumes, its slice.
pub(super) fn number(channels: &mut [Vec<Record>], has_volumes: bool) {
    let mut slices = vec![0];
    for [before, record] in channels[0].array_windows() {
        let follows = has_volumes && continues(before, record);
        slices.push(if follows {
            slices[slices.len() - 1] + 1
        } else {
            0
        });
    }
    for (channel, records) in channels.iter_mut().enumerate() {
        for (number, record) in records.iter_mut().enumerate() {
            record.channel = channel;
            record.number = number;
            record.slice = slices[number];
        }
    }
}

/// Whether a plane is the slice after another.
fn continues(before: &Record, record: &Record) -> bool {
    let follows = match record.position.slice {
        Slice::First => false,
        Slice::Later => true,
        alone => alone == before.position.slice && folder(before) == folder(record),
    };
    follows && before.size() == record.size()
}

fn folder(record: &Record) -> Option<&Path> {
    Path::new(&*record.id.source).parent()
}
