//! Where each step stands from left to right, and the scale that says so.

use std::ops::Range;

use mutexlab_harness::Time;
use mutexlab_harness::trace::{Cause, Step, Trace};

use super::geometry::{Area, Point, point, text_width};
use super::history::History;
use super::lanes::Lanes;
use super::story::{self, Story, change_together};
use super::window::Window;
use super::words::rounded;

pub(super) const TICK_FONT: f64 = 10.0;
const MARGIN: f64 = 16.0;
/// In place of the margin, for what comes in from steps that are left out.
const LEAD_IN: f64 = 64.0;
/// From one step of a scenario to the next.
const COLUMN: f64 = 42.0;
const DETOURS: [f64; 4] = [0.0, 10.0, 20.0, 30.0];
/// The width of a message's flight of median length.
const FLIGHT: f64 = 64.0;
/// Between two steps of one process at one instant.
const NUDGE: f64 = 13.0;
/// A quiet spell is drawn no longer than this.
const LONGEST_GAP: f64 = 2.0 * FLIGHT;

pub(super) struct Timeline {
    /// The position of each step up to the last that is shown. Those before the first are at 0.
    pub xs: Vec<f64>,
    pub ticks: Vec<Tick>,
    /// Where a quiet spell is drawn shorter than it was.
    pub breaks: Vec<f64>,
    /// Whether the scale shows times, and not the numbers of steps.
    pub timed: bool,
}

pub(super) struct Tick {
    pub x: f64,
    pub text: String,
}

impl Timeline {
    /// A `stretch` above 1 makes more room between steps.
    pub fn new(
        history: &History,
        story: &Story,
        window: &Window,
        lanes: Lanes,
        stretch: f64,
    ) -> Self {
        let timed = history.trace.steps.iter().any(|step| step.at.is_some());
        let mut timeline = Self { xs: Vec::new(), ticks: Vec::new(), breaks: Vec::new(), timed };
        let steps = window.steps.clone();
        if steps.start > 0 {
            timeline.xs = vec![0.0; steps.start];
            timeline.breaks.push(MARGIN);
        }
        if timed {
            timeline.place_by_time(history, steps, FLIGHT * stretch);
        } else {
            timeline.place_in_order(history, story, steps, lanes, COLUMN * stretch);
        }
        timeline
    }

    /// The position of the rightmost step.
    pub fn last(&self) -> f64 {
        self.xs.iter().copied().fold(MARGIN, f64::max)
    }

    fn place_in_order(
        &mut self,
        history: &History,
        story: &Story,
        steps: Range<usize>,
        lanes: Lanes,
        column: f64,
    ) {
        let History { trace, set_up, ref journeys, .. } = *history;
        let mut x = MARGIN;
        if steps.start == 0 && trace.steps[..set_up].iter().all(story::is_silent) {
            x -= column;
        }
        self.xs.resize(set_up.max(steps.start), MARGIN);
        for (index, step) in trace.steps[..steps.end].iter().enumerate().skip(self.xs.len()) {
            // A partition is many cuts, and takes one column.
            let number = story.lines[index].number;
            if index.checked_sub(1).is_none_or(|previous| story.lines[previous].number != number) {
                x += column;
                if let Cause::Deliver(message) = step.cause {
                    x += self.detour(
                        trace,
                        lanes,
                        journeys[message].sent,
                        point(x, lanes.y(step.node)),
                    );
                }
                self.tick(x, number.to_string());
            }
            self.xs.push(x);
        }
    }

    /// How much further right than `end` an arrow must arrive so as to miss the steps on the lanes
    /// between. One that ran through a step would seem to have been passed on there.
    fn detour(&self, trace: &Trace, lanes: Lanes, sent: usize, end: Point) -> f64 {
        let at = |step: usize| point(self.xs[step], lanes.y(trace.steps[step].node));
        let is_clear = |&detour: &f64| {
            let arrow = Area::stroke(at(sent), end + point(detour, 0.0), 12.0);
            let between = |step: &Point| (step.y - at(sent).y) * (step.y - end.y) < 0.0;
            !(sent..self.xs.len()).map(at).filter(between).any(|step| arrow.covers(step))
        };
        DETOURS.into_iter().find(is_clear).unwrap_or(0.0)
    }

    fn place_by_time(&mut self, history: &History, steps: Range<usize>, flight: f64) {
        let (trace, pixels_per_nano) = (history.trace, flight / typical_nanos(history));
        let mut previous: Option<Time> = None;
        let mut right = if steps.start == 0 { MARGIN } else { LEAD_IN };
        for instant in trace.steps[steps].chunk_by(|a, b| a.at == b.at) {
            let at = instant[0].at.unwrap_or_default();
            let gap = previous.map_or(0.0, |then| (at - then).nanos() as f64 * pixels_per_nano);
            let drawn = if previous.is_some() { gap.clamp(2.0, LONGEST_GAP) } else { 0.0 };
            if gap > drawn + 1.0 {
                self.breaks.push(right + drawn / 2.0);
            }
            let left = right + drawn;
            self.tick(left, rounded(at).to_string());
            let offsets = spread(trace, instant);
            right = left + offsets.iter().copied().fold(0.0, f64::max);
            self.xs.extend(offsets.iter().map(|offset| left + offset));
            previous = Some(at);
        }
    }

    /// Adds a tick, unless its text would run into the one before.
    fn tick(&mut self, x: f64, text: String) {
        let half = |text: &str| text_width(text, TICK_FONT) / 2.0 + 5.0;
        if self.ticks.last().is_none_or(|last| last.x + half(&last.text) <= x - half(&text)) {
            self.ticks.push(Tick { x, text });
        }
    }
}

/// Offsets for the steps of one instant, such that each stands right of those that led to it.
fn spread(trace: &Trace, instant: &[Step]) -> Vec<f64> {
    let mut latest: Vec<Option<(&Step, f64)>> = vec![None; trace.processes()];
    let mut offsets: Vec<f64> = Vec::new();
    for step in instant {
        let mut offset = match latest[step.node.index()] {
            Some((before, offset)) if change_together(before, step) => offset,
            Some((before, offset)) if !story::is_silent(before) => offset + NUDGE,
            _ => 0.0,
        };
        if let Cause::Deliver(message) | Cause::Lose(message) = step.cause
            && let Some(sender) = instant.iter().position(|other| other.sent.contains(&message))
        {
            offset = offset.max(offsets[sender] + 2.0 * NUDGE);
        }
        latest[step.node.index()] = Some((step, offset));
        offsets.push(offset);
    }
    offsets
}

/// The median flight of a message, or a millisecond if none took any time.
fn typical_nanos(history: &History) -> f64 {
    let at = |step: usize| history.trace.steps[step].at;
    let mut flights: Vec<Time> = history
        .journeys
        .iter()
        .filter_map(|journey| Some(at(journey.ended?)? - at(journey.sent)?))
        .filter(|&flight| flight > Time::ZERO)
        .collect();
    flights.sort();
    flights.get(flights.len() / 2).unwrap_or(&Time::from_millis(1)).nanos() as f64
}
