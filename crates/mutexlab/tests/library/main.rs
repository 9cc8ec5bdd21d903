//! mutexlab as a library.

mod experiments;
mod released_calls;
// The tutorial's program as version 0.1 showed it. It must keep working, so never edit this copy.
#[expect(dead_code, reason = "nothing calls its `main`")]
#[rustfmt::skip]
mod released_tutorial;
