//! CSV with any common separator, title lines above the header, and blank rows anywhere.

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

/// One row that is not blank.
#[derive(Clone, Debug)]
pub struct Row {
    /// Where the row starts in its file, counted from 1.
    pub line: usize,
    /// The same in bytes, which orders rows whatever ends their lines.
    offset: u64,
    record: StringRecord,
}

impl Row {
    /// The cells, without outer spaces or quotes.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.record.len()).map(|column| self.cell(column))
    }

    /// The cell in `column`, which is empty if the row ends sooner.
    pub fn cell(&self, column: usize) -> &str {
        // A quote that follows a space is not one to the CSV parser.
        self.verbatim(column).trim().trim_matches('"').trim()
    }

    /// The cell in `column` with its outer spaces and quotes, for text that must come back unchanged.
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

    /// Refuses a row in which a stray quote has made one cell of the rows that follow.
    pub fn check_quotes(&self, separator: u8) -> Result<(), BadInput> {
        let separator = char::from(separator);
        let is_row =
            |line: &str| line.contains(separator) && line.split(separator).any(is_quantity);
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
    text: &'a str,
    /// What stands between its cells.
    pub separator: u8,
    /// The row that names its columns.
    pub header: Row,
    /// The length of a whole row. It is more than the header's if every row ends in a separator.
    row_length: usize,
}

impl<'a> Table<'a> {
    /// Finds the separator and the header together, as the pair that `likeness` rates highest. It
    /// is given a candidate and the rows below it, and answers 0 for one that is no header.
    pub fn find(text: &'a str, likeness: impl Fn(&Row, &[Row]) -> usize) -> Option<Self> {
        let mut candidates = Vec::new();
        for separator in SEPARATORS {
            let sample: Vec<Row> = rows(text, separator).take(SAMPLE_ROWS).collect();
            for (index, row) in sample.iter().enumerate().take(HEADER_SEARCH_ROWS) {
                let below = &sample[index + 1..];
                let rating = likeness(row, below);
                if rating > 0 {
                    candidates.push((rating, Self::new(text, separator, row.clone(), below)));
                }
            }
        }
        candidates.into_iter().min_by_key(|(rating, _)| Reverse(*rating)).map(|(_, table)| table)
    }

    /// The table under the first row that `is_header`, however far down that is. It suits a file
    /// whose header is known by a name.
    pub fn under(text: &'a str, is_header: impl Fn(&Row) -> bool) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let mut rows = rows(text, separator);
            let header = rows.find(&is_header)?;
            let below: Vec<Row> = rows.take(SAMPLE_ROWS).collect();
            Some(Self::new(text, separator, header, &below))
        })
    }

    fn new(text: &'a str, separator: u8, header: Row, below: &[Row]) -> Self {
        let lengths = below.iter().filter(|row| row.width() > 1).map(Row::length);
        let row_length = lengths.min().unwrap_or(0).max(header.length());
        Self { text, separator, header, row_length }
    }

    /// The rows above the header: titles, or data that sorting the file has put there.
    pub fn rows_above(&self) -> impl Iterator<Item = Row> {
        rows(self.text, self.separator).take_while(|row| row.offset < self.header.offset)
    }

    /// The rows below the header, without the repeats of it that joining files leaves.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        rows(self.text, self.separator)
            .filter(|row| row.offset > self.header.offset && !row.cells().eq(self.header.cells()))
    }

    /// Refuses a file in which a stray quote hides rows.
    pub fn check_quotes(&self) -> Result<(), BadInput> {
        if !self.text.contains('"') {
            return Ok(());
        }
        rows(self.text, self.separator).try_for_each(|row| row.check_quotes(self.separator))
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
        let has_spilled = self.separator == b','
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

/// Every row of `text` that is not blank.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let located = move |record: csv::Result<StringRecord>| {
        let record = record.expect("text in memory, in rows of any length, always parses");
        let position = record.position().expect("a record that was read has a position");
        // The position is that of the empty lines which the parser skipped before the record.
        let from_there = text.bytes().skip(position.byte() as usize);
        let line_ends = from_there.take_while(|byte| b"\r\n".contains(byte));
        let skipped = line_ends.filter(|&byte| byte == b'\n').count();
        Row { line: position.line() as usize + skipped, offset: position.byte(), record }
    };
    reader.into_records().map(located).filter(|row| row.width() > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<(usize, String)> {
        let table = Table::find(text, |row, _| usize::from(row.cell(1) == "b")).unwrap();
        table.rows().map(|row| (row.line, row.cells().collect::<Vec<_>>().join("/"))).collect()
    }

    #[test]
    fn rows_keep_their_line_numbers_past_titles_blanks_and_repeated_headers() {
        let rows = read("Times, in ms\n\n;\na;b\n\n\n1,5; \"x\"\n ; \n\"two\nlines\";y\na;b\n3;z");
        let expected = [(7, "1,5/x"), (9, "two\nlines/y"), (12, "3/z")];
        assert_eq!(rows, expected.map(|(line, cells)| (line, cells.to_owned())));
    }

    fn table(text: &str) -> Table<'_> {
        Table::under(text, |row| row.cell(0) == "a").unwrap()
    }

    #[test]
    fn a_header_that_is_known_by_name_is_found_under_any_number_of_notes() {
        let text = "a note\n".repeat(2 * HEADER_SEARCH_ROWS) + "a;b\n1;2\n";
        assert_eq!(table(&text).rows().next().unwrap().cell(1), "2");
    }

    #[test]
    fn any_line_end_gives_the_same_rows() {
        assert_eq!(read("a,b\r\n\r\n1,2\r\n"), [(3, "1/2".to_owned())]);
        assert_eq!(read("title\ra,b\r1,2\r")[0].1, "1/2");
    }

    #[test]
    fn a_verbatim_cell_keeps_its_spaces_and_quotes() {
        let row = rows("\"say \"\"x\"\" \"", b',').next().unwrap();
        assert_eq!(row.verbatim(0), "say \"x\" ");
    }

    #[test]
    fn a_lost_or_stray_separator_changes_the_length_of_a_row() {
        let lengths = |text| {
            let table = table(text);
            table.rows().map(|row| table.compare_length(&row)).collect::<Vec<_>>()
        };
        assert_eq!(
            lengths("a,b,c\n1,2,\n1,2\n1,2,5,\n"),
            [Ordering::Equal, Ordering::Less, Ordering::Greater]
        );
        assert_eq!(lengths("a,b\n1,2,\n1,2,5\n"), [Ordering::Equal, Ordering::Greater]);
    }

    #[test]
    fn a_decimal_comma_that_spills_into_an_empty_column_does_not_fit() {
        let table = table("a,b,c\nx,1,\nx,1,5,\n");
        let fits: Vec<bool> = table.rows().map(|row| table.fit(&row, 3).is_ok()).collect();
        assert_eq!(fits, [true, false]);
    }

    #[test]
    fn a_quote_that_takes_in_rows_is_refused_with_its_line() {
        assert!(table("a,b\n\"two\nlines\",1\n").check_quotes().is_ok());
        assert!(table("a,b\n\"x,1\ny,2\n").check_quotes().unwrap_err().0.starts_with("line 2:"));
    }

    #[test]
    fn every_separator_gives_the_same_rows() {
        for separator in [",", ";", "\t", "|"] {
            assert_eq!(read(&"a,b\n1,2\n".replace(',', separator)), [(2, "1/2".to_owned())]);
        }
    }
}
