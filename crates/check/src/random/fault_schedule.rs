//! When the faults of one random schedule occur, and where.

use mutexlab_core::{NodeId, Phase, Tolerates};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::fault_mix::FaultMix;
use super::rng::Rng;
use crate::model::{Action, Fault, Observer, Setup, World};
use crate::scope::{Faults, MAX_FAULTS, Victims};

/// What is still to happen to the cluster in one schedule.
pub(super) struct FaultSchedule {
    /// The next comes last.
    planned: Vec<PlannedFault>,
    /// The next fault waits for this many requests and releases, and then for this many steps.
    progress_steps: usize,
    steps: usize,
    processes: usize,
}

#[derive(Clone, Copy)]
enum PlannedFault {
    Stop(Fault, Victims),
    Join(NodeId),
    Restart(NodeId),
}

impl FaultSchedule {
    /// The faults, and the processes that must start absent for them.
    pub fn draw(
        faults: &FaultMix,
        setup: &Setup,
        requests: usize,
        rng: &mut Rng,
    ) -> (Self, Vec<NodeId>) {
        let (mut planned, mut absent) = (Vec::new(), Vec::new());
        for Faults { crashes, restarts, joins, leaves, victims } in draw_faults(faults, rng) {
            let stops =
                [(Fault::Crash, crashes), (Fault::CrashRecovery, restarts), (Fault::Leave, leaves)];
            for (fault, count) in stops {
                planned.extend(std::iter::repeat_n(PlannedFault::Stop(fault, victims), count));
            }
            for _ in 0..joins {
                let candidates = victims.at_start(setup);
                let joiner = candidates.filter(|node| !absent.contains(node)).choose(rng);
                absent.extend(joiner);
                planned.extend(joiner.map(PlannedFault::Join));
            }
        }
        planned.shuffle(rng);
        let processes = setup.processes();
        let progress_steps = rng.random_range(0..2 * requests);
        let steps = rng.random_range(0..2 * processes);
        (Self { planned, progress_steps, steps, processes }, absent)
    }

    /// Counts a step, which is progress if it is a request or a release.
    pub fn advance(&mut self, is_progress: bool) {
        match self.progress_steps {
            0 => self.steps = self.steps.saturating_sub(1),
            _ => self.progress_steps -= usize::from(is_progress),
        }
    }

    pub fn is_over(&self) -> bool {
        self.planned.is_empty()
    }

    pub fn is_due(&self) -> bool {
        !self.is_over() && self.progress_steps + self.steps == 0
    }

    /// Whether a process is down that will restart, so that waiters may still hope for it.
    pub fn owes_a_restart(&self) -> bool {
        self.planned.iter().any(|fault| matches!(fault, PlannedFault::Restart(_)))
    }

    /// The next fault, if it finds a victim. `busy` is the process that took the last step.
    pub fn next_fault(
        &mut self,
        world: &World<impl Observer>,
        busy: NodeId,
        rng: &mut Rng,
    ) -> Option<Action> {
        // Most faults follow closely, so that they fall while the cluster recovers from the last.
        self.progress_steps = if rng.random_ratio(1, 4) { rng.random_range(1..=4) } else { 0 };
        let window = self.processes << rng.random_range(0..=2);
        self.steps = rng.random_range(0..=window);
        match self.planned.pop()? {
            PlannedFault::Join(node) | PlannedFault::Restart(node) => Some(Action::BringUp(node)),
            PlannedFault::Stop(fault, victims) => {
                let victim = choose_victim(world, fault, victims, busy, rng)?;
                if fault == Fault::CrashRecovery {
                    self.planned.insert(
                        rng.random_range(0..=self.planned.len()),
                        PlannedFault::Restart(victim),
                    );
                }
                Some(Action::Stop(victim, fault))
            }
        }
    }
}

fn draw_faults(mix: &FaultMix, rng: &mut Rng) -> Vec<Faults> {
    match *mix {
        FaultMix::None => Vec::new(),
        FaultMix::Given(faults) => vec![faults],
        FaultMix::Claimed { most, kinds } => {
            // Too many faults leave nobody to recover, so half of the schedules get just two.
            let limit = if rng.random() { 2 } else { MAX_FAULTS };
            let count = rng.random_range(most.min(2)..=most.min(limit));
            let one = |&kind: &Tolerates| Faults::claimed(kind, 1);
            (0..count).filter_map(|_| kinds.choose(rng).map(one)).collect()
        }
    }
}

/// Half the time it is a process that matters just now: inside, coordinating, or busy.
fn choose_victim(
    world: &World<impl Observer>,
    fault: Fault,
    victims: Victims,
    busy: NodeId,
    rng: &mut Rng,
) -> Option<NodeId> {
    let can_stop = |&node: &NodeId| world.allows(node, fault.transition());
    let matters = |&node: &NodeId| {
        node == busy || world.is_server(node) || world.phase(node) == Phase::Inside
    };
    let is_victim = |&node: &NodeId| victims.include_now(node, world);
    let candidates = || NodeId::all(world.processes()).filter(can_stop).filter(is_victim);
    let aimed = if rng.random() { candidates().filter(matters).choose(rng) } else { None };
    aimed.or_else(|| candidates().choose(rng))
}
