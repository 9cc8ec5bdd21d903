//! The messages that have been sent and not yet received.

use std::{hint, mem};

use crate::task::MessageId;

/// Keeps a message once, however many copies of it are on their way.
pub struct Store<M> {
    entries: Vec<Entry<M>>,
    /// The first of a chain of vacant entries, or a place past the end.
    vacant: MessageId,
}

struct Entry<M> {
    message: Option<M>,
    copies: u32,
    /// What follows in the chain, once this entry is vacant.
    next_vacant: MessageId,
}

const TAKEN: &str = "each copy of a message is taken once";
const END_OF_CHAIN: MessageId = MessageId(u32::MAX);

impl<M: Clone> Store<M> {
    pub fn new() -> Self {
        Self { entries: Vec::new(), vacant: END_OF_CHAIN }
    }

    #[inline]
    pub fn add(&mut self, message: M, copies: u32) -> MessageId {
        let entry = Entry { message: Some(message), copies, next_vacant: END_OF_CHAIN };
        if let Some(vacant) = self.entries.get_mut(self.vacant.0 as usize) {
            return mem::replace(&mut self.vacant, mem::replace(vacant, entry).next_vacant);
        }
        self.entries.push(entry);
        MessageId(self.entries.len() as u32 - 1)
    }

    #[inline]
    pub fn get(&self, id: MessageId) -> &M {
        self.entries[id.0 as usize].message.as_ref().expect(TAKEN)
    }

    /// Takes one copy.
    #[inline(always)]
    pub fn take(&mut self, id: MessageId) -> M {
        let entry = &mut self.entries[id.0 as usize];
        // Which copy is the last is hard to predict, so it is asked only where a clone is dear.
        let is_moved = mem::needs_drop::<M>() && entry.copies == 1;
        let message = if is_moved { entry.message.take() } else { entry.message.clone() };
        self.discard(id, 1);
        message.expect(TAKEN)
    }

    #[inline]
    pub fn discard(&mut self, id: MessageId, copies: u32) {
        let entry = &mut self.entries[id.0 as usize];
        entry.copies -= copies;
        if mem::needs_drop::<M>() && entry.copies == 0 {
            entry.message = None;
        }
        entry.next_vacant = self.vacant;
        self.vacant = hint::select_unpredictable(entry.copies == 0, id, self.vacant);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_used_again_only_after_the_last_copy() {
        let mut store = Store::new();
        let first = store.add("first", 3);
        assert_eq!(store.take(first), "first");
        store.discard(first, 1);
        let second = store.add("second", 2);
        assert_eq!((store.take(first), store.take(second)), ("first", "second"));
        assert_eq!(store.add("third", 1), first);
        store.discard(second, 1);
        assert_eq!(store.add("fourth", 1), second);
    }
}
