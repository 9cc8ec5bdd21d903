//! A memo's answers about faults and timers, which only some searches need.

use std::sync::{Arc, Mutex};

use mutexlab_core::NodeId;
use mutexlab_harness::faults::{Effect, FaultState, Link, Notice};
use mutexlab_harness::trace::Action;
use rustc_hash::FxHashMap;

use super::tables::{Addressed, InputId, Tables, lock, pair};
use super::word::{Word, faults_word, timers_word};
use crate::model::{Content, Envelope, ProcessMisuse, disrupt};

/// The state of the faults after a disruption, and its effects.
type Disrupted = (u32, Arc<[Effect]>);

pub(crate) struct FaultMemo<'a> {
    tables: &'a Mutex<Tables>,
    answers: Answers,
}

#[derive(Default)]
struct Answers {
    states: FxHashMap<u32, Arc<FaultState>>,
    /// By state of the faults and sender, a bit for each process that a message would set out for.
    reach: FxHashMap<u64, u64>,
    /// The state of the faults after a process has heard a notice, and whether that is news to it.
    hearings: FxHashMap<(u32, NodeId, InputId), (u32, bool)>,
    disruptions: FxHashMap<(u32, Action<Addressed>), Disrupted>,
    notices: FxHashMap<(NodeId, Notice), InputId>,
    /// What is left of a local state after a crash.
    crashes: FxHashMap<u32, Word>,
    /// By local state and input, the number of what the step does to timers, if it does anything.
    timer_changes: FxHashMap<u64, u32>,
    /// The timers after such a change, or after the crash of a process.
    changed_timers: FxHashMap<(Word, u32), Word>,
    cancelled_timers: FxHashMap<(Word, NodeId), Word>,
}

impl<'a> FaultMemo<'a> {
    pub(super) fn new(tables: &'a Mutex<Tables>) -> Self {
        Self { tables, answers: Answers::default() }
    }

    /// How many entries of an ordinary size would take as much memory.
    pub(super) fn entries(&self) -> usize {
        let answers = &self.answers;
        answers.reach.capacity()
            + answers.hearings.capacity()
            + answers.crashes.capacity()
            + answers.timer_changes.capacity()
            + answers.changed_timers.capacity()
            + answers.cancelled_timers.capacity()
            + 8 * (answers.disruptions.capacity() + answers.states.capacity())
    }

    pub fn state(&mut self, state: &[Word]) -> Arc<FaultState> {
        let (id, tables) = (state[faults_word(state)].fault_state(), self.tables);
        let copy = || Arc::new(lock(tables).fault_state(id).clone());
        self.answers.states.entry(id).or_insert_with(copy).clone()
    }

    pub(super) fn carries(&mut self, state: &[Word], from: NodeId, to: NodeId) -> bool {
        let (id, tables) = (state[faults_word(state)].fault_state(), self.tables);
        let reach = self.answers.reach.entry(pair(id, from.index() as u32)).or_insert_with(|| {
            let tables = lock(tables);
            let faults = tables.fault_state(id);
            let reached = faults.ids().filter(|&to| faults.carries(Link { from, to }));
            reached.fold(0, |bits, to| bits | 1 << to.index())
        });
        *reach >> to.index() & 1 == 1
    }

    /// Applies `action` to the faults of `state`, and returns its effects.
    pub fn disrupt(&mut self, state: &mut [Word], action: Action<Addressed>) -> Arc<[Effect]> {
        let (word, tables) = (&mut state[faults_word(state)], self.tables);
        let before = word.fault_state();
        let (id, effects) = self.answers.disruptions.entry((before, action)).or_insert_with(|| {
            lock(tables).change_faults(before, |faults| disrupt(faults, &action).into())
        });
        *word = word.with_fault_state(*id);
        effects.clone()
    }

    pub fn notice_id(&mut self, from: NodeId, notice: Notice) -> InputId {
        let (envelope, tables) = (Envelope { from, content: Content::Notice(notice) }, self.tables);
        let known = self.answers.notices.entry((from, notice));
        *known.or_insert_with(|| lock(tables).notice_id(&envelope))
    }

    /// Leaves `node` with what it has saved on top of `fresh`, no timers and an empty inbox.
    pub fn crash(
        &mut self,
        state: &mut [Word],
        node: NodeId,
        fresh: Word,
    ) -> Result<(), ProcessMisuse> {
        let (word, tables) = (state[node.index()], self.tables);
        let left = match self.answers.crashes.get(&word.local_state()) {
            Some(&known) => known,
            None => {
                lock(tables).crash(word, fresh).map_err(|misuse| ProcessMisuse { node, misuse })?
            }
        };
        self.answers.crashes.insert(word.local_state(), left);
        state[node.index()] = word.with_local_state_of(left).with_inbox(0);
        let timers = &mut state[timers_word(state)];
        let known = self.answers.cancelled_timers.entry((*timers, node));
        *timers = *known.or_insert_with(|| lock(tables).cancel_timers(*timers, node));
        Ok(())
    }

    pub(super) fn learn_timer_change(&mut self, step: u64, change: Option<u32>) {
        self.answers.timer_changes.extend(change.map(|it| (step, it)));
    }

    /// Does to the timers of `state` what the step with this key does.
    #[inline(never)]
    pub(super) fn change_timers(&mut self, state: &mut [Word], step: u64) {
        let Some(&change) = self.answers.timer_changes.get(&step) else { return };
        let (timers, tables) = (&mut state[timers_word(state)], self.tables);
        let known = self.answers.changed_timers.entry((*timers, change));
        *timers = *known.or_insert_with(|| lock(tables).change_timers(*timers, change));
    }

    /// `node` takes in the notice `input`. Says whether that is news to it.
    pub(super) fn hear(&mut self, state: &mut [Word], node: NodeId, input: InputId) -> bool {
        let (place, tables) = (faults_word(state), self.tables);
        let before = state[place].fault_state();
        let known = self.answers.hearings.entry((before, node, input));
        let (after, is_news) = *known.or_insert_with(|| {
            let mut tables = lock(tables);
            let Envelope { from, content: Content::Notice(notice) } = tables.envelope(input) else {
                unreachable!("the input stands for a notice")
            };
            tables.change_faults(before, |faults| {
                faults.hear(Link { from, to: node }, notice).is_some()
            })
        });
        state[place] = state[place].with_fault_state(after);
        is_news
    }
}
