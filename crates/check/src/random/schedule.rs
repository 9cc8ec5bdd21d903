//! Plays one random schedule to its end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::Verdict;
use mutexlab_harness::faults::Change;
use mutexlab_harness::trace::Action;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::fault_mix::FaultMix;
use super::fault_schedule::{FaultSchedule, draw_exposed_losses};
use super::profile::Profile;
use super::rng::Rng;
use crate::fault::Fault;
use crate::flood::Probe;
use crate::liveness::{Liveness, liveness_of};
use crate::model::{Execution, Next, Observer, ProcessMisuse, Rules, Setup, World};

/// The links, as (sender, receiver), on which the last step put something.
#[derive(Default)]
struct Outbound(Vec<(NodeId, NodeId)>);

impl Observer for Outbound {
    fn in_flight(&mut self, from: NodeId, to: NodeId) {
        self.0.push((from, to));
    }
}

/// What is wrong with a schedule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Failure {
    Violation(Verdict),
    /// There are too many ways to go on to tell whether one of them serves a waiter.
    Undecided,
    Flood,
}

impl Failure {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Violation(verdict) => verdict,
            Self::Undecided | Self::Flood => Verdict::Limit,
        }
    }
}

/// How a schedule ends.
type Outcome = Result<(), Failure>;

impl From<ProcessMisuse> for Failure {
    fn from(_: ProcessMisuse) -> Self {
        Self::Violation(Verdict::Misuse)
    }
}

/// A schedule keeps a clock of its own, only to order its steps.
pub(super) struct Schedule<'a> {
    world: World<'a, Outbound>,
    rng: &'a mut Rng,
    profile: Profile,
    fault_schedule: FaultSchedule,
    now: u64,
    /// When something arrives on which link.
    arrivals: BinaryHeap<Reverse<(u64, NodeId, NodeId)>>,
    /// When each node next requests or releases.
    turns: Vec<Option<u64>>,
    /// The process that took the last step.
    busy: NodeId,
    steps_since_progress: usize,
    pub uses_timers: bool,
    pub run: Execution,
}

impl<'a> Schedule<'a> {
    pub fn new(setup: &'a Setup, profile: Profile, faults: &FaultMix, rng: &'a mut Rng) -> Self {
        let (fault_schedule, absent) =
            FaultSchedule::draw(faults, setup, profile.requests.iter().sum(), rng);
        Self {
            world: World::new(setup, &absent, Outbound::default()),
            rng,
            profile,
            fault_schedule,
            now: 0,
            arrivals: BinaryHeap::new(),
            turns: vec![None; setup.processes()],
            busy: NodeId::new(0),
            steps_since_progress: 0,
            uses_timers: false,
            run: Execution { absent, moves: Vec::new() },
        }
    }

    /// Plays to the end. To judge the waiters may take `max_bytes` of memory.
    pub fn play(&mut self, max_bytes: usize) -> Outcome {
        self.world.start()?;
        let processes = self.world.processes();
        NodeId::all(processes).for_each(|node| self.follow_up(node));
        let mut next_probe = 64 + 4 * processes * processes;
        loop {
            if self.world.is_unsafe() {
                return Err(Failure::Violation(Verdict::Unsafe));
            }
            if self.world.in_flight() > next_probe {
                self.probe()?;
                next_probe = 2 * self.world.in_flight();
            }
            if self.fault_schedule.is_due() {
                self.inject_fault()?;
            } else if self.has_lost_patience() || self.is_at_rest() {
                if let Some(outcome) = self.move_on(max_bytes)? {
                    return outcome;
                }
            } else {
                self.take_next_step()?;
            }
        }
    }

    pub fn in_flight(&self) -> usize {
        self.world.in_flight()
    }

    /// Fails if messages multiply from here on.
    pub fn probe(&self) -> Outcome {
        Probe::THOROUGH.run(&self.world, &mut 0).map_or(Ok(()), |_| Err(Failure::Flood))
    }

    /// Whether messages or timers have gone on for long without a request or a release.
    fn has_lost_patience(&self) -> bool {
        let processes = self.world.processes();
        let patience = match self.world.count(Phase::Waiting) {
            0 => 4 * processes,
            _ if self.world.count(Phase::Inside) > 0 => 2 * processes * processes,
            _ if self.fault_schedule.owes_an_end() => 16 * processes * processes,
            _ => 1_000 + 50 * processes * processes,
        };
        self.steps_since_progress > patience
    }

    fn is_at_rest(&self) -> bool {
        self.world.in_flight() == 0 && self.world.due_timers().is_empty()
    }

    /// Waits no longer for messages and timers. The schedule ends if nothing else is to come.
    fn move_on(&mut self, max_bytes: usize) -> Result<Option<Outcome>, ProcessMisuse> {
        if self.world.count(Phase::Waiting) > 0 && self.world.count(Phase::Inside) == 0 {
            if self.fault_schedule.owes_an_end() {
                return self.inject_fault().map(|()| None);
            }
            return Ok(Some(self.judge_waiters(max_bytes)));
        }
        match self.next_turn() {
            Some((_, node)) => self.take_turn(node)?,
            None if self.fault_schedule.is_over() => return Ok(Some(Ok(()))),
            None => self.inject_fault()?,
        }
        Ok(None)
    }

