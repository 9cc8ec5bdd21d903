//! The lines and markers of one panel, drawn so that those that coincide can be told apart.

use indexmap::IndexMap;
use mutexlab_harness::rows::Metric;

use super::bars::figure;
use super::canvas::Plot;
use super::scale::Scale;
use super::style::{Style, Styles, cross};
use crate::axis::CrossSection;
use crate::picture::{Colour, Paint, Picture, Point};

/// Lines closer than this hide each other.
const SAME_LINE: f64 = 1.5;
/// Markers closer than this hide each other.
const SAME_MARKER: f64 = 4.0;
/// The space for each marker of a crowd.
const MARKER_PITCH: f64 = 8.0;
/// The most that a crowd spreads out.
const WIDEST_CROWD: f64 = 42.0;

/// One setting, in pixels from the top.
#[derive(Clone, Copy)]
struct PlottedValue {
    y: f64,
    interval: [f64; 2],
    expected: Option<f64>,
    comparable: bool,
}

/// The algorithms of a panel.
pub(super) struct Series {
    /// Where each step is, and whether lines may lead to it.
    steps: Vec<(f64, bool)>,
    /// Each algorithm's value at each step.
    lines: Vec<(Style, Vec<Option<PlottedValue>>)>,
    floor: f64,
}

impl Series {
    pub fn lay_out(
        styles: &Styles,
        cross_section: &CrossSection,
        xs: &[f64],
        metric: Metric,
        plot: Plot,
        scale: &Scale,
    ) -> Self {
        let y = |value: f64| plot.y(scale.share(value));
        let above = plot.top - 13.0;
        let no_figure =
            PlottedValue { y: above, interval: [above; 2], expected: None, comparable: false };
        let mut lines: IndexMap<&str, Vec<Option<PlottedValue>>> = IndexMap::new();
        for (step, (_, comparison)) in cross_section.steps.iter().enumerate() {
            for candidate in &comparison.candidates {
                let (summary, comparable) = (candidate.summary, candidate.summary.is_comparable());
                let plotted = figure(summary, metric).map(|estimate| PlottedValue {
                    y: y(estimate.value),
                    interval: estimate.ends().map(y),
                    expected: summary.expected(metric).map(y),
                    comparable,
                });
                let values = lines.entry(&candidate.name).or_insert_with(|| vec![None; xs.len()]);
                values[step] =
                    plotted.or((!comparable && !summary.no_fault_occurred()).then_some(no_figure));
            }
        }
        let joined = cross_section.steps.iter().map(|(place, _)| place.number().is_some());
        Self {
            floor: plot.bottom,
            steps: xs.iter().copied().zip(joined).collect(),
            lines: lines.into_iter().map(|(name, values)| (styles.of(name), values)).collect(),
        }
    }

    /// Draws lines, then closed forms and markers over them. Says whether any coincided.
    pub fn draw(&self, picture: &mut Picture) -> bool {
        let mut crowded = false;
        for (line, (style, _)) in self.lines.iter().enumerate() {
            picture.series = Some(style.series);
            for step in 1..self.steps.len() {
                crowded |= self.draw_segment(picture, line, step);
            }
        }
        for (line, (style, _)) in self.lines.iter().enumerate() {
            picture.series = Some(style.series);
            self.draw_closed_form(picture, line);
        }
        for (line, (style, _)) in self.lines.iter().enumerate() {
            picture.series = Some(style.series);
            crowded |= self.draw_markers(picture, line);
        }
        picture.series = None;
        crowded
    }

    fn plotted(&self, line: usize, step: usize) -> Option<PlottedValue> {
        *self.lines[line].1.get(step)?
    }

    /// The heights of a line at the step before `step` and at `step`, if it joins the two.
    fn segment(
        &self,
        line: usize,
        step: usize,
        height: fn(PlottedValue) -> Option<f64>,
    ) -> Option<[f64; 2]> {
        let end = |step: usize| {
            height(
                self.plotted(line, step)
                    .filter(|plotted| plotted.comparable && self.steps[step].1)?,
            )
        };
        Some([end(step.checked_sub(1)?)?, end(step)?])
    }

