//! Keeps the panics of an algorithm's handlers off the terminal.
//!
//! A handler's panic is a finding, and a search may meet it thousands of times. Nothing is caught
//! here: `Process` does that, around the algorithm's own code.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

thread_local! {
    static IS_SILENCED: Cell<bool> = const { Cell::new(false) };
    static UNPRINTED: Cell<Option<Panic>> = const { Cell::new(None) };
}

struct Panic {
    text: String,
    place: Option<String>,
}

/// The result of `call`, and the place in the source of a panic that was caught within it.
pub(super) fn silencing_panics<T>(call: impl FnOnce() -> T) -> (T, Option<String>) {
    let _silence = Silence::begin();
    let result = call();
    (result, UNPRINTED.take().and_then(|panic| panic.place))
}

/// While it lives, this thread's panics are kept in place of being printed.
struct Silence;

impl Silence {
    fn begin() -> Self {
        static INSTALL: Once = Once::new();
        INSTALL.call_once(install_hook);
        IS_SILENCED.set(true);
        Self
    }
}

impl Drop for Silence {
    fn drop(&mut self) {
        IS_SILENCED.set(false);
        // A panic that gets this far is the checker's own, and must be seen.
        if let Some(panic) = UNPRINTED.take() {
            eprintln!("{}", panic.text);
        }
    }
}

fn install_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if IS_SILENCED.get() {
            let place = info.location().map(ToString::to_string);
            UNPRINTED.set(Some(Panic { text: info.to_string(), place }));
        } else {
            print(info);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_that_no_handler_raised_passes_through_and_ends_the_silence() {
        assert!(panic::catch_unwind(|| silencing_panics(|| panic!("the checker's own"))).is_err());
        assert!(!IS_SILENCED.get());
        assert_eq!(silencing_panics(|| ()), ((), None));
    }
}
