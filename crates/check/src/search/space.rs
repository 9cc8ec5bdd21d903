//! The graph of a scope's states: where it begins, and the steps that lead on.

use std::sync::Mutex;

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::faults::{FaultState, Status};
use mutexlab_harness::trace::{Action, Side};
use mutexlab_harness::{BadInput, Overlap, refuse};

use super::candidates::candidates;
use crate::erased::AnyAlgorithm;
use crate::fault::Fault;
use crate::model::{Cluster, Move, Rules, Setup, World, disruptions, transitions};
use crate::packed::{Addressed, EXTRA_WORDS, Memo, Packed, REQUEST, Tables, Word, faults_word};
use crate::scope::Scope;

/// The most ways to choose the processes that start absent.
const MAX_ROOTS: usize = 10_000;

/// The most processes for which every partition is tried.
const MAX_PARTITIONED: usize = 14;

/// A step between two states. Whatever a process handles in a pending step counts as delivered.
pub(super) type Edge = Move<Addressed>;

/// A state is a word for each process and, if there are faults or timers, two for those.
pub(super) struct Space<'a> {
    pub setup: Setup,
    pub scope: &'a Scope,
    tables: Mutex<Tables>,
    width: usize,
    has_faults: bool,
    /// Each process in its initial state.
    pub fresh: Vec<Word>,
    /// Each set of processes that may start absent.
    pub absences: Vec<Vec<NodeId>>,
    /// The steps of faults to try in each state, before and after the losses and early timers.
    pub transitions: Vec<Edge>,
    pub disruptions: Vec<Edge>,
    /// Where the runs begin, unless that is the start of the cluster.
    origin: Option<Vec<Word>>,
}

impl<'a> Space<'a> {
    /// Without faults and `has_timers` the states are smaller, and a timer ends the search.
    pub fn new(
        algorithm: &AnyAlgorithm,
        scope: &'a Scope,
        has_timers: bool,
        max_bytes: usize,
    ) -> Result<Self, BadInput> {
        scope.validate()?;
        let setup = Setup::new(algorithm, scope.requests.len(), scope.network)?;
        let mut absences = vec![Vec::new()];
        for node in scope.faults.victims.at_start(&setup) {
            let with_room = absences.iter().filter(|set| set.len() < scope.faults.joins);
            let larger: Vec<_> = with_room.map(|set| [&set[..], &[node]].concat()).collect();
            absences.extend(larger);
            if absences.len() > MAX_ROOTS {
                refuse!("there are over {MAX_ROOTS} ways to choose the joiners; allow fewer joins");
            }
        }
        Ok(Self {
            absences,
            ..Self::of(setup, scope, has_timers || scope.faults.any(), false, max_bytes)?
        })
    }

    /// The states that follow `world`. A process that has crashed there stays down.
    pub fn resumed(
        world: &World<()>,
        scope: &'a Scope,
        max_bytes: usize,
    ) -> Result<Self, BadInput> {
        scope.validate()?;
        let space = Self::of(world.setup.clone(), scope, true, true, max_bytes)?;
        let mut state = space.memo().tables().pack(world);
        for (node, word) in NodeId::all(world.processes()).zip(&mut state) {
            let status = world.status(node);
            *word = word.with_status(if status.is_up() { status } else { Status::Gone });
        }
        space.allow_requests_and_faults(&mut state);
        Ok(Self { origin: Some(state), ..space })
    }

    fn of(
        setup: Setup,
        scope: &'a Scope,
        has_extra_words: bool,
        is_resumed: bool,
        max_bytes: usize,
    ) -> Result<Self, BadInput> {
        let processes = setup.processes();
        if scope.faults.partitions > 0 && processes > MAX_PARTITIONED {
            refuse!(
                "a search tries the partitions of at most {MAX_PARTITIONED} processes, not \
                 {processes}; use fewer nodes or servers"
            );
        }
        let mut tables = Tables::new(&setup, has_extra_words, max_bytes);
        let fresh = setup.initial.iter().map(|it| tables.local_state_word(it.clone())).collect();
        let sides =
            (scope.faults.partitions > 0).then(|| Side::all(processes)).into_iter().flatten();
        Ok(Self {
            transitions: candidates(transitions(processes), scope.faults, is_resumed),
            disruptions: candidates(disruptions(processes, sides), scope.faults, is_resumed),
            setup,
            scope,
            tables: Mutex::new(tables),
            width: processes + if has_extra_words { EXTRA_WORDS } else { 0 },
            has_faults: scope.faults.any(),
            fresh,
            absences: vec![Vec::new()],
            origin: None,
        })
    }

    pub fn has_faults(&self) -> bool {
        self.has_faults
    }

    /// Whether the runs begin in the middle of another, where a pause or a cut may have yet to end.
    pub fn is_resumed(&self) -> bool {
        self.origin.is_some()
    }

