//! A set of nodes of any size.

use std::fmt;

use mutexlab_core::NodeId;

const BITS: usize = u64::BITS as usize;
const LOW_WORDS: usize = 2;

/// A set of nodes. It does what a `BTreeSet<NodeId>` does, several times as fast.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct NodeSet {
    /// A bit for each of the first ids, so that small clusters allocate nothing.
    low: [u64; LOW_WORDS],
    /// A bit for each of the others. It never ends in a zero, so that equal sets are equal values.
    high: Vec<u64>,
}

impl NodeSet {
    /// Adds `node`, and says whether it was new.
    #[inline]
    pub fn insert(&mut self, node: NodeId) -> bool {
        let (index, bit) = place(node);
        let word = if index < LOW_WORDS { &mut self.low[index] } else { self.high_word(index) };
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// The word at `index`, which is made if it is missing. The caller must set a bit in it.
    #[inline(never)]
    fn high_word(&mut self, index: usize) -> &mut u64 {
        self.high.resize(self.high.len().max(index - LOW_WORDS + 1), 0);
        &mut self.high[index - LOW_WORDS]
    }

    /// Removes `node`, and says whether it was there.
    pub fn remove(&mut self, node: NodeId) -> bool {
        let (index, bit) = place(node);
        let clear = |word: &mut u64| std::mem::replace(word, *word & !bit) & bit != 0;
        let was_present = self.word_mut(index).is_some_and(clear);
        while self.high.last() == Some(&0) {
            self.high.pop();
        }
        was_present
    }

    /// Whether `node` is in the set.
    pub fn contains(&self, node: NodeId) -> bool {
        let (index, bit) = place(node);
        self.word(index).is_some_and(|word| word & bit != 0)
    }

    /// Whether the set has no member.
    pub fn is_empty(&self) -> bool {
        self.low == [0; LOW_WORDS] && self.high.is_empty()
    }

    /// How many members it has.
    pub fn len(&self) -> usize {
        self.low.iter().chain(&self.high).map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    fn word(&self, index: usize) -> Option<&u64> {
        self.low.get(index).or_else(|| self.high.get(index - LOW_WORDS))
    }

    #[inline]
    fn word_mut(&mut self, index: usize) -> Option<&mut u64> {
        self.low.get_mut(index).or_else(|| self.high.get_mut(index - LOW_WORDS))
    }

    /// The members, lowest id first.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = NodeId> + '_ {
        let (mut bits, mut first) = (self.low[0], 0);
        std::iter::from_fn(move || {
            while bits == 0 {
                first += u64::BITS;
                bits = *self.word(first as usize / BITS)?;
            }
            let index = first + bits.trailing_zeros();
            bits &= bits - 1;
            Some(NodeId::new(index as usize))
        })
    }

    /// Empties the set, and returns what it held.
    pub fn take(&mut self) -> Self {
        std::mem::take(self)
    }
}

#[inline]
fn place(node: NodeId) -> (usize, u64) {
    (node.index() / BITS, 1 << (node.index() % BITS))
}

impl FromIterator<NodeId> for NodeSet {
    fn from_iter<I: IntoIterator<Item = NodeId>>(nodes: I) -> Self {
        let mut set = Self::default();
        for node in nodes {
            set.insert(node);
        }
        set
    }
}

impl fmt::Debug for NodeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_ids_past_one_word_and_compares_by_members() {
        let mut set: NodeSet = [200, 3, 64].map(NodeId::new).into_iter().collect();
        assert_eq!(set.iter().map(NodeId::index).collect::<Vec<_>>(), [3, 64, 200]);
        assert!(set.remove(NodeId::new(200)) && set.remove(NodeId::new(64)));
        assert!(!set.remove(NodeId::new(64)));
        assert_eq!(set, NodeSet::from_iter([NodeId::new(3)]));
        assert!(!set.contains(NodeId::new(200)) && set.contains(NodeId::new(3)));
        assert!(set.insert(NodeId::new(128)) && !set.insert(NodeId::new(128)));
        assert_eq!((set.len(), set.take().is_empty(), set.is_empty()), (2, false, true));
    }
}
