//! What a fault does to processes and links, written once.
//!
//! The engines, the checker and scenarios each hold a [`FaultState`] and carry out the [`Effect`]s
//! that it returns. They differ only in who picks the next step: a clock, a search or a script.

mod change;
#[cfg(test)]
mod tests;

pub use change::{Change, Link, Status, Transition};
use mutexlab_core::NodeId;

use crate::cause::Cause;

/// What the failure detector tells one process about a peer.
///
/// `Down` and `Up` travel on the link from that peer. They are never lost, and they neither
/// overtake a message nor are overtaken. `Suspect` and `Trust` arise at the process itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Notice {
    /// The peer has crashed or left.
    Down,
    /// The peer has restarted or joined.
    Up,
    /// The peer has been silent for too long, whether it is alive or not.
    Suspect,
    /// The suspicion is withdrawn.
    Trust,
}

/// What the holder of the processes and the messages must do, in the order given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The process loses its state, its timers, its request and all that is on its way to it.
    /// What it has sent still arrives.
    Reset(NodeId, Cause),
    /// This happens at the process. Its algorithm takes a step if the cause has an input.
    Step(NodeId, Cause),
    /// A notice about the link's sender sets out for its receiver.
    Notify(Link, Notice),
}

/// Which processes run, which links are cut, and what each process has been told of each peer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FaultState {
    statuses: Vec<Status>,
    /// By sender, and then by receiver.
    cuts: Vec<bool>,
    /// What each link's receiver knows of its sender, in the same order.
    views: Vec<View>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct View {
    reported_down: bool,
    suspected: bool,
    /// How many notices of the peer's return are still on their way.
    unheard_returns: u8,
}

impl View {
    fn seems_down(self) -> bool {
        self.reported_down || self.suspected
    }
}

impl FaultState {
    /// A cluster of `processes` that has yet to [`start`](Self::start), without those `absent`.
    pub fn new(processes: usize, absent: &[NodeId]) -> Self {
        let mut statuses = vec![Status::Running; processes];
        absent.iter().for_each(|process| statuses[process.index()] = Status::Absent);
        let links = processes * processes;
        Self { statuses, cuts: vec![false; links], views: vec![View::default(); links] }
    }

    /// Whether `process` runs, is paused or is down.
    #[inline]
    pub fn status(&self, process: NodeId) -> Status {
        self.statuses[process.index()]
    }

    /// Whether `link` loses all that is sent on it.
    #[inline]
    pub fn is_cut(&self, link: Link) -> bool {
        self.cuts[self.index(link)]
    }

    /// The links that are cut.
    pub fn cuts(&self) -> impl Iterator<Item = Link> {
        Link::all(self.statuses.len()).filter(|&link| self.is_cut(link))
    }

    /// Whether a message that is sent on `link` now sets out. Otherwise it is lost.
    #[inline]
    pub fn carries(&self, link: Link) -> bool {
        self.status(link.to).is_up() && !self.is_cut(link) && !self.awaits_return(link.reversed())
    }

    /// Whether the link's receiver has yet to hear that its sender is back. Until then it writes
    /// to a connection that the restart has broken.
    #[inline]
    pub fn awaits_return(&self, link: Link) -> bool {
        self.views[self.index(link)].unheard_returns > 0
    }

    /// Whether the link's receiver suspects its sender.
    pub fn is_suspected(&self, link: Link) -> bool {
        self.views[self.index(link)].suspected
    }

    /// Begins the run for `process`.
    pub fn start(&mut self, process: NodeId) -> Vec<Effect> {
        match self.status(process) {
            Status::Absent => vec![Effect::Step(process, Cause::Absent)],
            _ => self.boot(process, Cause::Start),
        }
    }

    /// Makes `change`, which must be one that the process's status [allows](Transition::is_allowed).
    pub fn apply(&mut self, change: Change) -> Vec<Effect> {
        match change {
            Change::Process(process, transition) => self.transit(process, transition),
            Change::Cut(link) => self.set_cut(link, true, Cause::Cut(link.to)),
            Change::Heal(link) => self.set_cut(link, false, Cause::Heal(link.to)),
        }
    }

