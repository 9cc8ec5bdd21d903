//! Gives each distinct local state, input, inbox, set of timers and state of the faults a small number, by
//! comparing them exactly.

use std::hash::{Hash, Hasher};
use std::sync::{Mutex, MutexGuard};

use indexmap::IndexSet;
use mutexlab_core::{Input, Misuse, NodeId, TimerChange};
use mutexlab_harness::Network;
use mutexlab_harness::faults::{FaultState, Notice};
use rustc_hash::FxBuildHasher;

use super::word::{MAX_IDS, Word};
use crate::erased::{AnyMessage, AnyProcess, Effects};
use crate::model::{Content, Envelope, Inbox, Observer, Rules, SentMessage, Setup, Timers, World};

/// What an allocation and a slot in a table add to the size of a value, roughly.
const OVERHEAD_BYTES: usize = 96;

/// The number of an [`Input`].
pub(crate) type InputId = u32;
pub(crate) const REQUEST: InputId = 0;
pub(crate) const RELEASE: InputId = 1;

/// An input, and the process that it is for.
pub(crate) type Addressed = (NodeId, InputId);

/// Something that can come next out of an inbox.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub input: InputId,
    pub from: NodeId,
    pub is_notice: bool,
    /// Whether its sender has gone down since.
    pub precedes_down: bool,
    /// The inbox that it leaves behind.
    pub rest: u32,
}

/// What one step of a process leads to.
pub(super) struct Stepped {
    pub local_state: Word,
    pub sent: Vec<(NodeId, InputId)>,
    /// The number of what it does to timers, if it does anything.
    pub timer_change: Option<u32>,
}

/// The values behind the numbers in a packed state. All threads of a search share them.
pub(crate) struct Tables {
    network: Network,
    processes: usize,
    local_states: IndexSet<AnyProcess, FxBuildHasher>,
    inputs: IndexSet<Input<AnyMessage>, FxBuildHasher>,
    inboxes: IndexSet<Inbox<InputId>, FxBuildHasher>,
    fault_states: IndexSet<FaultState, FxBuildHasher>,
    timers: IndexSet<Timers, FxBuildHasher>,
    timer_changes: IndexSet<(NodeId, Vec<TimerChange>), FxBuildHasher>,
    /// Whether a state has the words for faults and timers.
    pub(super) has_extra_words: bool,
    bytes: usize,
    /// One step may post any number of messages. Past this, inboxes get wrong numbers in place of
    /// more memory, and [`bytes`](Self::bytes) ends the search before anything rests on them.
    max_bytes: usize,
}

impl Tables {
    pub fn new(setup: &Setup, has_extra_words: bool, max_bytes: usize) -> Self {
        Self {
            network: setup.network,
            processes: setup.processes(),
            local_states: IndexSet::default(),
            inputs: [Input::Request, Input::Release].into_iter().collect(),
            inboxes: [Inbox::default()].into_iter().collect(),
            fault_states: IndexSet::default(),
            bytes: 0,
            timers: [Timers::default()].into_iter().collect(),
            timer_changes: IndexSet::default(),
            has_extra_words,
            max_bytes,
        }
    }

    /// An estimate of the memory held. It is more than any budget well before the ids run out, and
    /// once a timer is set for which the states have no room.
    pub fn bytes(&self) -> usize {
        let most_ids = self.local_states.len().max(self.inboxes.len()).max(self.fault_states.len());
        let crowded = most_ids > MAX_IDS / 2;
        let lacks_room = crowded || (self.has_timers() && !self.has_extra_words);
        if lacks_room || self.bytes > self.max_bytes { usize::MAX / 4 } else { self.bytes }
    }

    /// Whether any step so far has had to do with a timer.
    pub fn has_timers(&self) -> bool {
        !self.timer_changes.is_empty()
    }

    pub fn local_state_word(&mut self, local_state: AnyProcess) -> Word {
        let (phase, inline_bytes) = (local_state.phase(), local_state.inline_bytes());
        let id = intern(&mut self.local_states, local_state, inline_bytes, &mut self.bytes);
        Word::of_local_state(id, phase)
    }

    /// The state of a single run, with no request or fault left.
    pub fn pack(&mut self, world: &World<impl Observer>) -> Vec<Word> {
        let pack = |node| {
            let word = self.local_state_word(world.local_state(node).clone());
            word.with_inbox(self.copy_inbox(world.inbox(node)))
        };
        let mut state: Vec<Word> = NodeId::all(world.processes()).map(pack).collect();
        state.push(Word::default().with_fault_state(self.fault_state_id(world.faults().clone())));
        state.push(self.timers_word(world.timers().clone()));
        state
    }

    pub fn is_server(&self, local_state: u32, nodes: usize) -> bool {
        self.local_states[local_state as usize].is_server(nodes)
    }

    pub fn input_id(&mut self, input: Input<AnyMessage>) -> InputId {
        intern(&mut self.inputs, input, 0, &mut self.bytes)
    }

    pub fn notice_id(&mut self, notice: &Envelope<InputId>) -> InputId {
        self.input_id(notice.input(|_| unreachable!("a notice holds no message")))
    }

    pub fn input(&self, id: InputId) -> &Input<AnyMessage> {
        &self.inputs[id as usize]
    }

    fn inbox_id(&mut self, mut inbox: Inbox<InputId>) -> u32 {
        if self.bytes > self.max_bytes {
            return 0;
        }
        if self.network == Network::Unordered {
            inbox.forget_order();
        }
        intern(&mut self.inboxes, inbox, 0, &mut self.bytes)
    }

    pub fn fault_state_id(&mut self, state: FaultState) -> u32 {
        intern(&mut self.fault_states, state, 0, &mut self.bytes)
    }

