//! Finds a shortest run to a violation, breadth first.

use mutexlab_harness::Verdict;

use super::space::Space;
use super::tree::Tree;
use crate::budget::Budget;
use crate::flood::Probe;
use crate::liveness::{Liveness, LivenessSearch};
use crate::model::{Execution, World};
use crate::packed::Pending;

/// How many states are probed for a flood, and how many steps those probes may take in all.
const PROBED_STATES: usize = 2_000;
const PROBED_STEPS: usize = 1_000_000;

/// A shortest run to a violation that is `at_least` so bad, if there is one within the budget.
pub(super) fn shortest_run(space: &Space, at_least: Verdict, budget: &Budget) -> Option<Execution> {
    let (mut tree, misuse_at_start) = Tree::new(space);
    let misuse_counts = at_least <= Verdict::Misuse;
    if misuse_counts && misuse_at_start.is_some() {
        return misuse_at_start;
    }

    let mut liveness = LivenessSearch::new(space.processes(), space.width(), budget.bytes / 2);
    let mut id = 0;
    while (id as usize) < tree.states.len() && tree.limit(budget, liveness.bytes()).is_none() {
        let state = tree.states.get(id).to_vec();
        if at_least <= Verdict::Stuck
            && space.must_serve(&state)
            && !space.is_disrupted(&mut tree.memo, &state)
            && let Liveness::Stuck(..) = liveness.liveness(&mut tree.memo, &state)
        {
            return Some(tree.run_to(id, None));
        }
        if let last_step @ Some(_) = tree.expand(id, Pending::ALL, misuse_counts) {
            return Some(tree.run_to(id, last_step));
        }
        id += 1;
    }
    None
}

/// A short run after which messages multiply, if one is among the first of all.
pub(super) fn run_to_flood(space: &Space, budget: &Budget) -> Option<Execution> {
    let (mut tree, _) = Tree::new(space);
    let (mut id, mut spent) = (0, 0);
    while (id as usize) < tree.states.len().min(PROBED_STATES) && spent < PROBED_STEPS {
        let run = tree.run_to(id, None);
        let mut world = World::started(&space.setup, &run.absent)?;
        world.follow(&run.moves)?;
        if Probe::THOROUGH.run(&world, &mut spent).is_some() {
            return Some(run);
        }
        if tree.limit(budget, 0).is_none() {
            tree.expand(id, Pending::ALL, false);
        }
        id += 1;
    }
    None
}
