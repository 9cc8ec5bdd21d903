//! Carries out a plan: which searches, schedules and simulations, and in what order.

mod beyond;
mod searches;
mod simulations;

use mutexlab_harness::{BadInput, Verdict, refuse};

use crate::erased::{AnyAlgorithm, MAX_PROCESSES};
use crate::inconclusive::Inconclusive;
use crate::plan::Plan;
use crate::random::{FaultMix, Sampling, sample_within};
use crate::report::{Coverage, Method, Refusal, Report};
use crate::scope::{Faults, claims_of};
use crate::simulation::Simulator;

/// The exhaustive searches, as (nodes, requests of each).
const SEARCHES: [(usize, usize); 4] = [(2, 1), (2, 2), (3, 1), (3, 2)];
/// The searches with one fault of a kind that the algorithm claims to survive.
const SEARCHES_OF_A_CLAIM: [(usize, usize); 3] = [(2, 2), (3, 1), (3, 2)];
/// Random schedules go up to this many nodes, and to this many if they have faults.
const LARGEST: usize = 25;
const LARGEST_WITH_FAULTS: usize = 5;
/// Up to this many nodes, a size gets the full number of steps. Above it, a quarter.
const LARGEST_SMALL: usize = 7;

const TIMING: &str = "a timer runs out only when nothing is in flight, after the shorter timers that \
                      were set before it and, if it is meant to outlast a critical section, when no \
                      live node is inside";
const DETECTOR: &str = "the failure detector is never wrong";

/// Is told what a check is busy with, in a few words.
pub type Watcher<'a> = &'a (dyn Fn(&str) + Sync);

/// Runs the exhaustive searches, the random schedules and the simulations of `plan`, up to the first
/// violation. The simulations are left out if the plan names requests, or if there is no
/// `simulator`. A plan that names neither requests nor faults goes on to the unclaimed faults.
///
/// A pass needs a finished search without faults and one for each claim, or else one with the
/// plan's own faults. Without them the verdict is `limit`.
pub fn check(
    algorithm: &AnyAlgorithm,
    plan: &Plan,
    simulator: Option<&dyn Simulator>,
    watcher: Watcher,
) -> Result<Report, BadInput> {
    let mut checker = Checker::new(algorithm, plan, simulator, watcher);
    match &plan.requests {
        Some(requests) => checker.search_one_size(requests)?,
        None => checker.check_all_sizes()?,
    }
    Ok(checker.report)
}

struct Checker<'a> {
    algorithm: &'a AnyAlgorithm,
    plan: &'a Plan,
    watcher: Watcher<'a>,
    simulator: Option<&'a dyn Simulator>,
    report: Report,
    /// Whether searches go on after a violation, for one that is worse.
    seeks_the_worst: bool,
    uses_timers: bool,
    /// The bounded searches that do not finish even without faults.
    too_large: Vec<(usize, usize, bool)>,
}

impl<'a> Checker<'a> {
    fn new(
        algorithm: &'a AnyAlgorithm,
        plan: &'a Plan,
        simulator: Option<&'a dyn Simulator>,
        watcher: Watcher<'a>,
    ) -> Self {
        let network = plan.network.unwrap_or_else(|| algorithm.weakest_network());
        let report = Report::new(algorithm, network);
        Self {
            algorithm,
            plan,
            watcher,
            simulator,
            report,
            seeks_the_worst: false,
            uses_timers: false,
            too_large: Vec::new(),
        }
    }

    fn check_all_sizes(&mut self) -> Result<(), BadInput> {
        let sizes = self.accepted_sizes()?;
        let given = self.plan.faults;
        self.search_each(&SEARCHES, &sizes, given)?;
        if given.any() {
            self.sample(sizes_with_faults(&sizes), FaultMix::Given(given))?;
            return self.simulate_faults(sizes_with_faults(&sizes), given);
        }
        self.sample(&sizes, FaultMix::None)?;

        let (most, kinds) = (self.algorithm.about().max_faults, claims_of(self.algorithm.about()));
        for &kind in kinds {
            self.search_each(&SEARCHES_OF_A_CLAIM, &sizes, Faults::claimed(kind, 1))?;
        }
        if !kinds.is_empty() {
            self.sample(sizes_with_faults(&sizes), FaultMix::Claimed { most, kinds })?;
        }
        self.simulate(&sizes)?;
        for &kind in kinds {
            self.simulate_faults(sizes_with_faults(&sizes), Faults::claimed(kind, most))?;
        }
        if matches!(self.report.verdict, Verdict::Ok | Verdict::Starved) {
            self.look_beyond(&sizes)?;
        }
        Ok(())
    }

