//! Finds a shortest run to a violation, breadth first.

use mutexlab_harness::Verdict;

use super::memo::Memo;
use super::prospect::{Oracle, Prospect};
use super::space::{Edge, Space};
use super::store::Store;
use super::word::Word;
use crate::Budget;
use crate::model::Run;

/// A shortest run to a violation that is `at_least` so bad, if there is one within the budget.
pub(super) fn shortest_run(space: &Space, at_least: Verdict, budget: &Budget) -> Option<Run> {
    let mut tree = Tree {
        space,
        memo: space.memo(),
        states: Store::new(space.width()),
        parents: Vec::new(),
        roots: Vec::new(),
    };
    let misuse_counts = at_least <= Verdict::Misuse;
    for (choice, absent) in space.absences.iter().enumerate() {
        match space.root(&mut tree.memo, absent) {
            Some(root) => {
                tree.parents.push(tree.states.insert(&root).0);
                tree.roots.push(choice);
            }
            None if misuse_counts => return Some(Run { absent: absent.clone(), actions: vec![] }),
            None => {}
        }
    }

    let mut oracle = Oracle::new(space.processes(), space.width(), budget.bytes / 2);
    let mut id = 0;
    while (id as usize) < tree.states.len() && tree.is_within(budget, &oracle) {
        let state = tree.states.get(id).to_vec();
        if at_least <= Verdict::Stuck
            && space.must_serve(&state)
            && let Prospect::Stuck(_) = oracle.prospect(&mut tree.memo, &state)
        {
            return Some(tree.run_to(id, None));
        }
        let mut last_step = None;
        let Tree { memo, states, parents, .. } = &mut tree;
        all_steps(space, memo, &state, |edge, next| match next {
            Some(next) if !space.is_unsafe(next) => {
                parents.extend(states.insert(next).1.then_some(id));
            }
            None if !misuse_counts => {}
            _ => last_step = last_step.or(Some(edge)),
        });
        if last_step.is_some() {
            return Some(tree.run_to(id, last_step));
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

impl Tree<'_> {
    fn is_within(&self, budget: &Budget, oracle: &Oracle) -> bool {
        let own = self.states.bytes() + size_of_val(&self.parents[..]) + oracle.bytes();
        let bytes = own + self.memo.bytes() + self.memo.tables().bytes();
        let states = budget.states.min(Store::CAPACITY as u64);
        bytes <= budget.bytes && self.states.len() as u64 <= states
    }

    fn run_to(&mut self, mut id: u32, last_step: Option<Edge>) -> Run {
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
        Run {
            absent: self.space.absences[self.roots[id as usize]].clone(),
            actions: edges.iter().rev().map(|&edge| self.space.action(&self.memo, edge)).collect(),
        }
    }
}
