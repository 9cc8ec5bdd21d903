//! A whole run laid out: every bar, mark, arrow and label in its place.

use mutexlab_core::NodeId;
use mutexlab_harness::trace::Trace;

use super::arrows::{self, Arrow};
use super::geometry::{Area, Point, point};
use super::labels::{Label, Room};
use super::lanes::{self, Bar, Condition, LANE_MARGIN, Mark, lane_y};
use super::story::Story;
use super::timeline::Timeline;

/// Tried in turn, until every label has a place.
const STRETCHES: [f64; 4] = [1.0, 1.2, 1.45, 1.75];
/// From the last step to the end of the lanes.
const RUN_OUT: f64 = 38.0;
/// Right of the lanes, for the verdict on each node at fault.
const VERDICT_WIDTH: f64 = 62.0;
const AXIS_HEIGHT: f64 = 22.0;
/// The band along a lane that labels keep out of where it has a bar.
const BAR_HEIGHT: f64 = 13.0;

pub(super) struct Scene<'a> {
    pub trace: &'a Trace,
    pub story: Story,
    pub timeline: Timeline,
    pub bars: Vec<Bar>,
    pub marks: Vec<Mark>,
    pub arrows: Vec<Arrow>,
    /// One for each mark and for each arrow, where it has one and there was room.
    pub captions: Vec<Option<Label>>,
    pub labels: Vec<Option<Label>>,
    /// Where the lanes end.
    pub right: f64,
}

impl<'a> Scene<'a> {
    /// The narrowest layout that has every label or, in a crowded run, the widest that is tried.
    pub fn new(trace: &'a Trace) -> Self {
        let mut scene = Self::stretched(trace, STRETCHES[0]);
        for &stretch in &STRETCHES[1..] {
            if scene.is_fully_labelled() {
                break;
            }
            scene = Self::stretched(trace, stretch);
        }
        scene
    }

    fn stretched(trace: &'a Trace, stretch: f64) -> Self {
        let timeline = Timeline::new(trace, stretch);
        let right = timeline.last() + RUN_OUT * stretch;
        let mut scene = Self {
            trace,
            story: Story::of(trace),
            bars: lanes::bars(trace),
            marks: lanes::marks(trace, &timeline.xs),
            arrows: arrows::arrows(trace, &timeline.xs, right),
            captions: Vec::new(),
            labels: vec![None; trace.messages.len()],
            timeline,
            right,
        };
        scene.place_labels();
        scene
    }

    fn place_labels(&mut self) {
        let mut room = self.room();
        let caption = |mark: &Mark| room.caption(mark, mark.caption.as_ref()?);
        self.captions = self.marks.iter().map(caption).collect();
        // Short arrows have the least choice, so they choose first.
        let mut order: Vec<usize> = (0..self.arrows.len()).collect();
        order.sort_by_key(|&i| (self.arrows[i].end - self.arrows[i].start).length() as u64);
        for index in order {
            let wordings = arrows::wordings(&self.trace.messages[index]);
            self.labels[index] = room.along(&self.arrows[index], &wordings);
        }
    }

    fn room(&self) -> Room {
        let level = |y, (left, right): (f64, f64), thickness| {
            Area::stroke(point(left - 1.0, y), point(right + 1.0, y), thickness)
        };
        let spot = |at: Point| level(at.y, (at.x - 3.0, at.x + 3.0), 8.0);
        let bars = self.bars.iter().map(|bar| level(lane_y(bar.node), self.ends(bar), BAR_HEIGHT));
        let spots = self.marks.iter().map(|mark| mark.at).chain(self.arrows.iter().map(|a| a.end));
        let lanes = self.nodes().map(|node| level(lane_y(node), (0.0, self.right), 1.0));
        let arrows = self.arrows.iter().map(|arrow| Area::stroke(arrow.start, arrow.end, 1.0));
        Room::new(self.right, bars.chain(spots.map(spot)).collect(), lanes.chain(arrows).collect())
    }

    fn is_fully_labelled(&self) -> bool {
        let mut captions = self.marks.iter().zip(&self.captions);
        self.labels.iter().all(Option::is_some)
            && captions.all(|(mark, placed)| mark.caption.is_some() == placed.is_some())
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        NodeId::all(self.trace.initial_states.len())
    }

    /// The position of a step, or the end of the lanes for one past the last.
    pub fn x(&self, step: usize) -> f64 {
        self.timeline.xs.get(step).copied().unwrap_or(self.right)
    }

    /// The left and right ends of `bar`.
    pub fn ends(&self, bar: &Bar) -> (f64, f64) {
        (self.x(bar.steps.start), self.x(bar.steps.end))
    }

    /// Each pair of stays in the critical section that overlap, the earlier first.
    pub fn overlaps(&self) -> Vec<(&Bar, &Bar)> {
        let stays: Vec<&Bar> =
            self.bars.iter().filter(|bar| bar.condition == Condition::Inside).collect();
        let mut pairs = Vec::new();
        for (index, &first) in stays.iter().enumerate() {
            let during = stays[index + 1..].iter().take_while(|b| b.steps.start < first.steps.end);
            pairs.extend(during.map(|&second| (first, second)));
        }
        pairs
    }

    pub fn axis_y(&self) -> f64 {
        self.nodes().last().map_or(0.0, lane_y) + LANE_MARGIN
    }

    pub fn width(&self) -> f64 {
        self.right + if self.trace.finding.is_some() { VERDICT_WIDTH } else { 8.0 }
    }

    pub fn height(&self) -> f64 {
        self.axis_y() + AXIS_HEIGHT
    }
}
