//! A calendar queue that sorts a whole day at once.
//!
//! A push appends to its day, and a day is sorted when it begins. The length of a day follows from
//! the latency and not from the number of messages, so the queue is as good with one message in
//! flight as with millions.

use mutexlab_harness::Time;

use crate::agenda::{Agenda, Rank};

/// As many as `Calendar::booked` has bits.
const DAYS: usize = 64;
/// A day with at most this many items is sorted by counting.
const FEW: usize = 32;
/// So that a time within a day and the index of one of a few items fit an `i32` together.
const MAX_DAY_BITS: u32 = 31 - FEW.ilog2();

/// Items by time; of those that are due at once, the one pushed first comes first.
pub struct Calendar<T> {
    /// A day lasts two to this power nanoseconds.
    day_bits: u32,
    today: u64,
    open: Day<T>,
    /// Today's items that are still to come, first due last. Each has its index in the low half.
    order: Vec<u64>,
    /// The days after today, each at its number modulo `DAYS`.
    days: Box<[Day<T>; DAYS]>,
    /// A bit for each of `days` that has an item.
    booked: u64,
    /// Items pushed too early for their day to have a place, or after it had begun.
    misfits: Agenda<T>,
    /// Holds a misfit on its way in or out. Passing one to a call would make the compiler copy every
    /// item through the stack.
    hatch: Option<T>,
}

/// A day's items in the order of pushing, each until it is taken.
type Day<T> = Vec<(Time, Option<T>)>;

impl<T> Calendar<T> {
    /// A calendar whose days are about `day` long, and at most an eighth longer.
    pub fn new(day: Time) -> Self {
        Self {
            day_bits: day.scaled(1.125).nanos().max(1).ilog2().min(MAX_DAY_BITS),
            today: 0,
            open: Day::new(),
            order: Vec::new(),
            days: Box::new(std::array::from_fn(|_| Day::new())),
            booked: 0,
            misfits: Agenda::new(),
            hatch: None,
        }
    }

    /// Adds `item`, which must not be due before the last one taken or the last limit reached.
    #[inline(always)]
    pub fn push(&mut self, at: Time, item: T) {
        let number = at.nanos() >> self.day_bits;
        if number.wrapping_sub(self.today + 1) >= DAYS as u64 {
            self.hatch = Some(item);
            return self.take_in_misfit(at);
        }
        let slot = number as usize % DAYS;
        self.days[slot].push((at, Some(item)));
        self.booked |= 1 << slot;
    }

    #[inline(never)]
    fn take_in_misfit(&mut self, at: Time) {
        // One for a far day was pushed before all that its day will hold; one for today, after.
        let rank = if at.nanos() >> self.day_bits > self.today { Rank::Early } else { Rank::Late };
        self.misfits.push(at, rank, self.hatch.take().expect("the misfit is in the hatch"));
    }

    #[inline(never)]
    fn hand_out_misfit(&mut self) {
        self.hatch = self.misfits.pop().map(|(_, item)| item);
    }

    /// The first item, if it is due before `limit`. If there is none, time moves on to `limit`.
    #[inline(always)]
    pub fn pop_before(&mut self, limit: Time) -> Option<(Time, T)> {
        if self.order.is_empty() {
            self.turn_page(limit);
        }
        let next = self.order.last().map(|&key| key as u32 as usize);
        let (at, place) = match next.map(|index| (self.open[index].0, index)) {
            Some((at, index)) if !self.misfits.precedes(at) => {
                if at >= limit {
                    return None;
                }
                self.order.pop();
                (at, &mut self.open[index].1)
            }
            _ => {
                let at = Some(self.misfits.next_at()).filter(|&at| at < limit)?;
                self.hand_out_misfit();
                (at, &mut self.hatch)
            }
        };
        Some((at, place.take()?))
    }

    /// Today is done. Moves on to the next booked day, but not past `limit` or the first misfit.
    #[inline(never)]
    fn turn_page(&mut self, limit: Time) {
        let furthest = limit.min(self.misfits.next_at()).nanos() >> self.day_bits;
        let ahead = self.booked.rotate_right(((self.today + 1) % DAYS as u64) as u32);
        let number = self.today + 1 + u64::from(ahead.trailing_zeros());
        if self.booked == 0 || number > furthest {
            self.today = self.today.max(furthest);
            return;
        }
        let slot = number as usize % DAYS;
        self.open.clear();
        std::mem::swap(&mut self.open, &mut self.days[slot]);
        self.booked &= !(1 << slot);
        self.today = number;

        let dawn = number << self.day_bits;
        sort_downwards(self.open.iter().map(|(at, _)| at.nanos() - dawn), &mut self.order);
    }

    pub fn len(&self) -> usize {
        self.order.len() + self.days.iter().map(Vec::len).sum::<usize>() + self.misfits.len()
    }

    /// Every item with its time, in no order.
    pub fn items(&self) -> impl Iterator<Item = (Time, &T)> {
        let days = self.days.iter().flatten().chain(&self.open);
        days.filter_map(|(at, item)| Some((*at, item.as_ref()?))).chain(self.misfits.items())
    }
}

/// Fills `order` with the indices of `times`, in its low halves: latest first, and of equals the last.
///
/// A sort of a few items makes the processor guess wrong about once an item. Counting how many come
/// later takes no guess, and is done four at a time.
#[inline(always)]
fn sort_downwards(times: impl ExactSizeIterator<Item = u64>, order: &mut Vec<u64>) {
    let count = times.len();
    if count == 1 || count > FEW {
        order.extend(times.zip(0..).map(|(time, index)| time << 32 | index));
        return order.sort_unstable_by(|a, b| b.cmp(a));
    }
    let mut keys = [-1; FEW];
    for (index, time) in times.enumerate() {
        keys[index] = (time as usize * FEW + index) as i32;
    }
    order.resize(count, 0);
    place_by_count(&keys, order);
}

#[inline(never)]
fn place_by_count(keys: &[i32; FEW], order: &mut [u64]) {
    for (index, key) in keys.iter().enumerate().take(order.len()) {
        order[keys.iter().map(|other| u32::from(other > key)).sum::<u32>() as usize] = index as u64;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use mutexlab_core::NodeId;
    use mutexlab_harness::random::{Purpose, Stream};

    use super::*;

    /// Small spreads make ties, and large ones reach past the last day.
    #[test]
    fn agrees_with_a_sorted_set() {
        for (day, spread) in [(1, 3), (4, 6), (4, 600), (16, 40), (1, 200), (1 << 40, 1 << 41)] {
            let mut random = Stream::new(day, Purpose::Latency, NodeId::new(0), spread);
            let mut calendar = Calendar::new(Time::from_nanos(day));
            let mut model = BTreeSet::new();
            let mut now = Time::ZERO;
            for item in 0..20_000 {
                let later = |random: &mut Stream| now + Time::from_nanos(random.below(spread));
                if random.below(100) < 40 {
                    let at = later(&mut random);
                    calendar.push(at, item);
                    model.insert((at, item));
                } else {
                    let limit = now + Time::from_nanos(random.below(spread / 4 + 2));
                    let expected = model.first().copied().filter(|&(at, _)| at < limit);
                    assert_eq!(calendar.pop_before(limit), expected);
                    now = expected.and_then(|_| model.pop_first()).map_or(limit, |(at, _)| at);
                }
                if item % 100 == 0 {
                    let listed = calendar.items().map(|(at, &item)| (at, item));
                    assert_eq!(BTreeSet::from_iter(listed), model);
                    assert_eq!(calendar.len(), model.len());
                }
            }
        }
    }
}
