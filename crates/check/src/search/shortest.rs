//! Finds a shortest run to a violation, breadth first.

use mutexlab_harness::Verdict;

use super::space::{Edge, Space};
use super::usage::with_fragmentation;
use crate::budget::Budget;
use crate::flood::Probe;
use crate::liveness::{Liveness, LivenessSearch};
use crate::model::{Execution, World};
use crate::packed::{Memo, Store, Word};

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
    while (id as usize) < tree.states.len() && tree.is_within(budget, liveness.bytes()) {
        let state = tree.states.get(id).to_vec();
        if at_least <= Verdict::Stuck
            && space.must_serve(&state)
            && let Liveness::Stuck(_) = liveness.liveness(&mut tree.memo, &state)
        {
            return Some(tree.run_to(id, None));
        }
        if let last_step @ Some(_) = tree.expand(id, misuse_counts) {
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
        let mut world = World::new(&space.setup, &run.absent, ());
        world.start().ok()?;
        run.actions.iter().try_for_each(|action| world.attempt(action)?.ok())?;
        if Probe::THOROUGH.run(&world, &mut spent).is_some() {
            return Some(run);
        }
        if tree.is_within(budget, 0) {
            tree.expand(id, false);
        }
        id += 1;
    }
    None
}

fn all_steps(
    space: &Space,
    memo: &mut Memo,
    state: &[Word],
    mut visit: impl FnMut(Edge, Option<&[Word]>),
) {
    let mut next = state.to_vec();
    space.outside_steps(memo, state, &mut next, &mut visit);
    memo.pending_steps(state, space.processes(), &mut next, |node, input, next| {
        visit(Edge::Handle(node, input), next);
    });
}

/// The states found so far, each with the one from which it was first reached.
struct Tree<'a> {
    space: &'a Space<'a>,
    memo: Memo<'a>,
    states: Store,
    /// A root is its own parent.
    parents: Vec<u32>,
    /// For each root, its place among the space's absences.
    roots: Vec<usize>,
}

impl<'a> Tree<'a> {
    /// The roots, and a run whose very start is a misuse if there is one.
    fn new(space: &'a Space) -> (Self, Option<Execution>) {
        let (memo, states) = (space.memo(), Store::new(space.width()));
        let mut tree = Self { space, memo, states, parents: Vec::new(), roots: Vec::new() };
        let mut misuse_at_start = None;
        for (choice, absent) in space.absences.iter().enumerate() {
            let Some(root) = space.root(&mut tree.memo, absent) else {
                misuse_at_start
                    .get_or_insert_with(|| Execution { absent: absent.clone(), actions: vec![] });
                continue;
            };
            tree.parents.push(tree.states.insert(&root).0);
            tree.roots.push(choice);
        }
        (tree, misuse_at_start)
    }

    /// Adds the states that follow state `id`, and returns the first step from it to a violation.
    fn expand(&mut self, id: u32, misuse_counts: bool) -> Option<Edge> {
        let Self { space, memo, states, parents, .. } = self;
        let (state, mut violation) = (states.get(id).to_vec(), None);
        all_steps(space, memo, &state, |edge, next| match next {
            Some(next) if !space.is_unsafe(next) => {
                parents.extend(states.insert(next).1.then_some(id));
            }
            None if !misuse_counts => {}
            _ => violation = violation.or(Some(edge)),
        });
        violation
    }

    fn is_within(&self, budget: &Budget, other_bytes: usize) -> bool {
        let own = self.states.bytes() + size_of_val(&self.parents[..]) + other_bytes;
        let bytes = own + self.memo.bytes() + self.memo.tables().bytes();
        let states = budget.states.min(Store::CAPACITY as u64);
        with_fragmentation(bytes) <= budget.bytes && self.states.len() as u64 <= states
    }

    fn run_to(&mut self, mut id: u32, last_step: Option<Edge>) -> Execution {
        let mut edges = Vec::from_iter(last_step);
        while id as usize >= self.roots.len() {
            let parent = self.parents[id as usize];
            let mut found = None;
            all_steps(self.space, &mut self.memo, self.states.get(parent), |edge, next| {
                found = found.or((next == Some(self.states.get(id))).then_some(edge));
            });
            edges.push(found.expect("a step leads to each state from its parent"));
            id = parent;
        }
        Execution {
            absent: self.space.absences[self.roots[id as usize]].clone(),
            actions: edges.iter().rev().map(|&edge| self.space.action(&self.memo, edge)).collect(),
        }
    }
}
