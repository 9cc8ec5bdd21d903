//! One run of a cluster, advanced in place: for scenarios and random schedules.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem;

use mutexlab_core::{Input, NodeId, Phase, Timer};
use mutexlab_harness::Overlap;
use mutexlab_harness::faults::{FaultState, Link, Notice, Status};
use mutexlab_harness::trace::{Action, Cause, MessageIndex};

use super::cluster::{Cluster, ProcessMisuse, disrupt};
use super::envelope::{Content, Envelope, SentMessage};
use super::inbox::Inbox;
use super::observer::Observer;
use super::rules::Rules;
use super::setup::Setup;
use super::timers::Timers;
use crate::erased::{AnyMessage, AnyProcess, Effects};

/// Where an envelope is: in whose inbox, and at which position.
pub(crate) type InboxPosition = (NodeId, usize);

/// The processes, and all that is in flight between them.
pub(crate) struct World<'a, O> {
    pub setup: &'a Setup,
    pub observer: O,
    faults: FaultState,
    local_states: Vec<AnyProcess>,
    timers: Timers,
    phases: Vec<Phase>,
    inboxes: Vec<Inbox<SentMessage>>,
    sent: usize,
    in_flight: usize,
    effects: Effects,
}

impl<'a> World<'a, ()> {
    /// A cluster that has started, unless that is a misuse.
    pub fn started(setup: &'a Setup, absent: &[NodeId]) -> Option<Self> {
        let mut world = Self::new(setup, absent, ());
        world.start().is_ok().then_some(world)
    }
}

impl<'a, O: Observer> World<'a, O> {
    /// A cluster that has yet to [`start`](Self::start).
    pub fn new(setup: &'a Setup, absent: &[NodeId], observer: O) -> Self {
        let processes = setup.processes();
        Self {
            setup,
            observer,
            faults: FaultState::new(processes, absent),
            local_states: setup.initial.clone(),
            timers: Timers::default(),
            phases: vec![Phase::Idle; processes],
            inboxes: vec![Inbox::default(); processes],
            sent: 0,
            in_flight: 0,
            effects: Effects::default(),
        }
    }

    /// Starts every process that is not absent.
    pub fn start(&mut self) -> Result<(), ProcessMisuse> {
        self.faults.ids().try_for_each(|node| {
            let effects = self.faults.start(node);
            self.carry_out(&effects)
        })
    }

    pub fn processes(&self) -> usize {
        self.local_states.len()
    }

    pub fn is_up(&self, node: NodeId) -> bool {
        self.status(node).is_up()
    }

