//! Paragraphs and tables for a terminal.

use textwrap::core::display_width;

use crate::figure::printable;

/// How many columns of a terminal the text may fill.
pub const WIDTH: usize = 100;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// As words do.
    Left,
    /// As numbers do.
    Right,
}

impl Align {
    /// `text`, with spaces added until it fills `width` columns.
    pub fn pad(self, text: &str, width: usize) -> String {
        let spaces = " ".repeat(width.saturating_sub(display_width(text)));
        match self {
            Self::Left => text.to_owned() + &spaces,
            Self::Right => spaces + text,
        }
    }
}

/// How many columns the widest of `texts` fills.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    texts.into_iter().map(|text| display_width(text.as_ref())).max().unwrap_or(0)
}

/// A line for each of `rows`, in which the cells line up and stand `gap` spaces apart.
pub fn lines(rows: &[impl AsRef<[String]>], columns: &[Align], gap: usize) -> Vec<String> {
    let width = |column| widest(rows.iter().filter_map(|row| row.as_ref().get(column)));
    let widths: Vec<usize> = (0..columns.len()).map(width).collect();
    let line = |cells: &[String]| {
        let padded = cells.iter().zip(columns).zip(&widths);
        let padded: Vec<_> = padded.map(|((cell, align), &width)| align.pad(cell, width)).collect();
        padded.join(&" ".repeat(gap)).trim_end().to_owned()
    };
    rows.iter().map(|row| line(row.as_ref())).collect()
}

/// `text` as a paragraph that fits [`WIDTH`].
pub fn wrapped(text: &str) -> String {
    textwrap::fill(&printable(text), WIDTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_line_up_by_the_room_that_they_take_on_screen() {
        let rows = [["region", "ms", "note"], ["東京", "120", ""]].map(|row| row.map(String::from));
        let lines = lines(&rows, &[Align::Left, Align::Right, Align::Left], 2);
        assert_eq!(lines, ["region   ms  note", "東京    120"]);
    }
}
