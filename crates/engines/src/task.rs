//! What an engine holds until its time comes: messages and tasks.

use std::ops::Range;

use mutexlab_core::{NodeId, Timer};
use mutexlab_harness::Time;
use mutexlab_harness::faults::{Change, Link, Notice};
use mutexlab_harness::monitor::Resource;

use crate::agenda::Rank;

/// Counts how often a process has lost its state. What is meant for one incarnation never reaches
/// the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Incarnation(pub u8);

impl Incarnation {
    /// The address of a message that the network loses.
    pub const NONE: Self = Self(u8::MAX);

    /// The count starts again after 255, by when nothing is left that was meant for the first.
    pub fn next(self) -> Self {
        Self((self.0 + 1) % Self::NONE.0)
    }
}

/// A message's place in its cluster. It may stand for another once the last copy has been taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MessageId(pub u32);

/// A message on its way.
#[derive(Clone, Copy, Debug)]
pub struct Packet {
    pub from: NodeId,
    pub to: NodeId,
    /// How many processes are to get it, from `to` on. One that has an incarnation or a cost has one.
    pub receivers: u32,
    pub resource: Resource,
    pub message: MessageId,
    /// The receiver's when the message was sent, if a fault or a trace concerns the packet.
    pub incarnation: Option<Incarnation>,
    /// Whether its receiver has yet to spend the time that it costs.
    pub is_unpaid: bool,
}

impl Packet {
    #[inline(always)]
    pub fn new(from: NodeId, to: Range<u32>, resource: Resource, message: MessageId) -> Self {
        let (receivers, to) = (to.end - to.start, NodeId::new(to.start as usize));
        Self { from, to, receivers, resource, message, incarnation: None, is_unpaid: false }
    }

    #[inline]
    pub fn receiver_ids(&self) -> Range<u32> {
        self.to.index() as u32..self.to.index() as u32 + self.receivers
    }

    /// Takes away the first `receivers`, and returns a packet for them.
    #[inline(always)]
    pub fn split_off(&mut self, receivers: u32) -> Self {
        let first = Self { receivers, ..*self };
        self.to = NodeId::new((self.to.index() as u32 + receivers) as usize);
        self.receivers -= receivers;
        first
    }

    /// A packet for each receiver, with its arrival if it leaves `now` and takes its own of `delays`.
    #[inline(always)]
    pub fn spread(self, now: Time, delays: &[Time]) -> impl Iterator<Item = (Time, Self)> {
        delays.iter().zip(self.receiver_ids()).map(move |(&delay, to)| {
            (now + delay, Self { to: NodeId::new(to as usize), receivers: 1, ..self })
        })
    }

    pub fn link(&self) -> Link {
        Link { from: self.from, to: self.to }
    }
}

/// Anything other than a message that is due at a process.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub node: NodeId,
    /// The incarnation that is to do it, and that a pause holds it up for. A task with none belongs
    /// to the run, and is done whatever the process's status.
    pub incarnation: Option<Incarnation>,
    pub kind: TaskKind,
}

/// What a task is.
#[derive(Clone, Copy, Debug)]
pub enum TaskKind {
    /// The workload may have a request for the node.
    Request,
    Exit,
    /// The node gives up, if it still waits with the request of this number.
    GiveUp {
        request: u32,
    },
    /// Counts only if the timer has not been set again or cancelled since.
    Timer {
        resource: Resource,
        timer: Timer,
        generation: u32,
    },
    /// The run's duration is over.
    EndLoad,
    /// A fault may be due.
    BeginFault,
    /// A fault is due to end with this change.
    EndFault(Change),
    /// A notice of the failure detector arrives.
    Notice {
        peer: NodeId,
        notice: Notice,
        paid: bool,
    },
    /// A timeout detector looks at the heartbeats from a peer, unless a later look has replaced this.
    CheckHeartbeats {
        peer: NodeId,
        generation: u32,
    },
}

impl Task {
    /// A task that belongs to the run, and is done at `node`.
    #[inline]
    pub fn of_run(node: NodeId, kind: TaskKind) -> Self {
        Self { node, incarnation: None, kind }
    }

    /// At equal times, faults begin and end first. So a fault covers its start and not its end.
    #[inline]
    pub fn rank(&self) -> Rank {
        match self.kind {
            TaskKind::BeginFault | TaskKind::EndFault(_) | TaskKind::EndLoad => Rank::First,
            _ => Rank::Early,
        }
    }
}

/// A task or a message.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Task(Task),
    Packet(Packet),
}
