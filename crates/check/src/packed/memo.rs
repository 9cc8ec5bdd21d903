//! One thread's memory of what the tables have answered. A search of millions of states has only
//! thousands of distinct local steps, so nearly every step is a look-up here.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use mutexlab_core::{Input, Misuse, NodeId, Phase};
use mutexlab_harness::faults::{Change, Effect, Link, Notice};
use rustc_hash::FxHashMap;

use super::tables::{Arrival, InputId, RELEASE, Tables};
use super::word::Word;
use crate::erased::AnyMessage;
use crate::model::{Content, Envelope, ProcessMisuse};

/// A run of entries in one of the memo's lists.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn append<T>(list: &mut Vec<T>, items: Vec<T>) -> Self {
        let start = list.len() as u32;
        list.extend(items);
        Self { start, end: list.len() as u32 }
    }

    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The state of the faults after a change, and the change's effects.
type Changed = (u32, Arc<[Effect]>);

pub(crate) struct Memo<'a> {
    tables: &'a Mutex<Tables>,
    /// Whether a state ends in a word for its faults.
    has_faults: bool,
    inputs: FxHashMap<Input<AnyMessage>, InputId>,
    steps: FxHashMap<u64, (Word, Span)>,
    sends: Vec<(NodeId, InputId)>,
    posts: FxHashMap<u64, u32>,
    arrivals_by_inbox: Vec<Option<Span>>,
    arrivals: Vec<Arrival>,
    /// By state of the faults and sender, a bit for each process that a message would set out for.
    reach: FxHashMap<u64, u64>,
    /// The state of the faults after a process has heard a notice, and whether that is news to it.
    hearings: FxHashMap<(u32, NodeId, InputId), (u32, bool)>,
    changes: FxHashMap<(u32, Change), Changed>,
    notices: FxHashMap<(NodeId, Notice), InputId>,
}

fn pair(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

impl<'a> Memo<'a> {
    pub fn new(tables: &'a Mutex<Tables>, has_faults: bool) -> Self {
        Self {
            tables,
            has_faults,
            inputs: FxHashMap::default(),
            steps: FxHashMap::default(),
            sends: Vec::new(),
            posts: FxHashMap::default(),
            arrivals_by_inbox: Vec::new(),
            arrivals: Vec::new(),
            reach: FxHashMap::default(),
            hearings: FxHashMap::default(),
            changes: FxHashMap::default(),
            notices: FxHashMap::default(),
        }
    }

    pub fn tables(&self) -> MutexGuard<'a, Tables> {
        lock(self.tables)
    }

    /// The number of an input that holds no message.
    pub fn input_id(&mut self, input: Input<AnyMessage>) -> InputId {
        if let Some(&known) = self.inputs.get(&input) {
            return known;
        }
        let id = self.tables().input_id(input.clone());
        self.inputs.insert(input, id);
        id
    }

    /// An estimate of the memory held, without the shared tables.
    pub fn bytes(&self) -> usize {
        let maps = self.steps.capacity()
            + self.posts.capacity()
            + self.reach.capacity()
            + self.hearings.capacity()
            + 8 * self.changes.capacity();
        let lists = self.sends.len() + self.arrivals_by_inbox.len() + self.arrivals.len();
        24 * maps + 12 * lists
    }

    /// Has `node` handle `input`, and posts what it sends.
    #[inline(always)]
    pub fn step(
        &mut self,
        state: &mut [Word],
        node: NodeId,
        input: InputId,
    ) -> Result<(), ProcessMisuse> {
        let word = state[node.index()];
        let (local_state, sent) = match self.steps.get(&pair(word.local_state(), input)) {
            Some(&known) => known,
            None => self
                .learn_step(node, word, input)
                .map_err(|misuse| ProcessMisuse { node, misuse })?,
        };
        state[node.index()] = word.with_local_state_of(local_state);
        for index in sent.range() {
            let (to, message) = self.sends[index];
            if !self.has_faults || self.carries(state, node, to) {
                self.post(&mut state[to.index()], message);
            }
        }
        Ok(())
    }

    #[cold]
    fn learn_step(
        &mut self,
        node: NodeId,
        at: Word,
        input: InputId,
    ) -> Result<(Word, Span), Misuse> {
        let (local_state, sent) = self.tables().step(node, at.local_state(), input)?;
        let known = (local_state, Span::append(&mut self.sends, sent));
        self.steps.insert(pair(at.local_state(), input), known);
        Ok(known)
    }

    #[inline(always)]
    pub fn post(&mut self, to: &mut Word, input: InputId) {
        let inbox = match self.posts.get(&pair(to.inbox(), input)) {
            Some(&known) => known,
            None => self.learn_post(to.inbox(), input),
        };
        *to = to.with_inbox(inbox);
    }

    #[cold]
    fn learn_post(&mut self, inbox: u32, input: InputId) -> u32 {
        let after = self.tables().post(inbox, input);
        self.posts.insert(pair(inbox, input), after);
        after
    }

    /// What can come next out of `inbox`, as places in the list of arrivals.
    #[inline(always)]
    fn arrivals(&mut self, inbox: u32) -> Range<usize> {
        match self.arrivals_by_inbox.get(inbox as usize) {
            Some(&Some(known)) => known.range(),
            _ => self.learn_arrivals(inbox).range(),
        }
    }

    #[cold]
    fn learn_arrivals(&mut self, inbox: u32) -> Span {
        let arrivals = self.tables().arrivals(inbox);
        let known = Span::append(&mut self.arrivals, arrivals);
        let length = self.arrivals_by_inbox.len().max(inbox as usize + 1);
        self.arrivals_by_inbox.resize(length, None);
        self.arrivals_by_inbox[inbox as usize] = Some(known);
        known
    }

    /// Calls `visit` with each state that one delivery, release or timeout leads to. These are the
    /// steps that need nothing from outside, and the ones that must serve every waiter.
    #[inline(always)]
    pub fn pending_steps(
        &mut self,
        state: &[Word],
        processes: usize,
        next: &mut [Word],
        mut visit: impl FnMut(NodeId, InputId, Option<&[Word]>),
    ) {
        let words = || NodeId::all(processes).zip(state);
        let mut someone_is_inside = false;
        for (node, word) in words() {
            for index in self.arrivals(word.inbox()) {
                let Arrival { input, is_notice, rest } = self.arrivals[index];
                let next = match is_notice {
                    true => self.after_notice(state, next, node, input, rest),
                    false => self.successor(state, next, node, input, rest),
                };
                visit(node, input, next);
            }
            if word.is(Phase::Inside) {
                someone_is_inside = true;
                visit(node, RELEASE, self.successor(state, next, node, RELEASE, word.inbox()));
            }
        }
        if words().all(|(_, word)| word.inbox() == 0) {
            for (node, word) in words().filter(|(_, word)| word.has_timers()) {
                let due = self.tables().due_timers(word.local_state(), someone_is_inside);
                for timer in due {
                    visit(node, timer, self.successor(state, next, node, timer, 0));
                }
            }
        }
    }

    /// The state after `node` has handled `input` and is left with `inbox`, unless that is a misuse.
    #[inline(always)]
    fn successor<'b>(
        &mut self,
        state: &[Word],
        next: &'b mut [Word],
        node: NodeId,
        input: InputId,
        inbox: u32,
    ) -> Option<&'b [Word]> {
        next.copy_from_slice(state);
        next[node.index()] = state[node.index()].with_inbox(inbox);
        self.step(next, node, input).is_ok().then_some(next)
    }
}

