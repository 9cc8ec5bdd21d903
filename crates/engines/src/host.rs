//! What a driver needs of an engine.

use mutexlab_harness::Time;

use crate::cluster::Cluster;
use crate::run::Run;
use crate::task::{Packet, Task};

/// What an engine provides: a clock, a way to wait, and the run that all drivers share.
pub trait Host {
    /// The time of the step in hand.
    fn now(&self) -> Time;

    /// Hands `packet`, whose message is in `cluster`, to its receiver's driver at `at`.
    fn post(&mut self, at: Time, packet: Packet, cluster: &mut dyn Cluster);

    /// Posts a copy of `packet` to each of its receivers, with one of `delays` for each.
    fn post_each(&mut self, delays: &[Time], packet: Packet, cluster: &mut dyn Cluster) {
        packet.spread(self.now(), delays).for_each(|(at, copy)| self.post(at, copy, cluster));
    }

    /// Hands `task` to its node's driver at `at`, or at once if that is past. It comes before any
    /// message that is due then.
    fn schedule(&mut self, at: Time, task: Task);

    /// Calls `act` with the run, and with a time no earlier than that of any call before. Then
    /// schedules the tasks that the run has.
    fn with_run<T>(&mut self, act: impl FnOnce(&mut Run<'_>, Time) -> T) -> T;
}
