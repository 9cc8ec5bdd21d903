//! Cuts a failing random run down to the steps that matter.

use mutexlab_core::NodeId;
use mutexlab_harness::Verdict;
use mutexlab_harness::faults::Change;
use mutexlab_harness::trace::Action;

use super::fault_mix::FaultMix;
use super::schedule::Failure;
use crate::fair_run::FairRun;
use crate::fault::Fault;
use crate::flood::Probe;
use crate::liveness::{Liveness, liveness_of};
use crate::model::{Execution, Move, Next, Rules, Setup, World, is_disrupted};

/// Shrinking stops after it has replayed this many steps in all.
const MAX_STEPS: usize = 3_000_000;

/// What the question whether a run is stuck is charged, in steps.
const STEPS_PER_QUESTION: usize = 1_000;

/// A shorter run that fails alike, or `run` itself if nothing can go. A failure that is no
/// violation is judged in haste here, and has to be confirmed.
pub(super) fn shrink(
    setup: &Setup,
    faults: FaultMix,
    run: Execution,
    failure: Failure,
) -> Execution {
    let mut shrinker = Shrinker { setup, faults, failure, best: run, spent: 0 };
    while shrinker.drop_requests_and_faults() || shrinker.drop_stretches() {}
    shrinker.best
}

struct Shrinker<'a> {
    setup: &'a Setup,
    faults: FaultMix,
    failure: Failure,
    best: Execution,
    spent: usize,
}

impl Shrinker<'_> {
    /// Tries without each request or fault, and without all the requests of its node. What they
    /// caused goes with them, and what they held up gets the chance to happen at the end.
    fn drop_requests_and_faults(&mut self) -> bool {
        let before = self.best.moves.len();
        for index in (0..before).rev() {
            let Some(step) = self.best.moves.get(index).cloned() else { continue };
            if matches!(step.action, Action::Request(_)) || step.fault.is_some() {
                let _ = self.try_without(|_, other| *other == step, true)
                    || self.try_without(|other, _| other == index, true);
            }
        }
        self.best.moves.len() < before
    }

    /// Tries without stretches of steps, from half of the run down to single ones.
    fn drop_stretches(&mut self) -> bool {
        let before = self.best.moves.len();
        let mut length = before / 2;
        while length > 0 {
            let mut end = self.best.moves.len();
            while end > 0 {
                let stretch = end.saturating_sub(length)..end;
                self.try_without(|index, _| stretch.contains(&index), false);
                end = stretch.start.min(self.best.moves.len());
            }
            length /= 2;
        }
        self.best.moves.len() < before
    }

    fn try_without(&mut self, goes: impl Fn(usize, &Move) -> bool, finish: bool) -> bool {
        if self.spent > MAX_STEPS {
            return false;
        }
        let kept = self.best.moves.iter().enumerate().filter(|&(index, it)| !goes(index, it));
        let mut candidate = Candidate::new(self.setup, self.faults, &self.best.absent);
        kept.for_each(|(_, step)| candidate.offer(step));
        if finish {
            candidate.finish(self.best.moves.len());
        }
        self.spent += self.best.moves.len();
        if candidate.taken.len() >= self.best.moves.len() {
            return false;
        }
        let fails_alike = match self.failure {
            Failure::Violation(Verdict::Stuck) => {
                matches!(candidate.liveness(&mut self.spent), Some(Liveness::Stuck(..)))
            }
            Failure::Violation(verdict) => candidate.violation == Some(verdict),
            Failure::Undecided => {
                candidate.liveness(&mut self.spent).is_some_and(|it| it != Liveness::Served)
            }
            Failure::Flood => {
                candidate.violation.is_none()
                    && Probe::QUICK.run(&candidate.world, &mut self.spent).is_some()
            }
        };
        if fails_alike {
            self.best.moves = candidate.taken;
        }
        fails_alike
    }
}

/// A replay that passes over the steps that are no longer possible.
struct Candidate<'a> {
    world: World<'a, ()>,
    faults: FaultMix,
    taken: Vec<Move>,
    violation: Option<Verdict>,
    /// The processes that are down and must restart.
    owed: Vec<NodeId>,
}

impl<'a> Candidate<'a> {
    fn new(setup: &'a Setup, faults: FaultMix, absent: &[NodeId]) -> Self {
        let mut world = World::new(setup, absent, ());
        let violation = world.start().err().map(|_| Verdict::Misuse);
        Self { world, faults, taken: Vec::new(), violation, owed: Vec::new() }
    }

    fn offer(&mut self, step: &Move) {
        let found = self.world.find(step).or_else(|| self.stand_in(step));
        if let Some(action) = found.filter(|_| self.violation.is_none()) {
            self.take(action, step.fault);
        }
    }

    fn take(&mut self, action: Next, fault: Option<Fault>) {
        if let Action::Change(Change::Process(node, _)) = action {
            // With fewer steps before it, a crash of the coordinator may fall on a node that is none.
            if fault.is_some_and(|fault| !self.faults.allows(fault, node, &self.world)) {
                return;
            }
            self.owed.retain(|&other| other != node);
            self.owed.extend((fault == Some(Fault::Restart)).then_some(node));
        }
        self.taken.push(Move { action: self.world.written(action), fault });
        let outcome = self.world.apply(action);
        if outcome.is_err() {
            self.violation = Some(Verdict::Misuse);
        } else if self.world.is_unsafe() {
            self.violation = Some(Verdict::Unsafe);
        }
    }

    /// With fewer steps before it, a message may hold other numbers. One of its kind stands in.
    fn stand_in(&self, step: &Move) -> Option<Next> {
        let Action::Deliver((link, message)) = &step.action else { return None };
        let alike = self.world.messages_on(*link, |it| it.kind() == message.kind()).next();
        alike.map(Action::Deliver).filter(|action| self.world.is_possible(action))
    }

    /// Goes on by itself, until the run has `most` steps.
    fn finish(&mut self, most: usize) {
        let mut run = FairRun::default();
        while self.violation.is_none()
            && self.taken.len() < most
            && let Some(action) = run.next(&self.world)
        {
            self.take(action, None);
        }
    }

    /// The liveness of the waiters, if they are to be judged here. Its cost is added to `spent`.
    fn liveness(&self, spent: &mut usize) -> Option<Liveness> {
        let has_timers = !self.world.timers().running().is_empty();
        *spent += STEPS_PER_QUESTION * if has_timers { 8 } else { 1 };
        let is_judged =
            self.violation.is_none() && self.owed.is_empty() && !is_disrupted(self.world.faults());
        is_judged.then(|| liveness_of(&self.world, Liveness::QUICK))
    }
}
