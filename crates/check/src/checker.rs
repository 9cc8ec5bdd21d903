//! Carries out a plan: which searches, schedules and simulations, and in what order.

use mutexlab_core::About;
use mutexlab_harness::rows::Metric;
use mutexlab_harness::{BadInput, Verdict, refuse};

use crate::erased::{AnyAlgorithm, MAX_PROCESSES};
use crate::finding::untimed;
use crate::inconclusive::Inconclusive;
use crate::plan::Plan;
use crate::random::{FaultMix, Sampling, sample_within};
use crate::report::{Coverage, Method, Refusal, Report};
use crate::scope::{Faults, Scope};
use crate::search::{Searched, search};
use crate::simulation::{Simulator, simulations};

/// The exhaustive searches, as (nodes, requests of each).
const SEARCHES: [(usize, usize); 4] = [(2, 1), (2, 2), (3, 1), (3, 2)];
/// The searches with one fault of a kind that the algorithm claims to survive.
const SEARCHES_OF_A_CLAIM: [(usize, usize); 3] = [(2, 2), (3, 1), (3, 2)];
/// Random schedules go up to this many nodes, and to this many if they have faults.
const LARGEST: usize = 25;
const LARGEST_WITH_FAULTS: usize = 5;
/// Up to this many nodes, a size gets the full number of steps. Above it, a quarter.
const LARGEST_SMALL: usize = 7;

const TIMING: &str = "a timer runs out only when nothing is in flight and, if it is meant to \
                      outlast a critical section, when no live node is inside";
const DETECTOR: &str = "the failure detector is never wrong";

/// Is told what a check is busy with, in a few words.
pub type Watcher<'a> = &'a (dyn Fn(&str) + Sync);

/// Runs the exhaustive searches, the random schedules and the simulations of `plan`, up to the first
/// violation. The simulations are left out if the plan names requests or faults, or if there is no
/// `simulator`.
///
/// A pass needs a finished search without faults and one for each claim, or else one with the
/// plan's own faults. Without them the verdict is `limit`.
pub fn check(
    algorithm: &AnyAlgorithm,
    plan: &Plan,
    simulator: Option<&dyn Simulator>,
    watcher: Watcher,
) -> Result<Report, BadInput> {
    let network = plan.network.unwrap_or_else(|| algorithm.weakest_network());
    let report = Report::new(algorithm, network);
    let mut checker = Checker { algorithm, plan, watcher, report };
    match &plan.requests {
        Some(requests) => checker.search_one_size(requests)?,
        None => checker.check_all_sizes(simulator)?,
    }
    Ok(checker.report)
}

struct Checker<'a> {
    algorithm: &'a AnyAlgorithm,
    plan: &'a Plan,
    watcher: Watcher<'a>,
    report: Report,
}

