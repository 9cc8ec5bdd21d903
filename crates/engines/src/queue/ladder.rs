//! The later items of a queue, in buckets that are not sorted.

use mutexlab_harness::Time;

use super::Items;
use super::sort::FEW;

/// On average a bucket gets between this many items and twice as many, so most have only a few.
const ITEMS_PER_BUCKET: usize = FEW / 3;
/// More would not fit the processor's cache.
const MOST_BUCKETS: usize = 256;
/// An empty bucket keeps room for at most this many items, so that large ones do not pile up.
const MOST_IDLE_ROOM: usize = 1 << 10;

/// Each rung divides the time before the buckets of the rung above it.
pub struct Ladder<T> {
    /// The finest is last.
    rungs: Vec<Rung>,
    /// Those of all the rungs, in one row. The first to come is the last in use.
    buckets: Vec<Items<T>>,
    in_use: usize,
    start: Time,
    len: usize,
}

/// Buckets of equal width, but for the latest, which reaches to the end.
#[derive(Clone, Copy)]
struct Rung {
    start: Time,
    end: Time,
    /// A bucket is two to this power nanoseconds wide.
    width_bits: u32,
    /// The places of its earliest and its latest bucket.
    earliest: usize,
    latest: usize,
}

impl Rung {
    #[inline(always)]
    fn place_of(&self, at: Time) -> usize {
        let number = (at.nanos() - self.start.nanos()) >> self.width_bits;
        self.earliest - number.min((self.earliest - self.latest) as u64) as usize
    }
}

impl<T: Copy> Ladder<T> {
    pub fn new() -> Self {
        Self { rungs: Vec::new(), buckets: Vec::new(), in_use: 0, start: Time::NEVER, len: 0 }
    }

    /// Where its first bucket begins; [`Time::NEVER`] if it has none.
    #[inline(always)]
    pub fn start(&self) -> Time {
        self.start
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.in_use == 0
    }

    /// Whether it has a bucket for this time.
    #[inline(always)]
    pub fn takes(&self, at: Time) -> bool {
        at >= self.start && !self.is_empty()
    }

    /// Adds an item that it [takes](Self::takes).
    #[inline(always)]
    pub fn push(&mut self, at: Time, item: T) {
        let rung = self.rungs.iter().rfind(|rung| at < rung.end).unwrap_or(&self.rungs[0]);
        self.buckets[rung.place_of(at)].push((at, item));
        self.len += 1;
    }

    /// Adds a rung for `items`, which are due before its start, and not all at once.
    pub fn spread(&mut self, items: &[(Time, T)]) {
        let widen =
            |(first, last): (Time, Time), &(at, _): &(Time, T)| (first.min(at), last.max(at));
        let (start, last) = items.iter().fold((Time::NEVER, Time::ZERO), widen);
        let span = (last - start).nanos();
        let wanted = (items.len() / ITEMS_PER_BUCKET).clamp(2, MOST_BUCKETS) as u64;
        let width_bits = (span / wanted).checked_ilog2().map_or(0, |bits| bits + 1);
        let (latest, earliest) = (self.in_use, self.in_use + (span >> width_bits) as usize);
        let rung = Rung { start, end: self.start, width_bits, earliest, latest };
        (self.in_use, self.start, self.len) = (earliest + 1, start, self.len + items.len());
        self.buckets.resize_with(self.buckets.len().max(self.in_use), Items::new);
        items.iter().for_each(|&item| self.buckets[rung.place_of(item.0)].push(item));
        self.rungs.push(rung);
    }

    /// Replaces what `list` has with the items of the first bucket, which must exist.
    pub fn take_first_bucket(&mut self, list: &mut Items<T>) {
        self.in_use -= 1;
        empty(list);
        std::mem::swap(list, &mut self.buckets[self.in_use]);
        self.len -= list.len();
        let rung = *self.rungs.last().expect("each bucket belongs to a rung");
        if self.in_use == rung.latest {
            self.start = rung.end;
            self.rungs.pop();
        } else {
            self.start += Time::from_nanos(1 << rung.width_bits);
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn items(&self) -> impl Iterator<Item = &(Time, T)> {
        self.buckets[..self.in_use].iter().flatten()
    }
}

pub fn empty<T>(items: &mut Items<T>) {
    items.clear();
    items.shrink_to(MOST_IDLE_ROOM);
}
