//! Mutual exclusion itself: at most one node is inside. Runs, logs and searches are all judged here.

use mutexlab_core::NodeId;

use crate::{Finding, Time, Verdict};

/// Two nodes that are inside one critical section at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap {
    /// The node that has been inside the longest.
    pub holder: NodeId,
    /// The node that entered last.
    pub entrant: NodeId,
}

impl Overlap {
    /// The overlap among the nodes that are `inside`, in the order of their entries, if there is one.
    #[inline]
    pub fn among(inside: impl IntoIterator<Item = NodeId>) -> Option<Self> {
        let mut inside = inside.into_iter();
        Some(Self { holder: inside.next()?, entrant: inside.last()? })
    }

    /// The finding, with the name of the lock if a run has several, and the time if it has a clock.
    pub fn finding(self, lock: Option<&str>, at: Option<Time>) -> Finding {
        let Self { holder, entrant } = self;
        let lock = lock.map(|name| format!(" {name}")).unwrap_or_default();
        let when = at.map(|time| format!(" at {time}")).unwrap_or_default();
        let story = format!("node {entrant} entered{lock}{when} while node {holder} was inside");
        Finding { at, ..Finding::new(Verdict::Unsafe, vec![holder, entrant], story) }
    }
}
