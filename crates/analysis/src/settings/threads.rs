//! How many threads a pool gets.

use std::num::NonZeroUsize;
use std::thread::available_parallelism;

/// Idle threads look for work at each other, so many more threads than cores stall a pool.
const MAX_THREADS_PER_CORE: usize = 4;

/// The number to give to rayon's `num_threads`: what was requested, up to four for each core.
/// Without a request it is 0, for which rayon starts one thread for each core.
pub fn pool_size(requested: Option<NonZeroUsize>) -> usize {
    let cores = available_parallelism().map_or(1, NonZeroUsize::get);
    // Counting two cores at least lets any machine show that results do not depend on threads.
    let limit = MAX_THREADS_PER_CORE * cores.max(2);
    requested.map_or(0, |threads| threads.get().min(limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_threads_are_granted_and_a_great_many_are_not() {
        assert_eq!(pool_size(NonZeroUsize::new(7)), 7);
        let cores = available_parallelism().unwrap().get();
        assert!(pool_size(Some(NonZeroUsize::MAX)) <= 8 * cores);
    }
}
