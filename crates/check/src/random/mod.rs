//! Seeded random schedules, for clusters too large to search exhaustively.

mod fault_mix;
mod fault_schedule;
mod profile;
mod rng;
mod sampler;
mod schedule;
mod shrink;

pub use fault_mix::FaultMix;
pub(crate) use sampler::sample_within;
pub use sampler::{Sampled, Sampling, sample};
