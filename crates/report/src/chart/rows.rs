//! The frame of charts that give each algorithm a row, which stays readable however many there are.

use mutexlab_results::Summary;

use super::figures::{status_font, trouble};
use super::layout::panel_titles;
use crate::drawing::{Anchor, Drawing, Font, LINE, Layer, Margins, Plot, Scale, Style, Styles};

/// The room between a name and its row, which holds the marker.
const MARKER_ROOM: f64 = 24.0;

/// Settings that are drawn one under another.
#[derive(Clone)]
pub(super) struct RowPanel<'s> {
    pub title: String,
    pub rows: Vec<Row<'s>>,
}

#[derive(Clone)]
pub(super) struct Row<'s> {
    /// What stands to its left.
    pub name: String,
    /// The name that gives it its style.
    pub series: &'s str,
    pub summary: &'s Summary,
}

/// What one kind of chart puts in a row.
pub(super) trait RowContent {
    /// The words that follow the row.
    fn aside(&self, summary: &Summary, scale: &Scale) -> Aside;
    /// What a page says of stretches of the row, from one value to another.
    fn readings(&self, summary: &Summary, scale: &Scale) -> Vec<([f64; 2], String)>;
    fn draw(&self, plot: &mut Plot, place: RowPlace, summary: &Summary);
}

/// Words that stand to the right of the value `after`.
pub(super) struct Aside {
    pub text: String,
    pub font: Font,
    pub after: f64,
}

/// Where and how one row is drawn. The y axis counts pixels downwards.
#[derive(Clone, Copy)]
pub(super) struct RowPlace {
    pub y: f64,
    pub style: Style,
}

/// The sizes that differ between kinds of chart.
pub(super) struct Frame<'f> {
    pub styles: &'f Styles,
    pub width: f64,
    pub row_height: f64,
    /// The room kept to the right of the scale for text.
    pub text_room: f64,
    pub axis_title: &'f dyn Fn(&Scale) -> String,
}

impl Aside {
    /// The verdict of a setting if it is a warning, and otherwise nothing.
    pub fn verdict(summary: &Summary, after: f64) -> Self {
        let status = summary.detailed_status();
        let text = status.is_warning().then(|| status.to_string());
        Self { text: text.unwrap_or_default(), font: status_font(status.status), after }
    }
}

/// The one reading of a row that has no figure.
pub(super) fn no_figure(summary: &Summary, scale: &Scale) -> Vec<([f64; 2], String)> {
    vec![([scale.low, scale.value_at(0.3)], trouble(summary).unwrap_or("no figure.".to_owned()))]
}

impl RowPlace {
    pub fn draw(self, plot: &mut Plot, paint: &mut dyn FnMut(&mut Layer)) {
        plot.draw(Some(self.style.series), &[], paint);
    }

    /// The corners of a bar from one value to another.
    pub fn bar(self, from: f64, to: f64) -> [(f64, f64); 2] {
        [(from, self.y - 7.0), (to, self.y + 7.0)]
    }
}

impl<'s> RowPanel<'s> {
    pub fn summaries(&self) -> Vec<&'s Summary> {
        self.rows.iter().map(|row| row.summary).collect()
    }
}

impl Frame<'_> {
    /// Draws the titles, names and axes of `panels`, and has `content` fill in each row.
    pub fn draw(
        &self,
        panels: &[RowPanel],
        scales: &[Scale],
        content: &dyn RowContent,
    ) -> Vec<Drawing> {
        let names =
            panels.iter().flat_map(|panel| &panel.rows).map(|row| Font::LABEL.width(&row.name));
        let name_room = names.fold(0.0, f64::max).min(0.37 * self.width) + 0.5;
        let (titles, top) =
            panel_titles(&Vec::from_iter(panels.iter().map(|it| &*it.title)), self.width);
        let margins = Margins {
            left: name_room + MARKER_ROOM + 4.0,
            right: self.text_room,
            top,
            bottom: 0.0,
        };
        let panels = panels.iter().zip(scales).zip(&titles);
        panels
            .map(|((panel, scale), title)| self.panel(panel, title, scale, margins, content))
            .collect()
    }

    fn panel(
        &self,
        panel: &RowPanel,
        title: &[String],
        scale: &Scale,
        margins: Margins,
        content: &dyn RowContent,
    ) -> Drawing {
        let length = self.width - margins.left - margins.right;
        let (mut rows, mut height) = (Vec::new(), 2.0);
        for row in &panel.rows {
            let aside = content.aside(row.summary, scale);
            let room = (1.0 - scale.share(aside.after)) * length + margins.right - 7.0;
            let name = Font::LABEL.wrapped(&row.name, margins.left - MARKER_ROOM - 4.0);
            let words = aside.font.wrapped(&aside.text, room);
            let own = self.row_height.max(name.len().max(words.len()) as f64 * LINE + 6.0);
            rows.push((row, name, words, aside, height + own / 2.0));
            height += own;
        }
        let axis_title = Font::NOTE.wrapped(&(self.axis_title)(scale), self.width - 8.0);
        let margins = Margins { bottom: Plot::room_below(&axis_title), ..margins };
        let size = [self.width, margins.top + height + 2.0 + margins.bottom];
        let mut plot = Plot::new(size, margins, scale.clone(), Scale::downwards(height + 2.0));
        plot.title(title, 0.0);
        plot.axes(&axis_title, &[], Font::NOTE, true);
        for (row, name, words, aside, y) in rows {
            let place = RowPlace { y, style: self.styles.of(row.series) };
            content.draw(&mut plot, place, row.summary);
            place.draw(&mut plot, &mut |layer| {
                layer.text((scale.low, y), [-MARKER_ROOM, 0.0], &name, Font::LABEL, Anchor::End);
                layer.marker((scale.low, y), [-MARKER_ROOM / 2.0 - 1.0, 0.0], place.style, 1.0);
                layer.text((aside.after, y), [6.0, 0.0], &words, aside.font, Anchor::Start);
            });
            for (stretch, text) in content.readings(row.summary, scale) {
                let [start, end] = stretch.map(|value| plot.pixel((value, y)));
                plot.reading(place.style.series, start, end[0], &format!("{}: {text}", row.name));
            }
        }
        plot.drawing
    }
}
