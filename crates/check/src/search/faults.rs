//! The steps by which faults begin, go on and end in a packed state.

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::faults::{Change, Link, Notice, Status, Transition};
use mutexlab_harness::trace::Cause;

use super::space::{Edge, Space};
use crate::model::{
    Cluster, Disruption, Fault, ProcessMisuse, Side, can_suspect, can_trust, is_disrupted,
    is_exposed, is_split, links, transition_up,
};
use crate::packed::{Memo, Word, faults_word, timers_word};

impl Space<'_> {
    /// Calls `visit` with each state that a fault, or a step of its course, leads to.
    pub fn fault_steps(
        &self,
        memo: &mut Memo,
        state: &[Word],
        next: &mut [Word],
        visit: &mut dyn FnMut(Edge, Option<&[Word]>),
    ) {
        let mut steps = Steps { space: self, memo, state, next, visit };
        steps.stops_and_returns();
        if self.has_faults() {
            steps.losses();
            steps.early_timers();
            steps.withdrawals();
        }
        if self.can_be_disrupted() {
            steps.suspicions_and_partitions();
        }
    }

    /// Whether a partition or a suspicion has yet to end in `state`.
    pub fn is_disrupted(&self, memo: &mut Memo, state: &[Word]) -> bool {
        self.can_be_disrupted() && is_disrupted(&memo.faults(state))
    }

    fn can_be_disrupted(&self) -> bool {
        self.scope.faults.suspicions + self.scope.faults.partitions > 0 || self.is_resumed()
    }
}

/// The steps that lead on from one state.
struct Steps<'a, 'b> {
    space: &'a Space<'a>,
    memo: &'a mut Memo<'b>,
    state: &'a [Word],
    next: &'a mut [Word],
    visit: &'a mut dyn FnMut(Edge, Option<&[Word]>),
}

impl Steps<'_, '_> {
    fn has_left(&self, fault: Fault) -> bool {
        self.state[faults_word(self.state)].faults_left(fault) > 0
    }

    fn processes(&self) -> impl Iterator<Item = NodeId> + use<> {
        NodeId::all(self.space.processes())
    }

    fn take(&mut self, edge: Edge, step: impl FnOnce(&mut Packed) -> Result<(), ProcessMisuse>) {
        self.next.copy_from_slice(self.state);
        if let Some(fault) = edge.fault() {
            let word = &mut self.next[faults_word(self.state)];
            *word = word.with_faults_left(fault, word.faults_left(fault) - 1);
        }
        let outcome = step(&mut Packed { space: self.space, memo: self.memo, state: self.next });
        (self.visit)(edge, outcome.is_ok().then_some(self.next));
    }

    fn stops_and_returns(&mut self) {
        let (victims, nodes) = (self.space.scope.faults.victims, self.space.setup.nodes);
        for node in self.processes() {
            let word = self.state[node.index()];
            let allows = |it: Transition| it.is_allowed(word.status(), word.phase());
            let up = transition_up(word.status());
            if allows(up) {
                self.take(Edge::BringUp(node), |it| it.transit(node, up, Status::Running));
            }
            if allows(Transition::Resume) {
                let resume =
                    |it: &mut Packed| it.transit(node, Transition::Resume, Status::Running);
                self.take(Edge::Resume(node), resume);
            }
            for fault in Fault::STOPS {
                let is_server = || self.memo.tables().is_server(word.local_state(), nodes);
                if self.has_left(fault)
                    && allows(fault.transition())
                    && victims.include(node, nodes, is_server)
                {
                    let returns = fault == Fault::CrashRecovery;
                    let status = if returns { Status::Crashed } else { Status::Gone };
                    self.take(Edge::Stop(node, fault), |it| {
                        it.transit(node, fault.transition(), status)
                    });
                }
            }
        }
    }

