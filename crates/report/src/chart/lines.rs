//! One metric against a swept quantity, with a line for each algorithm.

use indexmap::IndexSet;
use mutexlab_harness::rows::Metric;
use mutexlab_results::Summary;

use super::figures::{self, Spread, axis_title, scales, titled};
use super::layout::{Body, panel_titles, panel_width};
use super::series::Series;
use crate::axis::Position;
use crate::curve::{Curve, Step};
use crate::drawing::{Drawing, Font, Margins, Plot, Scale, Spacing, Styles, Tick, label};

/// The room at each end of the x axis, in pixels.
const INSET: f64 = 14.0;
/// The room for a place that is off the scale, such as zero on a logarithmic one.
const SLOT: f64 = 58.0;

/// The curves that share a pair of axes.
#[derive(Clone)]
pub(super) struct LinePanel<'a> {
    pub title: String,
    pub curves: Vec<Curve<'a>>,
}

/// How a panel is to be drawn.
pub(super) struct Frame<'f> {
    pub metric: Metric,
    pub styles: &'f Styles,
    pub size: [f64; 2],
    /// The room above the plot for a title.
    pub top: f64,
    /// The title of each axis for its scale.
    pub x_title: &'f dyn Fn(&Scale) -> String,
    pub y_title: &'f dyn Fn(&Scale) -> String,
    pub x_spacing: Option<Spacing>,
    /// For a paper: with black lettering, and without closed forms.
    pub is_plain: bool,
}

impl<'a> LinePanel<'a> {
    /// Leaves out what is off the scale and has nothing to show, as light load has no
    /// synchronization delay.
    pub fn new(title: String, mut curves: Vec<Curve<'a>>, metric: Metric) -> Self {
        for Curve { steps, .. } in &mut curves {
            steps.retain(|Step { position, summary, .. }| {
                position.number().is_some()
                    || !summary.is_comparable()
                    || summary.get(metric).is_some()
            });
        }
        curves.retain(|curve| !curve.steps.is_empty());
        Self { title, curves }
    }

    fn steps(&self) -> impl Iterator<Item = &Step<'a>> {
        self.curves.iter().flat_map(|curve| &curve.steps)
    }

    pub fn summaries(&self) -> Vec<&'a Summary> {
        self.steps().map(|step| step.summary).collect()
    }

    /// The panel, and what a reader must be told of its marks.
    pub fn draw(&self, frame: &Frame, title: &[String], y: Scale) -> (Drawing, Vec<&'static str>) {
        let [width, height] = frame.size;
        let y_title = Font::LABEL.wrapped(&(frame.y_title)(&y), height - frame.top - 44.0);
        let (left, right) = (Plot::room_beside(&y, &y_title), 8.0);
        let x = XAxis::new(self, width - left - right, frame.x_spacing);
        let x_title = Font::LABEL.wrapped(&(frame.x_title)(&x.scale), width - 8.0);
        let series = Series::new(&self.curves, frame.styles, frame.metric, &|it| x.value(it));
        let top = frame.top + 8.0 + series.room_above(height);
        let margins = Margins { left, right, top, bottom: Plot::room_below(&x_title) };

        let mut plot = Plot::new(frame.size, margins, x.scale.clone(), y);
        plot.title(title, left);
        plot.axes(&x_title, &y_title, if frame.is_plain { Font::LABEL } else { Font::NOTE }, true);
        let notes = series.draw(&mut plot, frame.is_plain);
        (plot.drawing, notes)
    }
}

/// An x axis with a slot at either end for what has no place on its scale.
struct XAxis {
    scale: Scale,
    /// The values that stand for the slots.
    slots: [f64; 2],
}

impl XAxis {
    fn new(panel: &LinePanel, width: f64, spacing: Option<Spacing>) -> Self {
        let mut numbers: Vec<f64> = panel.steps().filter_map(|it| it.position.number()).collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        let mut scale = Scale::for_sweep(&numbers, spacing);
        let mut names = [None; 2];
        for step in panel.steps() {
            match step.position {
                Position::Before(name) => names[0] = Some(name),
                Position::At(0.0) if scale.log => names[0] = Some("0"),
                Position::After(name) => names[1] = Some(name),
                Position::At(_) | Position::Throughout => {}
            }
        }
        let slots = names.map(|name| if name.is_some() { SLOT } else { 0.0 });
        let labels =
            [0, 1].map(|end| names[end].map_or(label([scale.low, scale.high][end]), String::from));
        let insets = labels.map(|label| INSET.max(Font::LABEL.width(&label) / 2.0 - 4.0));
        let scaled = (width - slots[0] - slots[1] - insets[0] - insets[1]).max(INSET);
        let beyond = |[before, after]: [f64; 2]| {
            [scale.value_at(-before / scaled), scale.value_at(1.0 + after / scaled)]
        };
        let (ends, slots) = (beyond([slots[0] + insets[0], slots[1] + insets[1]]), beyond(slots));
        [scale.low, scale.high] = ends;
        scale.ticks.extend((0..2).filter_map(|end| Some(Tick::named(slots[end], names[end]?))));
        scale.ticks.sort_by(|a, b| a.value.total_cmp(&b.value));
        Self { scale, slots }
    }

    /// Where `position` is drawn, and whether lines may lead to it.
    fn value(&self, position: Position) -> (f64, bool) {
        match position {
            Position::At(number) if number > 0.0 || !self.scale.log => (number, true),
            Position::At(_) | Position::Before(_) => (self.slots[0], false),
            Position::After(_) => (self.slots[1], false),
            Position::Throughout => (self.scale.high, false),
        }
    }
}

pub(super) fn draw(
    styles: &Styles,
    room: f64,
    panels: &[LinePanel],
    x_title: &str,
    metric: Metric,
) -> Body {
    let spreads: Vec<_> = panels.iter().map(|it| Spread::of(&it.summaries(), metric)).collect();
    let scales = scales(&spreads, |values, reach| Scale::for_lines(values, reach, None));
    let names: IndexSet<&str> =
        panels.iter().flat_map(|it| &it.curves).map(|it| &*it.name).collect();
    let styles = &styles.covering(&names);
    let all: Vec<&Summary> = panels.iter().flat_map(LinePanel::summaries).collect();
    let width = panel_width(room, panels.len());
    let (titles, top) =
        panel_titles(&Vec::from_iter(panels.iter().map(|it| &*it.title)), width - 90.0);
    // More lines need more room to come apart.
    let height =
        if panels.len() > 2 { 250.0 } else { 320.0 } + 10.0 * names.len().clamp(6, 24) as f64;
    let frame = Frame {
        metric,
        styles,
        size: [width, top + height],
        top,
        x_title: &|scale| axis_title(x_title, scale),
        y_title: &|scale| axis_title(&titled(metric, &all[0].row), scale),
        x_spacing: None,
        is_plain: false,
    };
    let legend = names.iter().map(|&name| (name.to_owned(), styles.of(name))).collect();
    let mut body = Body { legend, notes: figures::notes(&all, metric), panels: Vec::new() };
    let mut marks = IndexSet::new();
    for ((panel, title), scale) in panels.iter().zip(&titles).zip(scales) {
        let (drawing, notes) = panel.draw(&frame, title, scale);
        body.panels.push(drawing);
        marks.extend(notes);
    }
    body.notes.extend(marks.into_iter().map(String::from));
    body
}
