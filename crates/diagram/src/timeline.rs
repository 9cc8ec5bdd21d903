//! Where each step stands from left to right, and the scale that says so.

use mutexlab_harness::Time;
use mutexlab_harness::trace::{Cause, Step, Trace};

use super::arrows::journeys;
use super::geometry::{Area, Point, point, text_width};
use super::lanes::lane_y;
use super::story;

pub(super) const TICK_FONT: f64 = 10.0;
const MARGIN: f64 = 16.0;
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
    /// The position of each step.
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
    pub fn new(trace: &Trace, stretch: f64) -> Self {
        let timed = trace.steps.iter().any(|step| step.at.is_some());
        let mut timeline = Self { xs: Vec::new(), ticks: Vec::new(), breaks: Vec::new(), timed };
        if timed {
            timeline.place_by_time(trace, FLIGHT * stretch);
        } else {
            timeline.place_in_order(trace, COLUMN * stretch);
        }
        timeline
    }

    /// The position of the rightmost step.
    pub fn last(&self) -> f64 {
        self.xs.iter().copied().fold(MARGIN, f64::max)
    }

    fn place_in_order(&mut self, trace: &Trace, column: f64) {
        let set_up = story::set_up_steps(trace);
        let journeys = journeys(trace);
        let mut x = MARGIN;
        if trace.steps[..set_up].iter().all(story::is_silent) {
            x -= column;
        }
        self.xs = vec![MARGIN; set_up];
        for (index, step) in trace.steps.iter().enumerate().skip(set_up) {
            // A partition is many cuts, and takes one column.
            let previous = index.checked_sub(1).map(|previous| &trace.steps[previous]);
            if !previous.is_some_and(|previous| same_link_change(previous, step)) {
                x += column;
                if let Cause::Deliver(message) = step.cause {
                    x += self.detour(trace, journeys[message].sent, point(x, lane_y(step.node)));
                }
                self.tick(x, (index + 1 - set_up).to_string());
            }
            self.xs.push(x);
        }
    }

    /// How much further right than `end` an arrow must arrive so as to miss the steps on the lanes
    /// between. One that ran through a step would seem to have been passed on there.
    fn detour(&self, trace: &Trace, sent: usize, end: Point) -> f64 {
        let at = |step: usize| point(self.xs[step], lane_y(trace.steps[step].node));
        let is_clear = |&detour: &f64| {
            let arrow = Area::stroke(at(sent), end + point(detour, 0.0), 12.0);
            let between = |step: &Point| (step.y - at(sent).y) * (step.y - end.y) < 0.0;
            !(sent..self.xs.len()).map(at).filter(between).any(|step| arrow.covers(step))
        };
        DETOURS.into_iter().find(is_clear).unwrap_or(0.0)
    }

    fn place_by_time(&mut self, trace: &Trace, flight: f64) {
        let pixels_per_nano = flight / typical_nanos(trace);
        let mut previous: Option<Time> = None;
        let mut right = MARGIN;
        for instant in trace.steps.chunk_by(|a, b| a.at == b.at) {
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
    let mut latest: Vec<Option<(&Step, f64)>> = vec![None; trace.initial_states.len()];
    let mut offsets: Vec<f64> = Vec::new();
    for step in instant {
        let mut offset = match latest[step.node.index()] {
            Some((before, offset)) if same_link_change(before, step) => offset,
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

fn same_link_change(a: &Step, b: &Step) -> bool {
    matches!(
        (&a.cause, &b.cause),
        (Cause::Cut(_), Cause::Cut(_)) | (Cause::Heal(_), Cause::Heal(_))
    )
}

/// The median flight of a message, or a millisecond if none took any time.
fn typical_nanos(trace: &Trace) -> f64 {
    let at = |step: usize| trace.steps[step].at;
    let mut flights: Vec<Time> = journeys(trace)
        .iter()
        .filter_map(|journey| Some(at(journey.ended?)? - at(journey.sent)?))
        .filter(|&flight| flight > Time::ZERO)
        .collect();
    flights.sort();
    flights.get(flights.len() / 2).unwrap_or(&Time::from_millis(1)).nanos() as f64
}

/// `time` to four significant digits, or to 10 µs if that is finer.
pub(super) fn rounded(time: Time) -> Time {
    let unit = 10_u64.pow(time.nanos().max(1).ilog10().saturating_sub(3).min(4));
    Time::from_nanos(time.nanos().saturating_add(unit / 2) / unit * unit)
}
