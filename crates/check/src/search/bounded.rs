//! A search for algorithms whose timers never stop, or whose clusters are too large for a sweep.
//!
//! It visits all that can happen without a timeout, then all that can happen with one, and so on.
//! So wherever its budget ends, it can say how many timeouts it has covered.

use std::time::Instant;

use mutexlab_core::Phase;
use mutexlab_harness::{BadInput, Verdict};
use serde::Serialize;

use super::exhaustive::Searched;
use super::space::Space;
use super::tree::Tree;
use super::usage::STATES_PER_CALL;
use crate::budget::{Budget, Limit};
use crate::erased::AnyAlgorithm;
use crate::liveness::{Liveness, LivenessSearch, liveness_of};
use crate::model::{Execution, World};
use crate::packed::{Pending, Receivers, timers_word};
use crate::scenario::Counterexample;
use crate::scope::Scope;

/// How many states lie between two looks at the budget.
const STATES_PER_LOOK: usize = 16;
/// How many states may be expanded to find a way to serve one waiter.
const STEPS_PER_WAITER: usize = 1_000;
/// How many of the states for which that is too few are judged at length.
const HARD_QUESTIONS: usize = 8;

/// What a search leaves out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Bounds {
    /// The most timeouts in a run, if there is such a bound.
    pub timeouts: Option<usize>,
    /// Whether, of the processes that could receive, only the one with the lowest id does.
    pub in_id_order: bool,
}

/// What came of a bounded search.
pub(crate) struct Layers {
    /// The states of what is covered, or else all that were visited.
    pub states: u64,
    /// The worst violation, which is at least so bad.
    pub violation: Option<(Execution, Verdict)>,
    /// What the search has covered in full, if anything.
    pub covered: Option<Bounds>,
    pub limit: Option<Limit>,
    pub met_a_fault: bool,
    pub uses_timers: bool,
}

/// Searches `scope` within `bounds`. If the budget ends first and it `may_fall_short`, a pass has
/// the lower bound on timeouts that is returned with it.
pub(crate) fn search_bounded(
    algorithm: &AnyAlgorithm,
    scope: &Scope,
    bounds: Bounds,
    may_fall_short: bool,
    budget: &Budget,
    watcher: &(dyn Fn(u64) + Sync),
) -> Result<(Searched, Bounds), BadInput> {
    let mut space = Space::new(algorithm, scope, true, budget.bytes)?;
    space.setup.stuck_after = budget.stuck_after;
    let Layers { states, violation, covered, limit, met_a_fault, uses_timers } =
        Layered::new(&space, None, budget, watcher).search(bounds);
    let bytes = Liveness::share_of(budget.bytes);
    let counterexample = violation
        .map(|(run, at_least)| Counterexample::of(algorithm, &space.setup, &run, at_least, bytes));
    let (verdict, limit, bounds) = match (&counterexample, covered) {
        (Some(found), _) => (found.finding.verdict, None, bounds),
        (None, Some(covered)) if may_fall_short || limit.is_none() => (Verdict::Ok, None, covered),
        (None, _) => (Verdict::Limit, limit, bounds),
    };
    Ok((Searched { verdict, states, limit, counterexample, uses_timers, met_a_fault }, bounds))
}

/// Searches on from `world`. `scope` has the further requests and faults.
pub(crate) fn search_from(
    world: &World<()>,
    scope: &Scope,
    bounds: Bounds,
    budget: &Budget,
) -> Result<Layers, BadInput> {
    let space = Space::resumed(world, scope, budget.bytes)?;
    Ok(Layered::new(&space, Some(world), budget, &|_| ()).search(bounds))
}

struct Layered<'a> {
    space: &'a Space<'a>,
    /// Where the runs begin, unless that is the start of the cluster.
    origin: Option<&'a World<'a, ()>>,
    budget: &'a Budget,
    watcher: &'a (dyn Fn(u64) + Sync),
    began: Instant,
    tree: Tree<'a>,
    liveness: LivenessSearch,
    hard_questions: usize,
    violation: Option<(Execution, Verdict)>,
    met_a_fault: bool,
}

impl<'a> Layered<'a> {
    fn new(
        space: &'a Space<'a>,
        origin: Option<&'a World<'a, ()>>,
        budget: &'a Budget,
        watcher: &'a (dyn Fn(u64) + Sync),
    ) -> Self {
        let (tree, misuse_at_start) = Tree::new(space);
        let mut liveness = LivenessSearch::new(space.processes(), space.width(), budget.bytes / 2);
        liveness.max_steps = STEPS_PER_WAITER;
        Self {
            space,
            origin,
            budget,
            watcher,
            began: Instant::now(),
            tree,
            liveness,
            hard_questions: 0,
            violation: misuse_at_start.map(|run| (run, Verdict::Misuse)),
            met_a_fault: false,
        }
    }

