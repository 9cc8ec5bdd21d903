//! A run as the list of choices that a search made.

use mutexlab_core::{Input, NodeId, Phase, Timer};
use mutexlab_harness::faults::{Change, Link, Notice, Status, Transition};
use mutexlab_harness::trace::Cause;

use super::cluster::{Cluster, ProcessMisuse};
use super::disruption::{Disruption, Side, can_suspect, can_trust, is_exposed, is_split};
use super::envelope::{Envelope, SentMessage};
use super::observer::Observer;
use super::world::{InboxPosition, World};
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
    /// A process crashes or leaves.
    Stop(NodeId, Fault),
    /// A process restarts or joins.
    BringUp(NodeId),
    /// A pause ends that began before the search.
    Resume(NodeId),
    /// A message to this process is lost, as a fault of its own.
    Lose(NodeId, I),
    /// A message to this process is lost with its crashed sender, or in a partition.
    LoseExposed(NodeId, I),
    /// A timer runs out that the timing assumption holds back.
    EarlyTimer(NodeId, Timer),
    Withdraw(NodeId),
    Suspect(Link),
    Trust(Link),
    Split(Side),
    Reunite,
}

impl<I> Action<I> {
    /// The fault that it counts as.
    pub fn fault(&self) -> Option<Fault> {
        Some(match *self {
            Self::Stop(_, fault) => fault,
            Self::Lose(..) => Fault::Loss,
            Self::EarlyTimer(..) => Fault::EarlyTimer,
            Self::Withdraw(_) => Fault::Withdrawal,
            Self::Suspect(_) => Fault::Suspicion,
            Self::Split(_) => Fault::Partition,
            _ => return None,
        })
    }

    /// The same step, with its input in another form.
    pub fn map<J>(self, convert: impl FnOnce(I) -> J) -> Action<J> {
        match self {
            Self::Handle(node, input) => Action::Handle(node, convert(input)),
            Self::Lose(node, input) => Action::Lose(node, convert(input)),
            Self::LoseExposed(node, input) => Action::LoseExposed(node, convert(input)),
            Self::Stop(node, fault) => Action::Stop(node, fault),
            Self::BringUp(node) => Action::BringUp(node),
            Self::Resume(node) => Action::Resume(node),
            Self::EarlyTimer(node, timer) => Action::EarlyTimer(node, timer),
            Self::Withdraw(node) => Action::Withdraw(node),
            Self::Suspect(link) => Action::Suspect(link),
            Self::Trust(link) => Action::Trust(link),
            Self::Split(side) => Action::Split(side),
            Self::Reunite => Action::Reunite,
        }
    }
}

/// The kinds of fault that a run counts as they occur. A join is chosen before the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Crash,
    /// A crash that a restart must follow.
    CrashRecovery,
    Leave,
    Loss,
    Suspicion,
    EarlyTimer,
    Partition,
    Withdrawal,
}

impl Fault {
    pub const ALL: [Self; 8] = [
        Self::Crash,
        Self::CrashRecovery,
        Self::Leave,
        Self::Loss,
        Self::Suspicion,
        Self::EarlyTimer,
        Self::Partition,
        Self::Withdrawal,
    ];
    /// Those by which a process stops.
    pub const STOPS: [Self; 3] = [Self::Crash, Self::CrashRecovery, Self::Leave];

    /// How the process stops, for one of [`STOPS`](Self::STOPS).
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

    /// The same for the oldest such message, whether or not it may arrive now.
    pub fn position_in_flight(&self, to: NodeId, input: &Input<AnyMessage>) -> Option<usize> {
        self.inbox(to).envelopes().iter().position(|it| !it.is_notice() && it.opened() == *input)
    }

    /// Whether the message at this place may be lost as part of an earlier fault.
    pub fn is_exposed(&self, place @ (to, position): InboxPosition) -> bool {
        let link = Link { from: self.envelope(place).from, to };
        is_exposed(self.faults(), link, self.inbox(to).precedes_down(position))
    }

    /// Takes `action`, or returns `None` if a search could not take it now.
    pub fn attempt(&mut self, action: &Action) -> Option<Result<(), ProcessMisuse>> {
        match *action {
            Action::Handle(node, Input::Request) => self.act(node, Phase::Idle, Cause::Request),
            Action::Handle(node, Input::Release) => self.act(node, Phase::Inside, Cause::Release),
            Action::Withdraw(node) => self.act(node, Phase::Waiting, Cause::Withdraw),
            Action::Handle(node, Input::Timer(timer)) => {
                let is_due = self.due_timers_despite_pauses().contains(&(node, timer));
                is_due.then(|| self.happen(node, Cause::Timer(timer)))
            }
            Action::EarlyTimer(node, timer) => {
                let is_running = self.timers().of(node).contains(&timer);
                is_running.then(|| self.happen(node, Cause::Timer(timer)))
            }
            Action::Handle(node, ref input) => {
                self.position_of(node, input).map(|position| self.deliver(node, position))
            }
            Action::Lose(to, ref input) | Action::LoseExposed(to, ref input) => {
                let is_allowed =
                    |&at: &usize| action.fault().is_some() || self.is_exposed((to, at));
                let position = self.position_in_flight(to, input).filter(is_allowed)?;
                self.lose(to, position);
                Some(Ok(()))
            }
            Action::Stop(node, fault) => self.transit(node, fault.transition()),
            Action::BringUp(node) => self.transit(node, transition_up(self.status(node))),
            Action::Resume(node) => self.transit(node, Transition::Resume),
            Action::Suspect(link) => {
                can_suspect(self.faults(), link).then(|| self.hear(link, Notice::Suspect))
            }
            Action::Trust(link) => {
                can_trust(self.faults(), link).then(|| self.hear(link, Notice::Trust))
            }
            Action::Split(side) => {
                (!is_split(self.faults())).then(|| self.disrupt(Disruption::Split(side)))
            }
            Action::Reunite => is_split(self.faults()).then(|| self.disrupt(Disruption::Reunite)),
        }
    }

    /// Takes every step of a run that a search has found from here.
    pub fn follow(&mut self, actions: &[Action]) -> Option<()> {
        actions.iter().try_for_each(|action| self.attempt(action)?.ok())
    }

    fn act(
        &mut self,
        node: NodeId,
        phase: Phase,
        cause: Cause,
    ) -> Option<Result<(), ProcessMisuse>> {
        self.is_running_in(node, phase).then(|| self.happen(node, cause))
    }

    fn transit(&mut self, node: NodeId, how: Transition) -> Option<Result<(), ProcessMisuse>> {
        self.allows(node, how).then(|| self.disrupt(Disruption::Change(Change::Process(node, how))))
    }
}
