//! Exhaustive search.
//!
//! A [`sweep`] gives the verdict and the number of states. If it finds a violation, a second search
//! finds the [`shortest`] run to one. Both work on [`packed`](crate::packed) states.

mod class;
mod exhaustive;
mod shortest;
mod space;
mod sweep;
#[cfg(test)]
mod tests;
mod usage;

pub use exhaustive::{Searched, search};
