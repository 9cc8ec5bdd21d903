//! The queue for one constant delay, where messages arrive in the order in which they were sent.

use std::collections::VecDeque;
use std::ops::Range;

use mutexlab_core::NodeId;
use mutexlab_harness::Time;
use mutexlab_harness::monitor::Resource;

/// Messages in the order of sending.
pub struct Line<M>(VecDeque<Convoy<M>>);

/// One message to receivers with consecutive ids. A broadcast is two of these, whatever its size.
pub struct Convoy<M> {
    pub at: Time,
    pub from: NodeId,
    /// The indices of those still to get it; never empty.
    pub receivers: Range<usize>,
    pub resource: Resource,
    pub message: M,
}

impl<M: Clone> Line<M> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    #[inline(always)]
    pub fn push(&mut self, convoy: Convoy<M>) {
        self.0.push_back(convoy);
    }

    /// The first convoy, if it is due before `limit`.
    #[inline(always)]
    pub fn pop_before(&mut self, limit: Time) -> Option<Convoy<M>> {
        if self.0.front()?.at < limit { self.0.pop_front() } else { None }
    }

    /// Returns the rest of the convoy that was taken last.
    pub fn put_back(&mut self, convoy: Convoy<M>) {
        self.0.push_front(convoy);
    }

    /// How many convoys there are, which is what takes memory.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Every convoy, first due first.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = &Convoy<M>> {
        self.0.iter()
    }
}
