//! A decoder's panic becomes an error of its file. Any other panic takes its usual course.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::Cause;

thread_local! {
    /// Whether this thread is inside a decoder.
    static DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a decoder.
pub(crate) fn catch<T>(decode: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    silence_decoders();
    let outer = DECODING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    let was_decoding = DECODING.replace(outer);
    match outcome {
        Ok(result) => result,
        Err(payload) if was_decoding => Err(Cause::DecoderFailed(text(&*payload))),
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// Runs the caller's code from inside a decoder. Its panics are no fault of the file.
pub(crate) fn pass_on(work: impl FnOnce()) {
    DECODING.set(false);
    work();
    DECODING.set(true);
}

/// Keeps the panic hook from printing what the error will say.
fn silence_decoders() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !DECODING.get() {
                previous(info);
            }
        }));
    });
}

fn text(payload: &(dyn Any + Send)) -> String {
    let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
    let formatted = payload.downcast_ref::<String>().cloned();
    literal.or(formatted).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoder_s_panic_is_an_error() {
        let outcome: Result<(), Cause> = catch(|| {
            pass_on(|| ());
            panic!("index {} is out of range", 7)
        });
        std::assert_matches!(outcome, Err(Cause::DecoderFailed(text)) if text.contains("index 7"));
    }

    #[test]
    #[should_panic(expected = "the caller's")]
    fn the_caller_s_panic_is_not_blamed_on_the_file() {
        let _ = catch(|| {
            pass_on(|| panic!("the caller's"));
            Ok(())
        });
    }
}
