//! Requests in the total order of Lamport's clocks.

use std::collections::VecDeque;
use std::fmt;

use mutexlab_core::NodeId;
use serde::{Deserialize, Serialize};

/// A request with its stamp. The lower stamp goes first, and the lower id breaks a tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stamped {
    /// The requester's clock when it asked.
    pub stamp: u64,
    /// The requester.
    pub node: NodeId,
}

/// `(stamp, node)`, as the papers write it.
impl fmt::Debug for Stamped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.stamp, self.node)
    }
}

/// Requests, kept in order of priority.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct RequestQueue(VecDeque<Stamped>);

impl RequestQueue {
    /// Puts `request` in its place.
    pub fn insert(&mut self, request: Stamped) {
        // A new request is most often the latest.
        if self.0.back().is_none_or(|&last| last < request) {
            self.0.push_back(request);
        } else {
            self.0.insert(self.0.partition_point(|&earlier| earlier < request), request);
        }
    }

    /// The request that goes first.
    pub fn head(&self) -> Option<Stamped> {
        self.0.front().copied()
    }

    /// Removes and returns the request that goes first.
    pub fn pop(&mut self) -> Option<Stamped> {
        self.0.pop_front()
    }

    /// Removes the earliest request of `node`, if it has one here.
    pub fn remove(&mut self, node: NodeId) {
        if let Some(place) = self.0.iter().position(|request| request.node == node) {
            self.0.remove(place);
        }
    }

    /// Empties the queue, and returns what it held, in order.
    pub fn take(&mut self) -> impl Iterator<Item = Stamped> + use<> {
        // It will most likely fill up as far again.
        let room = VecDeque::with_capacity(self.0.len());
        std::mem::replace(&mut self.0, room).into_iter()
    }
}

impl fmt::Debug for RequestQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
