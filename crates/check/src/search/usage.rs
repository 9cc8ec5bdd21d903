//! Holds the threads of a search to their one budget.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use crate::budget::{Budget, Limit};
use crate::packed::{Memo, Store};

/// How many states lie between two calls of the watcher.
pub(super) const STATES_PER_CALL: u64 = 1 << 17;

/// The allocator's fragmentation comes on top of what can be counted.
pub(super) fn with_fragmentation(counted_bytes: usize) -> usize {
    counted_bytes + counted_bytes / 4
}

/// What a search has spent so far.
pub(super) struct Usage<'a> {
    budget: &'a Budget,
    watcher: &'a (dyn Fn(u64) + Sync),
    began: Instant,
    states: AtomicU64,
    bytes: AtomicUsize,
}

impl<'a> Usage<'a> {
    pub fn new(budget: &'a Budget, watcher: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { budget, watcher, began: Instant::now(), states: 0.into(), bytes: 0.into() }
    }

    pub fn states(&self) -> u64 {
        self.states.load(Relaxed).min(self.budget.states)
    }

    pub fn hold(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
    }

    pub fn release(&self, bytes: usize) {
        self.bytes.fetch_sub(bytes, Relaxed);
    }
}

/// One class's share of what a [`Usage`] has counted. Its memory is given back when it is dropped.
pub(super) struct ClassUsage<'a> {
    usage: &'a Usage<'a>,
    states: usize,
    bytes: usize,
}

impl<'a> ClassUsage<'a> {
    pub fn new(usage: &'a Usage) -> Self {
        Self { usage, states: 0, bytes: 0 }
    }

    /// Takes the class's totals so far, and fails if the search is now over its budget.
    pub fn report(&mut self, states: usize, bytes: usize, memo: &Memo) -> Result<(), Limit> {
        let Usage { budget, watcher, began, .. } = self.usage;
        let more = (states - self.states) as u64;
        let before = self.usage.states.fetch_add(more, Relaxed);
        self.usage.hold(bytes - self.bytes);
        (self.states, self.bytes) = (states, bytes);
        if before / STATES_PER_CALL != (before + more) / STATES_PER_CALL {
            watcher(before + more);
        }
        let memos = memo.bytes() * budget.jobs + memo.tables().bytes();
        let held = with_fragmentation(self.usage.bytes.load(Relaxed) + memos);
        if before + more > budget.states {
            Err(Limit::States)
        } else if held > budget.bytes || states > Store::CAPACITY {
            Err(Limit::Memory)
        } else if budget.time.is_some_and(|time| began.elapsed() > time) {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }
}

impl Drop for ClassUsage<'_> {
    fn drop(&mut self) {
        self.usage.release(self.bytes);
    }
}
