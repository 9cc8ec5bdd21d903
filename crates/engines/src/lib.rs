//! The simulator, the thread network and the processes engine of mutexlab.
//!
//! The first two drive their processes through one `Driver`, which holds everything that a run
//! means: delays, costs, timers and faults. They add only a clock and a way to wait. The third
//! starts programs, and shares with them the `Run`: its workload, its faults and its monitor.

mod agenda;
mod algorithm;
mod cluster;
mod delays;
mod driver;
mod faults;
mod host;
mod launch;
mod measure;
mod network;
#[cfg(feature = "processes")]
pub mod processes;
mod queue;
mod run;
mod sim;
mod spec;
mod task;
mod threads;
mod tracer;
mod wire;

pub use algorithm::Algorithm;
