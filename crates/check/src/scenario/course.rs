//! The steps that `deliver all` and `settle` stand for.

use std::collections::HashSet;

use mutexlab_core::Phase;

use super::stage::Stage;
use super::statement::{Move, Verb};
use crate::flood::Probe;

/// When the steps taken and the messages in flight come to this many, a flood is first looked for.
const FIRST_PROBE: usize = 128;

/// Delivers, oldest first, until nothing is in flight, the cluster goes round in circles or its
/// messages multiply. To settle, it then also releases and lets timers run out.
pub(super) struct Course {
    settles: bool,
    seen: HashSet<u64>,
    timeouts: usize,
    next_probe: usize,
}

impl Course {
    pub fn deliver_all() -> Self {
        Self { settles: false, seen: HashSet::new(), timeouts: 0, next_probe: FIRST_PROBE }
    }

    pub fn settle() -> Self {
        Self { settles: true, ..Self::deliver_all() }
    }

    pub fn next_step(&mut self, stage: &Stage) -> Option<Move> {
        if stage.broken.is_some() {
            return None;
        }
        let is_new = self.seen.insert(stage.world.fingerprint()) && !self.is_flooded(stage);
        if let Some(place) = stage.arrivals().next().filter(|_| is_new) {
            return Some(stage.name(place));
        }
        if !self.settles {
            return None;
        }
        if let Some(holder) =
            stage.world.nodes_that_are(Phase::Inside).find(|&it| !stage.is_paused(it))
        {
            return Some(Move::At(Verb::Release, holder.into()));
        }
        let mut due = stage.world.due_timers();
        due.retain(|&(node, _)| is_new && !stage.is_paused(node));
        let &(node, timer) = due.get(self.timeouts.checked_rem(due.len())?)?;
        self.timeouts += 1;
        Some(Move::Timer(node.into(), Some(timer)))
    }

    fn is_flooded(&mut self, stage: &Stage) -> bool {
        let size = self.seen.len() + stage.world.in_flight();
        if size < self.next_probe {
            return false;
        }
        let is_flooded = Probe::DELIVERIES.run(&stage.world, &mut 0).is_some();
        if !is_flooded {
            self.next_probe = 2 * size;
        }
        is_flooded
    }
}
