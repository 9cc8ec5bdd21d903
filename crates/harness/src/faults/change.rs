//! The changes that faults are made of.

use mutexlab_core::{NodeId, Phase};

/// Whether a process runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Status {
    /// It takes steps.
    #[default]
    Running,
    /// It has not joined yet.
    Absent,
    /// It has lost its state, and can restart.
    Crashed,
    /// It will not come back.
    Gone,
    /// It takes no step and keeps its state. Messages and timers wait for it.
    Paused,
}

impl Status {
    /// Whether the process has its state, and so can be sent to.
    #[inline]
    pub fn is_up(self) -> bool {
        matches!(self, Self::Running | Self::Paused)
    }
}

crate::spelled_enum! {
    /// A way for a process to get another [`Status`].
    pub enum Transition as "step" {
        /// It stops and loses its state.
        Crash = "crash",
        /// It comes back after a crash, in its initial state.
        Restart = "restart",
        /// It arrives, having been absent.
        Join = "join",
        /// It goes for good. To its peers that looks like a crash.
        Leave = "leave",
        /// It freezes, and stays inside if it was.
        Pause = "pause",
        /// It goes on after a pause.
        Resume = "resume",
    }
}

impl Transition {
    /// Whether this can happen to a process with this status and in this phase.
    pub fn is_allowed(self, status: Status, phase: Phase) -> bool {
        match self {
            Self::Crash => status.is_up(),
            Self::Restart => status == Status::Crashed,
            Self::Join => status == Status::Absent,
            Self::Leave => status == Status::Running && phase == Phase::Idle,
            Self::Pause => status == Status::Running,
            Self::Resume => status == Status::Paused,
        }
    }

    /// The process's status afterwards.
    pub fn leads_to(self) -> Status {
        match self {
            Self::Crash => Status::Crashed,
            Self::Leave => Status::Gone,
            Self::Pause => Status::Paused,
            Self::Restart | Self::Join | Self::Resume => Status::Running,
        }
    }
}

/// The way from one process to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link<N = NodeId> {
    /// The sender.
    pub from: N,
    /// The receiver.
    pub to: N,
}

impl Link {
    /// The way back.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    /// Every link between this many processes.
    pub fn all(processes: usize) -> impl Iterator<Item = Self> + Clone {
        let from = move |from| NodeId::all(processes).map(move |to| Self { from, to });
        NodeId::all(processes).flat_map(from).filter(|link| link.from != link.to)
    }

    /// The links from each of `senders` to each of `receivers`.
    pub fn between(senders: &[NodeId], receivers: &[NodeId]) -> Vec<Self> {
        let links =
            senders.iter().flat_map(|&from| receivers.iter().map(move |&to| Self { from, to }));
        links.filter(|link| link.from != link.to).collect()
    }

    /// The links that a partition into `sides` cuts. A lone side is cut off from all the rest of
    /// the `processes`.
    pub fn across(sides: &[Vec<NodeId>], processes: usize) -> Vec<Self> {
        let mut sides = sides.to_vec();
        if let [lone] = &sides[..] {
            sides.push(NodeId::all(processes).filter(|process| !lone.contains(process)).collect());
        }
        let onwards = |side: usize| Self::between(&sides[side], &sides[side + 1..].concat());
        (0..sides.len()).flat_map(onwards).flat_map(|link| [link, link.reversed()]).collect()
    }
}

/// One change to a process or a link. A fault is one or more of these, and so is its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change<N = NodeId> {
    /// A process stops or goes on.
    Process(N, Transition),
    /// A link begins to lose all that is sent on it. What is on its way still arrives.
    Cut(Link<N>),
    /// A link works again.
    Heal(Link<N>),
}
