//! Plays a batch of random schedules on one cluster, up to the first that fails.

use mutexlab_harness::{BadInput, Network};
use rand::{RngExt, SeedableRng};

use super::fault_mix::FaultMix;
use super::profile::Profile;
use super::rng::Rng;
use super::schedule::{Failure, Schedule};
use super::shrink::shrink;
use crate::budget::Budget;
use crate::erased::AnyAlgorithm;
use crate::liveness::Liveness;
use crate::model::{Execution, Setup};
use crate::scenario::Counterexample;

/// A batch of random schedules on one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// How many nodes request.
    pub nodes: usize,
    /// The orders in which messages may arrive.
    pub network: Network,
    /// The faults in each schedule.
    pub faults: FaultMix,
    /// Schedules are begun until they have taken this many steps in all. Before them comes one for
    /// each pair of nodes, as far as twice as many steps allow.
    pub steps: u64,
    /// The same seed gives the same schedules.
    pub seed: u64,
}

/// The result of a batch of random schedules.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampled {
    /// How many schedules were played.
    pub schedules: u64,
    /// How many steps they took.
    pub steps: u64,
    /// The first that failed, shrunk. Its verdict is `limit` if messages multiply, or if it left a
    /// node waiting for long and there were too many ways to go on to tell whether one serves it.
    pub counterexample: Option<Counterexample>,
    /// Whether the algorithm set a timer, so that a pass rests on the timing assumption.
    pub uses_timers: bool,
    /// Whether a fault occurred in any of them. One that is aimed at servers may find none.
    pub met_a_fault: bool,
}

/// Plays random schedules until one fails or the steps are spent.
pub fn sample(algorithm: &AnyAlgorithm, sampling: &Sampling) -> Result<Sampled, BadInput> {
    sample_within(algorithm, sampling, &Budget::default())
}

/// The same, in a check whose searches have this `budget`.
pub(crate) fn sample_within(
    algorithm: &AnyAlgorithm,
    sampling: &Sampling,
    budget: &Budget,
) -> Result<Sampled, BadInput> {
    if let FaultMix::Given(faults) = sampling.faults {
        faults.validate()?;
    }
    let setup = Setup::new(algorithm, sampling.nodes, sampling.network)?;
    let setup = Setup { stuck_after: budget.stuck_after, ..setup };
    let mut rng = Rng::seed_from_u64(sampling.seed ^ (sampling.nodes as u64).rotate_right(8));
    let (nodes, processes) = (setup.nodes, setup.processes());
    let mut sampler = Sampler {
        algorithm,
        setup: &setup,
        faults: sampling.faults,
        max_bytes: Liveness::share_of(budget.bytes),
        most_left_in_flight: 0,
        sampled: Sampled::default(),
    };
    // Chance alone would miss the one pair in hundreds whose quorums do not meet.
    for pair in (0..nodes).flat_map(|one| (0..one).map(move |other| [one, other])) {
        if sampler.goes_on(sampling.steps.saturating_mul(2)) {
            sampler.play(Profile::of_pair(pair, nodes, processes, &mut rng), &mut rng);
        }
    }
    let goal = sampler.sampled.steps.saturating_add(sampling.steps);
    while sampler.goes_on(goal) {
        // Many faults do harm only while one node is inside and another keeps trying.
        let profile = if sampling.faults != FaultMix::None && rng.random_ratio(1, 4) {
            let first = rng.random_range(0..nodes);
            let second = (first + rng.random_range(1..nodes)) % nodes;
            Profile::of_pair([first, second], nodes, processes, &mut rng)
        } else {
            Profile::draw(nodes, processes, &mut rng)
        };
        sampler.play(profile, &mut rng);
    }
    Ok(sampler.sampled)
}

struct Sampler<'a> {
    algorithm: &'a AnyAlgorithm,
    setup: &'a Setup,
    faults: FaultMix,
    /// What the question whether a waiter can be served may take.
    max_bytes: usize,
    most_left_in_flight: usize,
    sampled: Sampled,
}

impl Sampler<'_> {
    fn goes_on(&self, until_steps: u64) -> bool {
        self.sampled.steps < until_steps && self.sampled.counterexample.is_none()
    }

    fn play(&mut self, profile: Profile, rng: &mut Rng) {
        let mut schedule = Schedule::new(self.setup, profile, &self.faults, rng);
        let mut outcome = schedule.play(self.max_bytes);
        // An idle token is left over from every schedule, so only a new high is worth a probe.
        if outcome.is_ok() && schedule.in_flight() > self.most_left_in_flight {
            self.most_left_in_flight = schedule.in_flight();
            outcome = schedule.probe();
        }
        let (sampled, run) = (&mut self.sampled, &schedule.run);
        sampled.schedules += 1;
        // One that takes no step still counts, so that a batch always ends.
        sampled.steps += run.moves.len().max(1) as u64;
        sampled.uses_timers |= schedule.uses_timers;
        sampled.met_a_fault = sampled.met_a_fault
            || !run.absent.is_empty()
            || run.moves.iter().any(|step| step.fault.is_some());
        self.sampled.counterexample =
            outcome.err().map(|failure| self.counterexample(run, failure));
    }

    fn counterexample(&self, run: &Execution, failure: Failure) -> Counterexample {
        let Self { algorithm, setup, faults, max_bytes, .. } = *self;
        let shrunk = shrink(setup, faults, run.clone(), failure);
        Counterexample::replayed(algorithm, setup, &shrunk, failure.verdict(), max_bytes)
            .unwrap_or_else(|_| {
                Counterexample::of(algorithm, setup, run, failure.verdict(), max_bytes)
            })
    }
}
