//! Rows of cells, with title lines above the header, and blank rows anywhere.

use std::cmp::{Ordering, Reverse};

use csv::StringRecord;
use mutexlab_harness::{BadInput, refuse};

use super::number::is_quantity;

/// What may stand between cells, in the order of preference.
pub const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many rows at the top of a file.
pub const HEADER_SEARCH_ROWS: usize = 100;
/// A candidate for the header is judged by this many rows at the top of a file.
const SAMPLE_ROWS: usize = 1_000;
/// What programs and people write where there is no value.
const BLANKS: [&str; 9] = ["", "-", "–", "n/a", "na", "nan", "null", "none", "nil"];

/// Whether `cell` says that there is no value.
pub fn is_blank(cell: &str) -> bool {
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

/// One row that is not blank.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Where the row starts in its file, counted from 1.
    pub line: usize,
    /// Orders rows, whatever ends their lines.
    offset: u64,
    record: StringRecord,
}

impl Row {
    /// A row that was read from another format than CSV.
    pub fn new(line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { line, offset: line as u64, record: cells.into_iter().collect() }
    }

    /// The cells, without outer spaces or quotes.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.record.len()).map(|column| self.cell(column))
    }

    /// The cell in `column`, which is empty if the row ends sooner.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.verbatim(column);
        let is_plain = |end: Option<&u8>| end.is_some_and(u8::is_ascii_alphanumeric);
        if is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) {
            return cell;
        }
        // A quote that follows a space is not one to the CSV parser.
        cell.trim().trim_matches('"').trim()
    }

    /// The cell in `column` with its outer spaces and quotes, for text that must come back unchanged.
    #[inline]
    pub fn verbatim(&self, column: usize) -> &str {
        self.record.get(column).unwrap_or_default()
    }

    /// The number of cells up to the last that holds something.
    pub fn width(&self) -> usize {
        let last = (0..self.record.len()).rfind(|&column| !self.cell(column).is_empty());
        last.map_or(0, |last| last + 1)
    }

    /// The number of cells, with the empty ones at its end.
    pub fn length(&self) -> usize {
        self.record.len()
    }

    /// `error`, after the number of this row's line.
    pub fn locate(&self, error: BadInput) -> BadInput {
        error.within(format_args!("line {}", self.line))
    }

    /// Refuses a row in which a stray quote has made one cell of the rows that follow. Those are
    /// known by a cell that `is_value`.
    pub fn check_quotes(
        &self,
        separator: u8,
        is_value: impl Fn(&str) -> bool,
    ) -> Result<(), BadInput> {
        if !self.record.as_slice().contains('\n') {
            return Ok(());
        }
        let separator = char::from(separator);
        let is_row = |line: &str| line.contains(separator) && line.split(separator).any(&is_value);
        if self.record.iter().flat_map(|cell| cell.lines().skip(1)).any(is_row) {
            refuse!(
                "line {}: a quote opens here and takes in the rows below; close it on this line, \
                 or remove it",
                self.line
            );
        }
        Ok(())
    }
}

/// A header and the rows round it.
pub struct Table<'a> {
    /// How its file is cut into cells.
    pub split: Split<'a>,
    /// The row that names its columns.
    pub header: Row,
    /// The length of a whole row. It is more than the header's if every row ends in a separator.
    row_length: usize,
}

impl<'a> Table<'a> {
    /// Finds the split and the header together, as the pair that `likeness` rates highest. It
    /// is given a candidate and the rows below it, and answers 0 for one that is no header.
    pub fn find(splits: &[Split<'a>], likeness: impl Fn(&Row, &[Row]) -> usize) -> Option<Self> {
        let mut candidates = Vec::new();
        for &split in splits {
            let sample: Vec<Row> = split.rows().take(SAMPLE_ROWS).collect();
            for (index, row) in sample.iter().enumerate().take(HEADER_SEARCH_ROWS) {
                let below = &sample[index + 1..];
                let rating = likeness(row, below);
                if rating > 0 {
                    candidates.push((rating, Self::new(split, row.clone(), below)));
                }
            }
        }
        candidates.into_iter().min_by_key(|(rating, _)| Reverse(*rating)).map(|(_, table)| table)
    }

    /// The table under the first row that `is_header`, however far down that is. It suits a file
    /// whose header is known by a name.
    pub fn under(text: &'a str, is_header: impl Fn(&Row) -> bool) -> Option<Self> {
        Split::all(text).into_iter().find_map(|split| {
            let mut rows = split.rows();
            let header = rows.find(&is_header)?;
            let below: Vec<Row> = rows.take(SAMPLE_ROWS).collect();
            Some(Self::new(split, header, &below))
        })
    }

    fn new(split: Split<'a>, header: Row, below: &[Row]) -> Self {
        let lengths = below.iter().filter(|row| row.width() > 1).map(Row::length);
        let row_length = lengths.min().unwrap_or(0).max(header.length());
        Self { split, header, row_length }
    }

    /// The rows above the header: titles, or data that sorting the file has put there.
    pub fn rows_above(&self) -> impl Iterator<Item = Row> {
        self.split.rows().take_while(|row| row.offset < self.header.offset)
    }

    /// The rows below the header, without the repeats of it that joining files leaves.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.split
            .rows()
            .filter(|row| row.offset > self.header.offset && !row.cells().eq(self.header.cells()))
    }

