//! Exhaustive search.
//!
//! A [`sweep`] gives the verdict and the number of states. If it finds a violation, a second search
//! finds the [`shortest`] run to one. A space that is too large for that gets a
//! [`bounded`] search. All work on [`packed`](crate::packed) states.

mod bounded;
mod candidates;
mod class;
mod exhaustive;
mod faults;
mod shortest;
mod space;
mod sweep;
#[cfg(test)]
mod tests;
mod tree;
mod usage;

pub use bounded::Bounds;
pub(crate) use bounded::{search_bounded, search_from};
pub(crate) use exhaustive::{Extent, extent};
pub use exhaustive::{Searched, search};
