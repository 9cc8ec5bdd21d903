//! Holds the threads of a search to their one budget.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use super::memo::Memo;
use super::store::Store;
use crate::{Budget, Limit};

/// How many states lie between two calls of the watcher.
const STATES_PER_CALL: u64 = 1 << 17;

/// The allocator's gaps come on top of what can be counted.
pub(super) fn with_gaps(counted_bytes: usize) -> usize {
    counted_bytes + counted_bytes / 4
}

/// What a search has spent so far.
pub(super) struct Meter<'a> {
    budget: &'a Budget,
    watcher: &'a (dyn Fn(u64) + Sync),
    began: Instant,
    states: AtomicU64,
    bytes: AtomicUsize,
}

impl<'a> Meter<'a> {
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

/// One class's share of what a [`Meter`] has counted. Its memory is given back when it is dropped.
pub(super) struct Tab<'a> {
    meter: &'a Meter<'a>,
    states: usize,
    bytes: usize,
}

impl<'a> Tab<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self { meter, states: 0, bytes: 0 }
    }

    /// Takes the class's totals so far, and fails if the search is now over its budget.
    pub fn report(&mut self, states: usize, bytes: usize, memo: &Memo) -> Result<(), Limit> {
        let Meter { budget, watcher, began, .. } = self.meter;
        let more = (states - self.states) as u64;
        let before = self.meter.states.fetch_add(more, Relaxed);
        self.meter.hold(bytes - self.bytes);
        (self.states, self.bytes) = (states, bytes);
        if before / STATES_PER_CALL != (before + more) / STATES_PER_CALL {
            watcher(before + more);
        }
        let memos = memo.bytes() * budget.jobs + memo.tables().bytes();
        let held = with_gaps(self.meter.bytes.load(Relaxed) + memos);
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

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        self.meter.release(self.bytes);
    }
}
