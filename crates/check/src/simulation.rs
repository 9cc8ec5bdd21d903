//! Long saturated simulations, for the starvation that a finite number of requests hides.

use mutexlab_harness::rows::Measurement;
use mutexlab_harness::setting::Setting;
use mutexlab_harness::{BadInput, Network};

use crate::plan::Plan;

const SIZES: [usize; 8] = [2, 3, 4, 5, 7, 10, 13, 25];

/// Times inside and delays: in lockstep, with long queues, and with messages that often cross.
const TIMINGS: [(&str, &str); 3] = [
    ("5ms", "1ms"),
    ("uniform:5ms..25ms", "uniform:0.5ms..1.5ms"),
    ("uniform:0.5ms..1.5ms", "uniform:0.1ms..2ms"),
];

/// Enough for a node that is passed over to wait several times as long as `starved` asks.
const ENTRIES_PER_NODE: u64 = 600;

/// Runs an algorithm in the simulator. The engines are generic, so a check borrows them from a
/// caller that has compiled them for the algorithm already.
pub trait Simulator {
    /// Carries out one run.
    fn run(&self, setting: &Setting, seed: u64) -> Result<Measurement, BadInput>;

    /// The command with which a user can repeat `simulation`.
    fn command(&self, simulation: &Simulation) -> String;
}

/// One saturated run.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// How many nodes request.
    pub nodes: usize,
    /// How many entries they make in all.
    pub entries: u64,
    /// The time inside, as a user writes it.
    pub cs: &'static str,
    /// The delay of a message, as a user writes it.
    pub latency: &'static str,
    /// The orders in which messages may arrive.
    pub network: Network,
    /// The seed of the run.
    pub seed: u64,
}

impl Simulation {
    pub(crate) fn setting(self) -> Result<Setting, BadInput> {
        let Self { nodes, entries, cs, latency, network, .. } = self;
        let (cs, latency) = (cs.parse()?, latency.parse()?);
        Ok(Setting { nodes, entries, cs, latency, network, ..Setting::default() })
    }
}

/// The simulations of `plan`, for an algorithm that takes the `accepted` sizes.
pub(crate) fn simulations(plan: &Plan, network: Network, accepted: &[usize]) -> Vec<Simulation> {
    let mut sizes: Vec<usize> = SIZES.into_iter().filter(|it| accepted.contains(it)).collect();
    if sizes.is_empty() {
        sizes.push(accepted[0]);
    }
    let at_size = |nodes| {
        let (entries, seed) = (ENTRIES_PER_NODE * nodes as u64, plan.seed);
        TIMINGS.map(|(cs, latency)| Simulation { nodes, entries, cs, latency, network, seed })
    };
    let mut all: Vec<Simulation> = sizes.into_iter().flat_map(at_size).collect();
    // One run is far longer, so that a counter of 16 bits wraps, even one for each node. Two nodes
    // in lockstep would only take turns, and hide what comes of that.
    let (cs, latency) = TIMINGS[TIMINGS.len() - 1];
    let small = *all.iter().find(|simulation| simulation.nodes > 2).unwrap_or(&all[0]);
    all.push(Simulation { entries: plan.steps.max(small.entries), cs, latency, ..small });
    all
}
