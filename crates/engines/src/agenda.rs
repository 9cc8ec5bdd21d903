//! A queue of items by time.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use mutexlab_harness::Time;

/// Items by time. At equal times a lower rank comes first, and then the one that was added first.
#[derive(Clone)]
pub struct Agenda<T> {
    heap: BinaryHeap<Due<T>>,
    added: u64,
}

#[derive(Clone)]
struct Due<T> {
    at: Time,
    /// The rank in the top two bits, and below them the order of adding.
    order: u64,
    item: T,
}

/// Which of two items that are due at once comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    First,
    Early,
    Late,
}

impl<T> Agenda<T> {
    pub fn new() -> Self {
        Self { heap: BinaryHeap::new(), added: 0 }
    }

    #[inline]
    pub fn push(&mut self, at: Time, rank: Rank, item: T) {
        self.heap.push(Due { at, order: (rank as u64) << 62 | self.added, item });
        self.added += 1;
    }

    #[inline]
    pub fn peek(&self) -> Option<(Time, &T)> {
        self.heap.peek().map(|due| (due.at, &due.item))
    }

    /// When the first item is due; [`Time::NEVER`] if there is none.
    #[inline]
    pub fn next_at(&self) -> Time {
        self.heap.peek().map_or(Time::NEVER, |due| due.at)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(Time, T)> {
        self.heap.pop().map(|due| (due.at, due.item))
    }

    /// Every item with its time, in no order.
    pub fn items(&self) -> impl ExactSizeIterator<Item = (Time, &T)> {
        self.heap.iter().map(|due| (due.at, &due.item))
    }

    /// Every item with its time, first due first.
    pub fn into_sorted(mut self) -> impl Iterator<Item = (Time, T)> {
        std::iter::from_fn(move || self.pop())
    }
}

/// Reversed, since a `BinaryHeap` gives up its greatest item first.
impl<T> Ord for Due<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (other.at, other.order).cmp(&(self.at, self.order))
    }
}

impl<T> PartialOrd for Due<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Due<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Due<T> {}
