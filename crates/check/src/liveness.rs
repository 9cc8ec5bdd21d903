//! Decides whether each waiter in one state can still be served without a new request.

use std::sync::Mutex;

use mutexlab_core::{NodeId, Phase};

use crate::clocked::play_on;
use crate::model::{Observer, Timing, World};
use crate::packed::{Memo, Pending, Store, Tables, Word};
pub(crate) use crate::waiters::Liveness;

/// The most memory for the question where timers run, since retries may never repeat a state.
const BYTES_WITH_TIMERS: usize = 4 << 20;
/// A run with a clock may take one step for this much of the question's memory.
const BYTES_PER_STEP: usize = 64;

/// Whether the waiters in `world` can be served, as far as it can be told in `max_bytes` of memory.
///
/// Where timers run and the search has no answer, a long run with a clock gives one.
pub(crate) fn liveness_of(world: &World<impl Observer>, max_bytes: usize) -> Liveness {
    let has_timers = !world.timers().running().is_empty();
    let max_bytes = if has_timers { max_bytes.min(BYTES_WITH_TIMERS) } else { max_bytes };
    let mut tables = Tables::new(world.setup, true, max_bytes);
    let state = tables.pack(&world.fork(()));
    let tables = Mutex::new(tables);
    let untimed = LivenessSearch::new(world.processes(), state.len(), max_bytes)
        .liveness(&mut Memo::new(&tables), &state);
    let timing = match untimed {
        Liveness::Stuck(..) => None,
        Liveness::Served => world.setup.timing,
        Liveness::Unknown(_) => {
            let retries = has_timers || Memo::new(&tables).tables().has_timers();
            let can_run_long = max_bytes >= Liveness::QUICK;
            world.setup.timing.or((retries && can_run_long).then(Timing::default))
        }
    };
    let steps = max_bytes.min(BYTES_WITH_TIMERS) / BYTES_PER_STEP;
    timing.map_or(untimed, |timing| play_on(world, timing, steps))
}

/// Answers for state after state, and remembers the ways to be served that it has found.
pub(crate) struct LivenessSearch {
    processes: usize,
    max_bytes: usize,
    states: Store,
    marks: Vec<Mark>,
    searches: u32,
    /// How many states one search may expand.
    pub max_steps: usize,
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
        Self {
            processes,
            max_bytes,
            states: Store::new(width),
            marks: Vec::new(),
            searches: 0,
            max_steps: usize::MAX,
        }
    }

    pub fn states(&self) -> usize {
        self.states.len()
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
            (false, _) => Liveness::Stuck(stuck, None),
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
            let mut is_misuse = false;
            memo.pending_steps(&state, self.processes, Pending::ALL, &mut next, |_, _, next| {
                is_misuse |= next.is_none();
                let next = next.map(|next| self.add(next));
                stack.extend(next.filter(|&next| self.visit(next, id)));
            });
            // The wait ends there, and whoever takes that step reports it.
            if is_misuse {
                return Some(true);
            }
            let bytes = self.bytes() + memo.bytes() + memo.tables().bytes();
            if bytes > self.max_bytes || turn > self.max_steps {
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
