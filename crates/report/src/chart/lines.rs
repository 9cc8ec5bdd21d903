//! One metric against a swept quantity, with a line for each algorithm.

use indexmap::IndexSet;
use mutexlab_harness::rows::Metric;

use super::bars::spread;
use super::canvas::{Canvas, MARGIN, Plot, ROOM, axis_title, scales};
use super::scale::{Scale, label};
use super::series::Series;
use super::{INTERVAL_NOTE, titled};
use crate::Summary;
use crate::contest::Entrant;
use crate::course::{Axis, Place, Strand};
use crate::picture::{Anchor, Colour, Font, Paint, Picture};
use mutexlab_text::figure::capitalized;

const PANEL_GAP: f64 = 18.0;
/// The room to the left of a plot for its ticks and title.
const Y_AXIS: f64 = 66.0;
/// The room at each end of the x axis, so that markers can spread out.
const INSET: f64 = 22.0;
/// The room for a place that is off the scale, such as zero on a logarithmic one.
const SLOT: f64 = 54.0;

pub(super) fn summaries<'s>(strand: &'s Strand) -> impl Iterator<Item = &'s Summary> {
    strand.stops.iter().flat_map(|(_, contest)| &contest.entrants).map(|entrant| entrant.summary)
}

/// `strand` without the stops off the scale that have nothing to show, as light load has no
/// synchronization delay.
pub(super) fn trimmed<'s, 'a>(strand: &Strand<'s, 'a>, metric: Metric) -> Strand<'s, 'a> {
    let shows =
        |Entrant { summary, .. }: &Entrant| !summary.sound() || summary.get(metric).is_some();
    let mut strand = strand.clone();
    strand
        .stops
        .retain(|(place, contest)| place.number().is_some() || contest.entrants.iter().any(shows));
    strand
}

pub(super) fn draw(mut canvas: Canvas, strands: &[Strand], axis: Axis, metric: Metric) -> Picture {
    let spreads: Vec<_> = strands.iter().map(|strand| spread(summaries(strand), metric)).collect();
    let scales = scales(&spreads, Scale::for_figures);
    let columns = strands.len().min(2);
    let pitch = (ROOM + PANEL_GAP) / columns as f64;
    let contests = strands.iter().flat_map(|strand| &strand.stops).map(|(_, contest)| contest);
    let names: IndexSet<&str> = contests.flat_map(|c| &c.entrants).map(|e| &*e.name).collect();
    // More lines need more room to come apart.
    let height =
        if strands.len() > 2 { 200.0 } else { 270.0 } + 10.0 * names.len().clamp(6, 24) as f64;
    let lefts = || (0..).map(|column| MARGIN + Y_AXIS + f64::from(column) * pitch);
    let all = || strands.iter().flat_map(|strand| summaries(strand));
    let troubled = all().any(|summary| !summary.sound());
    let mut crowded = false;
    for (strands, scales) in strands.chunks(columns).zip(scales.chunks(columns)) {
        let titles: Vec<_> = strands.iter().map(|strand| capitalized(&strand.conditions)).collect();
        let room = pitch - PANEL_GAP - Y_AXIS;
        canvas.panel_titles(lefts().zip(titles.iter().map(String::as_str)), room);
        let top = canvas.top + if troubled { 20.0 } else { 6.0 };
        for ((left, strand), scale) in lefts().zip(strands).zip(scales) {
            let plot = Plot { left, right: left + room, top, bottom: top + height };
            y_axis(&mut canvas.picture, plot, scale, &titled(metric));
            let xs = x_axis(&mut canvas, plot, strand, axis);
            let series = Series::lay_out(canvas.styles, strand, &xs, metric, plot, scale);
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

/// Draws the axis, and gives the position of each stop of `strand`.
fn x_axis(canvas: &mut Canvas, plot: Plot, strand: &Strand, axis: Axis) -> Vec<f64> {
    let numbers: Vec<f64> = strand.stops.iter().filter_map(|(place, _)| place.number()).collect();
    let scale = Scale::for_sweep(&numbers);
    let aside = |place: Place| match place {
        Place::Before(name) | Place::After(name) => Some(name),
        Place::At(number) => (scale.log && number == 0.0).then_some("0"),
    };
    let places = || strand.stops.iter().map(|&(place, _)| place);
    let after = |place: &Place| matches!(place, Place::After(_));
    let slot = |used: bool| if used { INSET + SLOT } else { INSET };
    let left = plot.left + slot(places().any(|place| aside(place).is_some() && !after(&place)));
    let scaled = Plot { left, right: plot.right - slot(places().any(|p| after(&p))), ..plot };
    let x = |place: Place| match (place, aside(place)) {
        (Place::At(number), None) => scaled.x(scale.share(number)),
        (Place::After(_), _) => plot.right - INSET,
        _ => plot.left + INSET,
    };
    let on_scale = scale.ticks.iter().filter(|_| !numbers.is_empty());
    let mut ticks: Vec<_> = on_scale.map(|&tick| (x(Place::At(tick)), label(tick))).collect();
    ticks.extend(places().filter_map(|place| Some((x(place), aside(place)?.to_owned()))));
    ticks.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    canvas.x_axis(plot, &ticks, &axis_title(axis.title, &scale));
    places().map(x).collect()
}
