//! Mutual exclusion itself: at most one node is inside. Runs, logs and searches are all judged here.

use std::ops::Range;

use mutexlab_core::{NodeId, Phase};

use crate::trace::Trace;
use crate::{Finding, Time, Verdict};

/// Two that are inside one critical section at once. Each is a node, or a caller's record of its stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap<T = NodeId> {
    /// The one that entered earlier.
    pub holder: T,
    /// The one that entered last.
    pub entrant: T,
}

impl<T> Overlap<T> {
    /// The one rule of who conflicts. Of those `inside`, in the order of their entries, it gives the
    /// last and the earliest that the last may not be inside with.
    #[inline]
    pub fn among(inside: impl IntoIterator<Item = T>) -> Option<Self> {
        let mut inside = inside.into_iter();
        Some(Self { holder: inside.next()?, entrant: inside.last()? })
    }

    /// That overlap, then the one that would remain without its holder, and so on.
    pub fn all_among(mut inside: Vec<T>) -> impl Iterator<Item = Self>
    where
        T: Clone + PartialEq,
    {
        std::iter::from_fn(move || {
            let overlap = Self::among(inside.iter().cloned())?;
            inside.retain(|other| *other != overlap.holder);
            Some(overlap)
        })
    }
}

impl Overlap {
    /// The finding, with the name of the lock if a run has several, and the time if it has a clock.
    pub fn finding(self, lock: Option<&str>, at: Option<Time>) -> Finding {
        let Self { holder, entrant } = self;
        let lock = lock.map(|name| format!(" {name}")).unwrap_or_default();
        let when = at.map(|time| format!(" at {time}")).unwrap_or_default();
        let story = format!("node {entrant} entered{lock}{when} while node {holder} was inside");
        Finding { at, ..Finding::new(Verdict::Unsafe, vec![holder, entrant], story) }
    }
}

/// One node's time inside, in a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stay {
    /// Who is inside.
    pub node: NodeId,
    /// The step of its entry, and the one that ended the stay or else the number of steps.
    pub steps: Range<usize>,
}

impl Trace {
    /// The stays that overlap, in the order of the entries that made them so.
    pub fn overlaps(&self) -> impl Iterator<Item = Overlap<Stay>> + use<> {
        let mut inside: Vec<Stay> = Vec::new();
        self.stays().into_iter().flat_map(move |entrant| {
            inside.retain(|holder| entrant.steps.start < holder.steps.end);
            inside.push(entrant);
            Overlap::all_among(inside.clone())
        })
    }

    fn stays(&self) -> Vec<Stay> {
        let mut stays = Vec::new();
        let mut open = vec![None; self.processes()];
        for (index, step) in self.steps.iter().enumerate() {
            let open = &mut open[step.node.index()];
            if step.phase == Phase::Inside && open.is_none() {
                *open = Some(stays.len());
                stays.push(Stay { node: step.node, steps: index..self.steps.len() });
            } else if let Some(stay) = open.take_if(|_| step.phase != Phase::Inside) {
                stays[stay].steps.end = index;
            }
        }
        stays
    }
}
