//! Which column of a log holds what.

use crate::read::time::Unit;

pub(super) struct Columns {
    /// Empty if the file is one node's.
    pub node: Vec<usize>,
    pub resource: Option<usize>,
    /// In a log with no `resource`, a column that may have been meant as that.
    pub perhaps_resource: Option<usize>,
    /// The day, if the times stand apart from it.
    pub date: Option<usize>,
    /// Whether the lock was taken.
    pub outcome: Option<usize>,
    pub layout: Layout,
}

pub(super) enum Layout {
    /// A row for each event.
    Events { event: usize, stamp: Stamp },
    /// A row for each critical section.
    Sections(Sections),
}

#[derive(Clone, Copy)]
pub(super) struct Sections {
    pub request: Stamp,
    pub enter: Stamp,
    pub exit: Stamp,
    /// Lengths of time, which stand in for a missing request, entry or exit.
    pub waited: Option<Times>,
    pub held: Option<Times>,
}

/// The columns that say when an event happened.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stamp {
    pub times: Option<Times>,
    pub vector_clock: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Times {
    pub column: usize,
    pub unit: Unit,
}

impl Stamp {
    pub fn exists(self) -> bool {
        self != Self::default()
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }
}

impl Columns {
    /// The columns that hold times, or lengths of time.
    pub fn times(&self) -> Vec<usize> {
        let times = match self.layout {
            Layout::Events { stamp, .. } => vec![stamp.times],
            Layout::Sections(it) => {
                vec![it.request.times, it.enter.times, it.exit.times, it.waited, it.held]
            }
        };
        times.into_iter().flatten().map(|times| times.column).collect()
    }
}
