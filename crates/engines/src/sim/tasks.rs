//! The tasks that are waiting for their time.

use mutexlab_harness::Time;

use super::world::END_OF_TIME;
use crate::agenda::Rank;
use crate::queue::Queue;
use crate::task::Task;

/// The queue counts in half nanoseconds, and the first half of each is for the tasks that rank first.
pub struct Tasks(Queue<Task>);

impl Tasks {
    pub fn new() -> Self {
        Self(Queue::new())
    }

    #[inline(always)]
    pub fn push(&mut self, at: Time, task: Task) {
        let halves = 2 * at.min(END_OF_TIME).nanos() + u64::from(task.rank() != Rank::First);
        self.0.push(Time::from_nanos(halves), task);
    }

    /// No task is due before this, which is at most the end of time.
    #[inline(always)]
    pub fn earliest(&mut self) -> Time {
        whole(self.0.earliest())
    }

    /// The first task, if it is due `at` the earliest time. If not, that time moves on.
    #[inline(always)]
    pub fn pop(&mut self, at: Time) -> Option<&Task> {
        self.0.pop_before(Time::from_nanos(2 * at.nanos() + 2)).map(|(_, task)| task)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Every task with its time, in no order.
    pub fn items(&self) -> impl Iterator<Item = (Time, &Task)> {
        self.0.items().map(|(at, task)| (whole(at), task))
    }
}

#[inline(always)]
fn whole(halves: Time) -> Time {
    Time::from_nanos(halves.nanos() / 2)
}
