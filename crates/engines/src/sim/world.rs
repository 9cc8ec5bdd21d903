//! Virtual time, and everything that is waiting for it.

use mutexlab_harness::Time;

use super::in_flight::InFlight;
use crate::agenda::Agenda;
use crate::cluster::Cluster;
use crate::host::Host;
use crate::run::Run;
use crate::spec::RunSpec;
use crate::task::{Packet, Task};

/// Virtual time ends well before sums of times could saturate: after about 290 years.
pub const END_OF_TIME: Time = Time::from_nanos(u64::MAX / 2);

pub struct World<'a> {
    pub now: Time,
    pub in_flight: InFlight,
    pub agenda: Agenda<Task>,
    pub run: Run<'a>,
}

impl<'a> World<'a> {
    pub fn new(spec: RunSpec<'a>, run: Run<'a>, now: Time) -> Self {
        Self { now, in_flight: InFlight::new(spec), agenda: Agenda::new(), run }
    }
}

impl Host for World<'_> {
    #[inline]
    fn now(&self) -> Time {
        self.now
    }

    #[inline(always)]
    fn post(&mut self, at: Time, packet: Packet, _: &mut dyn Cluster) {
        self.in_flight.push(at, packet);
    }

    #[inline(always)]
    fn post_each(&mut self, delays: &[Time], packet: Packet, _: &mut dyn Cluster) {
        self.in_flight.extend(packet.spread(self.now, delays));
    }

    #[inline]
    fn schedule(&mut self, at: Time, task: Task) {
        self.agenda.push(at.max(self.now), task.rank(), task);
    }

    #[inline(always)]
    fn with_run<T>(&mut self, act: impl FnOnce(&mut Run<'_>, Time) -> T) -> T {
        let answer = act(&mut self.run, self.now);
        while let Some((at, task)) = self.run.take_task() {
            self.schedule(at, task);
        }
        answer
    }
}