    pub fn fault_state(&self, id: u32) -> &FaultState {
        &self.fault_states[id as usize]
    }

    /// The number of the fault state after `change`, and what that returned.
    pub fn change_faults<T>(
        &mut self,
        id: u32,
        change: impl FnOnce(&mut FaultState) -> T,
    ) -> (u32, T) {
        let mut state = self.fault_state(id).clone();
        let answer = change(&mut state);
        (self.fault_state_id(state), answer)
    }

    fn inbox(&self, id: u32) -> &Inbox<InputId> {
        &self.inboxes[id as usize]
    }

    /// The number of an inbox of a single run.
    fn copy_inbox(&mut self, original: &Inbox<SentMessage>) -> u32 {
        let mut inbox = Inbox::default();
        for envelope in original.envelopes() {
            let input = self.input_id(envelope.opened());
            inbox.push(self.envelope(input));
        }
        self.inbox_id(inbox)
    }

    pub(super) fn step(
        &mut self,
        node: NodeId,
        local_state: u32,
        input: InputId,
    ) -> Result<Stepped, Misuse> {
        let mut local_state = self.local_states[local_state as usize].clone();
        let mut effects = Effects::default();
        local_state.step(self.input(input), self.processes, &mut effects)?;
        let address = |(to, message)| (to, self.input_id(Input::Message(node, message)));
        let sent = effects.sent.into_iter().map(address).collect();
        let timer_change = (!effects.timers.is_empty())
            .then(|| intern(&mut self.timer_changes, (node, effects.timers), 0, &mut self.bytes));
        Ok(Stepped { local_state: self.local_state_word(local_state), sent, timer_change })
    }

    /// What is left of the local state in `word` after a crash. `fresh` has the initial one.
    pub(super) fn crash(&mut self, word: Word, fresh: Word) -> Result<Word, Misuse> {
        let mut local_state = self.local_states[word.local_state() as usize].clone();
        local_state.crash(&self.local_states[fresh.local_state() as usize])?;
        Ok(self.local_state_word(local_state))
    }

    pub fn envelope(&self, id: InputId) -> Envelope<InputId> {
        match *self.input(id) {
            Input::Message(from, _) => Envelope { from, content: Content::Message(id) },
            Input::PeerDown(from) => Envelope { from, content: Content::Notice(Notice::Down) },
            Input::PeerUp(from) => Envelope { from, content: Content::Notice(Notice::Up) },
            _ => unreachable!("only messages and notices travel"),
        }
    }

    /// The inbox with `input` added.
    pub fn post(&mut self, inbox: u32, input: InputId) -> u32 {
        let mut inbox = self.inbox(inbox).clone();
        inbox.push(self.envelope(input));
        self.inbox_id(inbox)
    }

    /// All that can arrive next.
    pub fn arrivals(&mut self, id: u32) -> Vec<Arrival> {
        let inbox = self.inbox(id).clone();
        let mut positions: Vec<usize> = inbox.arrivals(self.network).collect();
        positions.dedup_by_key(|position| &inbox.envelopes()[*position]);
        let arrive = |position: usize| {
            let (from, precedes_down) =
                (inbox.envelopes()[position].from, inbox.precedes_down(position));
            let mut rest = inbox.clone();
            let (input, is_notice) = match rest.remove(position) {
                Envelope { content: Content::Message(input), .. } => (input, false),
                notice => (self.notice_id(&notice), true),
            };
            Arrival { input, from, is_notice, precedes_down, rest: self.inbox_id(rest) }
        };
        positions.into_iter().map(arrive).collect()
    }

    pub fn timers(&self, word: Word) -> &Timers {
        &self.timers[word.0 as usize]
    }

    fn timers_word(&mut self, mut timers: Timers) -> Word {
        timers.forget_order();
        Word(intern(&mut self.timers, timers, 0, &mut self.bytes).into())
    }

    pub(super) fn change_timers(&mut self, word: Word, change: u32) -> Word {
        let (mut timers, (node, changes)) =
            (self.timers(word).clone(), &self.timer_changes[change as usize]);
        timers.change(*node, changes);
        self.timers_word(timers)
    }

    pub(super) fn cancel_timers(&mut self, word: Word, node: NodeId) -> Word {
        let mut timers = self.timers(word).clone();
        timers.cancel_all(node);
        self.timers_word(timers)
    }

    pub(super) fn due_timers(
        &mut self,
        word: Word,
        someone_is_inside: bool,
    ) -> Vec<(NodeId, InputId)> {
        let due = self.timers(word).due(someone_is_inside);
        due.into_iter().map(|(node, timer)| (node, self.input_id(Input::Timer(timer)))).collect()
    }
}

pub(super) fn lock(tables: &Mutex<Tables>) -> MutexGuard<'_, Tables> {
    tables.lock().expect("handlers' panics are caught")
}

/// Two numbers as one key.
pub(super) fn pair(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

fn intern<T: Clone + Hash + Eq>(
    table: &mut IndexSet<T, FxBuildHasher>,
    value: T,
    inline_bytes: usize,
    total_bytes: &mut usize,
) -> u32 {
    let id = table.get_index_of(&value).unwrap_or_else(|| {
        let mut content = ByteCounter(0);
        value.hash(&mut content);
        *total_bytes += OVERHEAD_BYTES + inline_bytes + content.0;
        // A list that has just grown has as much room again, which a copy leaves behind.
        table.insert_full(value.clone()).0
    });
    id as u32
}

/// Measures a value of unknown type, heap and all, by what it feeds to a hasher.
struct ByteCounter(usize);

impl Hasher for ByteCounter {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}
