//! What a driver needs of an engine.

use mutexlab_harness::Time;

use crate::cluster::Cluster;
use crate::queue::Queue;
use crate::run::Run;
use crate::task::{Packet, Task};

/// What an engine provides: a clock, a way to wait, and the run that all drivers share.
pub trait Host {
    /// The time of the step in hand.
    fn now(&self) -> Time;

    /// Takes what is `in_flight` to the drivers of its receivers, unless there is only one driver.
    /// The messages are in `cluster`.
    fn dispatch(&mut self, in_flight: &mut Queue<Packet>, cluster: &mut dyn Cluster);

    /// Hands `task` to its node's driver at `at`, or at once if that is past. It comes before any
    /// message that is due then.
    fn schedule(&mut self, at: Time, task: Task);

    /// Calls `act` with the run, and with a time no earlier than that of any call before. Then
    /// schedules the tasks that the run has.
    fn with_run<T>(&mut self, act: impl FnOnce(&mut Run<'_>, Time) -> T) -> T;
}
