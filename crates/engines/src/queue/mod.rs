//! The simulator's queue of items by time, after the ladder queue of Tang, Goh and Thng (2005).
//!
//! The items that are due soon wait in one sorted list, and most runs never need more. When the list
//! is too long to keep in order cheaply, it is spread over buckets, and each bucket becomes the list
//! when its time has come.

mod ladder;
mod sort;

use mutexlab_harness::Time;

use self::ladder::Ladder;
use self::sort::{FEW, sort_into};

type Items<T> = Vec<(Time, T)>;

/// Items by time; of those that are due at once, the one pushed first comes first.
pub struct Queue<T> {
    /// From `taken` on, the items that are due before those of the ladder.
    list: Items<T>,
    taken: usize,
    is_sorted: bool,
    /// If the list is sorted, none of its items is due after this.
    last: Time,
    ladder: Ladder<T>,
    /// The list is sorted into this, and then changes places with it.
    spare: Items<T>,
}

impl<T: Copy> Queue<T> {
    pub fn new() -> Self {
        let (list, spare) = (Items::new(), Items::new());
        Self { list, taken: 0, is_sorted: true, last: Time::ZERO, ladder: Ladder::new(), spare }
    }

    #[inline(always)]
    pub fn push(&mut self, at: Time, item: T) {
        if self.ladder.takes(at) {
            return self.ladder.push(at, item);
        }
        if self.list.len() == self.list.capacity() {
            self.forget_taken();
        }
        self.list.push((at, item));
        if at >= self.last {
            self.last = at;
        } else if self.is_sorted {
            let place = self.make_way(at);
            self.list[place] = (at, item);
        }
    }

    /// The next pushes are many and at random times, so it is quicker to sort them all at once.
    #[inline(always)]
    pub fn sort_later(&mut self) {
        self.is_sorted = false;
    }

    /// Pushes such `items`.
    #[inline(always)]
    pub fn extend(&mut self, items: impl Iterator<Item = (Time, T)>) {
        self.sort_later();
        self.forget_taken();
        match self.ladder.is_empty() {
            true => self.list.extend(items),
            false => items.for_each(|(at, item)| self.push(at, item)),
        }
    }

    /// The first item, if it is due before `limit`.
    #[inline(always)]
    pub fn first_before(&mut self, limit: Time) -> Option<&(Time, T)> {
        if !self.is_sorted || (self.taken >= self.list.len() && self.ladder.start() < limit) {
            self.find_first(limit);
        }
        self.list.get(self.taken).filter(|(at, _)| *at < limit)
    }

    /// The item that has just been found to be the first.
    #[inline(always)]
    pub fn first_mut(&mut self) -> &mut T {
        &mut self.list[self.taken].1
    }

    /// Removes that item.
    #[inline(always)]
    pub fn remove_first(&mut self) {
        self.taken += 1;
    }

    /// Removes the first item, if it is due before `limit`. To read it where it lies is quicker than
    /// to be handed a copy.
    #[inline(always)]
    pub fn pop_before(&mut self, limit: Time) -> Option<&(Time, T)> {
        self.first_before(limit)?;
        self.remove_first();
        Some(&self.list[self.taken - 1])
    }

    /// No item is due before this. It moves on when a search with a later limit finds nothing.
    #[inline(always)]
    pub fn earliest(&mut self) -> Time {
        if !self.is_sorted {
            self.sort_or_spread();
        }
        self.list.get(self.taken).map_or(self.ladder.start(), |&(at, _)| at)
    }

    /// The first items, in their order, once the very first has been found.
    #[inline(always)]
    pub fn next_items(&self) -> &[(Time, T)] {
        self.list.get(self.taken..).unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.list.len() - self.taken + self.ladder.len()
    }

    /// Every item with its time, in no order.
    pub fn items(&self) -> impl Iterator<Item = (Time, &T)> {
        self.list[self.taken..].iter().chain(self.ladder.items()).map(|(at, item)| (*at, item))
    }

    /// Makes room in the list, unless so little has been taken that it had better grow.
    #[inline]
    fn forget_taken(&mut self) {
        if self.taken > self.list.len() / 2 + FEW {
            self.list.drain(..std::mem::take(&mut self.taken));
        }
    }

