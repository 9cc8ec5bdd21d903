//! Grouping that keeps the order of the experiment.

use std::hash::Hash;

use indexmap::IndexMap;

/// Groups `items` by a key, in the order in which the keys first appear.
pub fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> IndexMap<K, Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>> = IndexMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}
