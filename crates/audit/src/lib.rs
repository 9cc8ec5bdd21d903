//! Judges and measures the log of someone else's program, with the monitor that the engines use.
//!
//! [`Log::read`] turns files of any supported form into each node's events. [`audit`] replays those
//! in the order of their times, and [`page()`] draws what it found.

mod ending;
mod judge;
mod log;
mod outcome;
mod overlaps;
mod page;
mod passed_over;
mod read;
mod remark;
mod timeline;
mod vector;

pub use ending::default_patience;
pub use judge::{Tolerance, audit};
pub use log::Log;
pub use outcome::{Audit, ResourceAudit};
pub use page::page;
pub use read::{ColumnChoice, Patterns, Reading, WordChoice};
pub use remark::Remark;

#[cfg(test)]
mod tests;
