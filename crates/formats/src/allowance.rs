//! A bound on the memory of the images that all threads are decoding.
//!
//! A [`Share`] must not be held while rayon is called. The thread could steal a job that waits
//! for the same share, and so would never give it back.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

const ALLOWANCE_MIB: u64 = 512;

/// A process ID in the high half, and the MiB that it has taken in the low half.
///
/// The child of a fork inherits this but not the threads that hold the shares. So there is no
/// lock, and the count of another process reads as zero.
static TAKEN: AtomicU64 = AtomicU64::new(0);

/// A part of the allowance, until it is dropped.
pub(crate) struct Share {
    mib: u64,
}

impl Share {
    /// Waits until `bytes` are free. More than the allowance waits until it is alone.
    pub fn take(bytes: usize) -> Self {
        let mib = (bytes as u64 >> 20).min(ALLOWANCE_MIB);
        while mib > 0 && !try_take(mib) {
            std::thread::sleep(Duration::from_millis(1));
        }
        Self { mib }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        TAKEN.fetch_sub(self.mib, Ordering::Relaxed);
    }
}

fn try_take(mib: u64) -> bool {
    let process = u64::from(std::process::id());
    let add = |state: u64| {
        let is_ours = state >> 32 == process;
        let taken = if is_ours { state & 0xffff_ffff } else { 0 };
        (taken + mib <= ALLOWANCE_MIB).then_some(process << 32 | (taken + mib))
    };
    TAKEN
        .try_update(Ordering::Relaxed, Ordering::Relaxed, add)
        .is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_never_hold_more_than_the_allowance_unless_alone() {
        let held = AtomicU64::new(0);
        let hold = |mib: u64| {
            let _share = Share::take((mib as usize) << 20);
            let others = held.fetch_add(mib, Ordering::SeqCst);
            assert!(others == 0 || others + mib <= ALLOWANCE_MIB);
            std::thread::sleep(Duration::from_millis(5));
            held.fetch_sub(mib, Ordering::SeqCst);
        };
        std::thread::scope(|scope| {
            for mib in [200, 200, 2000, 200, 300, 100, 600, 200] {
                scope.spawn(move || hold(mib));
            }
        });
    }
}
