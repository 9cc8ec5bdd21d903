//! Decides whether each waiter in one state can still be served without a new request.

use std::sync::Mutex;

use mutexlab_core::{NodeId, Phase};

use crate::model::{Observer, World};
use crate::packed::{Memo, Store, Tables, Word};

/// Whether a state's waiters can be served.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Liveness {
    /// For each there is an order of the pending steps that serves it.
    Served,
    /// For these there is none.
    Stuck(Vec<NodeId>),
    /// For these none was found before memory ran out.
    Unknown(Vec<NodeId>),
}

impl Liveness {
    /// The memory that the question may take when a verdict hangs on it.
    pub const THOROUGH: usize = 128 << 20;
    /// The same when it is asked again and again, and no answer does no harm.
    pub const QUICK: usize = 128 << 10;

    /// The memory for a verdict's question, in a check whose searches may hold `bytes`.
    pub fn share_of(bytes: usize) -> usize {
        Self::THOROUGH.min(bytes / 2)
    }
}

/// Whether the waiters in `world` can be served, as far as it can be told in `max_bytes` of memory.
pub(crate) fn liveness_of(world: &World<impl Observer>, max_bytes: usize) -> Liveness {
    let mut tables = Tables::new(world.setup);
    tables.max_bytes = max_bytes;
    let pack = |node| {
        let word = tables.local_state_word(world.local_state(node).clone());
        word.with_inbox(tables.copy_inbox(world.inbox(node)))
    };
    let mut state: Vec<Word> = NodeId::all(world.processes()).map(pack).collect();
    state.push(Word::default().with_fault_state(tables.fault_state_id(world.faults().healed())));
    let tables = Mutex::new(tables);
    LivenessSearch::new(world.processes(), state.len(), max_bytes)
        .liveness(&mut Memo::new(&tables, true), &state)
}

/// Answers for state after state, and remembers the ways to be served that it has found.
pub(crate) struct LivenessSearch {
    processes: usize,
    max_bytes: usize,
    states: Store,
    marks: Vec<Mark>,
    searches: u32,
}

#[derive(Clone, Copy)]
struct Mark {
    /// A bit for each node that does not wait here, or is known to have a way to be served.
    servable: u64,
    /// The last search that came by, and the state that it came from.
    search: u32,
    parent: u32,
}

impl LivenessSearch {
    /// For states of `width` words.
    pub fn new(processes: usize, width: usize, max_bytes: usize) -> Self {
        Self { processes, max_bytes, states: Store::new(width), marks: Vec::new(), searches: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes() + size_of_val(&self.marks[..])
    }

    pub fn liveness(&mut self, memo: &mut Memo, state: &[Word]) -> Liveness {
        let start = self.add(state);
        let (mut stuck, mut unknown) = (Vec::new(), Vec::new());
        for node in NodeId::all(self.processes) {
            match self.can_serve(memo, start, node) {
                Some(true) => {}
                Some(false) => stuck.push(node),
                None => unknown.push(node),
            }
        }
        match (stuck.is_empty(), unknown.is_empty()) {
            (false, _) => Liveness::Stuck(stuck),
            (true, false) => Liveness::Unknown(unknown),
            (true, true) => Liveness::Served,
        }
    }

    fn add(&mut self, state: &[Word]) -> u32 {
        let (id, is_new) = self.states.insert(state);
        if is_new {
            let content = state[..self.processes]
                .iter()
                .enumerate()
                .filter(|(_, word)| !word.is(Phase::Waiting));
            let servable = content.fold(0, |bits, (node, _)| bits | 1 << node);
            self.marks.push(Mark { servable, search: 0, parent: id });
        }
        id
    }

    /// Searches depth first, since any one way will do and most orders are one.
    fn can_serve(&mut self, memo: &mut Memo, start: u32, node: NodeId) -> Option<bool> {
        let serves = |mark: &Mark| mark.servable >> node.index() & 1 == 1;
        if serves(&self.marks[start as usize]) {
            return Some(true);
        }
        self.searches += 1;
        self.visit(start, start);
        let mut stack = vec![start];
        let mut next = self.states.get(start).to_vec();
        let mut turn = 0;
        while let Some(id) = stack.pop() {
            let (state, first) = (self.states.get(id).to_vec(), stack.len());
            memo.pending_steps(&state, self.processes, &mut next, |_, _, next| {
                let next = next.map(|next| self.add(next));
                stack.extend(next.filter(|&next| self.visit(next, id)));
            });
            if self.bytes() + memo.bytes() + memo.tables().bytes() > self.max_bytes {
                return None;
            }
            let found = &mut stack[first..];
            if let Some(&goal) = found.iter().find(|&&id| serves(&self.marks[id as usize])) {
                self.credit_path(goal);
                return Some(true);
            }
            // Taking turns keeps an endless exchange from hiding the one step that matters.
            turn += 1;
            found.rotate_left(turn % found.len().max(1));
        }
        Some(false)
    }

    /// Notes the way to `id`, and says whether this search is there for the first time.
    fn visit(&mut self, id: u32, parent: u32) -> bool {
        let mark = &mut self.marks[id as usize];
        let is_first = mark.search != self.searches;
        if is_first {
            (mark.search, mark.parent) = (self.searches, parent);
        }
        is_first
    }

    /// Whoever can be served from `goal` can be served from each state on the way to it.
    fn credit_path(&mut self, goal: u32) {
        let mut id = goal as usize;
        loop {
            let Mark { servable, parent, .. } = self.marks[id];
            if parent as usize == id {
                return;
            }
            id = parent as usize;
            self.marks[id].servable |= servable;
        }
    }
}
