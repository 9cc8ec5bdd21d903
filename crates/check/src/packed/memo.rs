//! One thread's memory of what the tables have answered. A search of millions of states has only
//! thousands of distinct local steps, so nearly every step is a look-up here.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use mutexlab_core::{Input, Misuse, NodeId, Phase};
use mutexlab_harness::faults::Status;
use rustc_hash::FxHashMap;

use super::faults::FaultMemo;
use super::tables::{Arrival, InputId, RELEASE, Stepped, Tables, lock, pair};
use super::word::{Word, timers_word};
use crate::erased::AnyMessage;
use crate::model::ProcessMisuse;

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

/// Which of the pending steps to take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pending {
    pub receivers: Receivers,
    pub timeouts: bool,
}

impl Pending {
    pub const ALL: Self = Self { receivers: Receivers::All, timeouts: true };
    pub const TIMEOUTS: Self = Self { receivers: Receivers::None, timeouts: true };
}

/// Which of the processes that have something to receive do so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Receivers {
    All,
    /// The one with the lowest id.
    First,
    /// None, and no node releases either.
    None,
}

pub(crate) struct Memo<'a> {
    tables: &'a Mutex<Tables>,
    has_extra_words: bool,
    inputs: FxHashMap<Input<AnyMessage>, InputId>,
    steps: FxHashMap<u64, (Word, Span)>,
    sends: Vec<(NodeId, InputId)>,
    posts: FxHashMap<u64, u32>,
    arrivals_by_inbox: Vec<Option<Span>>,
    arrivals: Vec<Arrival>,
    pub faults: FaultMemo<'a>,
}

impl<'a> Memo<'a> {
    pub fn new(tables: &'a Mutex<Tables>) -> Self {
        Self {
            tables,
            has_extra_words: lock(tables).has_extra_words,
            inputs: FxHashMap::default(),
            steps: FxHashMap::default(),
            sends: Vec::new(),
            posts: FxHashMap::default(),
            arrivals_by_inbox: Vec::new(),
            arrivals: Vec::new(),
            faults: FaultMemo::new(tables),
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
        let maps = self.steps.capacity() + self.posts.capacity() + self.faults.entries();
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
        if self.has_extra_words {
            self.faults.change_timers(state, pair(word.local_state(), input));
        }
        for index in sent.range() {
            let (to, message) = self.sends[index];
            if !self.has_extra_words || self.faults.carries(state, node, to) {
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
        let Stepped { local_state, sent, timer_change } =
            self.tables().step(node, at.local_state(), input)?;
        self.faults.learn_timer_change(pair(at.local_state(), input), timer_change);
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
    pub fn arrivals(&mut self, inbox: u32) -> Range<usize> {
        match self.arrivals_by_inbox.get(inbox as usize) {
            Some(&Some(known)) => known.range(),
            _ => self.learn_arrivals(inbox).range(),
        }
    }

    pub fn arrival(&self, index: usize) -> Arrival {
        self.arrivals[index]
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
        which: Pending,
        next: &mut [Word],
        mut visit: impl FnMut(NodeId, InputId, Option<&[Word]>),
    ) {
        let words = || NodeId::all(processes).zip(state).filter(|it| !it.1.has(Status::Paused));
        let mut may_receive = true;
        for (node, word) in words().filter(|_| which.receivers != Receivers::None) {
            let arrivals = if may_receive { self.arrivals(word.inbox()) } else { 0..0 };
            may_receive &= which.receivers == Receivers::All || arrivals.is_empty();
            for index in arrivals {
                let Arrival { input, is_notice, rest, .. } = self.arrivals[index];
                let next = match is_notice {
                    true => self.after_notice(state, next, node, input, rest),
                    false => self.successor(state, next, node, input, rest),
                };
                visit(node, input, next);
            }
            if word.is(Phase::Inside) {
                visit(node, RELEASE, self.successor(state, next, node, RELEASE, word.inbox()));
            }
        }
        if self.has_extra_words
            && which.timeouts
            && state[timers_word(state)].has_timers()
            && words().all(|(_, word)| word.inbox() == 0)
        {
            let someone_is_inside = words().any(|(_, word)| word.is(Phase::Inside));
            let paused = NodeId::all(processes).filter(|it| state[it.index()].has(Status::Paused));
            let timers = paused
                .fold(state[timers_word(state)], |all, it| self.tables().cancel_timers(all, it));
            let due = self.tables().due_timers(timers, someone_is_inside);
            for (node, timer) in due {
                visit(node, timer, self.successor(state, next, node, timer, 0));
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
        copy_with_inbox(state, next, node, inbox);
        self.step(next, node, input).is_ok().then_some(next)
    }

    /// The same for a notice.
    #[inline(never)]
    fn after_notice<'b>(
        &mut self,
        state: &[Word],
        next: &'b mut [Word],
        node: NodeId,
        input: InputId,
        inbox: u32,
    ) -> Option<&'b [Word]> {
        copy_with_inbox(state, next, node, inbox);
        (!self.faults.hear(next, node, input) || self.step(next, node, input).is_ok())
            .then_some(next)
    }
}

/// Makes `next` the same as `state`, except that `node` has `inbox`.
#[inline(always)]
fn copy_with_inbox(state: &[Word], next: &mut [Word], node: NodeId, inbox: u32) {
    next.copy_from_slice(state);
    next[node.index()] = state[node.index()].with_inbox(inbox);
}
