//! Latencies between named regions, from CSV, Markdown or JSON.

mod bare;
mod cells;
mod grid;
mod latencies;
mod nested;
mod pairs;
mod unique_keys;

use std::path::Path;

pub use latencies::LatencyMatrix;
use mutexlab_harness::names::in_words;
use mutexlab_harness::{BadInput, Error, refuse};
use mutexlab_text::json;
use mutexlab_text::markdown::{self, MarkdownTable};
use mutexlab_text::table::{Split, with_tabs};

const MOST_MEGABYTES: u64 = 20;

impl LatencyMatrix {
    /// Reads a table with region names along its top and down its side, a square of bare numbers, a
    /// row for each pair, or JSON of the form `{"from": {"to": 12.5}}`, which may lie inside other
    /// objects. A table may be CSV or Markdown.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let source = path.as_ref().display().to_string();
        match mutexlab_text::file::read_text(path.as_ref(), MOST_MEGABYTES)
            .and_then(|text| Ok(Self::parse(&text)?))
        {
            Ok(matrix) => Ok(matrix.named(source)),
            Err(error) => Err(error.within(source)),
        }
    }

    /// Reads the text of such a file.
    pub fn parse(text: &str) -> Result<Self, BadInput> {
        if json::has_objects(text)
            && let Some(matrix) = pairs::parse_json(text)?
        {
            return Ok(matrix.mirrored_if_half());
        }
        if text.trim_start().starts_with('{') {
            return nested::parse(text);
        }
        let mut tables = markdown::tables(text)?;
        tables.retain(|table| table.rows.iter().any(|row| cells::count_numbers(row) > 0));
        let matrix = match json::arrays(text) {
            Some(rows) => Self::from_table(&[&[Split::Given(&rows)]]),
            None if !tables.is_empty() => Self::from_page(&tables),
            None => {
                // Text that is copied from a web page has no-break spaces in some of its names.
                let text = text.replace('\u{a0}', " ");
                // Tables that programs print have only spaces between their cells.
                Self::from_table(&[&Split::all(&text), &[Split::Csv(&with_tabs(&text), b'\t')]])
            }
        };
        matrix.map(Self::mirrored_if_half)
    }

    /// The matrix in the first of `readings` that has the form of one.
    fn from_table(readings: &[&[Split]]) -> Result<Self, BadInput> {
        for splits in readings {
            for form in [pairs::parse, bare::parse, grid::parse] {
                if let Some(matrix) = form(splits)? {
                    return Ok(matrix);
                }
            }
        }
        refuse!(
            "no header names the regions of the rows below it; write a table such as \
             `from,east,west`, then `east,,60`, then `west,62,`"
        );
    }

    /// Vendors split a large matrix into several tables.
    fn from_page(tables: &[MarkdownTable]) -> Result<Self, BadInput> {
        let mut matrix = Self::default();
        for table in tables {
            let part = Self::from_table(&[&[Split::Given(&table.rows)]]);
            let part = part.map_err(|it| it.within(format!("the table on line {}", table.line)))?;
            if !matrix.join(&part) {
                let lines = in_words(tables.iter().map(|table| table.line));
                refuse!("the tables on lines {lines} give a pair two latencies; keep one of them");
            }
        }
        Ok(matrix)
    }
}

#[cfg(test)]
mod tests;
