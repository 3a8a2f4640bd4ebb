//! Adding up the outcomes of a job's channels, by the chain rule.

use std::collections::HashMap;

use crate::store::{Outcome, Store, Terms};
use crate::{Error, Job};

/// Stores each job as soon as all its channels are done.
pub(crate) struct Tally<'a> {
    store: &'a Store,
    channels: usize,
    unfinished: HashMap<String, Vec<Outcome>>,
}

impl<'a> Tally<'a> {
    pub fn new(store: &'a Store, channels: usize) -> Self {
        Self {
            store,
            channels,
            unfinished: HashMap::new(),
        }
    }

    pub fn add(&mut self, job: &Job, outcome: Outcome) -> Result<(), Error> {
        let outcomes = self.unfinished.entry(job.to_string()).or_default();
        outcomes.push(outcome);
        if outcomes.len() == self.channels
            && let Some(whole) = outcomes.drain(..).reduce(sum)
        {
            self.store.put(job, whole)?;
        }
        Ok(())
    }
}

fn sum(mut first: Outcome, second: Outcome) -> Outcome {
    add_terms(&mut first.mean, second.mean);
    first
        .units
        .retain(|unit, _| second.units.contains_key(unit));
    for (unit, outcome) in &mut first.units {
        add_terms(&mut outcome.terms, second.units[unit].terms);
    }
    first.log_scale += second.log_scale;
    first.multiply_adds += second.multiply_adds;
    first.has_own_pixels |= second.has_own_pixels;
    first
}

fn add_terms(sum: &mut Terms, terms: Terms) {
    sum.log_score += terms.log_score;
    sum.entropy += terms.entropy;
    sum.noise_entropy = sum
        .noise_entropy
        .zip(terms.noise_entropy)
        .map(|(a, b)| a + b);
    sum.modelled_entropy += terms.modelled_entropy;
}
