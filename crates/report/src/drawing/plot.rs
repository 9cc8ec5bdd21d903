//! One pair of axes, which plotters draws on in several passes.
//!
//! Its SVG has no groups. So each pass is a chart of its own with the same settings, and gets a
//! group that tells a page which series it belongs to.

use maud::{PreEscaped, html};
use mutexlab_text::figure::printable;
use plotters::prelude::*;

use super::colour::{GRID, MUTED};
use super::font::{Font, LINE};
use super::layer::{Anchor, Layer, Point, WRITTEN, stroke, text_style, units};
use super::scale::Scale;

const TICK: f64 = 3.5;

/// The room around the plotting area, in pixels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Margins {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

/// A plot that is being drawn.
pub(crate) struct Plot {
    pub x: Scale,
    pub y: Scale,
    margins: Margins,
    pub drawing: Drawing,
}

/// Pieces of SVG, and the size in pixels that they fill.
#[derive(Default)]
pub(crate) struct Drawing {
    pub width: f64,
    pub height: f64,
    pub svg: String,
    /// An unseen `line` for each point, from which a page reads its value.
    pub readings: String,
}

impl Plot {
    pub fn new([width, height]: [f64; 2], margins: Margins, x: Scale, y: Scale) -> Self {
        Self { x, y, margins, drawing: Drawing { width, height, ..Drawing::default() } }
    }

    /// A plot for things that are placed by their offset from `(0.0, 0.0)`, its top left corner.
    pub fn blank() -> Self {
        Self::new([1.0; 2], Margins::default(), Scale::up_to(1.0), Scale::downwards(1.0))
    }

    /// The width and height of the plotting area.
    pub fn area(&self) -> [f64; 2] {
        let Margins { left, right, top, bottom } = self.margins;
        [self.drawing.width - left - right, self.drawing.height - top - bottom]
    }

    /// Where `point` lies, from the top left corner of the drawing.
    pub fn pixel(&self, (x, y): Point) -> [f64; 2] {
        let [width, height] = self.area();
        let Margins { left, top, .. } = self.margins;
        [left + self.x.share(x) * width, top + (1.0 - self.y.share(y)) * height]
    }

    /// Draws one pass. Its lines are broken by `dashes`, which are lengths in pixels.
    pub fn draw(
        &mut self,
        series: Option<usize>,
        dashes: &[f64],
        paint: &mut dyn FnMut(&mut Layer),
    ) {
        let mut file = String::new();
        {
            let size = (units(self.drawing.width) as u32, units(self.drawing.height) as u32);
            let root = SVGBackend::with_string(&mut file, size).into_drawing_area();
            let chart = ChartBuilder::on(&root)
                .margin_top(units(self.margins.top))
                .margin_right(units(self.margins.right))
                .y_label_area_size(units(self.margins.left))
                .x_label_area_size(units(self.margins.bottom))
                .build_cartesian_2d(self.x.clone(), self.y.clone());
            paint(&mut Layer(chart.expect(WRITTEN)));
            root.present().expect(WRITTEN);
        }
        // What lies between the tags of the `svg` element.
        let elements = file.split_once('\n').and_then(|(_, rest)| rest.strip_suffix("</svg>\n"));
        let Some(elements) = elements.filter(|elements| !elements.is_empty()) else { return };
        let dashes: Vec<String> = dashes.iter().map(|&dash| units(dash).to_string()).collect();
        let dashes = (!dashes.is_empty()).then(|| dashes.join(" "));
        let group =
            html! { g data-series=[series] stroke-dasharray=[dashes] { (PreEscaped(elements)) } };
        self.drawing.svg += &group.0;
    }

    /// Draws the axes that have ticks, with their grid. The titles are already broken into lines.
    pub fn axes(&mut self, x_title: &[String], y_title: &[String], font: Font, has_grid: bool) {
        let [width, height] = self.area();
        self.x.thin_labels(width, &|label| font.width(label) + 6.0);
        self.y.thin_labels(height, &|_| font.size);
        let (has_y_axis, foot) = (!self.y.ticks.is_empty(), (self.x.low, self.y.low));
        let (left, whole) = (self.margins.left, self.drawing.width);
        // A title that is wider than its axis moves over, to stay within the drawing.
        let half = x_title.iter().map(|line| font.width(line) / 2.0).fold(0.0, f64::max);
        let middle = (width / 2.0).min(whole - left - half);
        self.draw(None, &[], &mut |layer| {
            let mut mesh = layer.0.configure_mesh();
            mesh.bold_line_style(stroke(GRID, 1.0))
                .axis_style(stroke(MUTED, 1.0))
                .label_style(text_style(font))
                .set_all_tick_mark_size(units(TICK));
            if !has_y_axis {
                mesh.disable_y_axis();
            }
            if !has_grid {
                mesh.disable_mesh();
            }
            mesh.draw().expect(WRITTEN);
            let below = Self::room_below(x_title) - 2.0 - x_title.len() as f64 * LINE / 2.0;
            layer.text(foot, [middle, below], x_title, font, Anchor::Middle);
            let beside = y_title.len() as f64 * LINE / 2.0 - left;
            layer.text(foot, [beside, -height / 2.0], y_title, font, Anchor::Upright);
        });
    }

    /// The margin that an x axis with this title needs.
    pub fn room_below(title: &[String]) -> f64 {
        2.0 * TICK + LINE + 3.0 + title.len() as f64 * LINE
    }

    /// The margin that a y axis with this scale and title needs.
    pub fn room_beside(scale: &Scale, title: &[String]) -> f64 {
        let widths = scale.ticks.iter().map(|tick| Font::LABEL.width(&tick.label));
        2.0 * TICK + widths.fold(0.0, f64::max) + 6.0 + title.len() as f64 * LINE
    }

    /// Writes `lines` in the top left corner of the drawing, from `left`.
    pub fn title(&mut self, lines: &[String], left: f64) {
        let corner = (self.x.low, self.y.high);
        let by =
            [left - self.margins.left, lines.len() as f64 * LINE / 2.0 + 1.0 - self.margins.top];
        self.draw(None, &[], &mut |layer| {
            layer.text(corner, by, lines, Font::HEADING, Anchor::Start)
        });
    }

    /// Has a page say `text` of the level line from the pixel `start` to the x of `end`.
    pub fn reading(&mut self, series: usize, [x, y]: [f64; 2], end: f64, text: &str) {
        let line = html! {
            line data-series=(series) x1=(units(x)) x2=(units(end)) y1=(units(y)) y2=(units(y))
                data-text=(printable(text)) {}
        };
        self.drawing.readings += &line.0;
    }
}
