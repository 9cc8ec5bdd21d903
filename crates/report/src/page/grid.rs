//! A table of plain text, which becomes HTML or Markdown.

use maud::{Markup, html};
use mutexlab_results::{DetailedStatus, Status};
use mutexlab_text::figure::printable;

use crate::table::{Cell, Table};

/// Rows of cells under headings.
pub(super) struct Grid {
    pub caption: String,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<GridCell>>,
}

/// One cell of a grid.
#[derive(Default)]
pub(super) struct GridCell {
    pub text: String,
    /// What follows the text in a lighter tone.
    pub aside: String,
    /// What it sorts by, if it is a figure.
    pub number: Option<f64>,
    pub tone: Option<Tone>,
    /// Whether it has as many decimals as the rest of its column.
    pub aligned: bool,
}

/// Why a cell stands out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Best,
    Good,
    Bad,
}

impl GridCell {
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

    pub fn status(status: DetailedStatus) -> Self {
        let tone = match status.status {
            Status::Ok => Some(Tone::Good),
            Status::DidNotOccur | Status::PartlyOccurred => None,
            Status::Overloaded | Status::Failed(_) | Status::NoNodeLeft => Some(Tone::Bad),
        };
        Self { tone, ..Self::text(status.to_string()) }
    }

    fn class(&self) -> Option<&'static str> {
        self.tone.map(|tone| match tone {
            Tone::Best => "best",
            Tone::Good => "good",
            Tone::Bad => "bad",
        })
    }
}

impl From<&Table> for Grid {
    fn from(table: &Table) -> Self {
        let verdict = table.statuses.as_ref().map(|_| "verdict".to_owned());
        let figures = table.columns.iter().map(|column| column.heading.to_string());
        let row = |(place, name): (usize, &String)| {
            let status = table.statuses.iter().map(|statuses| GridCell::status(statuses[place]));
            let figures = table.columns.iter().map(|column| GridCell::figure(&column.cells[place]));
            [GridCell::text(name)].into_iter().chain(status).chain(figures).collect()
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
        let digits = |cell: &GridCell| cell.text.chars().filter(char::is_ascii_digit).count();
        let most_digits = |column: usize| self.rows.iter().map(|row| digits(&row[column])).max();
        let padding = |column: usize, cell: &GridCell| {
            let missing = most_digits(column).unwrap_or(0) - digits(cell);
            "\u{2007}".repeat(if cell.aligned { missing } else { 0 })
        };
        html! {
            details open[open] {
                summary { (self.caption) }
                .scroll tabindex="0" { table {
                    thead { tr { @for heading in &self.headings {
                        // A fault's name is one long word, which may break at its time.
                        th scope="col" { button { @for part in heading.split_inclusive('@') { (part) wbr; } } }
                    } } }
                    tbody { @for row in &self.rows { tr { @for (column, cell) in row.iter().enumerate() {
                        td class=[cell.class()] data-n=[cell.number.map(|number| number as f32)] {
                            (padding(column, cell)) (cell.text)
                            @if !cell.aside.is_empty() { " " small { (cell.aside) } }
                        }
                    } } } }
                } }
            }
        }
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let cell = |cell: &GridCell| {
            let (text, aside) = (escaped(&cell.text), escaped(&cell.aside));
            let text = if cell.tone == Some(Tone::Best) { format!("**{text}**") } else { text };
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