    pub fn processes(&self) -> usize {
        self.fresh.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn memo(&self) -> Memo<'_> {
        Memo::new(&self.tables)
    }

    /// The state once all but `absent` have started, or `None` if that is a misuse.
    pub fn root(&self, memo: &mut Memo, absent: &[NodeId]) -> Option<Vec<Word>> {
        if self.origin.is_some() {
            return self.origin.clone();
        }
        let mut state = self.fresh.clone();
        state.resize(self.width, Word::default());
        self.allow_requests_and_faults(&mut state);
        for node in absent {
            state[node.index()] = state[node.index()].with_status(Status::Absent);
        }
        let mut faults = FaultState::new(self.processes(), absent);
        let effects: Vec<_> = faults.ids().flat_map(|node| faults.start(node)).collect();
        if let Some(word) = state.get_mut(self.processes()) {
            *word = word.with_fault_state(memo.tables().fault_state_id(faults));
        }
        Packed { fresh: &self.fresh, memo, state: &mut state }.carry_out(&effects).ok()?;
        Some(state)
    }

    fn allow_requests_and_faults(&self, state: &mut [Word]) {
        for (word, &requests) in state.iter_mut().zip(&self.scope.requests) {
            *word = word.with_requests_left(requests as u32);
        }
        if let Some(word) = state.get_mut(self.processes()) {
            for fault in self.counted_faults() {
                *word = word.with_faults_left(fault, self.scope.faults.count(fault) as u32);
            }
        }
    }

    /// A join is not counted as it occurs, but chosen before the run.
    fn counted_faults(&self) -> impl Iterator<Item = Fault> {
        self.scope.faults.kinds().filter(|&fault| fault != Fault::Join)
    }

    /// Calls `visit` with each state that a request leads to, or `None` for a misuse.
    #[inline(always)]
    pub fn requests(
        &self,
        memo: &mut Memo,
        state: &[Word],
        next: &mut [Word],
        mut visit: impl FnMut(Edge, Option<&[Word]>),
    ) {
        for (node, word) in NodeId::all(self.setup.nodes).zip(state) {
            if word.requests_left() > 0 && word.is(Phase::Idle) && word.has(Status::Running) {
                next.copy_from_slice(state);
                next[node.index()] = word.with_requests_left(word.requests_left() - 1);
                let outcome = memo.step(next, node, REQUEST);
                visit(Action::Request(node).into(), outcome.is_ok().then_some(next));
            }
        }
    }

    pub fn has_had_a_fault(&self, state: &[Word]) -> bool {
        let is_spent = |fault| {
            (state[faults_word(state)].faults_left(fault) as usize) < self.scope.faults.count(fault)
        };
        self.has_faults
            && (self.counted_faults().any(is_spent)
                || state[..self.processes()].iter().any(|word| word.has(Status::Absent)))
    }

    /// Writes to `key` what only ever moves one way: requests, phases, statuses and faults.
    #[inline]
    pub fn progress(&self, state: &[Word], key: &mut [Word]) {
        key.copy_from_slice(state);
        let (words, extra) = key.split_at_mut(self.processes());
        words.iter_mut().for_each(|word| *word = word.progress());
        if let [faults, timers] = extra {
            (*faults, *timers) = (faults.with_fault_state(0), Word::default());
        }
    }

    /// A number that falls with every step that changes the progress.
    pub fn distance_to_end(&self, state: &[Word]) -> u32 {
        let (words, extra) = state.split_at(self.processes());
        let own = |word: &Word| {
            let phases_left =
                2 * u32::from(word.is(Phase::Waiting)) + u32::from(word.is(Phase::Inside));
            let comeback = word.has(Status::Absent) || word.has(Status::Crashed);
            3 * word.requests_left() + phases_left + u32::from(comeback)
        };
        let faults_left =
            extra.iter().take(1).flat_map(|word| Fault::ALL.map(|it| word.faults_left(it)));
        words.iter().map(own).sum::<u32>() + 2 * faults_left.sum::<u32>()
    }

    pub fn is_unsafe(&self, state: &[Word]) -> bool {
        let is_inside = |node: &NodeId| state[node.index()].is(Phase::Inside);
        Overlap::among(NodeId::all(self.processes()).filter(is_inside)).is_some()
    }

    /// Whether somebody waits whom the pending steps must be able to serve. While a restart or the
    /// end of a pause is still to come, they need not: the states after it are judged instead.
    pub fn must_serve(&self, state: &[Word]) -> bool {
        let words = &state[..self.processes()];
        words.iter().any(|word| word.is(Phase::Waiting))
            && !words.iter().any(|word| word.has(Status::Crashed) || word.has(Status::Paused))
    }
}
