//! A queue for a few items, which sorts them only when the first of the new ones is due.
//!
//! All the messages of a step or two are then sorted at once, where a calendar would spread them
//! over several buckets.

use std::ops::Range;

use mutexlab_harness::Time;

use super::sort::{SPAN_BITS, sort_into};

/// Items by time; of those that are due at once, the one pushed first comes first.
pub struct ShortList<T> {
    sorted: Vec<(Time, T)>,
    /// The part of `sorted` that is still to come.
    pending: Range<usize>,
    /// What has been pushed since the last sort.
    fresh: Vec<(Time, T)>,
    first_fresh_at: Time,
}

impl<T: Copy> ShortList<T> {
    pub fn new() -> Self {
        Self { sorted: Vec::new(), pending: 0..0, fresh: Vec::new(), first_fresh_at: Time::NEVER }
    }

    #[inline(always)]
    pub fn push(&mut self, at: Time, item: T) {
        self.fresh.push((at, item));
        self.first_fresh_at = self.first_fresh_at.min(at);
    }

    #[inline(always)]
    pub fn extend(&mut self, items: impl Iterator<Item = (Time, T)>) {
        let mut first_at = self.first_fresh_at;
        self.fresh.extend(items.map(|(at, item)| {
            first_at = first_at.min(at);
            (at, item)
        }));
        self.first_fresh_at = first_at;
    }

    #[inline(always)]
    fn first_sorted_at(&self) -> Time {
        self.sorted[self.pending.clone()].first().map_or(Time::NEVER, |&(at, _)| at)
    }

    pub fn next_at(&self) -> Time {
        self.first_sorted_at().min(self.first_fresh_at)
    }

    /// As [`Calendar::due_before`](super::calendar::Calendar::due_before).
    #[inline(always)]
    pub fn due_before(&mut self, limit: Time) -> Option<(&mut [(Time, T)], Time)> {
        if self.next_at() >= limit {
            return None;
        }
        if self.first_fresh_at < self.first_sorted_at() {
            self.sort();
        }
        let before = limit.min(self.first_fresh_at + Time::from_nanos(1));
        Some((&mut self.sorted[self.pending.clone()], before))
    }

    #[inline(always)]
    pub fn remove(&mut self, count: usize) {
        self.pending.start += count;
    }

    #[inline(never)]
    fn sort(&mut self) {
        let Self { sorted, pending, fresh, first_fresh_at: start } = self;
        if pending.start < pending.end {
            fresh.splice(..0, sorted[pending.clone()].iter().copied());
        }
        *pending = 0..fresh.len();
        let span = fresh.iter().fold(0, |span, (at, _)| span | (at.nanos() - start.nanos()));
        if span >> SPAN_BITS == 0 {
            sort_into(fresh, *start, sorted);
        } else {
            fresh.sort_by_key(|&(at, _)| at);
            sorted.clone_from(fresh);
        }
        fresh.clear();
        *start = Time::NEVER;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.pending.end - self.pending.start + self.fresh.len()
    }

    /// Every item with its time. Those that are due at once come in their order.
    pub fn items(&self) -> impl Iterator<Item = (Time, &T)> {
        self.sorted[self.pending.clone()].iter().chain(&self.fresh).map(|(at, item)| (*at, item))
    }

    pub fn clear(&mut self) {
        (self.pending, self.first_fresh_at) = (0..0, Time::NEVER);
        self.fresh.clear();
    }
}
