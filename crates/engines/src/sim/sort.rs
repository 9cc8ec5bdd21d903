//! Sorts the items of a queue by time.

use mutexlab_harness::Time;

/// At most this many items are sorted by counting.
pub const FEW: usize = 32;
/// Items must be due within two to this power nanoseconds, so that a time and the index of one of a
/// few items fit an `i32` together.
pub const SPAN_BITS: u32 = 31 - FEW.ilog2();

/// Fills the start of `sorted`, which grows if it must, with `items` in the order of time. Those
/// that are due at once keep their order. All must be due within the span that begins at `start`.
#[inline(always)]
pub fn sort_into<T: Copy>(items: &[(Time, T)], start: Time, sorted: &mut Vec<(Time, T)>) {
    if sorted.len() < items.len() {
        sorted.resize(items.len(), items[0]);
    }
    match items.len() {
        1 => sorted[0] = items[0],
        ..=8 => by_counting::<T, 8>(items, start.nanos(), sorted),
        9..=16 => by_counting::<T, 16>(items, start.nanos(), sorted),
        17..=FEW => by_counting::<T, FEW>(items, start.nanos(), sorted),
        _ => by_keys(items, start.nanos(), sorted),
    }
}

/// A sort of a few items makes the processor guess wrong about once an item. Counting how many come
/// earlier takes no guess, and is done four at a time.
#[inline(never)]
fn by_counting<T: Copy, const MOST: usize>(
    items: &[(Time, T)],
    start: u64,
    sorted: &mut [(Time, T)],
) {
    const UNUSED: i32 = -1;
    let mut keys = [UNUSED; MOST];
    for (index, (key, (at, _))) in keys.iter_mut().zip(items).enumerate() {
        *key = ((at.nanos() - start) as usize * FEW + index) as i32;
    }
    let mut places = [items.len() as i32 - 1; MOST];
    // With an end that the compiler cannot foresee, it vectorises the inner loop and not this one.
    for later in keys.iter().take_while(|&&key| key != UNUSED) {
        places.iter_mut().zip(&keys).for_each(|(place, key)| *place -= i32::from(later > key));
    }
    for (item, place) in items.iter().zip(places) {
        sorted[place as usize] = *item;
    }
}

/// Keys are smaller, and so quicker to sort, than items.
#[inline(never)]
fn by_keys<T: Copy>(items: &[(Time, T)], start: u64, sorted: &mut [(Time, T)]) {
    let key = |((at, _), index): (&(Time, T), u64)| (at.nanos() - start) << 32 | index;
    let mut keys: Vec<u64> = items.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    sorted.iter_mut().zip(keys).for_each(|(place, key)| *place = items[key as u32 as usize]);
}