    /// Whether `row` has fewer cells than a whole row, or more. It suits a file that a program wrote
    /// with every cell; people leave empty ones out, which [`fit`](Self::fit) allows.
    pub fn compare_length(&self, row: &Row) -> Ordering {
        if row.length() < self.header.length() {
            Ordering::Less
        } else if row.length() > self.row_length || row.width() > self.header.length() {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    /// Refuses a row with more than `width` cells, whose values would land in the wrong columns.
    pub fn fit(&self, row: &Row, width: usize) -> Result<(), BadInput> {
        // A number that a comma has split in two can also spill into a last column that was empty.
        let is_digits = |column| row.cell(column).parse::<u64>().is_ok();
        let has_spilled = self.split.separator() == b','
            && row.width() == width
            && row.length() > self.row_length.max(width)
            && (1..width).any(|column| is_digits(column - 1) && is_digits(column));
        if row.width() > width || has_spilled {
            refuse!(
                "line {}: {} cells under a header of {width}; name every column, and put quotes \
                 round any value that holds the separator, such as a decimal comma",
                row.line,
                if has_spilled { row.length() } else { row.width() }
            );
        }
        Ok(())
    }
}

/// One way to cut a file into rows of cells.
#[derive(Clone, Copy)]
pub enum Split<'a> {
    /// CSV with this separator.
    Csv(&'a str, u8),
    /// The rows that another format has given, such as Markdown.
    Given(&'a [Row]),
}

impl<'a> Split<'a> {
    /// `text` as CSV with each of the [`SEPARATORS`].
    pub fn all(text: &'a str) -> [Self; 4] {
        SEPARATORS.map(|separator| Self::Csv(text, separator))
    }

    /// What stands between its cells. Given rows count as having tabs, which say nothing of numbers.
    pub fn separator(self) -> u8 {
        match self {
            Self::Csv(_, separator) => separator,
            Self::Given(_) => b'\t',
        }
    }

    /// Every row that is not blank.
    pub fn rows(self) -> impl Iterator<Item = Row> {
        let mut reader = self.reader();
        std::iter::from_fn(move || reader.next_row().cloned())
    }

    /// The same rows on loan, which spares a large file the copy of each.
    pub fn reader(self) -> Reader<'a> {
        match self {
            Self::Csv(text, separator) => {
                let mut builder = csv::ReaderBuilder::new();
                builder.delimiter(separator).has_headers(false).flexible(true);
                Reader::Csv(text, Box::new(builder.from_reader(text.as_bytes())), Row::default())
            }
            Self::Given(rows) => Reader::Given(rows.iter()),
        }
    }

    /// Refuses a file in which a stray quote hides rows of numbers.
    pub fn check_quotes(self) -> Result<(), BadInput> {
        self.rows().try_for_each(|row| row.check_quotes(self.separator(), is_quantity))
    }
}

/// Lends the rows of a [`Split`] one by one.
pub enum Reader<'a> {
    /// The text, its parser, and the latest row.
    Csv(&'a str, Box<csv::Reader<&'a [u8]>>, Row),
    /// The rows that are left.
    Given(std::slice::Iter<'a, Row>),
}

impl Reader<'_> {
    /// The next row that is not blank.
    pub fn next_row(&mut self) -> Option<&Row> {
        let is_filled = |row: &Row| row.cells().any(|cell| !cell.is_empty());
        let (text, csv, row) = match self {
            Self::Csv(text, csv, row) => (text, csv, row),
            Self::Given(rows) => return rows.find(|row| is_filled(row)),
        };
        let always = "text in memory, in rows of any length, always parses";
        while csv.read_record(&mut row.record).expect(always) {
            let position = row.record.position().expect("a record that was read has one");
            // The position is that of the empty lines which the parser skipped before the record.
            let from_there = &text.as_bytes()[position.byte() as usize..];
            let line_ends = from_there.iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
            let skipped = line_ends.filter(|&&byte| byte == b'\n').count();
            (row.line, row.offset) = (position.line() as usize + skipped, position.byte());
            if is_filled(row) {
                return Some(row);
            }
        }
        None
    }
}

/// A table whose cells stand between spaces, with tabs in their place.
pub fn with_tabs(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join("\t") + "\n").collect()
}

#[cfg(test)]
mod tests;