    /// A copy in which the waiters are to be served: every pause has ended, and so has every cut
    /// unless the faults last.
    pub fn fork<P>(&self, observer: P) -> World<'a, P> {
        let resumed = self.faults.resumed();
        let faults = if self.setup.faults_last { resumed } else { resumed.healed() };
        World { faults, ..self.copy(observer) }
    }

    /// A copy that goes on by itself.
    pub fn copy<P>(&self, observer: P) -> World<'a, P> {
        let Self { setup, sent, in_flight, .. } = *self;
        World {
            setup,
            observer,
            faults: self.faults.clone(),
            local_states: self.local_states.clone(),
            timers: self.timers.clone(),
            phases: self.phases.clone(),
            inboxes: self.inboxes.clone(),
            sent,
            in_flight,
            effects: Effects::default(),
        }
    }

    pub fn timers(&self) -> &Timers {
        &self.timers
    }

    pub fn local_state(&self, node: NodeId) -> &AnyProcess {
        &self.local_states[node.index()]
    }

    pub fn inbox(&self, node: NodeId) -> &Inbox<SentMessage> {
        &self.inboxes[node.index()]
    }

    pub fn is_server(&self, node: NodeId) -> bool {
        self.local_state(node).is_server(self.setup.nodes)
    }

    pub fn is_unsafe(&self) -> bool {
        Overlap::among(self.nodes_that_are(Phase::Inside)).is_some()
    }

    /// The nodes in `phase`. One that is down is idle.
    pub fn nodes_that_are(&self, phase: Phase) -> impl Iterator<Item = NodeId> {
        NodeId::all(self.setup.nodes).filter(move |&node| self.phase(node) == phase)
    }

    pub fn count(&self, phase: Phase) -> usize {
        self.phases.iter().filter(|&&other| other == phase).count()
    }

    /// How many messages and notices are on their way.
    pub fn in_flight(&self) -> usize {
        self.in_flight
    }

    pub fn envelope(&self, (to, position): InboxPosition) -> &Envelope<SentMessage> {
        &self.inbox(to).envelopes()[position]
    }

    /// How many messages were sent before the one at `place`. A notice has no such number.
    pub fn index_of(&self, place: InboxPosition) -> Option<MessageIndex> {
        self.envelope(place).message().map(|sent| sent.index)
    }

    /// How many messages have been sent.
    pub fn sent(&self) -> MessageIndex {
        self.sent
    }

    /// Everything in flight: the notices, and then the messages from the oldest on.
    pub fn oldest_first(&self) -> Vec<InboxPosition> {
        let inbox = |to| (0..self.inbox(to).envelopes().len()).map(move |position| (to, position));
        let mut places: Vec<_> = NodeId::all(self.processes()).flat_map(inbox).collect();
        places.sort_by_key(|&place| self.index_of(place));
        places
    }

    /// The timers that may run out now under the timing assumption.
    pub fn due_timers(&self) -> Vec<(NodeId, Timer)> {
        if self.in_flight > 0 {
            return Vec::new();
        }
        self.timers.due(self.phases.contains(&Phase::Inside))
    }

    /// The same where processes may be paused. To the others such a one is as good as down, with
    /// all that waits for it.
    pub fn due_timers_despite_pauses(&self) -> Vec<(NodeId, Timer)> {
        let is_paused = |node: &NodeId| self.status(*node) == Status::Paused;
        if self.faults.ids().any(|it| !is_paused(&it) && !self.inbox(it).envelopes().is_empty()) {
            return Vec::new();
        }
        let mut timers = self.timers.clone();
        self.faults.ids().filter(is_paused).for_each(|node| timers.cancel_all(node));
        timers.due(self.nodes_that_are(Phase::Inside).any(|node| !is_paused(&node)))
    }

    /// A digest of the state, by which a run notices that it goes round in circles. No verdict
    /// rests on it.
    pub fn fingerprint(&self) -> u64 {
        let inputs = |inbox: &Inbox<SentMessage>| -> Vec<_> {
            inbox.envelopes().iter().map(Envelope::opened).collect()
        };
        let inboxes: Vec<_> = self.inboxes.iter().map(inputs).collect();
        let mut timers = self.timers.clone();
        timers.forget_order();
        BuildHasherDefault::<DefaultHasher>::new().hash_one((&self.local_states, timers, inboxes))
    }

    /// Hands its receiver the envelope at `place`.
    pub(super) fn deliver(&mut self, (to, position): InboxPosition) -> Result<(), ProcessMisuse> {
        let envelope = self.take(to, position);
        match envelope.content {
            Content::Message(SentMessage { index, message }) => {
                self.step(to, &Input::Message(envelope.from, message), Cause::Deliver(index))
            }
            Content::Notice(it) => self.disrupt(Action::Hear(Link { from: envelope.from, to }, it)),
        }
    }

    /// Drops the envelope at `place`.
    pub(super) fn lose(&mut self, (to, position): InboxPosition) {
        if let Content::Message(sent) = self.take(to, position).content {
            self.report(to, Cause::Lose(sent.index));
        }
    }

    /// Tells the observer of something that happened at `node`.
    fn report(&mut self, node: NodeId, cause: Cause) {
        let process = self.is_up(node).then(|| &self.local_states[node.index()]);
        self.observer.stepped(node, cause, process);
    }

    fn take(&mut self, to: NodeId, position: usize) -> Envelope<SentMessage> {
        self.in_flight -= 1;
        self.inboxes[to.index()].remove(position)
    }

    fn step(
        &mut self,
        node: NodeId,
        input: &Input<AnyMessage>,
        cause: Cause,
    ) -> Result<(), ProcessMisuse> {
        let mut effects = mem::take(&mut self.effects);
        let local_state = &mut self.local_states[node.index()];
        let outcome = local_state.step(input, self.phases.len(), &mut effects);
        self.phases[node.index()] = local_state.phase();
        if !effects.timers.is_empty() {
            self.timers.change(node, &effects.timers);
            effects.timers.iter().for_each(|&change| self.observer.timer_changed(node, change));
        }
        for (to, message) in &effects.sent {
            self.observer.sent(node, *to, message);
        }
        self.report(node, cause);
        for (to, message) in effects.sent.drain(..) {
            self.send(node, to, message);
        }
        self.effects = effects;
        outcome.map_err(|misuse| ProcessMisuse { node, misuse })
    }

    fn send(&mut self, from: NodeId, to: NodeId, message: AnyMessage) {
        let index = self.sent;
        self.sent += 1;
        if self.faults.carries(Link { from, to }) {
            self.post(
                to,
                Envelope { from, content: Content::Message(SentMessage { index, message }) },
            );
        } else {
            self.report(to, Cause::Lose(index));
        }
    }

    fn post(&mut self, to: NodeId, envelope: Envelope<SentMessage>) {
        self.observer.in_flight(envelope.from, to);
        self.in_flight += 1;
        self.inboxes[to.index()].push(envelope);
    }
}

impl<O> Rules for World<'_, O> {
    fn nodes(&self) -> usize {
        self.setup.nodes
    }

    fn status(&self, node: NodeId) -> Status {
        self.faults.status(node)
    }

    fn phase(&self, node: NodeId) -> Phase {
        self.phases[node.index()]
    }

    fn faults(&self) -> &FaultState {
        &self.faults
    }
}

impl<O: Observer> Cluster for World<'_, O> {
    type Message = InboxPosition;

    fn disrupt(&mut self, action: Action<InboxPosition>) -> Result<(), ProcessMisuse> {
        let effects = disrupt(&mut self.faults, &action);
        self.carry_out(&effects)
    }

    fn happen(&mut self, node: NodeId, cause: Cause) -> Result<(), ProcessMisuse> {
        match cause.input() {
            Some(input) => return self.step(node, &input, cause),
            None => self.report(node, cause),
        }
        Ok(())
    }

    fn notify(&mut self, link: Link, notice: Notice) {
        self.post(link.to, Envelope { from: link.from, content: Content::Notice(notice) });
    }

    fn reset(&mut self, node: NodeId, cause: Cause) -> Result<(), ProcessMisuse> {
        let outcome = self.local_states[node.index()].crash(&self.setup.initial[node.index()]);
        self.timers.cancel_all(node);
        self.phases[node.index()] = Phase::Idle;
        self.report(node, cause);
        while !self.inbox(node).envelopes().is_empty() {
            self.lose((node, 0));
        }
        outcome.map_err(|misuse| ProcessMisuse { node, misuse })
    }
}
