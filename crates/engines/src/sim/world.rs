//! Virtual time, and the tasks that are waiting for it.

use mutexlab_harness::Time;

use super::tasks::Tasks;
use crate::cluster::Cluster;
use crate::host::Host;
use crate::queue::Queue;
use crate::run::Run;
use crate::task::{Packet, Task};

/// Virtual time ends well before sums of times could saturate: after about 290 years.
pub const END_OF_TIME: Time = Time::from_nanos(u64::MAX / 2);

pub struct World<'a> {
    pub now: Time,
    pub tasks: Tasks,
    pub run: Run<'a>,
}

impl<'a> World<'a> {
    pub fn new(run: Run<'a>, now: Time) -> Self {
        Self { now, tasks: Tasks::new(), run }
    }

    #[inline(never)]
    fn schedule_tasks_of_run(&mut self) {
        while let Some((at, task)) = self.run.take_task() {
            self.schedule(at, task);
        }
    }
}

impl Host for World<'_> {
    #[inline]
    fn now(&self) -> Time {
        self.now
    }

    #[inline(always)]
    fn dispatch(&mut self, _: &mut Queue<Packet>, _: &mut dyn Cluster) {}

    #[inline(always)]
    fn schedule(&mut self, at: Time, task: Task) {
        self.tasks.push(at.max(self.now), task);
    }

    #[inline(always)]
    fn with_run<T>(&mut self, act: impl FnOnce(&mut Run<'_>, Time) -> T) -> T {
        let answer = act(&mut self.run, self.now);
        if self.run.has_tasks() {
            self.schedule_tasks_of_run();
        }
        answer
    }
}
