//! What a mutexlab run is, and how it is judged.
//!
//! A [`Setting`](setting::Setting) and a seed define a run. An engine asks the
//! [`Workload`](workload::Workload) when nodes request and how long they stay, asks the model of
//! [`faults`] what a fault does, and tells the [`RunMonitor`](monitor::RunMonitor) of each [`Event`].
//! The monitor turns those into a verdict and [`rows`].

pub mod faults;
pub mod monitor;
pub mod names;
pub mod options;
pub mod random;
pub mod rows;
pub mod setting;
pub mod trace;
pub mod workload;

mod action;
mod cause;
mod error;
mod event;
mod network;
mod overlap;
mod time;
mod verdict;

pub use error::{BadInput, Error};
pub use event::{Event, Log};
pub use network::Network;
pub use overlap::{Overlap, Stay};
pub use time::Time;
pub use verdict::{Basis, Finding, Verdict};
