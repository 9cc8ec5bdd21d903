//! For how long one node goes unserved, from a request until it next enters or stops.
//!
//! It is unserved for the longer of two times: its wait beyond the control's longest wait, and the
//! part of its wait in which the lock stood idle for longer than it ever did in the control. The
//! first shows a node that is shut out of a lock that serves others. The second shows an outage of a
//! lock that is unfair, whose longest wait may be the whole run.
//!
//! To give up serves nobody. So the waits of withdrawn requests add up, and a node that is unserved
//! stays so between two requests.

use std::ops::Range;

use super::Control;
use crate::Time;

/// The requests of one node since it last entered.
#[derive(Clone, Copy, Default)]
pub(super) struct Spell {
    pub began: Time,
    /// The longest part of its wait in which the lock stood idle.
    pub longest_idle: Time,
    wait: Excess,
    idle: Excess,
    /// When the vacancy began that `idle` has last waited through.
    vacancy: Time,
}

/// A wait, and the running time that has passed since it exceeded what is ordinary.
#[derive(Clone, Copy, Default)]
struct Excess {
    waited: Time,
    unserved: Time,
}

/// A stretch of time in which nothing changed for the node.
pub(super) struct Stretch {
    pub during: Range<Time>,
    pub is_waiting: bool,
    pub is_running: bool,
    /// Since when no running node has been inside its lock, if none is at the end.
    pub vacant_since: Option<Time>,
}

impl Excess {
    fn add(&mut self, length: Time, stretch: &Stretch, ordinary: Time) {
        self.waited += if stretch.is_waiting { length } else { Time::ZERO };
        let excess = self.waited - ordinary.min(self.waited);
        if stretch.is_running && excess > Time::ZERO {
            self.unserved += if stretch.is_waiting { length.min(excess) } else { length };
        }
    }
}

impl Spell {
    pub fn new(began: Time) -> Self {
        Self { began, ..Self::default() }
    }

    pub fn add(&mut self, stretch: &Stretch, control: &Control) {
        let Range { start, end } = stretch.during;
        self.wait.add(end - start, stretch, control.longest_wait);
        if let Some(since) = stretch.vacant_since {
            if std::mem::replace(&mut self.vacancy, since) != since {
                self.idle.waited = Time::ZERO;
            }
            self.idle.add(end - start.max(since), stretch, control.longest_idle);
            self.longest_idle = self.longest_idle.max(self.idle.waited);
        }
    }

    pub fn waited(&self) -> Time {
        self.wait.waited
    }

    pub fn unserved(&self) -> Time {
        self.wait.unserved.max(self.idle.unserved)
    }
}