    fn judge_waiters(&self, max_bytes: usize) -> Outcome {
        self.probe()?;
        match liveness_of(&self.world, max_bytes) {
            Liveness::Served => Ok(()),
            Liveness::Stuck(..) => Err(Failure::Violation(Verdict::Stuck)),
            Liveness::Unknown(_) => Err(Failure::Undecided),
        }
    }

    fn take_next_step(&mut self) -> Result<(), ProcessMisuse> {
        let turn = self.next_turn();
        if self.world.in_flight() == 0 {
            // A long stay lets the others' timers run out many times.
            let holds_on =
                |node| self.profile.holds_long && self.world.phase(node) == Phase::Inside;
            return match turn {
                Some((_, node))
                    if self.rng.random_ratio(1, if holds_on(node) { 16 } else { 2 }) =>
                {
                    self.take_turn(node)
                }
                _ => self.time_out(),
            };
        }
        let &Reverse((at, from, to)) = self.arrivals.peek().expect("all in flight has a time");
        if let Some((_, node)) = turn.filter(|&(time, _)| time <= at) {
            return self.take_turn(node);
        }
        self.arrivals.pop();
        self.now = self.now.max(at);
        let (inbox, network) = (self.world.inbox(to), self.world.setup.network);
        let candidates = inbox.link(from).filter(|&position| inbox.can_arrive(position, network));
        // A fault may have emptied the link.
        let Some(position) = candidates.choose(self.rng) else { return Ok(()) };
        self.take(to, self.world.arrival((to, position)), false)
    }

    fn next_turn(&self) -> Option<(u64, NodeId)> {
        let nodes = NodeId::all(self.turns.len());
        nodes.zip(&self.turns).filter_map(|(node, &time)| Some((time?, node))).min()
    }

    fn take_turn(&mut self, node: NodeId) -> Result<(), ProcessMisuse> {
        let time = self.turns[node.index()].take();
        self.now = self.now.max(time.unwrap_or_default());
        let action = if self.world.phase(node) == Phase::Inside {
            Action::Release(node)
        } else {
            self.profile.requests[node.index()] -= 1;
            Action::Request(node)
        };
        self.take(node, action, true)
    }

    fn time_out(&mut self) -> Result<(), ProcessMisuse> {
        let &(node, timer) = self.world.due_timers().choose(self.rng).expect("it is not at rest");
        self.take(node, Action::Timer(node, timer), false)
    }

    fn inject_fault(&mut self) -> Result<(), ProcessMisuse> {
        let Some(step) = self.fault_schedule.next_fault(&self.world, self.busy, self.rng) else {
            return Ok(());
        };
        // The end of a fault can be overtaken, as when a process that suspects has crashed.
        let Some(outcome) = self.world.attempt(&step) else { return Ok(()) };
        self.run.moves.push(step.clone());
        outcome?;
        let stop = step.fault.and_then(Fault::stop);
        if let (Action::Change(Change::Process(node, _)), Some(_)) = (&step.action, stop) {
            self.turns[node.index()] = None;
        }
        if stop.is_some() || step.fault == Some(Fault::Partition) {
            for loss in draw_exposed_losses(&self.world, self.rng) {
                if self.world.attempt(&loss).is_some() {
                    self.run.moves.push(loss);
                }
            }
        }
        NodeId::all(self.world.processes()).for_each(|node| self.follow_up(node));
        self.fault_schedule.advance(false);
        self.steps_since_progress = 0;
        Ok(())
    }

    fn take(&mut self, node: NodeId, action: Next, is_progress: bool) -> Result<(), ProcessMisuse> {
        // Of equal messages a replay delivers the oldest, and it must come to the same state.
        let step = self.world.written(action).into();
        let outcome = self.world.attempt(&step).expect("a schedule picks possible steps");
        self.run.moves.push(step);
        outcome?;
        self.busy = node;
        self.steps_since_progress = if is_progress { 0 } else { self.steps_since_progress + 1 };
        self.fault_schedule.advance(is_progress);
        self.follow_up(node);
        Ok(())
    }

    /// Gives a time to what `node` has just sent, and to its next request or release.
    fn follow_up(&mut self, node: NodeId) {
        let mut outbound = mem::take(&mut self.world.observer.0);
        for (from, to) in outbound.drain(..) {
            let at = self.now + self.profile.delay(from, to, self.rng);
            self.arrivals.push(Reverse((at, from, to)));
        }
        self.world.observer.0 = outbound;
        self.uses_timers |= !self.world.timers().running().is_empty();
        if self.turns[node.index()].is_none() && self.world.is_up(node) {
            let wants_more = self.profile.requests.get(node.index()).is_some_and(|&left| left > 0);
            self.turns[node.index()] = match self.world.phase(node) {
                Phase::Inside => Some(self.now + self.profile.hold(self.rng)),
                Phase::Idle if wants_more => Some(self.now + self.profile.think(self.rng)),
                Phase::Idle | Phase::Waiting => None,
            };
        }
    }
}
