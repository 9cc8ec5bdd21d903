//! Each run of a timer, from the step that set it to the step that ended it.

use std::ops::Range;

use mutexlab_core::{NodeId, Timer, TimerChange};
use mutexlab_harness::Time;
use mutexlab_harness::trace::{Cause, Trace, TracedTimer};
use mutexlab_text::figure::printable;

use super::words::rounded;

pub(super) struct Countdown {
    pub node: NodeId,
    pub timer: Timer,
    /// What the algorithm's view calls it.
    given_name: Option<String>,
    /// As a time, or in a scenario as what it must outlast.
    pub length: String,
    /// When it is to run out, in a simulated run.
    pub due: Option<Time>,
    /// The step that set it, and the one that ended it or else the number of steps.
    pub steps: Range<usize>,
    pub end: End,
    /// How many rows lie between it and its lane, for timers that run at the same time.
    pub row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    StillRunning,
    RanOut,
    Cancelled,
    SetAgain,
    LostWithItsProcess,
}

impl Countdown {
    /// "lease", or "timer 2".
    pub fn name(&self) -> String {
        self.given_name.clone().unwrap_or_else(|| format!("timer {}", self.timer.0))
    }

    /// "its lease timer", or "its timer 2".
    pub fn its_name(&self) -> String {
        format!("its {}{}", self.name(), if self.given_name.is_some() { " timer" } else { "" })
    }
}

/// In the order of their starts.
pub(super) fn countdowns(trace: &Trace) -> Vec<Countdown> {
    let mut all: Vec<Countdown> = Vec::new();
    let mut running = vec![Vec::<usize>::new(); trace.processes()];
    for (index, step) in trace.steps.iter().enumerate() {
        let running = &mut running[step.node.index()];
        match step.cause {
            Cause::Timer(timer) => finish(&mut all, running, Some(timer), index, End::RanOut),
            Cause::Crash | Cause::Leave => {
                finish(&mut all, running, None, index, End::LostWithItsProcess);
            }
            _ => {}
        }
        for (place, &TracedTimer { change, length }) in step.timers.iter().enumerate() {
            let timer = change.timer();
            // Only what a step does last to a timer counts.
            if step.timers[place + 1..].iter().any(|later| later.change.timer() == timer) {
                continue;
            }
            let TimerChange::Set(_, timeout) = change else {
                finish(&mut all, running, Some(timer), index, End::Cancelled);
                continue;
            };
            finish(&mut all, running, Some(timer), index, End::SetAgain);
            let is_free = |row: &usize| running.iter().all(|&other| all[other].row != *row);
            let row = (0..running.len()).find(is_free).unwrap_or(running.len());
            let named = step.view.timers.iter().find(|(named, _)| *named == timer);
            running.push(all.len());
            all.push(Countdown {
                node: step.node,
                timer,
                given_name: named.map(|(_, name)| printable(name)),
                length: length.map_or_else(|| timeout.to_string(), |it| rounded(it).to_string()),
                due: step.at.zip(length).map(|(now, length)| now + length),
                steps: index..trace.steps.len(),
                end: End::StillRunning,
                row,
            });
        }
    }
    all
}

/// Ends `timer`, or else every timer that is `running`, at `step`.
fn finish(
    all: &mut [Countdown],
    running: &mut Vec<usize>,
    timer: Option<Timer>,
    step: usize,
    end: End,
) {
    running.retain(|&index| {
        let ends = timer.is_none_or(|timer| timer == all[index].timer);
        if ends {
            (all[index].steps.end, all[index].end) = (step, end);
        }
        !ends
    });
}
