//! Latencies between named regions, from CSV or nested JSON.

mod bare;
mod grid;
mod nested;
mod unique_keys;

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use mutexlab_harness::names::{self, normalize};
use mutexlab_harness::{BadInput, bad_input, refuse};
use rust_decimal::prelude::ToPrimitive;

use mutexlab_text::number::{Notation, is_number};
use mutexlab_text::table::Row;

const MOST_MEGABYTES: u64 = 20;
/// One day, the longest time that a user may write anywhere.
const LONGEST_MS: f64 = 86_400_000.0;
/// What people put in a cell that has no value.
const BLANKS: [&str; 12] =
    ["", "-", "--", "–", "—", "x", "n/a", "#n/a", "na", "nan", "null", "none"];

/// Milliseconds from each row's region to each column's, as a file gives them.
///
/// A zero counts as no value: no link is instant, and published tables use it for "not measured".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LatencyMatrix {
    /// The file, for messages.
    source: String,
    /// Both map a normalized name to the name as written.
    rows: IndexMap<String, String>,
    columns: IndexMap<String, String>,
    /// By position in `rows` and in `columns`.
    millis: HashMap<(usize, usize), f64>,
}

impl LatencyMatrix {
    /// Reads a table with region names along its top and down its side, a square of bare numbers, or
    /// JSON of the form `{"from": {"to": 12.5}}`, which may lie inside other objects.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, BadInput> {
        let source = path.as_ref().display().to_string();
        match mutexlab_text::file::read_text(path.as_ref(), MOST_MEGABYTES)
            .and_then(|text| Self::parse(&text))
        {
            Ok(matrix) => Ok(Self { source, ..matrix }),
            Err(error) => Err(error.within(source)),
        }
    }

    /// Reads the text of such a file.
    pub fn parse(text: &str) -> Result<Self, BadInput> {
        if text.trim_start().starts_with('{') {
            return nested::parse(text);
        }
        bare::parse(text)?.map_or_else(|| grid::parse(text), Ok)
    }

    /// The names of the rows, in the order of the file.
    pub fn regions(&self) -> Vec<String> {
        self.rows.values().cloned().collect()
    }

    /// Milliseconds from each of `regions` to each, in the order asked. Only the latency within one
    /// region can be `None`; a pair of two regions without a value is refused.
    pub fn select(&self, regions: &[impl AsRef<str>]) -> Result<Vec<Vec<Option<f64>>>, BadInput> {
        let known = self.names();
        let spelling = |region: &str| Ok(known[names::find("region", region, &known)?].as_str());
        let select = || {
            let names = regions.iter().map(|region| spelling(region.as_ref()));
            let names = names.collect::<Result<Vec<_>, BadInput>>()?;
            let row = |from| names.iter().map(|to| self.between(from, to)).collect();
            names.iter().copied().map(row).collect::<Result<_, BadInput>>()
        };
        select().map_err(|error| error.within(&self.source))
    }

    /// Every region that has a row or a column.
    pub(crate) fn names(&self) -> Vec<String> {
        let only_columns = self.columns.iter().filter(|(key, _)| !self.rows.contains_key(*key));
        self.rows.iter().chain(only_columns).map(|(_, name)| name.clone()).collect()
    }

    fn between(&self, from: &str, to: &str) -> Result<Option<f64>, BadInput> {
        let row = self.rows.get_index_of(&normalize(from));
        let column = self.columns.get_index_of(&normalize(to));
        let millis = row.zip(column).and_then(|cell| self.millis.get(&cell)).copied();
        if millis.is_some() || from == to {
            return Ok(millis);
        }
        let cause = match (row, column) {
            (None, _) => format!("`{from}` has no row"),
            (_, None) => format!("`{to}` has no column"),
            _ => "its cell is empty or 0".to_owned(),
        };
        refuse!("no latency from `{from}` to `{to}`: {cause}; add it, or choose other regions")
    }

    /// Stores the value that a cell's `text` gives, if it gives one.
    fn set(&mut self, cell: (usize, usize), text: &str, style: Notation) -> Result<(), BadInput> {
        let Some(number) = number_in(text) else { return Ok(()) };
        let millis = style.parse(number)?.to_f64().filter(|ms| (0.0..=LONGEST_MS).contains(ms));
        let millis = millis.ok_or_else(|| {
            bad_input!("`{text}` is no latency; write milliseconds, from 0 up to one day")
        })?;
        if millis > 0.0 {
            self.millis.insert(cell, millis);
        }
        Ok(())
    }
}

/// The part of a cell that should be a number, unless the cell is blank.
fn number_in(cell: &str) -> Option<&str> {
    let blank = BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell));
    (!blank).then(|| cell.strip_suffix("ms").unwrap_or(cell).trim_end())
}

fn count_numbers(row: &Row) -> usize {
    row.cells().filter_map(number_in).filter(|cell| is_number(cell)).count()
}

/// Whether `cells` are 0, 1, 2… or 1, 2, 3….
fn counts_up(cells: &[&str]) -> bool {
    let counts_from =
        |first: usize| cells.iter().zip(first..).all(|(cell, n)| cell.parse() == Ok(n));
    cells.len() > 1 && (counts_from(0) || counts_from(1))
}

/// Adds a region to the rows or the columns, and gives its position there.
fn add(side: &mut IndexMap<String, String>, what: &str, name: &str) -> Result<usize, BadInput> {
    if name.trim().is_empty() {
        refuse!("a {what} has values but no name; give it that of its region");
    }
    match side.insert_full(normalize(name), name.to_owned()) {
        (position, None) => Ok(position),
        _ => refuse!("`{name}` has a second {what}; keep one of them"),
    }
}

#[cfg(test)]
mod tests;
