//! Which steps are shown of a run that is too long to show whole.
//!
//! All that a run implies is still worked out from its start, so the window only hides.

use std::ops::Range;

use mutexlab_harness::trace::{Cause, Trace};
use mutexlab_harness::{BadInput, Verdict, refuse};

use super::history::History;
use super::story::Story;
use super::violation::Violation;

/// The most steps that a diagram shows, and the most messages.
pub const MOST_STEPS: usize = 2_000;
/// How many steps a window has, and how many it may grow to so as to hold a cause.
const USUAL: usize = 300;
const LONGEST: usize = 800;
/// Shown on either side of a step that matters.
const CONTEXT: usize = 20;

pub(super) struct Window {
    /// Positions in the trace.
    pub steps: Range<usize>,
    /// The number of the last step that is left out at the start, or 0.
    pub skipped: usize,
    /// The number of the last step that is shown.
    pub last: usize,
    /// Says which steps are left out, if any are.
    pub notice: Option<String>,
}

impl Window {
    pub fn of(history: &History, story: &Story, violation: Option<&Violation>) -> Self {
        let end = story.last_number();
        let (skipped, last) = if check_length(history.trace).is_ok() {
            (0, end)
        } else {
            numbers(history, story, violation)
        };
        let after = |number| story.lines.partition_point(|line| line.number <= number);
        let steps = if skipped == 0 { 0 } else { after(skipped) }..after(last);
        Self { steps, skipped, last, notice: notice(skipped, last, end) }
    }

    /// Whether something shows that lasts from the step `start` to the step `end`.
    pub fn meets(&self, start: usize, end: usize) -> bool {
        start < self.steps.end && self.steps.start <= end
    }
}

/// Refuses a run that is too long to show whole.
pub(super) fn check_length(trace: &Trace) -> Result<(), BadInput> {
    check_count("steps", trace.steps.len(), MOST_STEPS)?;
    check_count("messages", trace.messages.len(), MOST_STEPS)
}

pub(super) fn check_count(what: &str, count: usize, most: usize) -> Result<(), BadInput> {
    if count > most {
        refuse!("the run has {count} {what}, and a diagram shows at most {most}");
    }
    Ok(())
}

/// The numbers of the step before the window, and of its last step.
fn numbers(history: &History, story: &Story, violation: Option<&Violation>) -> (usize, usize) {
    let (trace, end) = (history.trace, story.last_number());
    let number = |step: usize| story.lines[step].number;
    // The entries that overlap, or the requests that are not served, in the order of the run.
    let reasons = violation.iter().flat_map(|violation| &violation.reasons);
    let outcome: Vec<usize> =
        reasons.filter(|it| !it.is_unusual).map(|it| number(it.step)).collect();
    let is_fault = |&step: &usize| {
        let cause = trace.steps[step].cause;
        matches!(cause, Cause::Crash | Cause::Pause | Cause::Leave | Cause::Cut(_))
    };
    let faults: Vec<usize> = (0..trace.steps.len()).filter(is_fault).map(number).collect();

    let (up_to, from) = (|step: usize| step + CONTEXT, |step: usize| step + USUAL - CONTEXT - 1);
    let (focus, last) = match (trace.verdict(), &outcome[..], faults.last()) {
        (Verdict::Unsafe, &[.., second], _) => (second, up_to(second)),
        (_, &[request, ..], _) => (request, from(request)),
        (Verdict::Ok, _, Some(&fault)) => (fault, from(fault)),
        _ => (end, end),
    };
    let mut last = last.max(USUAL).min(end);
    let mut skipped = last.saturating_sub(USUAL);

    let (earlier, later) = faults.split_at(faults.partition_point(|&fault| fault <= focus));
    // A fault after a request may be what leaves it waiting, but none leads to an earlier overlap.
    let later = later.first().filter(|_| trace.verdict() != Verdict::Unsafe);
    for &cause in [outcome.first(), earlier.last(), later].into_iter().flatten() {
        let wider =
            (skipped.min(cause.saturating_sub(CONTEXT + 1)), last.max(up_to(cause).min(end)));
        if wider.1 - wider.0 <= LONGEST {
            (skipped, last) = wider;
        }
    }
    (skipped, last)
}

fn notice(skipped: usize, last: usize, end: usize) -> Option<String> {
    let span = |first: usize, last: usize| {
        if first == last { format!("step {last}") } else { format!("steps {first} to {last}") }
    };
    let before = (skipped > 0).then(|| span(1, skipped));
    let after = (last < end).then(|| span(last + 1, end));
    let left_out: Vec<String> = before.into_iter().chain(after).collect();
    (!left_out.is_empty()).then(|| {
        let left_out = left_out.join(" and ");
        format!("The run is too long to show whole, so this leaves out {left_out}. The verdict is that of the whole run.")
    })
}
