//! A saved CSV file, read by column name. It may have been through a spreadsheet.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use mutexlab_harness::rows::Metric;
use mutexlab_harness::{BadInput, Error, bad_input, refuse};
use mutexlab_text::file::decode;
use mutexlab_text::number::Notation;
use mutexlab_text::sheet::from_text_cell;
use mutexlab_text::table::{Row, Table};

use super::disk::{RESTORE, read_bytes};

/// The rows under the header of one file.
pub(super) struct CsvFile {
    path: PathBuf,
    header: Vec<String>,
    columns: HashMap<String, usize>,
    rows: Vec<Row>,
    notation: Notation,
}

/// One row of a [`CsvFile`].
#[derive(Clone, Copy)]
pub(super) struct CsvRow<'a> {
    file: &'a CsvFile,
    row: &'a Row,
}

impl CsvFile {
    /// Reads the file at `path`, which was saved with `saved_rows` rows.
    pub fn read(path: &Path, saved_rows: usize) -> Result<Self, Error> {
        let name = path.display();
        let text = decode(&read_bytes(path)?).map_err(|error| error.within(&name))?;
        let is_header = |row: &Row| row.cells().any(|cell| column_name(cell) == "setting");
        let Some(table) = Table::under(&text, is_header) else {
            refuse!("{name} has no header with a `setting` column; {RESTORE}");
        };
        let header: Vec<String> = table.header.cells().map(column_name).collect();
        let rows: Vec<Row> = table.rows().collect();
        if rows.len() != saved_rows {
            let found = rows.len();
            refuse!(
                "{name} has {found} rows but {saved_rows} were saved; restore it, or run again"
            );
        }
        let file = Self {
            path: path.to_owned(),
            columns: header.iter().cloned().zip(0..).collect(),
            notation: notation(&header, &rows, table.split.separator()),
            header,
            rows,
        };
        file.require_whole_rows(&table)?;
        file.require_distinct_columns()?;
        Ok(file)
    }

    pub fn records(&self) -> impl Iterator<Item = CsvRow<'_>> {
        self.rows.iter().map(|row| CsvRow { file: self, row })
    }

    /// A lost or stray separator moves every later figure into the wrong column.
    fn require_whole_rows(&self, table: &Table) -> Result<(), BadInput> {
        self.records().try_for_each(|record| match table.compare_length(record.row) {
            Ordering::Less => Err(record.damaged("it has fewer cells than the header")),
            Ordering::Equal => Ok(()),
            Ordering::Greater => Err(record.damaged("it has more cells than the header")),
        })
    }

    fn require_distinct_columns(&self) -> Result<(), BadInput> {
        for (place, column) in self.header.iter().enumerate() {
            if !column.is_empty() && self.columns[column] != place {
                let name = self.path.display();
                refuse!("{name} has two columns named `{column}`; rename the one that was added");
            }
        }
        Ok(())
    }
}

impl<'a> CsvRow<'a> {
    fn cell(self, column: &str) -> Option<&'a str> {
        Some(self.row.verbatim(*self.file.columns.get(column)?))
    }

    pub fn text(self, column: &str) -> Result<&'a str, BadInput> {
        let missing = || self.damaged(format!("there is no `{column}` column"));
        self.cell(column).map(from_text_cell).ok_or_else(missing)
    }

    /// A whole number or a name.
    pub fn parsed<T: FromStr>(self, column: &str) -> Result<T, BadInput> {
        let text = self.text(column)?.trim();
        text.parse().map_err(|_| self.damaged(format!("`{text}` is not a valid `{column}`")))
    }

    /// The same where the cell may be empty, or the file from before its column was added.
    pub fn parsed_if_any<T: FromStr>(self, column: &str) -> Result<Option<T>, BadInput> {
        let is_filled = self.cell(column).is_some_and(|text| !text.trim().is_empty());
        is_filled.then(|| self.parsed(column)).transpose()
    }

    /// A figure. There is none in an empty cell, or in a file from before its column was added.
    pub fn figure(self, column: &str) -> Result<Option<f64>, BadInput> {
        let text = self.cell(column).unwrap_or_default().trim();
        if text.is_empty() {
            return Ok(None);
        }
        let invalid = || self.damaged(format!("`{text}` under `{column}` is not a plain number"));
        self.file.notation.parse_ungrouped(text).map(Some).ok_or_else(invalid)
    }

    pub fn number(self, column: &str) -> Result<f64, BadInput> {
        self.figure(column)?.ok_or_else(|| self.damaged(format!("`{column}` is missing")))
    }

    pub fn damaged(self, cause: impl Display) -> BadInput {
        bad_input!("{}, line {}: {cause}; {RESTORE}", self.file.path.display(), self.row.line)
    }
}

fn column_name(heading: &str) -> String {
    heading.to_lowercase().replace([' ', '-'], "_")
}

fn holds_figures(column: &str) -> bool {
    ["_ms", "_per_s", "_ci95"].iter().any(|ending| column.ends_with(ending))
        || Metric::ALL.iter().any(|metric| metric.column() == column)
}

/// Figures were saved with a decimal point, so only a comma in one of them casts doubt on that.
fn notation(header: &[String], rows: &[Row], separator: u8) -> Notation {
    let places: Vec<usize> =
        (0..header.len()).filter(|&place| holds_figures(&header[place])).collect();
    let figures = rows.iter().flat_map(|row| places.iter().map(|&place| row.cell(place)));
    if figures.clone().any(|figure| figure.contains(',')) {
        Notation::of(figures, separator)
    } else {
        Notation::POINT
    }
}