    /// The link's receiver takes in a notice about its sender. Its algorithm takes a step only if
    /// that changes what it believes, so `on_peer_down` and `on_peer_up` always alternate.
    pub fn hear(&mut self, link: Link, notice: Notice) -> Option<Cause> {
        let index = self.index(link);
        let view = &mut self.views[index];
        let seemed_down = view.seems_down();
        match notice {
            Notice::Down => view.reported_down = true,
            Notice::Up => {
                *view = View { unheard_returns: view.unheard_returns - 1, ..View::default() }
            }
            Notice::Suspect => view.suspected = true,
            Notice::Trust => view.suspected = false,
        }
        match (seemed_down, view.seems_down()) {
            (false, true) => Some(Cause::PeerDown(link.from)),
            (true, false) => Some(Cause::PeerUp(link.from)),
            _ => None,
        }
    }

    /// The same state with every pause ended.
    #[must_use]
    pub fn resumed(&self) -> Self {
        let resumed = |&status| if status == Status::Paused { Status::Running } else { status };
        Self { statuses: self.statuses.iter().map(resumed).collect(), ..self.clone() }
    }

    /// The same state with every cut ended.
    #[must_use]
    pub fn healed(self) -> Self {
        Self { cuts: vec![false; self.cuts.len()], ..self }
    }

    fn transit(&mut self, process: NodeId, transition: Transition) -> Vec<Effect> {
        self.statuses[process.index()] = transition.leads_to();
        match transition {
            Transition::Crash => self.go_down(process, Cause::Crash),
            Transition::Leave => self.go_down(process, Cause::Leave),
            Transition::Restart => self.come_up(process, Cause::Restart),
            Transition::Join => self.come_up(process, Cause::Join),
            Transition::Pause => vec![Effect::Step(process, Cause::Pause)],
            Transition::Resume => vec![Effect::Step(process, Cause::Resume)],
        }
    }

    fn go_down(&mut self, process: NodeId, cause: Cause) -> Vec<Effect> {
        for from in self.ids() {
            let index = self.index(Link { from, to: process });
            self.views[index] = View::default();
        }
        let notices = self.links_to_live_peers(process).map(|it| Effect::Notify(it, Notice::Down));
        [Effect::Reset(process, cause)].into_iter().chain(notices).collect()
    }

    /// The notices go ahead of all that the process now sends.
    fn come_up(&mut self, process: NodeId, cause: Cause) -> Vec<Effect> {
        let mut effects = Vec::new();
        for link in Vec::from_iter(self.links_to_live_peers(process)) {
            let index = self.index(link);
            self.views[index].unheard_returns += 1;
            effects.push(Effect::Notify(link, Notice::Up));
        }
        effects.extend(self.boot(process, cause));
        effects
    }

    /// A process that starts hears at once which peers are down.
    fn boot(&mut self, process: NodeId, cause: Cause) -> Vec<Effect> {
        let mut effects = vec![Effect::Step(process, cause)];
        for from in self.ids() {
            if !self.status(from).is_up() {
                let told = self.hear(Link { from, to: process }, Notice::Down);
                effects.extend(told.map(|cause| Effect::Step(process, cause)));
            }
        }
        effects
    }

    fn set_cut(&mut self, link: Link, is_cut: bool, cause: Cause) -> Vec<Effect> {
        let index = self.index(link);
        let changes = std::mem::replace(&mut self.cuts[index], is_cut) != is_cut;
        Vec::from_iter(changes.then_some(Effect::Step(link.from, cause)))
    }

    fn links_to_live_peers(&self, from: NodeId) -> impl Iterator<Item = Link> {
        let peers = self.ids().filter(move |&to| to != from && self.status(to).is_up());
        peers.map(move |to| Link { from, to })
    }

    /// Every process.
    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        NodeId::all(self.statuses.len())
    }

    #[inline]
    fn index(&self, link: Link) -> usize {
        link.from.index() * self.statuses.len() + link.to.index()
    }
}
