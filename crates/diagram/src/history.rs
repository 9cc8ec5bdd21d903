//! What a trace implies, worked out once for the words and the pictures.

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::trace::{Cause, Step, Trace};

use super::journey::{Journey, journeys};
use super::status::{Status, statuses};
use super::timers::{Countdown, End, countdowns};

pub(super) struct History<'a> {
    pub trace: &'a Trace,
    /// One for each message.
    pub journeys: Vec<Journey>,
    /// One for each step: that of its process afterwards.
    pub statuses: Vec<Status>,
    pub countdowns: Vec<Countdown>,
    /// How many steps at the head of the trace only set the run up.
    pub set_up: usize,
    /// The steps of each process.
    own_steps: Vec<Vec<usize>>,
    /// For each step, the countdowns that it starts or ends.
    timers_at: Vec<Vec<usize>>,
}

/// Why a process hears that a peer is down while the peer is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alarm {
    /// The detector is wrong.
    False,
    /// The peer was down, and came back before the notice arrived.
    Late,
}

impl<'a> History<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        let mut own_steps = vec![Vec::new(); trace.processes()];
        for (index, step) in trace.steps.iter().enumerate() {
            own_steps[step.node.index()].push(index);
        }
        let countdowns = countdowns(trace);
        let mut timers_at = vec![Vec::new(); trace.steps.len() + 1];
        for (index, countdown) in countdowns.iter().enumerate() {
            timers_at[countdown.steps.start].push(index);
            timers_at[countdown.steps.end].push(index);
        }
        let (journeys, statuses, set_up) = (journeys(trace), statuses(trace), set_up_steps(trace));
        Self { trace, journeys, statuses, countdowns, set_up, own_steps, timers_at }
    }

    pub fn processes(&self) -> impl Iterator<Item = NodeId> + Clone + use<> {
        (0..self.own_steps.len()).map(NodeId::new)
    }

    /// The steps of `node` before the step `end`, the latest first.
    pub fn steps_before(&self, node: NodeId, end: usize) -> impl Iterator<Item = usize> {
        let own = &self.own_steps[node.index()];
        own[..own.partition_point(|&step| step < end)].iter().rev().copied()
    }

    /// The step that the same process took before this one.
    pub fn previous(&self, step: usize) -> Option<usize> {
        self.steps_before(self.trace.steps[step].node, step).next()
    }

    pub fn is_entry(&self, step: usize) -> bool {
        let is_inside = |step: usize| self.trace.steps[step].phase == Phase::Inside;
        is_inside(step) && !self.previous(step).is_some_and(is_inside)
    }

    /// What is amiss if `step` tells its process that a peer is down, although that peer is up.
    pub fn alarm(&self, step: usize) -> Option<Alarm> {
        let Step { node, cause: Cause::PeerDown(peer), .. } = self.trace.steps[step] else {
            return None;
        };
        self.steps_before(peer, step).next().filter(|&last| self.statuses[last].is_up())?;
        let count = |unheard: usize, earlier: &Step| match earlier.cause {
            Cause::Crash | Cause::Absent if earlier.node == peer => unheard + 1,
            Cause::PeerDown(it) if earlier.node == node && it == peer => unheard.saturating_sub(1),
            Cause::Restart | Cause::Join if earlier.node == node => 0,
            _ => unheard,
        };
        let unheard_outages = self.trace.steps[..step].iter().fold(0, count);
        Some(if unheard_outages == 0 { Alarm::False } else { Alarm::Late })
    }

    pub fn is_false_alarm(&self, step: usize) -> bool {
        self.alarm(step) == Some(Alarm::False)
    }

    /// The countdowns that `step` starts.
    pub fn started(&self, step: usize) -> impl Iterator<Item = &Countdown> {
        self.timers_at(step).filter(move |countdown| countdown.steps.start == step)
    }

    /// The countdowns that `step` ends in this way.
    pub fn ended(&self, step: usize, end: End) -> impl Iterator<Item = &Countdown> {
        self.timers_at(step).filter(move |it| it.steps.end == step && it.end == end)
    }

    fn timers_at(&self, step: usize) -> impl Iterator<Item = &Countdown> {
        self.timers_at[step].iter().map(|&index| &self.countdowns[index])
    }
}

/// Every process starts or is absent, and those that start hear at once who is absent.
fn set_up_steps(trace: &Trace) -> usize {
    let is_start = |step: &Step| matches!(step.cause, Cause::Start | Cause::Absent);
    let starts = trace.steps.iter().rposition(is_start).map_or(0, |last| last + 1);
    let (head, rest) = trace.steps.split_at(starts);
    let is_absent = |peer| head.iter().any(|step| step.node == peer && step.cause == Cause::Absent);
    let tells_of_absence =
        |step: &&Step| matches!(step.cause, Cause::PeerDown(peer) if is_absent(peer));
    starts + rest.iter().take_while(tells_of_absence).count()
}
