//! A saved CSV file, read by column name. It may have been through a spreadsheet.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::StringRecord;
use mutexlab_harness::{BadInput, bad_input, refuse};
use serde::de::DeserializeOwned;

use super::read_text;
use mutexlab_text::sheet::TEXT_MARK;

/// The rows under the header of one file.
pub(super) struct Source {
    path: PathBuf,
    header: StringRecord,
    columns: HashMap<String, usize>,
    records: Vec<StringRecord>,
    /// Spreadsheets separate by semicolons where the decimal mark is a comma.
    decimal_comma: bool,
}

/// One row of a [`Source`].
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    source: &'a Source,
    record: &'a StringRecord,
}

impl Source {
    /// Reads the file at `path`, which must have `rows` rows.
    pub fn read(path: &Path, rows: usize) -> Result<Self, BadInput> {
        let text = read_text(path)?;
        let name = path.display();
        let Some(source) = b",;\t".iter().find_map(|&mark| Self::split(path, &text, mark)) else {
            refuse!(
                "{name} has no header with a `setting` column; restore it as mutexlab wrote it"
            );
        };
        let found = source.records.len();
        if found != rows {
            refuse!("{name} has {found} rows but {rows} were saved; restore it, or run again");
        }
        if let Some(line) = source.lines().find(|line| line.record.len() < source.header.len()) {
            return Err(line.damaged("it has fewer cells than the header"));
        }
        // A stray separator moves every later figure into the wrong column.
        let usual = source.records.iter().map(StringRecord::len).min().unwrap_or(0);
        let is_shifted = |line: &Line| {
            let mut beyond = line.record.iter().skip(source.header.len());
            line.record.len() > usual || beyond.any(|cell| !cell.trim().is_empty())
        };
        if let Some(line) = source.lines().find(is_shifted) {
            return Err(line.damaged("it has more cells than the header"));
        }
        let is_repeated = |&(place, column): &(usize, &str)| {
            !column.is_empty() && source.columns[column] != place
        };
        if let Some((_, column)) = source.header.iter().enumerate().find(is_repeated) {
            refuse!("{name} has two columns named `{column}`; rename the one that was added");
        }
        Ok(source)
    }

    /// The rows of `text`, if it has a header when split at `separator`.
    fn split(path: &Path, text: &str, separator: u8) -> Option<Self> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        let mut records = builder.from_reader(text.as_bytes()).into_records().flatten();
        let names = |record: StringRecord| -> StringRecord {
            record.iter().map(|name| name.trim().to_lowercase().replace([' ', '-'], "_")).collect()
        };
        let header = records.by_ref().map(names).find(|row| row.iter().any(|c| c == "setting"))?;
        let records: Vec<_> = records.filter(|row| !row.as_slice().trim().is_empty()).collect();
        let has_decimal_comma =
            |cell: &str| cell.contains(',') && cell.trim().replace(',', ".").parse::<f64>().is_ok();
        Some(Self {
            path: path.to_owned(),
            columns: header.iter().map(str::to_owned).zip(0..).collect(),
            decimal_comma: separator == b';' && records.iter().flatten().any(has_decimal_comma),
            header,
            records,
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.records.iter().map(|record| Line { source: self, record })
    }
}

impl<'a> Line<'a> {
    fn cell(self, column: &str) -> Option<&'a str> {
        self.record.get(*self.source.columns.get(column)?)
    }

    pub fn text(self, column: &str) -> Result<&'a str, BadInput> {
        let missing = || self.damaged(format!("there is no `{column}` column"));
        self.cell(column).map(unmarked).ok_or_else(missing)
    }

    /// A whole number or a name.
    pub fn parsed<T: FromStr>(self, column: &str) -> Result<T, BadInput> {
        let text = self.text(column)?.trim();
        text.parse().map_err(|_| self.damaged(format!("`{text}` is not a valid `{column}`")))
    }

    /// A figure. There is none in an empty cell, or in a file from before its column was added.
    pub fn figure(self, column: &str) -> Result<Option<f64>, BadInput> {
        let text = self.cell(column).unwrap_or_default().trim();
        match self.with_decimal_point(text).parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ if text.is_empty() => Ok(None),
            _ => Err(self.damaged(format!("`{text}` under `{column}` is not a plain number"))),
        }
    }

    pub fn number(self, column: &str) -> Result<f64, BadInput> {
        self.figure(column)?.ok_or_else(|| self.damaged(format!("`{column}` is missing")))
    }

    /// The struct whose fields are named as the columns.
    pub fn fields<T: DeserializeOwned>(self) -> Result<T, BadInput> {
        let Source { header, .. } = self.source;
        let cells = header.iter().zip(self.record).map(|(column, cell)| match column {
            "engine" | "network" | "multicast" => cell.trim().to_lowercase(),
            _ if column.ends_with("_ms") || column.ends_with("_per_s") => {
                self.with_decimal_point(cell.trim())
            }
            _ => unmarked(cell).to_owned(),
        });
        cells.collect::<StringRecord>().deserialize(Some(header)).map_err(|error| {
            let csv::ErrorKind::Deserialize { err, .. } = error.kind() else {
                return self.damaged(error);
            };
            match err.field().and_then(|field| header.get(field as usize)) {
                Some(column) => self.damaged(format!("under `{column}`: {}", err.kind())),
                None => self.damaged(err.kind()),
            }
        })
    }

    fn with_decimal_point(self, text: &str) -> String {
        // Beside decimal commas, a point sets thousands apart. Swapping the two gets that refused.
        let swapped = |c| match c {
            ',' => '.',
            '.' => ',',
            other => other,
        };
        if self.source.decimal_comma {
            text.chars().map(swapped).collect()
        } else {
            text.to_owned()
        }
    }

    pub fn damaged(self, cause: impl std::fmt::Display) -> BadInput {
        let (path, line) = (self.source.path.display(), self.record.position().map(|at| at.line()));
        bad_input!("{path}, line {}: {cause}; restore it as mutexlab wrote it", line.unwrap_or(1))
    }
}

fn unmarked(cell: &str) -> &str {
    let cell = cell.trim_start();
    cell.strip_prefix(TEXT_MARK).unwrap_or(cell)
}
