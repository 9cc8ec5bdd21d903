//! Charts of what lies behind the means: waits, kinds of message, and throughput over time.

use mutexlab_harness::rows::{Metric, WAIT_QUANTILES};
use mutexlab_results::{MessageKind, Summary};
use mutexlab_text::figure::rough;

use super::bars;
use super::canvas::{Canvas, Spread, scales};
use super::rows::{Frame, Panel, RowArea};
use super::scale::{Scale, extremes};
use crate::picture::{Anchor, Colour, Font, Paint, Picture};

fn wait_at(summary: &Summary, quantile: f64) -> Option<f64> {
    let place = WAIT_QUANTILES.iter().position(|&kept| kept == quantile)?;
    summary.details.waits_ms.get(place).copied().filter(|_| summary.is_comparable())
}

pub(super) fn waits(mut canvas: Canvas, panels: &[Panel]) -> Picture {
    let spread = |panel: &Panel| {
        let at = |quantile| panel.summaries().filter_map(move |summary| wait_at(summary, quantile));
        Spread { values: at(0.1).chain(at(1.0)).collect(), reach: 0.0 }
    };
    let scales = scales(&panels.iter().map(spread).collect::<Vec<_>>(), Scale::for_figures);
    let frame = Frame { columns: 2, row_height: 22.0, text_room: 14.0, axis_title: "Wait (ms)" };
    frame.draw(&mut canvas, panels, &scales, |picture, area, summary| {
        if wait_box(picture, area, summary).is_none() && !summary.is_comparable() {
            area.warn(picture, area.plot.left, summary);
        }
    });
    canvas.finish(&[(
        true,
        "The line runs from the shortest wait to the longest, and the box from the 10th percentile \
         to the 90th. The dark stroke is the median, and the marker the 99th percentile.",
    )])
}

fn wait_box(picture: &mut Picture, area: &RowArea, summary: &Summary) -> Option<()> {
    let x = |quantile| wait_at(summary, quantile).map(|wait| area.x(wait));
    let (colour, y) = (area.style.colour, area.y);
    picture.path([[x(0.0)?, y], [x(1.0)?, y]], Paint::Line(colour, 1.5));
    picture.rectangle([x(0.1)?, y - 7.0], [x(0.9)?, y + 7.0], colour.towards(Colour::WHITE, 0.55));
    picture.path([[x(0.5)?, y - 8.0], [x(0.5)?, y + 8.0]], Paint::Line(Colour::INK, 2.0));
    area.style.mark(picture, &[[x(0.99)?, y]]);
    Some(())
}

/// The kinds that were sent with their numbers per entry, the commonest first.
fn common_kinds(summary: &Summary) -> Vec<(f64, &str)> {
    let sent = |kind: &'_ MessageKind| kind.per_entry.filter(|&count| count > 0.0);
    let kinds = summary.details.kinds.iter();
    let mut kinds: Vec<_> = kinds.filter_map(|kind| Some((sent(kind)?, &*kind.name))).collect();
    kinds.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    kinds
}

fn kinds_in_words(summary: &Summary) -> String {
    let kinds = common_kinds(summary).into_iter().map(|(count, name)| match count {
        ..0.005 => format!("<0.01 {name}"),
        ..1.0 => format!("{} {name}", mutexlab_text::figure::trimmed(count, 2)),
        _ => format!("{} {name}", rough(count)),
    });
    kinds.collect::<Vec<_>>().join(" + ")
}

