//! Sorts a few items by time.

use mutexlab_harness::Time;

use super::Items;

/// So many items are sorted by counting, and make way for one that belongs among them.
pub const FEW: usize = 32;
/// Within this many nanoseconds of the first item, a time and an index fit an `i32` together.
const REACH: u64 = (1 << 30) / FEW as u64;

/// Replaces what `sorted` has with `items`, of which there are a few. Those that are due at once keep
/// their order.
#[inline(always)]
pub fn sort_into<T: Copy>(items: &[(Time, T)], sorted: &mut Items<T>) {
    sorted.resize(items.len(), items[0]);
    match items.len() {
        ..=8 => by_counting::<T, 8>(items, sorted),
        9..=16 => by_counting::<T, 16>(items, sorted),
        _ => by_counting::<T, FEW>(items, sorted),
    }
}

/// A sort of a few items makes the processor guess wrong about once an item. Counting how many come
/// earlier takes no guess, and is done four at a time.
#[inline(never)]
fn by_counting<T: Copy, const MOST: usize>(items: &[(Time, T)], sorted: &mut [(Time, T)]) {
    const UNUSED: i32 = -1;
    let start = items[0].0.nanos().saturating_sub(REACH);
    let (mut keys, mut offsets) = ([UNUSED; MOST], 0);
    for (index, (key, (at, _))) in keys.iter_mut().zip(items).enumerate() {
        let offset = at.nanos().wrapping_sub(start);
        offsets |= offset;
        *key = (offset << FEW.ilog2() | index as u64) as i32;
    }
    if offsets >= 2 * REACH {
        sorted.copy_from_slice(items);
        return sorted.sort_by_key(|&(at, _)| at);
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
