//! One metric against a swept quantity, with a line for each algorithm.

use indexmap::IndexSet;
use mutexlab_harness::rows::Metric;
use mutexlab_results::{Candidate, Summary};
use mutexlab_text::figure::capitalized;

use super::bars::spread;
use super::canvas::{Canvas, MARGIN, Plot, ROOM, axis_title, scales};
use super::labels::{INTERVAL_NOTE, titled};
use super::scale::{Scale, label};
use super::series::Series;
use crate::axis::{Axis, CrossSection, Position};
use crate::picture::{Anchor, Colour, Font, Paint, Picture};

const PANEL_GAP: f64 = 18.0;
/// The room to the left of a plot for its ticks and title.
const Y_AXIS: f64 = 66.0;
/// The room at each end of the x axis, so that markers can spread out.
const INSET: f64 = 22.0;
/// The room for a place that is off the scale, such as zero on a logarithmic one.
const SLOT: f64 = 54.0;

pub(super) fn summaries<'s>(cross_section: &'s CrossSection) -> impl Iterator<Item = &'s Summary> {
    cross_section
        .steps
        .iter()
        .flat_map(|(_, comparison)| &comparison.candidates)
        .map(|candidate| candidate.summary)
}

/// `cross_section` without the steps off the scale that have nothing to show, as light load
/// has no synchronization delay.
pub(super) fn trimmed<'s, 'a>(
    cross_section: &CrossSection<'s, 'a>,
    metric: Metric,
) -> CrossSection<'s, 'a> {
    let shows = |Candidate { summary, .. }: &Candidate| {
        !summary.is_comparable() || summary.get(metric).is_some()
    };
    let mut cross_section = cross_section.clone();
    cross_section.steps.retain(|(place, comparison)| {
        place.number().is_some() || comparison.candidates.iter().any(shows)
    });
    cross_section
}

pub(super) fn draw(
    mut canvas: Canvas,
    cross_sections: &[CrossSection],
    axis: Axis,
    metric: Metric,
) -> Picture {
    let spreads: Vec<_> = cross_sections
        .iter()
        .map(|cross_section| spread(summaries(cross_section), metric))
        .collect();
    let scales = scales(&spreads, Scale::for_figures);
    let columns = cross_sections.len().min(2);
    let pitch = (ROOM + PANEL_GAP) / columns as f64;
    let comparisons = cross_sections
        .iter()
        .flat_map(|cross_section| &cross_section.steps)
        .map(|(_, comparison)| comparison);
    let names: IndexSet<&str> = comparisons.flat_map(|c| &c.candidates).map(|e| &*e.name).collect();
    // More lines need more room to come apart.
    let height = if cross_sections.len() > 2 { 200.0 } else { 270.0 }
        + 10.0 * names.len().clamp(6, 24) as f64;
    let lefts = || (0..).map(|column| MARGIN + Y_AXIS + f64::from(column) * pitch);
    let all = || cross_sections.iter().flat_map(|cross_section| summaries(cross_section));
    let troubled = all().any(|summary| !summary.is_comparable());
    let mut crowded = false;
    for (cross_sections, scales) in cross_sections.chunks(columns).zip(scales.chunks(columns)) {
        let titles: Vec<_> = cross_sections
            .iter()
            .map(|cross_section| capitalized(&cross_section.conditions))
            .collect();
        let room = pitch - PANEL_GAP - Y_AXIS;
        canvas.panel_titles(lefts().zip(titles.iter().map(String::as_str)), room);
        let top = canvas.top + if troubled { 20.0 } else { 6.0 };
        for ((left, cross_section), scale) in lefts().zip(cross_sections).zip(scales) {
            let plot = Plot { left, right: left + room, top, bottom: top + height };
            y_axis(&mut canvas.picture, plot, scale, &titled(metric));
            let xs = x_axis(&mut canvas, plot, cross_section, axis);
            let series = Series::lay_out(canvas.styles, cross_section, &xs, metric, plot, scale);
            crowded |= series.draw(&mut canvas.picture);
        }
        canvas.top = top + height + 52.0;
    }
    canvas.legend(&Vec::from_iter(names), true);
    canvas.finish(&[
        (all().any(|summary| summary.expected(metric).is_some()), "Dashes are closed forms."),
        (all().any(|summary| summary.runs.len() > 1), INTERVAL_NOTE),
        (crowded, "Lines that coincide take turns, and their markers stand side by side."),
        (
            troubled,
            "A cross is a setting that failed or was overloaded; above the plot, it has no figure.",
        ),
    ])
}

fn y_axis(picture: &mut Picture, plot: Plot, scale: &Scale, title: &str) {
    let ticks = || scale.ticks.iter().map(|&tick| (plot.y(scale.share(tick)), label(tick)));
    for (y, _) in ticks() {
        picture.path([[plot.left, y], [plot.right, y]], Paint::Line(Colour::GRID, 1.0));
    }
    for (y, label) in ticks() {
        picture.text(&label, [plot.left - 7.0, y], Font::NOTE, Anchor::End);
    }
    let widest = ticks().map(|(_, label)| Font::NOTE.width(&label)).fold(0.0, f64::max);
    let at = [plot.left - widest - 21.0, plot.y(0.5)];
    picture.text(&axis_title(title, scale), at, Font::NOTE, Anchor::Upright);
}

/// Draws the axis, and gives the position of each step of `cross_section`.
fn x_axis(canvas: &mut Canvas, plot: Plot, cross_section: &CrossSection, axis: Axis) -> Vec<f64> {
    let numbers: Vec<f64> =
        cross_section.steps.iter().filter_map(|(place, _)| place.number()).collect();
    let scale = Scale::for_sweep(&numbers);
    let aside = |place: Position| match place {
        Position::Before(name) | Position::After(name) => Some(name),
        Position::At(number) => (scale.log && number == 0.0).then_some("0"),
    };
    let places = || cross_section.steps.iter().map(|&(place, _)| place);
    let after = |place: &Position| matches!(place, Position::After(_));
    let slot = |used: bool| if used { INSET + SLOT } else { INSET };
    let left = plot.left + slot(places().any(|place| aside(place).is_some() && !after(&place)));
    let scaled = Plot { left, right: plot.right - slot(places().any(|p| after(&p))), ..plot };
    let x = |place: Position| match (place, aside(place)) {
        (Position::At(number), None) => scaled.x(scale.share(number)),
        (Position::After(_), _) => plot.right - INSET,
        _ => plot.left + INSET,
    };
    let on_scale = scale.ticks.iter().filter(|_| !numbers.is_empty());
    let mut ticks: Vec<_> = on_scale.map(|&tick| (x(Position::At(tick)), label(tick))).collect();
    ticks.extend(places().filter_map(|place| Some((x(place), aside(place)?.to_owned()))));
    ticks.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    canvas.x_axis(plot, &ticks, &axis_title(axis.title, &scale));
    places().map(x).collect()
}
