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
#[cfg(feature = "processes")]
pub mod processes;
mod run;
mod sim;
mod spec;
mod task;
mod threads;
mod tracer;
mod wire;

use mutexlab_core::MutexAlgorithm;
use mutexlab_harness::rows::Measurement;
use mutexlab_harness::setting::Setting;
use mutexlab_harness::trace::Trace;
use mutexlab_harness::{BadInput, Log};

use crate::algorithm::WithOptions;

/// Refuses a setting that `A` cannot run with these options, without running it.
pub fn validate<A: MutexAlgorithm>(
    options: &A::Options,
    setting: &Setting,
) -> Result<(), BadInput> {
    launch::validate(&WithOptions::<A>(options), setting)
}

/// Measures one run on the setting's engine. Its events go to `log`, if given.
pub fn run<A: MutexAlgorithm>(
    options: &A::Options,
    setting: &Setting,
    seed: u64,
    log: Option<&mut Log>,
) -> Result<Measurement, BadInput> {
    launch::run(&WithOptions::<A>(options), setting, seed, log)
}

/// Simulates one short run and records its every step. The trace is left for the caller to name.
pub fn trace<A: MutexAlgorithm>(
    options: &A::Options,
    setting: &Setting,
    seed: u64,
) -> Result<Trace, BadInput> {
    launch::trace(&WithOptions::<A>(options), setting, seed)
}