    fn search(mut self, bounds: Bounds) -> Layers {
        let mut covered = None;
        let limit = self.visit_layers(bounds, &mut covered).err();
        let uses_timers = self.tree.memo.tables().has_timers();
        let complete = covered.filter(|_| self.violation.is_none()).map(|(_, states)| states);
        let states = (complete.unwrap_or(self.tree.states.len()) as u64).min(self.budget.states);
        let covered = covered.map(|(bounds, _)| bounds);
        let Self { violation, met_a_fault, .. } = self;
        Layers { states, violation, covered, limit, met_a_fault, uses_timers }
    }

    /// Notes in `covered` each bound that is complete, with its number of states.
    fn visit_layers(
        &mut self,
        bounds: Bounds,
        covered: &mut Option<(Bounds, usize)>,
    ) -> Result<(), Limit> {
        let receivers = if bounds.in_id_order { Receivers::First } else { Receivers::All };
        let (mut id, mut timeouts) = (0, 0);
        loop {
            let first = id;
            while id < self.tree.states.len() {
                if self.expand(id, Pending { receivers, timeouts: false })? {
                    return Ok(());
                }
                self.judge_waiters(id as u32);
                id += 1;
            }
            *covered = Some((Bounds { timeouts: Some(timeouts), ..bounds }, id));
            if bounds.timeouts == Some(timeouts) {
                return Ok(());
            }
            for earlier in first..id {
                if self.expand(earlier, Pending::TIMEOUTS)? {
                    return Ok(());
                }
            }
            if id == self.tree.states.len() {
                *covered = Some((Bounds { timeouts: None, ..bounds }, id));
                return Ok(());
            }
            timeouts += 1;
        }
    }

    /// Says whether that has ended the search. A stuck state does not, so that it hides nothing.
    fn expand(&mut self, id: usize, which: Pending) -> Result<bool, Limit> {
        if id.is_multiple_of(STATES_PER_LOOK) {
            let is_late = self.budget.time.is_some_and(|time| self.began.elapsed() > time);
            let limit = self.tree.limit(self.budget, self.liveness.bytes());
            limit.or(is_late.then_some(Limit::Time)).map_or(Ok(()), Err)?;
        }
        if (id as u64).is_multiple_of(STATES_PER_CALL) {
            (self.watcher)(self.tree.states.len() as u64);
        }
        let id = id as u32;
        self.met_a_fault = self.met_a_fault || self.space.has_had_a_fault(self.tree.states.get(id));
        let last_step = self.tree.expand(id, which, true);
        if last_step.is_some() {
            self.violation = Some((self.tree.run_to(id, last_step), Verdict::Misuse));
        }
        Ok(last_step.is_some())
    }

    /// Judges a state in which only a timeout can help a waiter. That may take any number of
    /// timeouts, so it has a budget of its own.
    fn judge_waiters(&mut self, id: u32) {
        let (space, state) = (self.space, self.tree.states.get(id));
        let words = &state[..space.processes()];
        let is_quiet = words.iter().all(|word| word.inbox() == 0 && !word.is(Phase::Inside));
        let is_affordable = !state[timers_word(state)].has_timers()
            || (self.liveness.states() as u64 <= self.budget.states
                && self.hard_questions < HARD_QUESTIONS);
        if self.violation.is_some()
            || !(is_quiet && is_affordable && space.must_serve(state))
            || space.is_disrupted(&mut self.tree.memo, state)
        {
            return;
        }
        let is_stuck = match self.liveness.liveness(&mut self.tree.memo, state) {
            Liveness::Served => false,
            Liveness::Stuck(..) => true,
            Liveness::Unknown(_) => self.is_stuck_at_length(id).unwrap_or(false),
        };
        if is_stuck {
            self.violation = Some((self.tree.run_to(id, None), Verdict::Stuck));
        }
    }

    fn is_stuck_at_length(&mut self, id: u32) -> Option<bool> {
        self.hard_questions += 1;
        let run = self.tree.run_to(id, None);
        let mut world = match self.origin {
            Some(world) => world.copy(()),
            None => World::started(&self.space.setup, &run.absent)?,
        };
        world.follow(&run.moves)?;
        let liveness = liveness_of(&world, Liveness::share_of(self.budget.bytes));
        Some(matches!(liveness, Liveness::Stuck(..)))
    }
}
