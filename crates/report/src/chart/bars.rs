//! One metric as bars, where nothing numeric was swept.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;
use mutexlab_results::{Estimate, Summary};
use mutexlab_text::figure::rough;

use super::canvas::{Canvas, Spread, scales};
use super::labels::{INTERVAL_NOTE, titled};
use super::rows::{Frame, Panel, RowArea};
use super::scale::{Scale, extremes};
use crate::picture::{Anchor, Colour, Font, Paint, Picture};

/// The figure to draw. A run that failed has none worth showing, but an overloaded one may.
pub(super) fn figure(summary: &Summary, metric: Metric) -> Option<Estimate> {
    summary.get(metric).filter(|_| summary.verdict() == Verdict::Ok && !summary.no_fault_occurred())
}

/// The values of `metric` in `summaries`, and how far intervals and closed forms reach.
pub(super) fn spread<'s>(summaries: impl Iterator<Item = &'s Summary>, metric: Metric) -> Spread {
    let mut spread = Spread { values: Vec::new(), reach: 0.0 };
    for summary in summaries {
        let Some(estimate) = figure(summary, metric) else { continue };
        let expected = summary.expected(metric).unwrap_or(0.0);
        spread.values.push(estimate.value);
        spread.reach = spread.reach.max(estimate.ends()[1]).max(expected);
    }
    spread
}

pub(super) fn draw(mut canvas: Canvas, panels: &[Panel], metric: Metric) -> Picture {
    let spreads: Vec<_> = panels.iter().map(|panel| spread(panel.summaries(), metric)).collect();
    let scales = scales(&spreads, |values, reach| Scale::from_zero(extremes(values).1.max(reach)));
    let all = || panels.iter().flat_map(Panel::summaries);
    let has_long_text = |summary: &Summary| summary.overloaded() || falls_short(summary, metric);
    let text_room = if all().any(has_long_text) { 90.0 } else { 46.0 };
    let frame = Frame { columns: 2, row_height: 22.0, text_room, axis_title: &titled(metric) };
    frame.draw(&mut canvas, panels, &scales, |picture, area, summary| {
        bar(picture, area, summary, metric)
    });
    canvas.finish(&[
        (
            all().any(|summary| summary.expected(metric).is_some()),
            "A dashed mark is the closed form.",
        ),
        (all().any(|summary| summary.runs.len() > 1), INTERVAL_NOTE),
    ])
}

fn falls_short(summary: &Summary, metric: Metric) -> bool {
    let both = summary.value(metric).zip(summary.expected(metric));
    both.is_some_and(|(value, expected)| value < 0.98 * expected)
}

fn bar(picture: &mut Picture, area: &RowArea, summary: &Summary, metric: Metric) {
    let (left, y) = (area.plot.left, area.y);
    let Some(estimate) = figure(summary, metric) else {
        if !summary.is_comparable() {
            area.warn(picture, left, summary);
        }
        return;
    };
    let paleness = if summary.is_comparable() { 0.15 } else { 0.8 };
    let colour = area.style.colour.towards(Colour::WHITE, paleness);
    picture.rectangle([left, y - 7.0], [area.x(estimate.value), y + 7.0], colour);
    let [low, mut end] = estimate.ends().map(|value| area.x(value));
    if end - low > 1.5 {
        let cap = |x: f64| [[x, y], [x, y - 4.0], [x, y + 4.0], [x, y]];
        picture.path([cap(low), cap(end)].concat(), Paint::Line(Colour::INK, 1.4));
    }
    let mut value = rough(estimate.value);
    if let Some(expected) = summary.expected(metric) {
        let x = area.x(expected);
        // Beyond the mark, a lone figure would pass for the closed form's.
        if falls_short(summary, metric) {
            value += &format!(" ({})", rough(expected));
        }
        picture.path([[x, y - 10.0], [x, y + 10.0]], Paint::Dashes(Colour::INK));
        end = end.max(x);
    }
    picture.text(&value, [end + 6.0, y], Font::LABEL, Anchor::Start);
    if !summary.is_comparable() {
        area.warn(picture, end + 6.0 + Font::LABEL.width(&value), summary);
    }
}