    /// To lose a message when it could arrive is as good as to lose it at any time before.
    fn losses(&mut self) {
        let (faults, can_lose) = (self.memo.faults(self.state), self.has_left(Fault::Loss));
        for to in self.processes() {
            let word = self.state[to.index()];
            for index in self.memo.arrivals(word.inbox()) {
                let arrival = self.memo.arrival(index);
                let link = Link { from: arrival.from, to };
                let edge = match is_exposed(&faults, link, arrival.precedes_down) {
                    _ if arrival.is_notice => continue,
                    true => Edge::LoseExposed(to, arrival.input),
                    false if can_lose => Edge::Lose(to, arrival.input),
                    false => continue,
                };
                self.take(edge, |it| {
                    it.state[to.index()] = word.with_inbox(arrival.rest);
                    Ok(())
                });
            }
        }
    }

    fn early_timers(&mut self) {
        if !self.has_left(Fault::EarlyTimer) {
            return;
        }
        let words = &self.state[..self.space.processes()];
        let timers = self.memo.tables().timers(self.state[timers_word(self.state)]).clone();
        let due = match words.iter().all(|word| word.inbox() == 0) {
            true => timers.due(words.iter().any(|word| word.is(Phase::Inside))),
            false => Vec::new(),
        };
        for (node, timer) in timers.running().iter().map(|it| (it.node, it.timer)) {
            if !due.contains(&(node, timer)) && words[node.index()].has(Status::Running) {
                self.take(Edge::EarlyTimer(node, timer), |it| it.happen(node, Cause::Timer(timer)));
            }
        }
    }

    fn withdrawals(&mut self) {
        for node in self.processes() {
            let word = self.state[node.index()];
            if self.has_left(Fault::Withdrawal)
                && word.is(Phase::Waiting)
                && word.has(Status::Running)
            {
                self.take(Edge::Withdraw(node), |it| it.happen(node, Cause::Withdraw));
            }
        }
    }

    fn suspicions_and_partitions(&mut self) {
        let (faults, processes) = (self.memo.faults(self.state), self.space.processes());
        for link in links(processes) {
            let hear = |notice| Disruption::Hear(link, notice);
            if can_trust(&faults, link) {
                self.take(Edge::Trust(link), |it| it.disrupt(hear(Notice::Trust)));
            } else if self.has_left(Fault::Suspicion) && can_suspect(&faults, link) {
                self.take(Edge::Suspect(link), |it| it.disrupt(hear(Notice::Suspect)));
            }
        }
        if is_split(&faults) {
            self.take(Edge::Reunite, |it| it.disrupt(Disruption::Reunite));
        } else if self.has_left(Fault::Partition) {
            for side in Side::all(processes) {
                self.take(Edge::Split(side), |it| it.disrupt(Disruption::Split(side)));
            }
        }
    }
}

/// A packed state that is being changed by a start or a fault.
pub(super) struct Packed<'a, 'b> {
    pub space: &'a Space<'a>,
    pub memo: &'a mut Memo<'b>,
    pub state: &'a mut [Word],
}

impl Packed<'_, '_> {
    /// A process whose `status` is `Gone` will not come back, even if it has crashed.
    fn transit(
        &mut self,
        node: NodeId,
        how: Transition,
        status: Status,
    ) -> Result<(), ProcessMisuse> {
        self.disrupt(Disruption::Change(Change::Process(node, how)))?;
        let word = &mut self.state[node.index()];
        // What it has saved and what it would have requested no longer tell states apart.
        let kept = if status == Status::Gone { self.space.fresh[node.index()] } else { *word };
        *word = kept.with_status(status);
        Ok(())
    }

    fn disrupt(&mut self, disruption: Disruption) -> Result<(), ProcessMisuse> {
        let effects = self.memo.disrupt(self.state, disruption);
        self.carry_out(&effects)
    }
}

impl Cluster for Packed<'_, '_> {
    fn happen(&mut self, node: NodeId, cause: Cause) -> Result<(), ProcessMisuse> {
        let Some(input) = cause.input() else { return Ok(()) };
        let input = self.memo.input_id(input);
        self.memo.step(self.state, node, input)
    }

    fn notify(&mut self, link: Link, notice: Notice) {
        self.memo.notify(self.state, link, notice);
    }

    fn reset(&mut self, node: NodeId, _: Cause) -> Result<(), ProcessMisuse> {
        self.memo.crash(self.state, node, self.space.fresh[node.index()])
    }
}
