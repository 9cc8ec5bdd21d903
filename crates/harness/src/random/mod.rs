//! Random numbers that are the same on every machine.

mod ziggurat;

use mutexlab_core::NodeId;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

/// What a stream of random numbers is for. No two purposes share a number.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    /// The time from a node's exit to its next request, or between its arrivals.
    Think,
    /// The time that a node stays inside.
    Hold,
    /// Which resource a request is for.
    Resource,
    /// Which node requests next at light load, or in a burst.
    Requester,
    /// The delays of messages.
    Latency,
    /// Which messages are lost, and how long the failure detector's notices take.
    Faults,
    /// The seeds of a setting's runs.
    Run,
    /// The delays of a timeout detector's heartbeats, and which of them are lost.
    Heartbeats,
    /// The random parts of timers.
    Timers,
    /// When the nodes make their first requests, and send their first heartbeats.
    Start,
    /// The kinds, targets and times of random faults.
    Schedule,
    /// Whether a request is a read.
    Mode,
}

/// The streams of a run, or those for one purpose of one node. To keep these saves scrambling them
/// anew for each draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Streams(u64);

impl Streams {
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed).next_u64())
    }

    #[inline]
    pub fn of(self, purpose: Purpose, node: NodeId) -> Self {
        Self::new(self.0 ^ ((node.index() as u64) << 8 | purpose as u64))
    }

    #[inline]
    pub fn nth(self, index: u64) -> Stream {
        Stream(Xoshiro256PlusPlus::seed_from_u64(self.0 ^ index))
    }
}

/// A stream of random numbers.
#[derive(Clone, Debug)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// The stream for one use by one node, such as its `index`th critical section.
    ///
    /// Since it depends on nothing that happened before, every algorithm meets the same workload,
    /// and a million nodes need no stored generators.
    #[inline]
    pub fn new(seed: u64, purpose: Purpose, node: NodeId, index: u64) -> Self {
        Streams::new(seed).of(purpose, node).nth(index)
    }

    /// A whole number from 0 up to, but not including, `bound`.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// A number above 0 and at most 1, in steps of 2⁻⁵³.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        fraction(self.0.next_u64())
    }
}

/// It leaves the lowest 11 of the `bits` unused.
#[inline]
fn fraction(bits: u64) -> f64 {
    ((bits >> 11) + 1) as f64 / (1_u64 << 53) as f64
}

/// The seed of a setting's run, counted from 0.
///
/// The first run takes the base seed, so `--seed S --runs 1` repeats any run whose seed is S. The
/// others are drawn, so neighbouring base seeds share no run, and are short enough for a spreadsheet.
pub fn seed_of_run(base: u64, run: usize) -> u64 {
    match run {
        0 => base,
        _ => Stream::new(base, Purpose::Run, NodeId::new(0), run as u64).below(100_000_000_000),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The values come from the reference definitions of SplitMix64 and xoshiro256++.
    #[test]
    fn streams_are_the_same_on_every_machine() {
        let mut stream = Stream::new(1, Purpose::Hold, NodeId::new(2), 3);
        assert_eq!([stream.below(1_000_000), stream.below(1_000_000)], [152_095, 977_712]);
    }

    #[test]
    fn neighbouring_base_seeds_share_no_run() {
        let seeds = (0..20).flat_map(|base| (0..20).map(move |run| seed_of_run(base, run)));
        assert_eq!(seeds.collect::<HashSet<_>>().len(), 400);
    }
}
