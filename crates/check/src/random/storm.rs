//! When the faults of one random schedule strike, and whom.

use mutexlab_core::{NodeId, Phase, Tolerates};
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::{Hazard, Rng};
use crate::model::{Action, Fault, Observer, Setup, World};
use crate::{Faults, MAX_FAULTS, Victims};

/// What is still to happen to the cluster in one schedule.
pub(super) struct Storm {
    /// The next comes last.
    blows: Vec<Blow>,
    /// The next blow waits for this many requests and releases, and then for this many steps.
    milestones: usize,
    steps: usize,
    processes: usize,
}

#[derive(Clone, Copy)]
enum Blow {
    Stop(Fault, Victims),
    Join(NodeId),
    Restart(NodeId),
}

impl Storm {
    /// The storm, and the processes that must start absent for it.
    pub fn draw(
        hazard: &Hazard,
        setup: &Setup,
        requests: usize,
        rng: &mut Rng,
    ) -> (Self, Vec<NodeId>) {
        let (mut blows, mut absent) = (Vec::new(), Vec::new());
        for Faults { crashes, restarts, joins, leaves, victims } in draw_faults(hazard, rng) {
            let stops =
                [(Fault::Crash, crashes), (Fault::Outage, restarts), (Fault::Leave, leaves)];
            for (fault, count) in stops {
                blows.extend(std::iter::repeat_n(Blow::Stop(fault, victims), count));
            }
            for _ in 0..joins {
                let candidates = victims.at_start(setup);
                let joiner = candidates.filter(|node| !absent.contains(node)).choose(rng);
                absent.extend(joiner);
                blows.extend(joiner.map(Blow::Join));
            }
        }
        rand::seq::SliceRandom::shuffle(&mut blows[..], rng);
        let processes = setup.processes();
        let milestones = rng.random_range(0..2 * requests);
        let steps = rng.random_range(0..2 * processes);
        (Self { blows, milestones, steps, processes }, absent)
    }

    /// Counts a step, which is a milestone if it is a request or a release.
    pub fn advance(&mut self, is_milestone: bool) {
        match self.milestones {
            0 => self.steps = self.steps.saturating_sub(1),
            _ => self.milestones -= usize::from(is_milestone),
        }
    }

    pub fn is_over(&self) -> bool {
        self.blows.is_empty()
    }

    pub fn is_due(&self) -> bool {
        !self.is_over() && self.milestones + self.steps == 0
    }

    /// Whether a process is down that will restart, so that waiters may still hope for it.
    pub fn owes_a_restart(&self) -> bool {
        self.blows.iter().any(|blow| matches!(blow, Blow::Restart(_)))
    }

    /// The next blow, if it finds a victim. `busy` is the process that took the last step.
    pub fn strike(
        &mut self,
        world: &World<impl Observer>,
        busy: NodeId,
        rng: &mut Rng,
    ) -> Option<Action> {
        // Most blows follow closely, so that they fall while the cluster recovers from the last.
        self.milestones = if rng.random_ratio(1, 4) { rng.random_range(1..=4) } else { 0 };
        let window = self.processes << rng.random_range(0..=2);
        self.steps = rng.random_range(0..=window);
        match self.blows.pop()? {
            Blow::Join(node) | Blow::Restart(node) => Some(Action::BringUp(node)),
            Blow::Stop(fault, victims) => {
                let victim = choose_victim(world, fault, victims, busy, rng)?;
                if fault == Fault::Outage {
                    self.blows
                        .insert(rng.random_range(0..=self.blows.len()), Blow::Restart(victim));
                }
                Some(Action::Strike(victim, fault))
            }
        }
    }
}

impl Hazard {
    /// Whether `fault` may strike `node` in `world` as it is now.
    pub(super) fn allows(self, fault: Fault, node: NodeId, world: &World<impl Observer>) -> bool {
        let allows = |faults: Faults| {
            let count = match fault {
                Fault::Crash => faults.crashes,
                Fault::Outage => faults.restarts,
                Fault::Leave => faults.leaves,
            };
            count > 0 && faults.victims.include_now(node, world)
        };
        match self {
            Self::None => false,
            Self::Given(faults) => allows(faults),
            Self::Claimed { kinds, .. } => kinds.iter().any(|&it| allows(Faults::claimed(it, 1))),
        }
    }
}

fn draw_faults(hazard: &Hazard, rng: &mut Rng) -> Vec<Faults> {
    match *hazard {
        Hazard::None => Vec::new(),
        Hazard::Given(faults) => vec![faults],
        Hazard::Claimed { most, kinds } => {
            // Too many blows leave nobody to recover, so half of the schedules get just two.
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
    let nodes = world.setup.nodes;
    let can_stop = |&node: &NodeId| world.allows(node, fault.transition());
    let matters = |&node: &NodeId| {
        let serves = world.site(node).process.is_server(nodes);
        node == busy || serves || world.phase(node) == Phase::Inside
    };
    let is_victim = |&node: &NodeId| victims.include_now(node, world);
    let candidates = || NodeId::all(world.processes()).filter(can_stop).filter(is_victim);
    let aimed = if rng.random() { candidates().filter(matters).choose(rng) } else { None };
    aimed.or_else(|| candidates().choose(rng))
}
