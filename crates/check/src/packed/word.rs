//! One process's share of a global state, in 64 bits.

use std::hash::Hash;

use mutexlab_core::Phase;
use mutexlab_harness::faults::Status;

use crate::fault::Fault;

const ID_BITS: u32 = 26;
/// One more than the largest id of a local state, an inbox or a state of the faults.
pub(crate) const MAX_IDS: usize = 1 << ID_BITS;

/// A run of bits in a word.
#[derive(Clone, Copy)]
struct Field {
    shift: u32,
    bits: u32,
}

const INBOX: Field = Field { shift: 0, bits: ID_BITS };
const LOCAL_STATE: Field = INBOX.then(ID_BITS);
const PHASE: Field = LOCAL_STATE.then(2);
const STATUS: Field = PHASE.then(3);
const REQUESTS: Field = STATUS.then(7);

/// In a search with faults or timers, two words follow those of the processes.
pub(crate) const EXTRA_WORDS: usize = 2;

/// The place of the word with the id of the faults' state, and the number left of each kind.
pub(crate) fn faults_word(state: &[Word]) -> usize {
    state.len() - 2
}

/// The place of the word that is the id of the running timers.
pub(crate) fn timers_word(state: &[Word]) -> usize {
    state.len() - 1
}

const FAULTS_LEFT: Field = Field { shift: 0, bits: 4 * Fault::ALL.len() as u32 };
const FAULT_STATE: Field = FAULTS_LEFT.then(ID_BITS);

impl Field {
    /// A part of [`FAULTS_LEFT`].
    const fn count_of(fault: Fault) -> Self {
        let bits = FAULTS_LEFT.bits / Fault::ALL.len() as u32;
        Self { shift: bits * fault as u32, bits }
    }

    const fn then(self, bits: u32) -> Self {
        Self { shift: self.shift + self.bits, bits }
    }

    const fn mask(self) -> u64 {
        ((1 << self.bits) - 1) << self.shift
    }
}

/// The ids of a process's local state and inbox, and what a search asks most often about them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Word(pub u64);

impl Word {
    /// A process that is up, with an empty inbox and no request left.
    pub fn of_local_state(local_state: u32, phase: Phase) -> Self {
        Self(0).with(LOCAL_STATE, local_state).with(PHASE, phase as u32)
    }

    fn get(self, field: Field) -> u32 {
        ((self.0 & field.mask()) >> field.shift) as u32
    }

    fn with(self, field: Field, value: u32) -> Self {
        Self(self.0 & !field.mask() | u64::from(value) << field.shift)
    }

    /// Id 0 is the empty inbox.
    pub fn inbox(self) -> u32 {
        self.get(INBOX)
    }

    pub fn with_inbox(self, inbox: u32) -> Self {
        self.with(INBOX, inbox)
    }

    pub fn local_state(self) -> u32 {
        self.get(LOCAL_STATE)
    }

    /// This word with the local state and phase of `other`.
    pub fn with_local_state_of(self, other: Self) -> Self {
        let mask = LOCAL_STATE.mask() | PHASE.mask();
        Self(self.0 & !mask | other.0 & mask)
    }

    pub fn is(self, phase: Phase) -> bool {
        self.get(PHASE) == phase as u32
    }

    pub fn phase(self) -> Phase {
        [Phase::Idle, Phase::Waiting, Phase::Inside][self.get(PHASE) as usize]
    }

    pub fn status(self) -> Status {
        use Status::{Absent, Crashed, Gone, Paused, Running};
        [Running, Absent, Crashed, Gone, Paused][self.get(STATUS) as usize]
    }

    pub fn has(self, status: Status) -> bool {
        self.get(STATUS) == status as u32
    }

    pub fn with_status(self, status: Status) -> Self {
        self.with(STATUS, status as u32)
    }

    pub fn requests_left(self) -> u32 {
        self.get(REQUESTS)
    }

    pub fn with_requests_left(self, requests: u32) -> Self {
        self.with(REQUESTS, requests)
    }

    /// Only what never returns to an earlier value: requests left, phase and status together.
    pub fn progress(self) -> Self {
        Self(self.0 & (PHASE.mask() | STATUS.mask() | REQUESTS.mask()))
    }
}

/// The words of the faults and of the timers.
impl Word {
    /// Id 0 is the empty set of timers.
    pub fn has_timers(self) -> bool {
        self.0 != 0
    }

    pub fn fault_state(self) -> u32 {
        self.get(FAULT_STATE)
    }

    pub fn with_fault_state(self, id: u32) -> Self {
        self.with(FAULT_STATE, id)
    }

    pub fn faults_left(self, fault: Fault) -> u32 {
        self.get(Field::count_of(fault))
    }

    pub fn with_faults_left(self, fault: Fault, count: u32) -> Self {
        self.with(Field::count_of(fault), count)
    }
}