pub(super) fn kinds(mut canvas: Canvas, panels: &[Panel]) -> Picture {
    let spread = |panel: &Panel| bars::spread(panel.summaries(), Metric::MessagesPerEntry);
    let spreads: Vec<_> = panels.iter().map(spread).collect();
    let scales = scales(&spreads, |values, _| Scale::from_zero(extremes(values).1));
    let all = panels.iter().flat_map(Panel::summaries);
    let widest = all.map(|summary| Font::LABEL.width(&kinds_in_words(summary))).fold(0.0, f64::max);
    let text_room = (widest + 10.0).min(280.0);
    let frame = Frame { columns: 1, row_height: 22.0, text_room, axis_title: "Messages per entry" };
    frame.draw(&mut canvas, panels, &scales, |picture, area, summary| {
        if bars::figure(summary, Metric::MessagesPerEntry).is_none() {
            return area.warn(picture, area.plot.left, summary);
        }
        let mut total = 0.0;
        let palenesses = [0.1, 0.55, 0.3, 0.75].into_iter().cycle();
        for ((count, _), paleness) in common_kinds(summary).into_iter().zip(palenesses) {
            let colour = area.style.colour.towards(Colour::WHITE, paleness);
            let [left, right] = [total, total + count].map(|edge| area.x(edge));
            picture.rectangle([left, area.y - 7.0], [right, area.y + 7.0], colour);
            total += count;
        }
        let left = area.x(total) + 6.0;
        let words =
            Font::LABEL.fitted(&kinds_in_words(summary), area.plot.right + text_room - left);
        picture.text(&words, [left, area.y], Font::LABEL, Anchor::Start);
    });
    canvas.finish(&[(true, "The parts of a bar come in the order in which they are named.")])
}

pub(super) fn timeline(mut canvas: Canvas, panels: &[Panel]) -> Picture {
    let slices = || panels.iter().flat_map(Panel::summaries).flat_map(|s| &s.details.timeline);
    let peak = slices().map(|slice| slice.throughput_per_s).fold(f64::MIN_POSITIVE, f64::max);
    let scale = |panel: &Panel| {
        let ends = panel.summaries().filter_map(|summary| summary.details.timeline.last());
        Scale::up_to(ends.map(|slice| slice.to_ms).fold(0.0, f64::max))
    };
    let most_rows = panels.iter().map(|panel| panel.rows.len()).max().unwrap_or(1);
    let row_height = (200.0 / most_rows as f64).clamp(26.0, 90.0).round();
    let statuses = panels.iter().flat_map(Panel::summaries).map(Summary::detailed_status);
    let text_room =
        statuses.map(|status| Font::ALARM.width(&status.to_string()) + 10.0).fold(70.0, f64::max);
    let frame = Frame { columns: 2, row_height, text_room, axis_title: "Time (ms)" };
    let scales: Vec<_> = panels.iter().map(scale).collect();
    frame.draw(&mut canvas, panels, &scales, |picture, area, summary| {
        throughput_area(picture, area, summary, row_height - 6.0, peak);
        if !summary.is_comparable() {
            area.warn(picture, area.plot.right, summary);
        }
    });
    let note = format!(
        "A row's full height is {} entries a second, as a mean over runs. A red line is a fault in \
         the first run. The rows show the start of the runs, up to some time after the last fault.",
        rough(peak)
    );
    canvas.finish(&[(true, &note)])
}

fn throughput_area(
    picture: &mut Picture,
    area: &RowArea,
    summary: &Summary,
    height: f64,
    peak: f64,
) {
    let (slices, foot) = (&summary.details.timeline, area.y + height / 2.0);
    let Some(last) = slices.last() else { return };
    let feet = [[area.x(last.to_ms), foot], [area.plot.left, foot]];
    let levels = slices.chunk_by(|a, b| a.throughput_per_s == b.throughput_per_s);
    let steps = levels.flat_map(|level| {
        let y = foot - height * level[0].throughput_per_s / peak;
        [level[0].from_ms, level[level.len() - 1].to_ms].map(|time| [area.x(time), y])
    });
    let colour = area.style.colour;
    picture.path(
        steps.chain(feet).collect::<Vec<_>>(),
        Paint::Fill(colour.towards(Colour::WHITE, 0.3)),
    );
    picture.path(feet, Paint::Line(colour, 1.0));
    for x in slices.iter().filter_map(|slice| slice.fault_at_ms).map(|time| area.x(time)) {
        picture.path([[x, foot + 3.0], [x, foot - height - 3.0]], Paint::Line(Colour::ALARM, 1.5));
    }
}
