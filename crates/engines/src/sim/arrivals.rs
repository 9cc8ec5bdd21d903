//! A queue for random delays: a short list while it holds few items, and else a calendar.

use mutexlab_harness::Time;

use super::calendar::Calendar;
use super::short_list::ShortList;
use super::sort::FEW;

/// Items by time; of those that are due at once, the one pushed first comes first.
pub struct Arrivals<T> {
    list: ShortList<T>,
    calendar: Calendar<T>,
    /// Which of the two is in use. The other is empty.
    is_crowded: bool,
}

impl<T: Copy> Arrivals<T> {
    /// The calendar's buckets are about `width` wide.
    pub fn new(width: Time) -> Self {
        Self { list: ShortList::new(), calendar: Calendar::new(width), is_crowded: false }
    }

    /// As [`Calendar::push`].
    #[inline(always)]
    pub fn push(&mut self, at: Time, item: T) {
        if self.is_crowded { self.calendar.push(at, item) } else { self.list.push(at, item) }
    }

    #[inline(always)]
    pub fn extend(&mut self, items: impl Iterator<Item = (Time, T)>) {
        match self.is_crowded {
            true => items.for_each(|(at, item)| self.calendar.push(at, item)),
            false => self.list.extend(items),
        }
    }

    /// As [`Calendar::due_before`].
    #[inline(always)]
    pub fn due_before(&mut self, limit: Time) -> Option<(&mut [(Time, T)], Time)> {
        if !self.is_crowded {
            if self.list.len() <= FEW {
                return self.list.due_before(limit);
            }
            self.move_to_calendar(limit);
        }
        self.is_crowded = !self.calendar.is_empty();
        self.calendar.due_before(limit)
    }

    /// As [`Calendar::remove`].
    #[inline(always)]
    pub fn remove(&mut self, count: usize) {
        if self.is_crowded { self.calendar.remove(count) } else { self.list.remove(count) }
    }

    #[inline(never)]
    fn move_to_calendar(&mut self, limit: Time) {
        self.calendar.skip_to(self.list.next_at().min(limit));
        self.list.items().for_each(|(at, &item)| self.calendar.push(at, item));
        self.list.clear();
    }

    pub fn len(&self) -> usize {
        self.list.len() + self.calendar.len()
    }

    /// Every item with its time, in no order.
    pub fn items(&self) -> impl Iterator<Item = (Time, &T)> {
        self.list.items().chain(self.calendar.items())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use mutexlab_core::NodeId;
    use mutexlab_harness::random::{Purpose, Stream};

    use super::*;

    /// Small spreads make ties, and large ones reach past the last bucket. The queue fills and drains
    /// by turns, so that its items move between the list and the calendar.
    #[test]
    fn agrees_with_a_sorted_set() {
        for (bucket, spread) in [(1, 3), (4, 6), (4, 600), (16, 40), (1, 200), (1 << 40, 1 << 41)] {
            let mut random = Stream::new(bucket, Purpose::Latency, NodeId::new(0), spread);
            let mut arrivals = Arrivals::new(Time::from_nanos(bucket));
            let mut model = BTreeSet::new();
            let (mut now, mut changes) = (Time::ZERO, 0);
            for item in 0..20_000 {
                let was_crowded = arrivals.is_crowded;
                if random.below(100) < [80, 50, 0, 0, 0, 40][item / 100 % 6] {
                    let at = now + Time::from_nanos(random.below(spread));
                    match item % 2 {
                        0 => arrivals.push(at, item),
                        _ => arrivals.extend([(at, item)].into_iter()),
                    }
                    model.insert((at, item));
                } else {
                    let limit = now + Time::from_nanos(random.below(spread / 4 + 2));
                    let expected = model.first().copied().filter(|&(at, _)| at < limit);
                    let (due, before) = arrivals.due_before(limit).unwrap_or_default();
                    assert_eq!(due.first().copied(), expected);
                    let next = due.iter().take_while(|(at, _)| *at < before);
                    let next: Vec<_> = next.take(1 + random.below(3) as usize).copied().collect();
                    assert!(next.iter().all(|&item| model.pop_first() == Some(item)));
                    arrivals.remove(next.len());
                    now = next.last().map_or(limit, |&(at, _)| at);
                }
                changes += usize::from(arrivals.is_crowded != was_crowded);
                if item % 100 == 0 {
                    let listed = arrivals.items().map(|(at, &item)| (at, item));
                    assert_eq!(BTreeSet::from_iter(listed), model);
                    assert_eq!(arrivals.len(), model.len());
                }
            }
            assert!(changes > 20, "only {changes} changes of queue");
        }
    }
}
