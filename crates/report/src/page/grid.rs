//! A table of plain text, which becomes HTML or Markdown.

use maud::{Markup, html};

use crate::summary::{DID_NOT_OCCUR, PARTLY_OCCURRED};
use crate::table::{Cell, Table};
use mutexlab_text::figure::printable;

/// Rows of entries under headings.
pub(super) struct Grid {
    pub caption: String,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
}

/// One cell of a grid.
#[derive(Default)]
pub(super) struct Entry {
    pub text: String,
    /// What follows the text in a lighter tone.
    pub aside: String,
    /// What it sorts by, if it is a figure.
    pub number: Option<f64>,
    pub tone: Option<Tone>,
    /// Whether it has as many decimals as the rest of its column.
    pub aligned: bool,
}

/// Why an entry stands out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Best,
    Good,
    Bad,
}

impl Entry {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn figure(cell: &Cell) -> Self {
        Self {
            text: cell.shown().to_owned(),
            aside: format!("{} {}", cell.interval, cell.closed_form).trim().to_owned(),
            number: cell.number,
            tone: cell.best.then_some(Tone::Best),
            aligned: cell.number.is_some(),
        }
    }

    /// A verdict, as [`crate::table::status`] words it.
    pub fn status(status: &str) -> Self {
        let tone = match status {
            "ok" => Some(Tone::Good),
            DID_NOT_OCCUR | PARTLY_OCCURRED => None,
            _ => Some(Tone::Bad),
        };
        Self { tone, ..Self::text(status) }
    }

    fn class(&self) -> Option<&'static str> {
        self.tone.map(|tone| match tone {
            Tone::Best => "best",
            Tone::Good => "good",
            Tone::Bad => "bad",
        })
    }
}

/// A heading with its unit: "mean wait (ms)".
pub(super) fn with_unit([name, unit]: [&str; 2]) -> String {
    match unit {
        "ms" | "entries/s" => format!("{name} ({unit})"),
        "0 to 1" => name.to_owned(),
        _ => format!("{name} {unit}").trim().to_owned(),
    }
}

impl From<&Table> for Grid {
    fn from(table: &Table) -> Self {
        let verdict = table.statuses.as_ref().map(|_| "verdict".to_owned());
        let figures = table.columns.iter().map(|column| with_unit(column.heading));
        let row = |(place, name): (usize, &String)| {
            let status = table.statuses.iter().map(|statuses| Entry::status(&statuses[place]));
            let figures = table.columns.iter().map(|column| Entry::figure(&column.cells[place]));
            [Entry::text(name)].into_iter().chain(status).chain(figures).collect()
        };
        Self {
            caption: table.caption(),
            headings: [table.corner.to_owned()].into_iter().chain(verdict).chain(figures).collect(),
            rows: table.names.iter().enumerate().map(row).collect(),
        }
    }
}

impl Grid {
    pub fn to_html(&self, open: bool) -> Markup {
        // Spaces as wide as a digit line the decimal points of a column up.
        let digits = |entry: &Entry| entry.text.chars().filter(char::is_ascii_digit).count();
        let most_digits = |column: usize| self.rows.iter().map(|row| digits(&row[column])).max();
        let padding = |column: usize, entry: &Entry| {
            let missing = most_digits(column).unwrap_or(0) - digits(entry);
            "\u{2007}".repeat(if entry.aligned { missing } else { 0 })
        };
        html! {
            details open[open] {
                summary { (self.caption) }
                .scroll tabindex="0" { table {
                    thead { tr { @for heading in &self.headings {
                        // A fault's name is one long word, which may break at its time.
                        th scope="col" { button { @for part in heading.split_inclusive('@') { (part) wbr; } } }
                    } } }
                    tbody { @for row in &self.rows { tr { @for (column, entry) in row.iter().enumerate() {
                        td class=[entry.class()] data-n=[entry.number.map(|number| number as f32)] {
                            (padding(column, entry)) (entry.text)
                            @if !entry.aside.is_empty() { " " small { (entry.aside) } }
                        }
                    } } } }
                } }
            }
        }
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let cell = |entry: &Entry| {
            let (text, aside) = (escaped(&entry.text), escaped(&entry.aside));
            let text = if entry.tone == Some(Tone::Best) { format!("**{text}**") } else { text };
            format!("{text} {aside}").trim_end().to_owned()
        };
        let head = line(self.headings.iter().map(|heading| escaped(heading)).collect());
        let rule = line(vec!["---".to_owned(); self.headings.len()]);
        let body: String =
            self.rows.iter().map(|row| line(row.iter().map(cell).collect())).collect();
        format!("### {}\n\n{head}{rule}{body}", escaped(&self.caption))
    }
}

/// `text` with a backslash before all that Markdown would act on.
pub(super) fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in printable(text).trim().chars() {
        if "\\`*_[]<>|&#~$".contains(letter) {
            safe.push('\\');
        }
        safe.push(letter);
    }
    safe
}
