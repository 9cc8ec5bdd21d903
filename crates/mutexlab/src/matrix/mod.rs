//! Latencies between named regions, from CSV or nested JSON.

mod bare;
mod cells;
mod grid;
mod latencies;
mod nested;
mod unique_keys;

use std::path::Path;

pub use latencies::LatencyMatrix;
use mutexlab_harness::{BadInput, Error};

const MOST_MEGABYTES: u64 = 20;

impl LatencyMatrix {
    /// Reads a table with region names along its top and down its side, a square of bare numbers, or
    /// JSON of the form `{"from": {"to": 12.5}}`, which may lie inside other objects.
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
        if text.trim_start().starts_with('{') {
            return nested::parse(text);
        }
        bare::parse(text)?.map_or_else(|| grid::parse(text), Ok)
    }
}

#[cfg(test)]
mod tests;
