//! Working on several channels or sets at once, where one alone would leave cores idle.

use itertools::Itertools;
use mirate_core::{Interrupted, Progress};
use mirate_models::ByEffort;
use rayon::prelude::*;

use crate::Effort;

/// Each fit holds its patches, so memory limits how many can run at once.
const MOST_AT_ONCE: ByEffort<usize> = ByEffort::new(6, 3, 1);

/// The two folds keep at least this many threads busy.
const THREADS_EACH: usize = 2;

/// Does `work` on each item, a wave of them at a time. The first of a wave reports the progress.
pub(crate) fn in_waves<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    effort: Effort,
    progress: &dyn Progress,
    work: impl Fn(T, &dyn Progress) -> Result<R, Interrupted> + Sync,
) -> Result<Vec<R>, Interrupted> {
    let at_once = (rayon::current_num_threads() / THREADS_EACH).clamp(1, effort.pick(MOST_AT_ONCE));
    let mut results = Vec::new();
    for wave in &items.into_iter().chunks(at_once) {
        let numbered = Vec::from_iter(wave).into_par_iter().enumerate();
        let of_wave = numbered.map(|(number, item)| match number {
            0 => work(item, progress),
            _ => work(item, &Follower(progress)),
        });
        results.extend(of_wave.collect::<Result<Vec<R>, _>>()?);
    }
    Ok(results)
}

/// Shows no progress, but can still be stopped.
struct Follower<'a>(&'a dyn Progress);

impl Progress for Follower<'_> {
    fn advance(&self, _: f64) -> Result<(), Interrupted> {
        self.0.advance(0.0)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    /// Lists the units that it is told of, and stops the work at the third report.
    #[derive(Default)]
    struct Impatient(Mutex<Vec<f64>>);

    impl Progress for Impatient {
        fn advance(&self, units: f64) -> Result<(), Interrupted> {
            let mut reports = self.0.lock().unwrap();
            reports.push(units);
            (reports.len() < 3).ok_or(Interrupted)
        }
    }

    #[test]
    fn one_item_of_a_wave_reports_and_any_can_be_stopped() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(6).build();
        let run = |items: &[f64]| {
            let progress = Impatient::default();
            let work = |&item: &f64, progress: &dyn Progress| progress.advance(item).map(|()| item);
            let waves = || in_waves(items, Effort::Quick, &progress, work);
            let results = pool.as_ref().unwrap().install(waves).ok();
            (results, progress.0.into_inner().unwrap().iter().sum())
        };
        assert_eq!(run(&[1.0, 2.0]), (Some(vec![1.0, 2.0]), 1.0));
        assert_eq!(run(&[0.0, 2.0, 4.0]), (None, 0.0));
    }
}