    /// Returns the place for the last item, which is due `at`. Those between there and the nearer end
    /// of the list move aside, if they are few. If not, it stays, and the list is no longer sorted.
    #[inline(never)]
    fn make_way(&mut self, at: Time) -> usize {
        let (first, last, list) = (self.taken, self.list.len() - 1, &mut self.list[..]);
        let is_before = |place: usize| at < list[place].0;
        let is_early = first > 0 && is_before((first + last) / 2);
        let furthest = || if is_early { first + FEW } else { last - FEW };
        let mut place = if is_early { first - 1 } else { last };
        if last - first > FEW && is_before(furthest()) != is_early {
            self.is_sorted = false;
            return last;
        } else if is_early {
            while list[place + 1].0 <= at {
                list[place] = list[place + 1];
                place += 1;
            }
            self.taken -= 1;
            self.list.pop();
        } else {
            while place > first && at < list[place - 1].0 {
                list[place] = list[place - 1];
                place -= 1;
            }
        }
        place
    }

    #[inline(never)]
    fn find_first(&mut self, limit: Time) {
        while self.earliest() < limit && self.taken == self.list.len() {
            self.ladder.take_first_bucket(&mut self.list);
            (self.taken, self.is_sorted) = (0, false);
        }
    }

    #[inline(never)]
    fn sort_or_spread(&mut self) {
        let items = &self.list[self.taken..];
        if !items.is_sorted_by_key(|&(at, _)| at) {
            if items.len() <= FEW {
                sort_into(items, &mut self.spare);
                std::mem::swap(&mut self.list, &mut self.spare);
            } else {
                self.ladder.spread(items);
                ladder::empty(&mut self.list);
            }
            self.taken = 0;
        }
        self.is_sorted = true;
        self.last = self.list.last().map_or(Time::ZERO, |&(at, _)| at);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use mutexlab_core::NodeId;
    use mutexlab_harness::random::{Purpose, Stream};

    use super::*;

    /// Small spreads make ties, and a cubed one crowds a bucket, so that it is spread in its turn. The
    /// queue fills and drains by turns, so that its items move between the list and the ladder.
    #[test]
    fn agrees_with_a_sorted_set() {
        for (spread, power) in [(3, 1), (6, 1), (600, 1), (1 << 41, 1), (40, 3), (1 << 13, 3)] {
            let mut random = Stream::new(1, Purpose::Latency, NodeId::new(0), spread);
            let (mut queue, mut model) = (Queue::new(), BTreeSet::new());
            let (mut now, mut changes) = (Time::ZERO, 0);
            for item in 0..60_000 {
                let was_short = queue.ladder.is_empty();
                let later = now + Time::from_nanos(random.below(spread).pow(power));
                if random.below(100) < [90, 50, 0, 0, 0, 40][item / 300 % 6] {
                    match item % 7 {
                        0 => queue.extend([(later, item)].into_iter()),
                        _ => queue.push(later, item),
                    }
                    model.insert((later, item));
                } else {
                    let first = model.first().copied();
                    assert!(queue.earliest() <= first.map_or(Time::NEVER, |(at, _)| at));
                    let due = first.filter(|&(at, _)| at < later).and_then(|_| model.pop_first());
                    assert_eq!(queue.pop_before(later).copied(), due);
                    assert!(due.is_some() || queue.earliest() >= later);
                    now = due.map_or(later, |(at, _)| at);
                }
                changes += usize::from(queue.ladder.is_empty() != was_short);
                if item % 100 == 0 {
                    let listed = queue.items().map(|(at, &item)| (at, item));
                    assert_eq!(BTreeSet::from_iter(listed), model);
                    assert_eq!(queue.len(), model.len());
                }
            }
            assert!(changes > 20, "the ladder was needed only {changes} times");
        }
    }

    #[test]
    fn items_that_come_in_order_leave_their_room_to_later_ones() {
        let (mut pushed, mut extended) = (Queue::new(), Queue::new());
        for at in (0..10_000).map(Time::from_nanos) {
            pushed.push(at, ());
            extended.extend([(at, ())].into_iter());
            for queue in [&mut pushed, &mut extended] {
                assert_eq!(queue.pop_before(Time::NEVER), Some(&(at, ())));
                assert!(queue.list.capacity() <= 8 * FEW);
            }
        }
    }

    #[test]
    fn an_item_that_is_never_due_is_kept() {
        let mut queue = Queue::new();
        queue.push(Time::NEVER, 0);
        queue.extend((1..100).rev().map(|item| (Time::from_nanos(item), item)));
        assert_eq!(queue.pop_before(Time::NEVER), Some(&(Time::from_nanos(1), 1)));
        queue.push(Time::NEVER, 0);
        let rest = std::iter::from_fn(|| queue.pop_before(Time::NEVER).copied());
        assert!(rest.map(|(_, item)| item).eq(2..100));
        assert_eq!(queue.len(), 2);
    }
}
