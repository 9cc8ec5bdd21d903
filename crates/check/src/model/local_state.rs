//! One live process with its timers.

use std::hash::Hash;

use mutexlab_core::{Input, Misuse, Timer, TimerChange};

use crate::erased::{AnyMessage, AnyProcess, Effects};

/// A process and the timers that it has running.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct LocalState {
    pub process: AnyProcess,
    /// Sorted, so that the order of setting does not tell states apart.
    timers: Vec<RunningTimer>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RunningTimer {
    timer: Timer,
    outlasts_a_section: bool,
}

impl LocalState {
    pub fn new(process: AnyProcess) -> Self {
        Self { process, timers: Vec::new() }
    }

    /// Handles `input`, and leaves what it sent in `effects`.
    pub fn step(
        &mut self,
        input: &Input<AnyMessage>,
        processes: usize,
        effects: &mut Effects,
    ) -> Result<(), Misuse> {
        if let Input::Timer(timer) = *input {
            self.cancel(timer);
        }
        self.process.step(input, processes, effects)?;
        for &change in &effects.timers {
            match change {
                TimerChange::Cancel(timer) => self.cancel(timer),
                TimerChange::Set(timer, timeout) => {
                    self.cancel(timer);
                    let outlasts_a_section = timeout.sections > 0 || !timeout.fixed.is_zero();
                    self.timers.push(RunningTimer { timer, outlasts_a_section });
                    self.timers.sort_unstable();
                }
            }
        }
        Ok(())
    }

    fn cancel(&mut self, timer: Timer) {
        self.timers.retain(|running| running.timer != timer);
    }

    /// Every timer that runs.
    pub fn timers(&self) -> impl Iterator<Item = Timer> {
        self.due_timers(false)
    }

    /// The timers that may run out once nothing is in flight. This is the timing assumption: a
    /// timeout outlasts the messages, and the critical section, that it was set to outlast.
    pub fn due_timers(&self, someone_is_inside: bool) -> impl Iterator<Item = Timer> {
        let due = move |running: &&RunningTimer| !(someone_is_inside && running.outlasts_a_section);
        self.timers.iter().filter(due).map(|running| running.timer)
    }
}