/// The answers of the model of faults.
impl Memo<'_> {
    fn carries(&mut self, state: &[Word], from: NodeId, to: NodeId) -> bool {
        let (id, tables) = (state[state.len() - 1].fault_state(), self.tables);
        let reach = self.reach.entry(pair(id, from.index() as u32)).or_insert_with(|| {
            let tables = lock(tables);
            let faults = tables.fault_state(id);
            let reached = faults.ids().filter(|&to| faults.carries(Link { from, to }));
            reached.fold(0, |bits, to| bits | 1 << to.index())
        });
        *reach >> to.index() & 1 == 1
    }

    /// Makes `change` to the faults of `state`, and returns its effects.
    pub fn apply(&mut self, state: &mut [Word], change: Change) -> Arc<[Effect]> {
        let (word, tables) = (&mut state[state.len() - 1], self.tables);
        let (id, effects) = self.changes.entry((word.fault_state(), change)).or_insert_with(|| {
            lock(tables).change_faults(word.fault_state(), |faults| faults.apply(change).into())
        });
        *word = word.with_fault_state(*id);
        effects.clone()
    }

    pub fn notify(&mut self, state: &mut [Word], link: Link, notice: Notice) {
        let (envelope, tables) =
            (Envelope { from: link.from, content: Content::Notice(notice) }, self.tables);
        let input = *self
            .notices
            .entry((link.from, notice))
            .or_insert_with(|| lock(tables).notice_id(&envelope));
        self.post(&mut state[link.to.index()], input);
    }

    /// The same as [`successor`](Self::successor), for an `input` that stands for a notice.
    #[inline(never)]
    fn after_notice<'b>(
        &mut self,
        state: &[Word],
        next: &'b mut [Word],
        node: NodeId,
        input: InputId,
        inbox: u32,
    ) -> Option<&'b [Word]> {
        let (last, tables) = (state.len() - 1, self.tables);
        let before = state[last].fault_state();
        let (after, is_news) = *self.hearings.entry((before, node, input)).or_insert_with(|| {
            let mut tables = lock(tables);
            let Envelope { from, content: Content::Notice(notice) } = tables.envelope(input) else {
                unreachable!("the input stands for a notice")
            };
            tables.change_faults(before, |faults| {
                faults.hear(Link { from, to: node }, notice).is_some()
            })
        });
        next.copy_from_slice(state);
        next[node.index()] = state[node.index()].with_inbox(inbox);
        next[last] = state[last].with_fault_state(after);
        (!is_news || self.step(next, node, input).is_ok()).then_some(next)
    }
}

fn lock(tables: &Mutex<Tables>) -> MutexGuard<'_, Tables> {
    tables.lock().expect("handlers' panics are caught")
}
