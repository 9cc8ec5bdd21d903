//! Whether open arrivals pile up.

use mutexlab_core::NodeId;

use crate::Time;

/// Fewer queued requests in a row than this are never taken for overload, however short the run.
const SHORTEST_OVERLOAD: u32 = 5;

/// The queue of arrivals at each node, and how much of the time any request was pending.
#[derive(Clone)]
pub(super) struct Backlogs {
    nodes: Vec<Backlog>,
    idle: Time,
    /// The latest exit of any node.
    last_exit: Time,
}

/// A node's unbroken run of arrivals that found it busy.
#[derive(Clone, Copy, Default)]
struct Backlog {
    last_exit: Time,
    since: Time,
    requests: u32,
    /// The longest that one of them queued, and when it was issued.
    peak: (Time, Time),
}

impl Backlogs {
    pub fn new(nodes: usize) -> Self {
        Self { nodes: vec![Backlog::default(); nodes], idle: Time::ZERO, last_exit: Time::ZERO }
    }

    /// `alone` says that no other request was pending.
    pub fn request(&mut self, node: NodeId, arose: Time, alone: bool, now: Time) {
        if alone {
            self.idle += now - self.last_exit;
        }
        let backlog = &mut self.nodes[node.index()];
        if arose < backlog.last_exit {
            backlog.requests += 1;
            backlog.peak = backlog.peak.max((now - arose, now));
        } else {
            *backlog = Backlog { since: arose, last_exit: backlog.last_exit, ..Backlog::default() };
        }
    }

    pub fn exit(&mut self, node: NodeId, now: Time) {
        self.nodes[node.index()].last_exit = now;
        self.last_exit = now;
    }

    /// Whether some node's queue never emptied in the second half of a run that ended at `end`, and
    /// was still growing. One that only drains what the last fault, at `calm_since`, left is not.
    pub fn is_growing(&self, calm_since: Time, end: Time) -> bool {
        // After a late fault, too little of the run is left to tell growth from chance.
        if calm_since * 2 > end {
            return false;
        }
        self.nodes.iter().any(|&Backlog { since, requests, peak: (_, peak_at), .. }| {
            let grew_late = peak_at * 2 > since.max(calm_since) + end;
            requests >= SHORTEST_OVERLOAD && since * 2 < end && grew_late
        })
    }

    /// Whether some request was pending for nine tenths of the time, as one is near capacity.
    pub fn was_rarely_idle(&self, end: Time) -> bool {
        self.idle * 10 < end
    }
}
