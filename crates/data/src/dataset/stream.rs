//! Whole images, a few at a time, for collections that are too large to hold.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use mirate_core::{PlaneOffset, Recall, Seed};

use super::earlier::look_up;
use super::placing::Placer;
use super::record::Record;
use crate::{DataError, Image, Index, Transform};

/// Holds planes, which arrive in any order, until all that read them have arrived.
struct Assembler<'a> {
    earlier: &'a [Vec<PlaneOffset>],
    /// The place of each image in its volume.
    slices: Vec<usize>,
    /// The slices that each reads.
    reach: usize,
    /// By channel and number.
    held: HashMap<(usize, usize), Image>,
    /// For each image, the planes that it still waits for.
    awaited: Vec<usize>,
}

impl Index<'_> {
    /// Runs `work` on the channels of each image or slice, whole and with the planes before them.
    /// `transforms` and `earlier` have an entry for each channel.
    pub fn stream<T: Send, E: Send + From<DataError>>(
        self,
        transforms: &[Transform],
        earlier: &[Vec<PlaneOffset>],
        seed: Seed,
        work: impl Fn(&[Image]) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let collections = self.collections.clone();
        let placers = Placer::of_channels(&collections, transforms);
        let assembler = Mutex::new(Assembler::new(&self.records[0], earlier));
        let take_in = |record: &Record, decoded| {
            let mut image = Image::new(record, decoded, &placers[record.channel], seed)?;
            image.plane.recall = Some(Recall::new(true).into());
            let ready = assembler
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(image);
            let numbered = |channels: &Vec<Image>| Ok((channels[0].number, work(channels)?));
            ready.iter().map(numbered).collect::<Result<Vec<_>, E>>()
        };
        let mut results: Vec<_> = self
            .map_decoded(|_| true, take_in)?
            .into_iter()
            .flatten()
            .collect();
        results.sort_by_key(|(number, _)| *number);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

impl<'a> Assembler<'a> {
    fn new(records: &[Record], earlier: &'a [Vec<PlaneOffset>]) -> Self {
        let slices_back = earlier
            .iter()
            .flatten()
            .map(|plane| usize::from(plane.slices));
        let reach = slices_back.max().unwrap_or(0);
        let awaited = |record: &Record| (1 + record.slice.min(reach)) * earlier.len();
        Self {
            earlier,
            slices: records.iter().map(|record| record.slice).collect(),
            reach,
            held: HashMap::new(),
            awaited: records.iter().map(awaited).collect(),
        }
    }

    /// Takes in a plane, and gives the channels of each image that it completes.
    fn add(&mut self, image: Image) -> Vec<Vec<Image>> {
        let number = image.number;
        self.held.insert((image.channel, number), image);
        let mut ready = Vec::new();
        for reader in self.readers(number) {
            self.awaited[reader] -= 1;
            if self.awaited[reader] == 0 {
                ready.push(self.assemble(reader));
                self.release(reader);
            }
        }
        ready
    }

    /// The image itself, and the later slices that read it.
    fn readers(&self, number: usize) -> Vec<usize> {
        let is_reader = |later: &usize| {
            self.slices
                .get(*later)
                .is_some_and(|&slice| slice >= later - number)
        };
        (number..=number + self.reach)
            .take_while(is_reader)
            .collect()
    }

    fn assemble(&self, number: usize) -> Vec<Image> {
        let linked = |(channel, offsets): (usize, &Vec<PlaneOffset>)| {
            let mut image = self.held[&(channel, number)].clone();
            image.plane.earlier = look_up(&image, offsets, |channel, number| {
                self.held.get(&(channel, number))
            });
            image
        };
        self.earlier.iter().enumerate().map(linked).collect()
    }

    /// Drops those planes of an image, and of the slices before it, that nothing waits for.
    fn release(&mut self, number: usize) {
        for read in number - self.slices[number].min(self.reach)..=number {
            if self
                .readers(read)
                .iter()
                .all(|&reader| self.awaited[reader] == 0)
            {
                for channel in 0..self.earlier.len() {
                    self.held.remove(&(channel, read));
                }
            }
        }
    }
}