    /// Whether no further search is of use.
    fn has_ended(&self) -> bool {
        let may_get_worse = self.seeks_the_worst && self.report.verdict < Verdict::Unsafe;
        self.report.is_flooded() || (self.report.is_violated() && !may_get_worse)
    }

    /// The sizes up to [`LARGEST`] that the algorithm takes, or else the first one beyond.
    fn accepted_sizes(&mut self) -> Result<Vec<usize>, BadInput> {
        let mut sizes = Vec::new();
        for nodes in 2..=MAX_PROCESSES {
            if nodes > LARGEST && !sizes.is_empty() {
                break;
            }
            match self.algorithm.cluster(nodes, None) {
                Ok(_) => sizes.push(nodes),
                Err(BadInput(reason)) => self.report.refused.push(Refusal { nodes, reason }),
            }
        }
        if sizes.is_empty() {
            let reason = &self.report.refused[0].reason;
            refuse!("it runs with no number of nodes up to {MAX_PROCESSES}. With 2: {reason}");
        }
        Ok(sizes)
    }

    fn sample(&mut self, sizes: &[usize], faults: FaultMix) -> Result<(), BadInput> {
        if self.report.is_final() {
            return Ok(());
        }
        let (mut schedules, mut steps, mut uses_timers, mut met_a_fault) = (0, 0, false, false);
        let (mut tried, mut verdict) = (Vec::new(), Verdict::Ok);
        // An algorithm that takes few sizes gets all the more schedules at those.
        let is_small = |nodes| nodes <= LARGEST_SMALL || sizes.len() <= LARGEST_SMALL;
        for &nodes in sizes {
            (self.watcher)(&format!("{nodes} nodes, random schedules"));
            let budget = if is_small(nodes) { self.plan.steps } else { self.plan.steps / 4 };
            let (network, seed) = (self.report.network, self.plan.seed);
            let sampling = Sampling { nodes, network, faults, steps: budget, seed };
            let sampled = sample_within(self.algorithm, &sampling, &self.plan.budget)?;
            tried.push(nodes);
            schedules += sampled.schedules;
            steps += sampled.steps;
            uses_timers |= sampled.uses_timers;
            met_a_fault |= sampled.met_a_fault;
            if let Some(counterexample) = sampled.counterexample {
                verdict = counterexample.finding.verdict;
                self.report.note_counterexample(counterexample);
                break;
            }
        }
        // Some faults, such as an early timer, have nothing to strike in some algorithms.
        let is_sure = matches!(faults, FaultMix::Claimed { .. })
            || matches!(faults, FaultMix::Given(it) if it.strike_processes());
        if verdict == Verdict::Ok && is_sure && !met_a_fault {
            verdict = Verdict::Limit;
            self.report.note_inconclusive(Inconclusive::NoFaultOccurred);
        }
        self.cover(
            Method::Random { schedules, steps },
            tried,
            faults.to_string(),
            verdict,
            uses_timers,
        );
        Ok(())
    }

    fn cover(
        &mut self,
        method: Method,
        nodes: Vec<usize>,
        faults: String,
        verdict: Verdict,
        uses_timers: bool,
    ) {
        let faults = Some(faults).filter(|faults| !faults.is_empty());
        let given = self.plan.faults;
        self.uses_timers |= uses_timers;
        if uses_timers && given.early_timers > 0 {
            // Whatever the algorithm's own words are, they are about its timers.
            self.report.assumes = vec![format!("apart from the early ones, {TIMING}")];
        } else if uses_timers {
            self.report.assume(TIMING);
        } else if faults.is_some() && self.algorithm.about().assumes.is_none() {
            self.report.assume(DETECTOR);
        }
        if given.suspicions + given.partitions > 0 {
            self.report.assumes.retain(|assumption| assumption != DETECTOR);
        }
        self.report.covered.push(Coverage { method, nodes, faults, verdict });
    }
}

/// Those of `sizes` at which random schedules have faults; at least the first.
fn sizes_with_faults(sizes: &[usize]) -> &[usize] {
    &sizes[..sizes.partition_point(|&nodes| nodes <= LARGEST_WITH_FAULTS).max(1)]
}
