//! The frame of charts that give each algorithm a row, which stays readable however many there are.

use indexmap::IndexSet;
use mutexlab_results::{Status, Summary};

use super::canvas::{Canvas, MARGIN, Plot, ROOM, axis_title};
use super::scale::{Scale, label};
use super::style::Style;
use crate::picture::{Anchor, Font, Picture};

const LONGEST_NAME: f64 = 250.0;
const PANEL_GAP: f64 = 24.0;

/// Settings that are drawn one under another.
#[derive(Clone)]
pub(super) struct Panel<'s> {
    pub title: String,
    pub rows: Vec<PanelRow<'s>>,
}

#[derive(Clone)]
pub(super) struct PanelRow<'s> {
    /// What stands to its left.
    pub name: String,
    /// The name that gives it its style.
    pub series: &'s str,
    pub summary: &'s Summary,
}

/// The sizes that differ between kinds of chart.
pub(super) struct Frame<'t> {
    pub columns: usize,
    pub row_height: f64,
    /// The room kept to the right of the scale for text.
    pub text_room: f64,
    pub axis_title: &'t str,
}

/// Where one row is drawn.
pub(super) struct RowArea<'s> {
    pub plot: Plot,
    pub scale: &'s Scale,
    pub style: Style,
    /// The height of its middle.
    pub y: f64,
}

impl RowArea<'_> {
    pub fn x(&self, value: f64) -> f64 {
        self.plot.x(self.scale.share(value))
    }

    /// Writes the verdict of a setting that is not comparable, from `left`.
    pub fn warn(&self, picture: &mut Picture, left: f64, summary: &Summary) {
        let font = if summary.status() == Status::DidNotOccur { Font::NOTE } else { Font::ALARM };
        picture.text(
            &summary.detailed_status().to_string(),
            [left + 6.0, self.y],
            font,
            Anchor::Start,
        );
    }
}

impl Frame<'_> {
    /// Draws the titles, names and axes of `panels`, and has `draw` fill in each row.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        panels: &[Panel],
        scales: &[Scale],
        draw: impl Fn(&mut Picture, &RowArea, &Summary),
    ) {
        let widths =
            panels.iter().flat_map(|panel| &panel.rows).map(|row| Font::LABEL.width(&row.name));
        let start = MARGIN + widths.fold(0.0, f64::max).min(LONGEST_NAME) + 28.0;
        let columns = self.columns.min(panels.len());
        let pitch = (MARGIN + ROOM - start + PANEL_GAP) / columns as f64;
        let lefts = || (0..).map(|column| start + f64::from(column) * pitch);
        for (panels, scales) in panels.chunks(columns).zip(scales.chunks(columns)) {
            canvas.panel_titles(lefts().zip(panels.iter().map(|p| &*p.title)), pitch - PANEL_GAP);
            let all_rows = || panels.iter().flat_map(|panel| &panel.rows);
            let names: IndexSet<_> = all_rows().map(|row| (&*row.name, row.series)).collect();
            let (top, bottom) =
                (canvas.top, canvas.top + names.len() as f64 * self.row_height + 4.0);
            let middle = |place: usize| top + 2.0 + (place as f64 + 0.5) * self.row_height;
            for ((left, panel), scale) in lefts().zip(panels).zip(scales) {
                let plot =
                    Plot { left, right: left + pitch - PANEL_GAP - self.text_room, top, bottom };
                let ticks =
                    scale.ticks.iter().map(|&tick| (plot.x(scale.share(tick)), label(tick)));
                canvas.x_axis(
                    plot,
                    &ticks.collect::<Vec<_>>(),
                    &axis_title(self.axis_title, scale),
                );
                for row in &panel.rows {
                    let y = middle(names.get_index_of(&(&*row.name, row.series)).unwrap_or(0));
                    let area = RowArea { plot, scale, style: canvas.styles.of(row.series), y };
                    draw(&mut canvas.picture, &area, row.summary);
                }
            }
            for (place, &(_, series)) in names.iter().enumerate() {
                canvas
                    .styles
                    .of(series)
                    .mark(&mut canvas.picture, &[[start - 14.0, middle(place)]]);
            }
            for (place, &(name, _)) in names.iter().enumerate() {
                let name = Font::LABEL.fitted(name, LONGEST_NAME);
                canvas.picture.text(&name, [start - 26.0, middle(place)], Font::LABEL, Anchor::End);
            }
            canvas.top = bottom + 52.0;
        }
    }
}

impl<'s> Panel<'s> {
    pub fn summaries(&self) -> impl Iterator<Item = &'s Summary> {
        self.rows.iter().map(|row| row.summary)
    }
}
