//! One exhaustive search, from its scope to its verdict and counterexample.

use mutexlab_harness::{BadInput, Verdict};

use super::shortest::{run_to_flood, shortest_run};
use super::space::Space;
use super::sweep::{Swept, sweep};
use crate::budget::{Budget, Limit};
use crate::erased::AnyAlgorithm;
use crate::liveness::Liveness;
use crate::model::Setup;
use crate::scenario::Counterexample;
use crate::scope::Scope;

/// What the look at the first steps may spend, after a sweep that could not finish.
const SHALLOW_STATES: u64 = 20_000;
const SHALLOW_BYTES: usize = 32 << 20;

/// The result of one exhaustive search.
#[derive(Clone, Debug, PartialEq)]
pub struct Searched {
    /// The worst that was found; `ok` only if every state was visited.
    pub verdict: Verdict,
    /// How many distinct states were visited.
    pub states: u64,
    /// What ran out, if the search did not finish.
    pub limit: Option<Limit>,
    /// A shortest run to the violation, unless memory ran out in the search for it. If the verdict
    /// is `limit`, it is a run after which messages multiply.
    pub counterexample: Option<Counterexample>,
    /// Whether the algorithm set a timer, so that a pass rests on the timing assumption.
    pub uses_timers: bool,
    /// Whether a fault occurred in any state. One that is aimed at servers may find none.
    pub met_a_fault: bool,
}

/// Tries every order of requests, deliveries, releases, timeouts and faults within `scope`.
/// `watcher` is told now and then how many states there are so far.
pub fn search(
    algorithm: &AnyAlgorithm,
    scope: &Scope,
    budget: &Budget,
    watcher: &(dyn Fn(u64) + Sync),
) -> Result<Searched, BadInput> {
    let (Swept { states, verdict, limit, met_a_fault }, uses_timers) =
        sweep_scope(algorithm, scope, budget, watcher)?;
    let setup = Setup::new(algorithm, scope.requests.len(), scope.network)?;
    let setup = Setup { stuck_after: budget.stuck_after, ..setup };

    // Threads number the local states in any order, so each search starts afresh.
    let space_within = |bytes| Space::new(algorithm, scope, uses_timers, bytes);
    let shortest = |at_least, budget: &Budget| {
        let run = shortest_run(&space_within(budget.bytes)?, at_least, budget);
        Ok::<_, BadInput>(run.map(|run| (run, at_least)))
    };
    let found = match (verdict, limit) {
        (Verdict::Ok, None) => None,
        // A counter that grows for ever keeps a sweep in one class, short of the simplest mistakes.
        (Verdict::Ok, Some(_)) => {
            let states = budget.states.min(SHALLOW_STATES);
            let shallow = Budget { states, bytes: budget.bytes.min(SHALLOW_BYTES), ..*budget };
            match shortest(Verdict::Stuck, &shallow)? {
                None => run_to_flood(&space_within(shallow.bytes)?, &shallow)
                    .map(|run| (run, Verdict::Limit)),
                found => found,
            }
        }
        _ => shortest(verdict, &Budget { states: u64::MAX, ..*budget })?,
    };
    let bytes = Liveness::share_of(budget.bytes);
    let counterexample =
        found.map(|(run, at_least)| Counterexample::of(algorithm, &setup, &run, at_least, bytes));
    let shown = counterexample.as_ref().map(|it| it.finding.verdict);
    let verdict = shown.max(limit.map(|_| Verdict::Limit)).map_or(verdict, |it| it.max(verdict));
    Ok(Searched { verdict, states, limit, counterexample, uses_timers, met_a_fault })
}

/// What a first look at a scope shows.
pub(crate) struct Extent {
    /// Whether a sweep ends within the budget.
    pub is_small: bool,
    pub uses_timers: bool,
}

pub(crate) fn extent(
    algorithm: &AnyAlgorithm,
    scope: &Scope,
    budget: &Budget,
) -> Result<Extent, BadInput> {
    let (swept, uses_timers) = sweep_scope(algorithm, scope, budget, &|_| ())?;
    Ok(Extent { is_small: swept.limit.is_none(), uses_timers })
}

/// Also says whether the algorithm uses timers. Most have none, so that is tried first.
fn sweep_scope(
    algorithm: &AnyAlgorithm,
    scope: &Scope,
    budget: &Budget,
    watcher: &(dyn Fn(u64) + Sync),
) -> Result<(Swept, bool), BadInput> {
    let attempt = |has_timers| {
        let space = Space::new(algorithm, scope, has_timers, budget.bytes - budget.bytes / 5)?;
        let swept = sweep(&space, budget, watcher);
        let uses_timers = space.memo().tables().has_timers();
        Ok((swept, uses_timers))
    };
    match attempt(false)? {
        (_, true) if !scope.faults.any() => attempt(true),
        result => Ok(result),
    }
}