impl Checker<'_> {
    fn search_one_size(&mut self, requests: &[usize]) -> Result<(), BadInput> {
        let searched = self.search(requests.to_vec(), self.plan.faults)?;
        if let Some(limit) = searched.limit {
            self.report.note_inconclusive(Inconclusive::Unfinished(limit));
        } else if searched.verdict == Verdict::Limit {
            self.report.note_inconclusive(Inconclusive::NoServer(self.plan.faults));
        }
        Ok(())
    }

    fn check_all_sizes(&mut self, simulator: Option<&dyn Simulator>) -> Result<(), BadInput> {
        let sizes = self.accepted_sizes()?;
        let given = self.plan.faults;
        self.search_each(&SEARCHES, &sizes, given)?;
        if given.any() {
            return self.sample(sizes_with_faults(&sizes), FaultMix::Given(given));
        }
        self.sample(&sizes, FaultMix::None)?;
        self.check_claims(&sizes)?;
        simulator.map_or(Ok(()), |simulator| self.simulate(simulator, &sizes))
    }

    fn check_claims(&mut self, sizes: &[usize]) -> Result<(), BadInput> {
        let &About { max_faults: most, tolerates: kinds, .. } = self.algorithm.about();
        if most == 0 || kinds.is_empty() {
            return Ok(());
        }
        for &kind in kinds {
            self.search_each(&SEARCHES_OF_A_CLAIM, sizes, Faults::claimed(kind, 1))?;
        }
        self.sample(sizes_with_faults(sizes), FaultMix::Claimed { most, kinds })
    }

    /// The sizes up to [`LARGEST`] that the algorithm takes, or else the first one beyond.
    fn accepted_sizes(&mut self) -> Result<Vec<usize>, BadInput> {
        let mut sizes = Vec::new();
        for nodes in 2..=MAX_PROCESSES {
            if nodes > LARGEST && !sizes.is_empty() {
                break;
            }
            match self.algorithm.cluster(nodes) {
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

    /// If the algorithm takes none of the searches' sizes, its smallest stands in for them.
    fn search_each(
        &mut self,
        searches: &[(usize, usize)],
        sizes: &[usize],
        faults: Faults,
    ) -> Result<(), BadInput> {
        let mut searches: Vec<_> =
            searches.iter().filter(|(nodes, _)| sizes.contains(nodes)).copied().collect();
        if searches.is_empty() {
            searches.push((sizes[0], 1));
        }
        let (mut passed, mut first_limit) = (false, None);
        for (nodes, requests) in searches {
            if self.report.is_final() {
                return Ok(());
            }
            let searched = self.search(vec![requests; nodes], faults)?;
            passed |= searched.verdict == Verdict::Ok;
            first_limit = first_limit.or(searched.limit);
        }
        if !passed {
            self.report.note_inconclusive(match first_limit {
                Some(limit) => Inconclusive::NoneFinished(faults, limit),
                None => Inconclusive::NoServer(faults),
            });
        }
        Ok(())
    }

    fn search(&mut self, requests: Vec<usize>, faults: Faults) -> Result<Searched, BadInput> {
        let nodes = requests.len();
        let scope = Scope { requests, network: self.report.network, faults };
        let watch = |states| (self.watcher)(&format!("{nodes} nodes, {states} states"));
        watch(0);
        let mut searched = search(self.algorithm, &scope, &self.plan.budget, &watch)?;
        if faults.any() && !searched.met_a_fault {
            searched.verdict = searched.verdict.max(Verdict::Limit);
        }
        let Searched { verdict, states, limit, .. } = searched;
        self.report.states += states;
        let method = Method::Exhaustive { requests: scope.requests, states, limit };
        self.cover(method, vec![nodes], faults.to_string(), verdict, searched.uses_timers);
        if let Some(counterexample) = searched.counterexample.take() {
            self.report.note_counterexample(counterexample);
        } else if verdict > Verdict::Limit {
            let story = "a violation exists, but memory ran out in the search for its steps".into();
            self.report.note(untimed(verdict, vec![], story));
        }
        Ok(searched)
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
            let sampled = sample_within(self.algorithm, &sampling, self.plan.budget.bytes)?;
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
        if verdict == Verdict::Ok && faults != FaultMix::None && !met_a_fault {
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

    fn simulate(&mut self, simulator: &dyn Simulator, sizes: &[usize]) -> Result<(), BadInput> {
        if self.report.is_final() {
            return Ok(());
        }
        let (mut nodes, mut runs, mut entries, mut verdict) = (Vec::new(), 0, 0, Verdict::Ok);
        for simulation in simulations(self.plan, self.report.network, sizes) {
            (self.watcher)(&format!("{} nodes, simulating", simulation.nodes));
            let run = simulator.run(&simulation.setting()?, simulation.seed)?;
            nodes.push(simulation.nodes);
            runs += 1;
            entries += run.metrics[Metric::Entries].unwrap_or_default() as u64;
            if let Some(finding) = run.finding {
                verdict = finding.verdict;
                if self.report.note(finding) {
                    self.report.command = Some(simulator.command(&simulation));
                }
                break;
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        let method = Method::Simulated { runs, entries };
        self.report.covered.push(Coverage { method, nodes, faults: None, verdict });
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
        if uses_timers {
            self.report.assume(TIMING);
        } else if faults.is_some() && self.algorithm.about().assumes.is_none() {
            self.report.assume(DETECTOR);
        }
        self.report.covered.push(Coverage { method, nodes, faults, verdict });
    }
}

/// Those of `sizes` at which random schedules have faults; at least the first.
fn sizes_with_faults(sizes: &[usize]) -> &[usize] {
    &sizes[..sizes.partition_point(|&nodes| nodes <= LARGEST_WITH_FAULTS).max(1)]
}