    /// Draws a line's turn of the segment that ends at `step`. Says whether it is shared.
    fn draw_segment(&self, picture: &mut Picture, line: usize, step: usize) -> bool {
        let measured = |line| self.segment(line, step, |plotted| Some(plotted.y));
        let Some(own) = measured(line) else { return false };
        let (turn, sharers) = self.crowd(line, |a, b| match (measured(a), measured(b)) {
            (Some(a), Some(b)) => (0..2).all(|end| (a[end] - b[end]).abs() < SAME_LINE),
            _ => false,
        });
        let (from, to) = (self.steps[step - 1].0, self.steps[step].0);
        let point = |share: f64| [from + share * (to - from), own[0] + share * (own[1] - own[0])];
        let ends = [turn, turn + 1].map(|edge| point(edge as f64 / sharers as f64));
        picture.path(ends, Paint::Line(self.lines[line].0.colour, 2.0));
        sharers > 1
    }

    /// Dashes, unless an earlier line has drawn the same: two sets of them would look solid.
    fn draw_closed_form(&self, picture: &mut Picture, line: usize) {
        let paint = Paint::Dashes(self.lines[line].0.colour.towards(Colour::INK, 0.65));
        let expected = |line, step| self.segment(line, step, |plotted| plotted.expected);
        for (step, &(x, _)) in self.steps.iter().enumerate() {
            let Some(y) = self.plotted(line, step).and_then(|plotted| plotted.expected) else {
                continue;
            };
            match expected(line, step) {
                Some(own) if (0..line).any(|earlier| expected(earlier, step) == Some(own)) => {}
                Some([before, _]) => {
                    picture.path([[self.steps[step - 1].0, before], [x, y]], paint)
                }
                None if expected(line, step + 1).is_none() => {
                    picture.path([[x - 14.0, y], [x + 14.0, y]], paint);
                }
                None => {}
            }
        }
    }

    /// Draws a line's markers with their intervals. Says whether any had to stand aside.
    fn draw_markers(&self, picture: &mut Picture, line: usize) -> bool {
        let gaps = self.steps.windows(2).map(|pair| 0.7 * (pair[1].0 - pair[0].0));
        let room = gaps.fold(WIDEST_CROWD, f64::min);
        let (style, mut crowded) = (self.lines[line].0, false);
        let mut places: Vec<Point> = Vec::new();
        for (step, &(x, _)) in self.steps.iter().enumerate() {
            let Some(PlottedValue { y, interval: [low, high], comparable, .. }) =
                self.plotted(line, step)
            else {
                continue;
            };
            let (turn, count) =
                self.crowd(line, |a, b| match (self.plotted(a, step), self.plotted(b, step)) {
                    (Some(a), Some(b)) => (a.y - b.y).abs() < SAME_MARKER,
                    _ => false,
                });
            let gaps = (count - 1) as f64;
            let x = x + (turn as f64 - gaps / 2.0) * MARKER_PITCH.min(room / gaps.max(1.0));
            crowded |= count > 1;
            if low - high > 2.0 * SAME_MARKER {
                let cap = |y: f64| [[x, y], [x - 3.5, y], [x + 3.5, y], [x, y]];
                // An interval that runs off the foot of the scale has no end to show.
                let foot = if low < self.floor { &cap(low)[..] } else { &[[x, low]] };
                picture.path([foot, &cap(high)].concat(), Paint::Line(style.colour, 1.4));
            }
            if comparable {
                places.push([x, y]);
            } else {
                cross(picture, [x, y], style.colour);
            }
        }
        style.mark(picture, &places);
        crowded
    }

    /// The place of `line` among those that go with the same first `close` line, and their number.
    fn crowd(&self, line: usize, close: impl Fn(usize, usize) -> bool) -> (usize, usize) {
        let leader = |line: usize| (0..line).find(|&other| close(line, other)).unwrap_or(line);
        let own = leader(line);
        let crowd: Vec<usize> =
            (own..self.lines.len()).filter(|&other| leader(other) == own).collect();
        (crowd.partition_point(|&other| other < line), crowd.len())
    }
}
