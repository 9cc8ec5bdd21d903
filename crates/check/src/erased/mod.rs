//! An algorithm with its types erased, so that the rest of the checker is compiled once.

mod algorithm;
mod message;
mod panics;
mod process;
mod value;

pub use algorithm::{AnyAlgorithm, MAX_PROCESSES};
pub(crate) use message::AnyMessage;
pub(crate) use process::{AnyProcess, Effects};
