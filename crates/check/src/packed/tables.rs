//! Gives each distinct local state, input, inbox and state of the faults a small number, by
//! comparing them exactly.

use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use mutexlab_core::{Input, Misuse, NodeId, Timer};
use mutexlab_harness::Network;
use mutexlab_harness::faults::{FaultState, Notice};
use rustc_hash::FxBuildHasher;

use super::word::{MAX_IDS, Word};
use crate::erased::{AnyMessage, Effects};
use crate::model::{Content, Envelope, Inbox, LocalState, SentMessage, Setup};

/// What an allocation and a slot in a table add to the size of a value, roughly.
const OVERHEAD_BYTES: usize = 96;

/// The number of an [`Input`].
pub(crate) type InputId = u32;
pub(crate) const REQUEST: InputId = 0;
pub(crate) const RELEASE: InputId = 1;

/// Something that can come next out of an inbox.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub input: InputId,
    pub is_notice: bool,
    /// The inbox that it leaves behind.
    pub rest: u32,
}

/// The values behind the numbers in a packed state. All threads of a search share them.
pub(crate) struct Tables {
    network: Network,
    processes: usize,
    local_states: IndexSet<LocalState, FxBuildHasher>,
    inputs: IndexSet<Input<AnyMessage>, FxBuildHasher>,
    inboxes: IndexSet<Inbox<InputId>, FxBuildHasher>,
    fault_states: IndexSet<FaultState, FxBuildHasher>,
    bytes: usize,
    /// One step may post any number of messages. Past this, inboxes get wrong numbers in place of
    /// more memory, and [`bytes`](Self::bytes) ends the search before anything rests on them.
    pub max_bytes: usize,
}

impl Tables {
    pub fn new(setup: &Setup) -> Self {
        Self {
            network: setup.network,
            processes: setup.processes(),
            local_states: IndexSet::default(),
            inputs: [Input::Request, Input::Release].into_iter().collect(),
            inboxes: [Inbox::default()].into_iter().collect(),
            fault_states: IndexSet::default(),
            bytes: 0,
            max_bytes: usize::MAX,
        }
    }

    /// An estimate of the memory held. It is more than any budget well before the ids run out.
    pub fn bytes(&self) -> usize {
        let crowded = self.local_states.len().max(self.inboxes.len()) > MAX_IDS / 2;
        if crowded || self.bytes > self.max_bytes { usize::MAX / 4 } else { self.bytes }
    }

    /// Whether any local state so far has a timer running.
    pub fn has_timers(&self) -> bool {
        self.local_states.iter().any(|local_state| local_state.timers().next().is_some())
    }

    pub fn local_state_word(&mut self, local_state: LocalState) -> Word {
        let (phase, has_timers) =
            (local_state.process.phase(), local_state.timers().next().is_some());
        let inline_bytes = local_state.process.inline_bytes();
        let id = intern(&mut self.local_states, local_state, inline_bytes, &mut self.bytes);
        Word::of_local_state(id, phase, has_timers)
    }

    pub fn is_server(&self, local_state: u32, nodes: usize) -> bool {
        self.local_states[local_state as usize].process.is_server(nodes)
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
    pub fn copy_inbox(&mut self, original: &Inbox<SentMessage>) -> u32 {
        let mut inbox = Inbox::default();
        for envelope in original.envelopes() {
            let input = self.input_id(envelope.opened());
            inbox.push(self.envelope(input));
        }
        self.inbox_id(inbox)
    }

    /// The local state after it has handled `input`, and what it sends to whom.
    pub fn step(
        &mut self,
        node: NodeId,
        local_state: u32,
        input: InputId,
    ) -> Result<(Word, Vec<(NodeId, InputId)>), Misuse> {
        let mut local_state = self.local_states[local_state as usize].clone();
        let mut effects = Effects::default();
        local_state.step(self.input(input), self.processes, &mut effects)?;
        let address = |(to, message)| (to, self.input_id(Input::Message(node, message)));
        let sent = effects.sent.into_iter().map(address).collect();
        Ok((self.local_state_word(local_state), sent))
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
        let arrive = |position| {
            let mut rest = inbox.clone();
            let (input, is_notice) = match rest.remove(position) {
                Envelope { content: Content::Message(input), .. } => (input, false),
                notice => (self.notice_id(&notice), true),
            };
            Arrival { input, is_notice, rest: self.inbox_id(rest) }
        };
        positions.into_iter().map(arrive).collect()
    }

    pub fn due_timers(&mut self, local_state: u32, someone_is_inside: bool) -> Vec<InputId> {
        let due: Vec<Timer> =
            self.local_states[local_state as usize].due_timers(someone_is_inside).collect();
        due.into_iter().map(|timer| self.input_id(Input::Timer(timer))).collect()
    }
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
