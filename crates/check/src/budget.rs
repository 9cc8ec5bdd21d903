//! What a search may spend.

use std::time::Duration;

use mutexlab_harness::Time;

/// What one exhaustive search may spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// How many distinct states it may visit.
    pub states: u64,
    /// How much memory it may hold at once, by its own cautious count.
    pub bytes: usize,
    /// How long it may look for a violation.
    pub time: Option<Duration>,
    /// How many threads it uses.
    pub jobs: usize,
    /// How long a run with a clock may serve nobody before it is `stuck`, beyond twice its longest
    /// timer. By default that is a number of steps.
    pub stuck_after: Option<Time>,
}

/// Any number of states, in 4 GiB and on one thread.
impl Default for Budget {
    fn default() -> Self {
        Self { states: u64::MAX, bytes: u32::MAX as usize, time: None, jobs: 1, stuck_after: None }
    }
}

mutexlab_harness::spelled_enum! {
    /// The part of a [`Budget`] that ran out.
    pub enum Limit as "limit" {
        /// [`Budget::states`].
        States = "states",
        /// [`Budget::bytes`].
        Memory = "memory",
        /// [`Budget::time`].
        Time = "time",
    }
}
