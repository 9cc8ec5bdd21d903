//! The states of a breadth-first search, each with the way to it.

use mutexlab_core::Input;
use mutexlab_harness::faults::{Link, Notice};
use mutexlab_harness::trace::Action;

use super::space::{Edge, Space};
use super::usage::with_fragmentation;
use crate::budget::{Budget, Limit};
use crate::model::{Execution, Move};
use crate::packed::{Memo, Pending, Store, Word};

/// The states found so far, each with the one from which it was first reached.
pub(super) struct Tree<'a> {
    space: &'a Space<'a>,
    pub memo: Memo<'a>,
    pub states: Store,
    /// A root is its own parent.
    parents: Vec<u32>,
    /// For each root, its place among the space's absences.
    roots: Vec<usize>,
}

impl<'a> Tree<'a> {
    /// The roots, and a run whose very start is a misuse if there is one.
    pub fn new(space: &'a Space) -> (Self, Option<Execution>) {
        let (memo, states) = (space.memo(), Store::new(space.width()));
        let mut tree = Self { space, memo, states, parents: Vec::new(), roots: Vec::new() };
        let mut misuse_at_start = None;
        for (choice, absent) in space.absences.iter().enumerate() {
            let Some(root) = space.root(&mut tree.memo, absent) else {
                misuse_at_start
                    .get_or_insert_with(|| Execution { absent: absent.clone(), moves: vec![] });
                continue;
            };
            tree.parents.push(tree.states.insert(&root).0);
            tree.roots.push(choice);
        }
        (tree, misuse_at_start)
    }

    /// Adds the states that follow state `id`, and returns the first step from it to a violation.
    pub fn expand(&mut self, id: u32, which: Pending, misuse_counts: bool) -> Option<Edge> {
        let Self { space, memo, states, parents, .. } = self;
        let (state, mut violation) = (states.get(id).to_vec(), None);
        steps(space, memo, &state, which, |edge, next| match next {
            Some(next) if !space.is_unsafe(next) => {
                parents.extend(states.insert(next).1.then_some(id));
            }
            None if !misuse_counts => {}
            _ => violation = violation.or(Some(edge)),
        });
        violation
    }

    /// The part of `budget` that has run out, other than time.
    pub fn limit(&self, budget: &Budget, other_bytes: usize) -> Option<Limit> {
        let own = self.states.bytes() + size_of_val(&self.parents[..]) + other_bytes;
        let bytes = own + self.memo.bytes() + self.memo.tables().bytes();
        if self.states.len() as u64 > budget.states.min(Store::CAPACITY as u64) {
            return Some(Limit::States);
        }
        (with_fragmentation(bytes) > budget.bytes).then_some(Limit::Memory)
    }

    pub fn run_to(&mut self, mut id: u32, last_step: Option<Edge>) -> Execution {
        let mut edges = Vec::from_iter(last_step);
        while id as usize >= self.roots.len() {
            let (parent, mut found) = (self.parents[id as usize], None);
            steps(
                self.space,
                &mut self.memo,
                self.states.get(parent),
                Pending::ALL,
                |edge, next| {
                    found = found.or((next == Some(self.states.get(id))).then_some(edge));
                },
            );
            edges.push(found.expect("a step leads to each state from its parent"));
            id = parent;
        }
        Execution {
            absent: self.space.absences[self.roots[id as usize]].clone(),
            moves: edges.into_iter().rev().map(|edge| self.unpack(edge)).collect(),
        }
    }

    fn unpack(&self, Edge { action, fault }: Edge) -> Move {
        let action = match action.map(|(to, input)| (to, self.memo.tables().input(input).clone())) {
            Action::Deliver((node, Input::Release)) => Action::Release(node),
            Action::Deliver((node, Input::Timer(timer))) => Action::Timer(node, timer),
            Action::Deliver((to, Input::PeerDown(from))) => {
                Action::Hear(Link { from, to }, Notice::Down)
            }
            Action::Deliver((to, Input::PeerUp(from))) => {
                Action::Hear(Link { from, to }, Notice::Up)
            }
            action => action.map(|(to, input)| match input {
                Input::Message(from, message) => (Link { from, to }, message),
                _ => unreachable!("no other input is pending"),
            }),
        };
        Move { action, fault }
    }
}

/// Requests and faults go with the deliveries and releases.
fn steps(
    space: &Space,
    memo: &mut Memo,
    state: &[Word],
    which: Pending,
    mut visit: impl FnMut(Edge, Option<&[Word]>),
) {
    let mut next = state.to_vec();
    if which != Pending::TIMEOUTS {
        space.requests(memo, state, &mut next, &mut visit);
        if space.has_faults() || space.is_resumed() {
            space.fault_steps(memo, state, &mut next, &mut visit);
        }
    }
    memo.pending_steps(state, space.processes(), which, &mut next, |node, input, next| {
        visit(Action::Deliver((node, input)).into(), next);
    });
}
