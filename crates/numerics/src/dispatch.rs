//! Which instruction set the kernels use.
//!
//! It is the widest that the processor has, unless the environment variable `MIRATE_SIMD` names
//! another that it has. That is for testing how results depend on rounding, and leaves faer's dense
//! products alone.

use std::cell::Cell;
use std::sync::LazyLock;

use fearless_simd::Level;

/// Evaluates `simd => kernel(simd, ...)` with the widest vectors available.
#[macro_export]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        $crate::simd::dispatch!($crate::simd::current_level(), $simd => $body)
    };
}

const VARIABLE: &str = "MIRATE_SIMD";

static DEFAULT_LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let name = std::env::var(VARIABLE).unwrap_or_default();
    level_named(&name).unwrap_or_else(Level::new)
});

thread_local! {
    static THREAD_LEVEL: Cell<Level> = Cell::new(*DEFAULT_LEVEL);
}

/// The instruction set of this thread's kernels.
#[inline]
pub fn current_level() -> Level {
    THREAD_LEVEL.get()
}

/// Runs a test once with each instruction set that the processor has, and returns each result.
/// A thread is named after its instruction set, so that a panic tells which one failed.
pub fn at_each_level<T: Send>(test: impl Fn() -> T + Sync) -> Vec<T> {
    let run = |(name, level): (&'static str, Level)| {
        let pool = rayon::ThreadPoolBuilder::new()
            .thread_name(move |_| name.into())
            .start_handler(move |_| THREAD_LEVEL.set(level))
            .build();
        pool.expect("a test can start threads").install(&test)
    };
    host_levels().into_iter().map(run).collect()
}

fn level_named(name: &str) -> Option<Level> {
    let mut levels = host_levels().into_iter();
    levels.find_map(|(known, level)| (known == name).then_some(level))
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn host_levels() -> Vec<(&'static str, Level)> {
    let widest = Level::new();
    let levels = [
        ("sse2", widest.as_sse2().map(Level::Sse2)),
        ("sse4.2", widest.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", widest.as_avx2().map(Level::Avx2)),
        ("avx512", widest.as_avx512().map(Level::Avx512)),
    ];
    levels
        .into_iter()
        .filter_map(|(name, level)| Some((name, level?)))
        .collect()
}

/// Other processors have one instruction set each.
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn host_levels() -> Vec<(&'static str, Level)> {
    vec![("native", Level::new())]
}

#[cfg(test)]
mod tests {
    use std::mem::discriminant;

    use super::*;
    use crate::simd::Simd;

    #[test]
    fn each_level_reaches_the_kernels_on_every_thread() {
        let used = at_each_level(|| rayon::broadcast(|_| vectorized!(simd => simd.level())));
        assert!(!used.is_empty());
        for (threads, (name, level)) in used.iter().zip(host_levels()) {
            for used in threads {
                assert_eq!(discriminant(used), discriminant(&level), "{name}");
            }
        }
    }

    /// A misspelt name must not pass for a test of that instruction set.
    #[test]
    fn the_environment_decides_the_level() {
        let expected = match std::env::var(VARIABLE) {
            Ok(name) => level_named(&name).expect("MIRATE_SIMD names a level of this processor"),
            Err(_) => Level::new(),
        };
        assert_eq!(discriminant(&current_level()), discriminant(&expected));
    }
}
