//! Messages as arrows between lanes.

use indexmap::IndexSet;
use mutexlab_harness::trace::{Cause, Trace, TracedMessage};

use super::geometry::{Point, point};
use super::lanes::lane_y;
use mutexlab_text::figure::printable;

/// One for each kind of message, dark enough for small text. Red is kept for what went wrong.
const COLOURS: [&str; 8] =
    ["#1d5fc4", "#8b3fb8", "#a85a00", "#0b7a8c", "#b8327f", "#4a5568", "#5f7a12", "#5146d9"];
/// A message longer than this is labelled with its kind.
const LONGEST_LABEL: usize = 18;
/// How far from its receiver's lane a message stops that has not arrived.
const SHORTFALL: f64 = 17.0;

/// The steps at which a message was sent, and delivered or lost.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Journey {
    pub sent: usize,
    pub ended: Option<usize>,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fate {
    Delivered,
    Lost,
    #[default]
    InFlight,
}

/// The journey of each of the trace's messages.
pub(super) fn journeys(trace: &Trace) -> Vec<Journey> {
    let mut journeys = vec![Journey::default(); trace.messages.len()];
    for (index, step) in trace.steps.iter().enumerate() {
        for &message in &step.sent {
            journeys[message].sent = index;
        }
        let (message, fate) = match step.cause {
            Cause::Deliver(message) => (message, Fate::Delivered),
            Cause::Lose(message) => (message, Fate::Lost),
            _ => continue,
        };
        journeys[message].ended = Some(index);
        journeys[message].fate = fate;
    }
    journeys
}

pub(super) struct Arrow {
    pub journey: Journey,
    pub start: Point,
    pub end: Point,
    pub colour: &'static str,
}

/// An arrow for each message, given the position of each step and of the diagram's end.
pub(super) fn arrows(trace: &Trace, xs: &[f64], right: f64) -> Vec<Arrow> {
    let kinds = kinds(trace);
    let arrow = |(message, journey): (&TracedMessage, Journey)| {
        let start = point(xs[journey.sent], lane_y(message.from));
        let mut end = point(journey.ended.map_or(right, |step| xs[step]), lane_y(message.to));
        if journey.fate != Fate::Delivered {
            end.y -= SHORTFALL.copysign(end.y - start.y);
        }
        let colour = colour(kinds.get_index_of(message.kind).unwrap_or_default());
        Arrow { journey, start, end, colour }
    };
    trace.messages.iter().zip(journeys(trace)).map(arrow).collect()
}

/// The kinds of message, in order of first appearance.
pub(super) fn kinds(trace: &Trace) -> IndexSet<&'static str> {
    trace.messages.iter().map(|message| message.kind).collect()
}

/// The colour of the kind at this position in [`kinds`].
pub(super) fn colour(kind: usize) -> &'static str {
    COLOURS[kind % COLOURS.len()]
}

/// What to write on a message's arrow, best first: its content if that is short, and its name.
pub(super) fn wordings(message: &TracedMessage) -> Vec<String> {
    let content = without_field_names(&message.text);
    // Spelled as the content spells it, so that long and short labels look alike.
    let head = content.get(..message.kind.len());
    let name = head.filter(|head| head.eq_ignore_ascii_case(message.kind)).unwrap_or(message.kind);
    let mut wordings = vec![printable(name)];
    if content != name && content.chars().count() <= LONGEST_LABEL {
        wordings.insert(0, printable(&content));
    }
    wordings
}

/// `Request { stamp: 3, node: 1 }` as `Request(3, 1)`. Anything nested stays as it is.
fn without_field_names(text: &str) -> String {
    let Some((name, fields)) = text.strip_suffix(" }").and_then(|text| text.split_once(" { "))
    else {
        return text.to_owned();
    };
    let values: Option<Vec<&str>> =
        fields.split(", ").map(|field| Some(field.split_once(": ")?.1)).collect();
    match values {
        Some(values) if !fields.contains(['{', '[', '(']) => {
            format!("{name}({})", values.join(", "))
        }
        _ => text.to_owned(),
    }
}
