//! Saturated simulations: long ones for the starvation that a finite number of requests hides, and
//! short ones with a fault, in which timers have their true lengths.

use mutexlab_core::NodeId;
use mutexlab_harness::rows::Measurement;
use mutexlab_harness::setting::{self, Detector, Distribution, FaultKind, Setting, Target};
use mutexlab_harness::trace::Trace;
use mutexlab_harness::{BadInput, Network, Time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::fault::Fault;
use crate::plan::Plan;
use crate::scope::Victims;

const SIZES: [usize; 8] = [2, 3, 4, 5, 7, 10, 13, 25];

/// Times inside and delays: in lockstep, with long queues, and with messages that often cross.
const TIMINGS: [(Distribution, Distribution); 3] = [
    (Distribution::Constant(Time::from_millis(5)), Distribution::Constant(Time::from_millis(1))),
    (micros(5_000, 25_000), micros(500, 1_500)),
    (micros(500, 1_500), micros(100, 2_000)),
];

const fn micros(least: u64, most: u64) -> Distribution {
    Distribution::Uniform(Time::from_micros(least), Time::from_micros(most))
}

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
    fn command(&self, _: &Setting, _seed: u64) -> Option<String> {
        None
    }
}

/// A saturated run, and its seed.
pub(crate) type Simulation = (Setting, u64);

fn setting(nodes: usize, entries: u64, timing: usize, network: Network, plan: &Plan) -> Setting {
    let ((cs, latency), stuck_after) = (TIMINGS[timing % TIMINGS.len()], plan.budget.stuck_after);
    Setting { nodes, entries, cs, latency, network, stuck_after, ..Setting::default() }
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
        let entries = ENTRIES_PER_NODE * nodes as u64;
        (0..TIMINGS.len()).map(move |timing| setting(nodes, entries, timing, network, plan))
    };
    // One run is far longer, so that a counter of 16 bits wraps, even one for each node. Two nodes
    // in lockstep would only take turns, and hide what comes of that.
    let small = sizes.iter().copied().find(|&nodes| nodes > 2).unwrap_or(sizes[0]);
    let entries = plan.steps.max(ENTRIES_PER_NODE * small as u64);
    let longest = setting(small, entries, TIMINGS.len() - 1, network, plan);
    sizes.into_iter().flat_map(at_size).chain([longest]).map(|it| (it, plan.seed)).collect()
}

/// Short runs at `sizes`, each with one such fault. There are none if the simulator lacks that kind.
pub(crate) fn simulations_with(
    (fault, victims): (Fault, Victims),
    plan: &Plan,
    network: Network,
    sizes: &[usize],
) -> Option<Vec<Simulation>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(plan.seed);
    let runs = if fault == Fault::Loss { RUNS_WITH_LOSSES } else { RUNS_WITH_A_FAULT };
    let simulation = |run: usize| {
        let nodes = sizes[run * sizes.len() / runs];
        let plain =
            setting(nodes, ENTRIES_PER_NODE_WITH_A_FAULT * nodes as u64, run, network, plan);
        let faults = vec![draw_fault(fault, victims, &plain, &mut rng)?];
        let detector =
            if fault == Fault::Partition { DETECTOR_OF_PARTITIONS } else { plain.detector };
        Some((Setting { faults, detector, ..plain }, plan.seed.wrapping_add(run as u64)))
    };
    (0..runs).map(simulation).collect()
}

/// It begins in the first rounds, and lasts for 1 to 64 turns.
fn draw_fault(
    fault: Fault,
    victims: Victims,
    setting: &Setting,
    rng: &mut Xoshiro256PlusPlus,
) -> Option<setting::Fault> {
    let turn = setting.slowest_turn().nanos() / 1_000;
    let from = rng.random_range(1..3 * turn * setting.nodes as u64);
    let until = Time::from_micros(from + (turn << rng.random_range(0..=6)));
    let node = NodeId::new(rng.random_range(0..setting.nodes));
    let targets = [Target::Holder, node.into(), Target::Server];
    let target = targets[match victims {
        Victims::Nodes if fault != Fault::Partition => rng.random_range(0..2),
        Victims::Servers if fault != Fault::Partition => 2,
        _ => rng.random_range(0..3),
    }];
    let (kind, until) = match fault {
        Fault::Crash => (FaultKind::Crash(target), Time::NEVER),
        Fault::Restart => (FaultKind::Crash(target), until),
        Fault::Join if victims != Victims::Servers => (FaultKind::Join(node), Time::NEVER),
        Fault::Leave => (FaultKind::Leave(target), Time::NEVER),
        Fault::Partition => (FaultKind::Partition(vec![vec![target]]), until),
        Fault::Loss => (FaultKind::Loss(f64::from(1 << rng.random_range(0..=4)) / 100.0), until),
        _ => return None,
    };
    Some(setting::Fault { kind, from: Time::from_micros(from), until })
}
