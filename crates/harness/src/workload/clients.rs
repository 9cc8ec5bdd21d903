//! The nodes that request.

use mutexlab_core::{NodeId, Phase};

use super::draws::Draws;
use crate::Time;
use crate::faults::Status;

/// A time at which an engine must ask the workload whether a node has a [request](super::Workload::request).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wake {
    /// Which node.
    pub node: NodeId,
    /// When. If this is past, ask at once.
    pub at: Time,
}

/// The nodes that request, and what every kind of load needs to know of them.
#[derive(Clone)]
pub(super) struct Clients {
    pub all: Vec<Client>,
    /// How many of them could ask now.
    pub ready: usize,
    pub draws: Draws,
    pub wakes: Vec<Wake>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Client {
    /// When it will next ask, if it thinks between its requests.
    pub due: Time,
    pub requests: u32,
    pub phase: Phase,
    pub status: Status,
    /// Whether its latest request was withdrawn, and it has not gone down since.
    pub has_given_up: bool,
}

impl Client {
    #[inline]
    pub fn is_ready(self) -> bool {
        self.phase == Phase::Idle && self.status == Status::Running
    }
}

impl Clients {
    #[inline]
    pub fn get(&self, node: NodeId) -> Client {
        self.all[node.index()]
    }

    #[inline]
    pub fn update(&mut self, node: NodeId, change: impl FnOnce(&mut Client)) {
        let client = &mut self.all[node.index()];
        self.ready -= usize::from(client.is_ready());
        change(client);
        self.ready += usize::from(client.is_ready());
    }

    /// Draws, by their demand, one of the nodes that `fit`.
    pub fn draw(&mut self, fit: impl Fn(Client) -> bool) -> Option<NodeId> {
        self.draws.node(|node| fit(self.all[node.index()]))
    }
}
