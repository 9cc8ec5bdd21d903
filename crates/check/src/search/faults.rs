//! The steps by which faults begin, go on and end in a packed state.

use std::sync::Arc;

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::faults::{Change, FaultState, Link, Status};
use mutexlab_harness::trace::Action;

use super::space::{Edge, Space};
use crate::fault::Fault;
use crate::model::{Cluster, Rules, is_disrupted, is_exposed};
use crate::packed::{Memo, Packed, Word, faults_word, timers_word};

impl Space<'_> {
    /// Calls `visit` with each state that a fault, or a step of its course, leads to.
    pub fn fault_steps(
        &self,
        memo: &mut Memo,
        state: &[Word],
        next: &mut [Word],
        visit: &mut dyn FnMut(Edge, Option<&[Word]>),
    ) {
        let faults = memo.faults.state(state);
        let mut steps = Steps { space: self, faults, memo, state, next, visit };
        self.transitions.iter().for_each(|&edge| steps.offer(edge));
        if self.has_faults() {
            steps.losses();
            steps.early_timers();
        }
        self.disruptions.iter().for_each(|&edge| steps.offer(edge));
    }

    /// Whether a partition or a suspicion has yet to end in `state`.
    pub fn is_disrupted(&self, memo: &mut Memo, state: &[Word]) -> bool {
        !self.disruptions.is_empty() && is_disrupted(&memo.faults.state(state))
    }
}

/// The steps that lead on from one state.
struct Steps<'a, 'b> {
    space: &'a Space<'a>,
    faults: Arc<FaultState>,
    memo: &'a mut Memo<'b>,
    state: &'a [Word],
    next: &'a mut [Word],
    visit: &'a mut dyn FnMut(Edge, Option<&[Word]>),
}

impl Rules for Steps<'_, '_> {
    fn nodes(&self) -> usize {
        self.space.setup.nodes
    }

    /// A process that is `Gone` will not come back, even if it has crashed.
    fn status(&self, node: NodeId) -> Status {
        self.state[node.index()].status()
    }

    fn phase(&self, node: NodeId) -> Phase {
        self.state[node.index()].phase()
    }

    fn faults(&self) -> &FaultState {
        &self.faults
    }
}

impl Steps<'_, '_> {
    fn has_left(&self, fault: Fault) -> bool {
        self.state[faults_word(self.state)].faults_left(fault) > 0
    }

    /// Begins the next state, in which the fault of `edge` is spent.
    fn charge(&mut self, edge: Edge) {
        self.next.copy_from_slice(self.state);
        if let Some(fault) = edge.fault {
            let word = &mut self.next[faults_word(self.state)];
            *word = word.with_faults_left(fault, word.faults_left(fault) - 1);
        }
    }

    #[inline]
    fn offer(&mut self, edge: Edge) {
        if edge.fault.is_none_or(|it| self.has_left(it))
            && self.offers(&edge.action)
            && self.is_aimed(edge)
        {
            self.take(edge);
        }
    }

    /// Whether a process that `edge` stops is one of the victims.
    fn is_aimed(&self, edge: Edge) -> bool {
        let (Action::Change(Change::Process(node, _)), Some(_)) = (edge.action, edge.fault) else {
            return true;
        };
        let (local_state, nodes) = (self.state[node.index()].local_state(), self.nodes());
        let is_server = || self.memo.tables().is_server(local_state, nodes);
        self.space.scope.faults.victims.include(node, nodes, is_server)
    }

    fn take(&mut self, edge: Edge) {
        self.charge(edge);
        let fresh = &self.space.fresh[..];
        let outcome = Packed { fresh, memo: self.memo, state: self.next }.act(edge.action);
        if let Action::Change(Change::Process(node, how)) = edge.action {
            let word = &mut self.next[node.index()];
            *word = match edge.fault {
                // What it has saved and what it would have requested no longer tell states apart.
                Some(Fault::Crash | Fault::Leave) => fresh[node.index()].with_status(Status::Gone),
                _ => word.with_status(how.leads_to()),
            };
        }
        (self.visit)(edge, outcome.is_ok().then_some(self.next));
    }

    /// To lose a message when it could arrive is as good as to lose it at any time before.
    fn losses(&mut self) {
        for to in NodeId::all(self.space.processes()) {
            let word = self.state[to.index()];
            for index in self.memo.arrivals(word.inbox()) {
                let arrival = self.memo.arrival(index);
                let link = Link { from: arrival.from, to };
                let fault =
                    (!is_exposed(&self.faults, link, arrival.precedes_down)).then_some(Fault::Loss);
                if !arrival.is_notice && fault.is_none_or(|it| self.has_left(it)) {
                    let edge = Edge { action: Action::Lose((to, arrival.input)), fault };
                    self.charge(edge);
                    self.next[to.index()] = word.with_inbox(arrival.rest);
                    (self.visit)(edge, Some(self.next));
                }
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
        for running in timers.running().iter().filter(|it| !due.contains(&(it.node, it.timer))) {
            let action = Action::Timer(running.node, running.timer);
            self.offer(Edge { action, fault: Some(Fault::EarlyTimer) });
        }
    }
}
