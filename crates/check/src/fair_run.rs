//! How a run goes on when it is left alone.

use std::collections::HashSet;

use mutexlab_core::Phase;
use mutexlab_harness::trace::Action;

use crate::flood::Probe;
use crate::model::{Next, Observer, Rules, World};

/// When the steps taken and the messages in flight come to this many, a flood is first looked for.
const FIRST_PROBE: usize = 128;

/// Timers that never stop may never repeat a state either. So a run takes at most this many timeouts
/// after a release while a node waits, and this many while none does.
const TIMEOUTS_FOR_A_WAITER: usize = 200;
const IDLE_TIMEOUTS: usize = 16;

/// Delivers, oldest first, until nothing is in flight, the cluster goes round in circles or its
/// messages multiply. Then a holder leaves, or else the timers that are due take turns.
#[derive(Default)]
pub(crate) struct FairRun {
    only_delivers: bool,
    seen: HashSet<u64>,
    timeouts: usize,
    timeouts_at_release: usize,
    /// The size of the run when a flood was last looked for.
    probed: usize,
}

impl FairRun {
    pub fn of_deliveries() -> Self {
        Self { only_delivers: true, ..Self::default() }
    }

    /// One that goes on after this many timeouts, and so knows whose turn it is.
    pub fn after(timeouts: usize) -> Self {
        Self { timeouts, timeouts_at_release: timeouts, ..Self::default() }
    }

    /// The step to take in `world`, which must have taken the ones before.
    pub fn next(&mut self, world: &World<impl Observer>) -> Option<Next> {
        let is_new = self.seen.insert(world.fingerprint()) && !self.is_flooded(world);
        if let Some(place) = world.oldest_arrival().filter(|_| is_new) {
            return Some(world.arrival(place));
        }
        if self.only_delivers {
            return None;
        }
        if let Some(release) = world.release() {
            self.timeouts_at_release = self.timeouts;
            return Some(release);
        }
        let is_idle = world.count(Phase::Waiting) == 0;
        let most = if is_idle { IDLE_TIMEOUTS } else { TIMEOUTS_FOR_A_WAITER };
        if !is_new || self.timeouts - self.timeouts_at_release >= most {
            return None;
        }
        let due = world.due_timers().into_iter().map(|(node, timer)| Action::Timer(node, timer));
        let due = Vec::from_iter(due.filter(|timeout| world.allows(timeout)));
        let timeout = due[self.timeouts.checked_rem(due.len())?];
        self.timeouts += 1;
        Some(timeout)
    }

    fn is_flooded(&mut self, world: &World<impl Observer>) -> bool {
        let size = self.seen.len() + world.in_flight();
        if size < FIRST_PROBE.max(2 * self.probed) {
            return false;
        }
        let is_flooded = Probe::DELIVERIES.run(world, &mut 0).is_some();
        if !is_flooded {
            self.probed = size;
        }
        is_flooded
    }
}
