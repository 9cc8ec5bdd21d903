//! Remembers answers, within a bound on memory.

use std::mem;

use rustc_hash::FxHashMap;

/// What an entry takes besides its text: its slot in a table that may be half empty, and the headers
/// of its allocations.
const OVERHEAD_BYTES: usize = 320;

/// Two generations of entries. When the young one is full the old one is dropped, and with it all
/// that was not used in the meantime.
pub struct Cache<T> {
    young: FxHashMap<Box<str>, (T, usize)>,
    old: FxHashMap<Box<str>, (T, usize)>,
    young_bytes: usize,
    max_bytes: usize,
    /// Whether the latest search found nothing.
    pub has_missed: bool,
}

impl<T: Clone> Cache<T> {
    pub fn new(max_bytes: usize) -> Self {
        Self {
            young: FxHashMap::default(),
            old: FxHashMap::default(),
            young_bytes: 0,
            max_bytes,
            has_missed: false,
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.young.contains_key(key) || self.old.contains_key(key)
    }

    pub fn get(&mut self, key: &str) -> Option<T> {
        let value = self.young.get(key).map(|(value, _)| value.clone()).or_else(|| {
            let (value, bytes) = self.old.remove(key)?;
            self.insert(key, value.clone(), bytes);
            Some(value)
        });
        self.has_missed = value.is_none();
        value
    }

    /// Keeps `value`, which holds about `value_bytes` on the heap.
    pub fn insert(&mut self, key: &str, value: T, value_bytes: usize) {
        let bytes = OVERHEAD_BYTES + key.len() + value_bytes;
        if self.young_bytes + bytes > self.max_bytes / 2 {
            self.old = mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += bytes;
        self.young.insert(key.into(), (value, value_bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_to_its_bound_and_keeps_what_is_in_use() {
        let mut cache = Cache::new(100 * (OVERHEAD_BYTES + 1_000));
        cache.insert("in use", 0, 1_000);
        for number in 1..1_000 {
            cache.insert(&number.to_string(), number, 1_000);
            assert_eq!(cache.get("in use"), Some(0));
            assert!(cache.young.len() + cache.old.len() <= 100);
        }
        assert_eq!((cache.get("1"), cache.get("990")), (None, Some(990)));
    }
}
