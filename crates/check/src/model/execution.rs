//! A run as the list of choices that a search made.

use mutexlab_core::{Input, NodeId, Phase};
use mutexlab_harness::faults::{Change, Status, Transition};
use mutexlab_harness::trace::Cause;

use super::cluster::{Cluster, ProcessMisuse};
use super::envelope::{Envelope, SentMessage};
use super::observer::Observer;
use super::world::World;
use crate::erased::AnyMessage;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Execution {
    /// The processes that start absent.
    pub absent: Vec<NodeId>,
    pub actions: Vec<Action>,
}

/// A step that a search may take. A packed search holds an input as its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action<I = Input<AnyMessage>> {
    /// A process gets a request, a release, a message, a notice or a timeout.
    Handle(NodeId, I),
    Stop(NodeId, Fault),
    /// A process restarts or joins.
    BringUp(NodeId),
}

impl Action {
    /// Where it happens.
    pub fn node(&self) -> NodeId {
        let (Self::Handle(node, _) | Self::Stop(node, _) | Self::BringUp(node)) = *self;
        node
    }
}

/// A way for a process to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Crash,
    /// A crash that a restart must follow.
    CrashRecovery,
    Leave,
}

impl Fault {
    pub fn transition(self) -> Transition {
        if self == Self::Leave { Transition::Leave } else { Transition::Crash }
    }
}

/// How a process with this `status` comes up.
pub(crate) fn transition_up(status: Status) -> Transition {
    if status == Status::Absent { Transition::Join } else { Transition::Restart }
}

impl<O: Observer> World<'_, O> {
    /// Where in the inbox of `to` the envelope is that `input` comes from, if it may arrive now.
    pub fn position_of(&self, to: NodeId, input: &Input<AnyMessage>) -> Option<usize> {
        self.find_arrival(to, |envelope: &Envelope<SentMessage>| envelope.opened() == *input)
    }

    /// Takes `action`, or returns `None` if a search could not take it now.
    pub fn attempt(&mut self, action: &Action) -> Option<Result<(), ProcessMisuse>> {
        let node = action.node();
        let is = |phase| self.is_running_in(node, phase);
        let transition = match *action {
            Action::Handle(_, Input::Request) => {
                return is(Phase::Idle).then(|| self.happen(node, Cause::Request));
            }
            Action::Handle(_, Input::Release) => {
                return is(Phase::Inside).then(|| self.happen(node, Cause::Release));
            }
            Action::Handle(_, Input::Timer(timer)) => {
                let is_due = self.due_timers().contains(&(node, timer));
                return is_due.then(|| self.happen(node, Cause::Timer(timer)));
            }
            Action::Handle(_, ref input) => {
                return self.position_of(node, input).map(|position| self.deliver(node, position));
            }
            Action::Stop(_, fault) => fault.transition(),
            Action::BringUp(_) => transition_up(self.status(node)),
        };
        self.allows(node, transition).then(|| self.apply(Change::Process(node, transition)))
    }
}
