//! Saturated simulations: long ones for the starvation that a finite number of requests hides, and
//! short ones with a fault, in which timers have their true lengths.

use mutexlab_harness::rows::Measurement;
use mutexlab_harness::setting::{Detector, Fault, Setting};
use mutexlab_harness::trace::Trace;
use mutexlab_harness::{BadInput, Network, Time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::plan::Plan;
use crate::scope::{Faults, Victims};

const SIZES: [usize; 8] = [2, 3, 4, 5, 7, 10, 13, 25];

/// Times inside and delays: in lockstep, with long queues, and with messages that often cross.
const TIMINGS: [(&str, &str); 3] = [
    ("5ms", "1ms"),
    ("uniform:5ms..25ms", "uniform:0.5ms..1.5ms"),
    ("uniform:0.5ms..1.5ms", "uniform:0.1ms..2ms"),
];

/// Enough for a node that is passed over to wait several times as long as `starved` asks.
const ENTRIES_PER_NODE: u64 = 600;

/// The runs for each kind of fault, and the entries for each node in them. Losses get more runs,
/// since most messages can be lost without harm.
const RUNS_WITH_A_FAULT: usize = 36;
const RUNS_WITH_LOSSES: usize = 180;
const ENTRIES_PER_NODE_WITH_A_FAULT: u64 = 16;
/// No delay of the timings makes this detector suspect a peer.
const DETECTOR_OF_PARTITIONS: Detector = Detector::Timeout(Time::from_millis(5));

/// Runs an algorithm in the simulator. The caller provides it, so that this crate builds without
/// the engines.
pub trait Simulator {
    /// Carries out one run.
    fn run(&self, setting: &Setting, seed: u64) -> Result<Measurement, BadInput>;

    /// Carries out one short run, and records its every step.
    fn trace(&self, setting: &Setting, seed: u64) -> Result<Trace, BadInput>;

    /// Whether the runs so far hint at a counter that a longer run would wrap.
    fn may_wrap_a_counter(&self) -> bool {
        false
    }

    /// The command with which a user can repeat a simulation, if there is a command line.
    fn command(&self, _: &Simulation) -> Option<String> {
        None
    }
}

/// One saturated run.
#[derive(Clone, Debug)]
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
    /// What goes wrong.
    pub fault: Option<Fault>,
    /// How processes learn that a peer is down.
    pub detector: Detector,
    /// The seed of the run.
    pub seed: u64,
    /// How long nobody may be served, if the plan says so.
    pub stuck_after: Option<Time>,
}

impl Simulation {
    fn new(nodes: usize, entries: u64, timing: usize, network: Network, seed: u64) -> Self {
        let (cs, latency) = TIMINGS[timing % TIMINGS.len()];
        Self {
            nodes,
            entries,
            cs,
            latency,
            network,
            fault: None,
            detector: Detector::Perfect,
            seed,
            stuck_after: None,
        }
    }

    pub(crate) fn setting(&self) -> Result<Setting, BadInput> {
        let Self { nodes, entries, cs, latency, network, detector, stuck_after, .. } = *self;
        let (cs, latency, faults) =
            (cs.parse()?, latency.parse()?, Vec::from_iter(self.fault.clone()));
        Ok(Setting {
            nodes,
            entries,
            cs,
            latency,
            network,
            faults,
            detector,
            stuck_after,
            ..Setting::default()
        })
    }
}

/// The simulations of `plan`, for an algorithm that takes the `accepted` sizes.
pub(crate) fn simulations(plan: &Plan, network: Network, accepted: &[usize]) -> Vec<Simulation> {
    // A plan of few steps, such as that of a program, cannot afford the large sizes.
    let largest = (plan.steps / (2 * ENTRIES_PER_NODE)).max(3);
    let is_wanted = |nodes: &usize| accepted.contains(nodes) && *nodes as u64 <= largest;
    let mut sizes: Vec<usize> = SIZES.into_iter().filter(is_wanted).collect();
    if sizes.is_empty() {
        sizes.push(accepted[0]);
    }
    let at_size = |nodes| {
        let (entries, seed) = (ENTRIES_PER_NODE * nodes as u64, plan.seed);
        (0..TIMINGS.len()).map(move |timing| Simulation::new(nodes, entries, timing, network, seed))
    };
    let mut all: Vec<Simulation> = sizes.into_iter().flat_map(at_size).collect();
    // One run is far longer, so that a counter of 16 bits wraps, even one for each node. Two nodes
    // in lockstep would only take turns, and hide what comes of that.
    let (cs, latency) = TIMINGS[TIMINGS.len() - 1];
    let small = all.iter().find(|simulation| simulation.nodes > 2).unwrap_or(&all[0]).clone();
    all.push(Simulation { entries: plan.steps.max(small.entries), cs, latency, ..small });
    all
}

/// Short runs at `sizes`, each with a fault of the one kind that `kind` has.
pub(crate) fn simulations_with(
    kind: Faults,
    plan: &Plan,
    network: Network,
    sizes: &[usize],
) -> Result<Vec<Simulation>, BadInput> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(plan.seed);
    let runs = if kind.losses > 0 { RUNS_WITH_LOSSES } else { RUNS_WITH_A_FAULT };
    let simulation = |run: usize| {
        let nodes = sizes[run * sizes.len() / runs];
        let entries = ENTRIES_PER_NODE_WITH_A_FAULT * nodes as u64;
        let plain =
            Simulation::new(nodes, entries, run, network, plan.seed.wrapping_add(run as u64));
        let fault = draw_fault(kind, &plain.setting()?, &mut rng).parse()?;
        let detector = if kind.partitions > 0 { DETECTOR_OF_PARTITIONS } else { plain.detector };
        Ok(Simulation { fault: Some(fault), detector, ..plain })
    };
    (0..runs).map(simulation).collect()
}

/// A fault as a user writes it. It begins in the first rounds, and lasts for 1 to 64 turns.
fn draw_fault(kind: Faults, setting: &Setting, rng: &mut Xoshiro256PlusPlus) -> String {
    let turn = setting.slowest_turn().nanos() / 1_000;
    let from = rng.random_range(1..3 * turn * setting.nodes as u64);
    let until = from + (turn << rng.random_range(0..=6));
    let (from, period) = (format!("{from}us"), format!("{from}us..{until}us"));
    let node = rng.random_range(0..setting.nodes).to_string();
    let targets = ["holder", &node, "server"];
    let target = targets[match kind.victims {
        Victims::Nodes if kind.partitions == 0 => rng.random_range(0..2),
        Victims::Servers if kind.partitions == 0 => 2,
        _ => rng.random_range(0..3),
    }];
    match kind {
        Faults { crashes: 1.., .. } => format!("crash:{target}@{from}"),
        Faults { restarts: 1.., .. } => format!("restart:{target}@{period}"),
        Faults { joins: 1.., .. } => format!("join:{node}@{from}"),
        Faults { leaves: 1.., .. } => format!("leave:{target}@{from}"),
        Faults { partitions: 1.., .. } => format!("partition:{target}@{period}"),
        _ => format!("loss:{}%@{period}", 1 << rng.random_range(0..=4)),
    }
}
