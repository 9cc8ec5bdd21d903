//! Cuts a failing random run down to the steps that matter.

use std::collections::HashSet;

use mutexlab_core::{Input, NodeId, Phase};
use mutexlab_harness::Verdict;

use super::fault_mix::FaultMix;
use super::schedule::Failure;
use crate::flood::Probe;
use crate::liveness::{Liveness, liveness_of};
use crate::model::{Action, Envelope, Execution, Fault, SentMessage, Setup, World, is_disrupted};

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
        let is_request = |action: &Action| matches!(action, Action::Handle(_, Input::Request));
        let before = self.best.actions.len();
        for index in (0..before).rev() {
            let Some(action) = self.best.actions.get(index).cloned() else { continue };
            if is_request(&action) || action.fault().is_some() {
                let _ = self.try_without(|_, other| *other == action, true)
                    || self.try_without(|other, _| other == index, true);
            }
        }
        self.best.actions.len() < before
    }

    /// Tries without stretches of steps, from half of the run down to single ones.
    fn drop_stretches(&mut self) -> bool {
        let before = self.best.actions.len();
        let mut length = before / 2;
        while length > 0 {
            let mut end = self.best.actions.len();
            while end > 0 {
                let stretch = end.saturating_sub(length)..end;
                self.try_without(|index, _| stretch.contains(&index), false);
                end = stretch.start.min(self.best.actions.len());
            }
            length /= 2;
        }
        self.best.actions.len() < before
    }

    fn try_without(&mut self, goes: impl Fn(usize, &Action) -> bool, finish: bool) -> bool {
        if self.spent > MAX_STEPS {
            return false;
        }
        let kept = self.best.actions.iter().enumerate().filter(|&(index, it)| !goes(index, it));
        let mut candidate = Candidate::new(self.setup, self.faults, &self.best.absent);
        kept.for_each(|(_, action)| candidate.offer(action));
        if finish {
            candidate.finish(self.best.actions.len());
        }
        self.spent += self.best.actions.len();
        if candidate.taken.len() >= self.best.actions.len() {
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
            self.best.actions = candidate.taken;
        }
        fails_alike
    }
}

/// A replay that passes over the steps that are no longer possible.
struct Candidate<'a> {
    world: World<'a, ()>,
    faults: FaultMix,
    taken: Vec<Action>,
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

    fn offer(&mut self, action: &Action) {
        if self.violation.is_some() {
            return;
        }
        // With fewer steps before it, a crash of the coordinator may fall on a node that is none.
        if let Action::Stop(node, fault) = *action
            && !self.faults.allows(fault, node, &self.world)
        {
            return;
        }
        let action = self.adapt(action).unwrap_or_else(|| action.clone());
        let Some(outcome) = self.world.attempt(&action) else { return };
        match action {
            Action::Stop(node, Fault::CrashRecovery) => self.owed.push(node),
            Action::BringUp(node) => self.owed.retain(|&other| other != node),
            _ => {}
        }
        self.taken.push(action);
        if outcome.is_err() {
            self.violation = Some(Verdict::Misuse);
        } else if self.world.is_unsafe() {
            self.violation = Some(Verdict::Unsafe);
        }
    }

    /// With fewer steps before it, a message may hold other numbers. One of its kind stands in.
    fn adapt(&self, action: &Action) -> Option<Action> {
        let Action::Handle(to, input @ Input::Message(from, message)) = action else { return None };
        let is_alike = |envelope: &Envelope<SentMessage>| {
            let kind = envelope.message().map(|sent| sent.message.kind());
            envelope.from == *from && kind == Some(message.kind())
        };
        let exact = self.world.position_of(*to, input);
        Some(self.arrival(*to, exact.or_else(|| self.world.find_arrival(*to, is_alike))?))
    }

    fn arrival(&self, to: NodeId, position: usize) -> Action {
        Action::Handle(to, self.world.envelope((to, position)).opened())
    }

    /// Goes on with pending steps, until the run has `most` or goes round in circles.
    fn finish(&mut self, most: usize) {
        let mut seen = HashSet::new();
        while self.violation.is_none() && self.taken.len() < most {
            let world = &self.world;
            let arrival = |to| Some(self.arrival(to, world.find_arrival(to, |_| true)?));
            let release = |node| Action::Handle(node, Input::Release);
            let timeout = |(node, timer)| Action::Handle(node, Input::Timer(timer));
            let next = (NodeId::all(world.processes()).find_map(arrival))
                .or_else(|| world.nodes_that_are(Phase::Inside).map(release).next())
                .or_else(|| world.due_timers().pop().map(timeout));
            match next {
                Some(action) if seen.insert(world.fingerprint()) => self.offer(&action),
                _ => break,
            }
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
