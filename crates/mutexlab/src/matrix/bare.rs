//! A matrix as a square of numbers with no names down its side, as data sets come.

use mutexlab_harness::{BadInput, refuse};

use super::cells::{count_numbers, counts_up, number_in};
use super::latencies::{LatencyMatrix, add};
use mutexlab_text::number::{Notation, is_number};
use mutexlab_text::table::{Row, Split};

/// The matrix, unless the table has names down its side. Without a line of names above the square, the
/// regions are numbered from 0.
pub(super) fn parse(splits: &[Split]) -> Result<Option<LatencyMatrix>, BadInput> {
    for split in splits {
        let (rows, separator) = (Vec::from_iter(split.rows()), split.separator());
        let start = rows.iter().position(is_numeric).unwrap_or(rows.len());
        let (titles, rest) = rows.split_at(start);
        let (square, notes) = rest.split_at(rest.iter().take_while(|row| is_numeric(row)).count());
        if square.len() < 2 || notes.iter().any(|row| count_numbers(row) > 0) {
            continue;
        }
        // A header such as `from,1,2` stands over rows that begin with their names.
        let heads_rows = |top: &Row| square.iter().all(|row| top.cells().any(|c| c == row.cell(0)));
        if titles.last().is_some_and(heads_rows) || has_numbers_for_names(square, titles.last())? {
            return Ok(None);
        }
        if let Some(row) =
            titles.iter().find(|row| count_numbers(row) > 1 && row.width() >= square.len())
        {
            refuse!("line {}: this row of numbers has a word in it; remove that", row.line);
        }
        split.check_quotes()?;
        // pandas numbers the columns that have no names.
        let first: Vec<&str> = square[0].cells().collect();
        let has_diagonal =
            || square[1..].iter().zip(0..).all(|(row, own)| is_nothing(row.cell(own)));
        if first.len() + 1 == square.len() && counts_up(&first) && has_diagonal() {
            return from_square(&square[1..], square.first(), separator).map(Some);
        }
        return from_square(square, titles.last(), separator).map(Some);
    }
    Ok(None)
}

fn is_nothing(cell: &str) -> bool {
    number_in(cell).is_none_or(|number| number.parse() == Ok(0.0))
}

fn is_numeric(row: &Row) -> bool {
    row.length() > 1 && row.cells().filter_map(number_in).all(is_number)
}

/// Whether the first row and column of `square` are not latencies, but regions that go by numbers.
fn has_numbers_for_names(square: &[Row], above: Option<&Row>) -> Result<bool, BadInput> {
    if above.is_some_and(|row| names_all(row, square.len())) {
        return Ok(false);
    }
    let first = &square[0];
    let top: Vec<&str> = first.cells().take(first.width()).collect();
    let side: Vec<&str> = square[1..].iter().map(|row| row.cell(0)).collect();
    let is_blank = |place: usize| number_in(square[place].cell(place)).is_none();
    if is_blank(0) {
        // An empty corner is a latency only as a part of an empty diagonal.
        return Ok(!(1..square.len()).all(is_blank) || counts_up(top.get(1..).unwrap_or_default()));
    }
    if counts_up(&side) && top[1..] == side {
        refuse!(
            "line {}: these numbers could be names or latencies; write `from` in the corner if \
             they are names, or else add a line of names above them",
            first.line
        );
    }
    // R leaves out the corner.
    Ok(counts_up(&side) && top == side)
}

/// Whether `row` has a name for each of `size` regions.
fn names_all(row: &Row, size: usize) -> bool {
    let is_name = |cell: &str| !cell.is_empty() && !cell.starts_with('#');
    row.width() == size && row.cells().take(size).all(is_name)
}

fn from_square(
    square: &[Row],
    top: Option<&Row>,
    separator: u8,
) -> Result<LatencyMatrix, BadInput> {
    let size = square.len();
    if let Some(row) = square.iter().find(|row| row.width() > size || row.length() < size) {
        refuse!(
            "line {}: {} cells in one of {size} rows of numbers; a matrix without names must be \
             square, and a list of pairs needs the header `from,to,latency`",
            row.line,
            row.length()
        );
    }
    let mut matrix = LatencyMatrix::default();
    let top = top.filter(|top| names_all(top, size));
    for place in 0..size {
        let name = top.map_or(place.to_string(), |top| top.cell(place).to_owned());
        add(&mut matrix.columns, "column", &name)?;
    }
    matrix.rows = matrix.columns.clone();

    let numbers = square.iter().flat_map(|row| (0..size).filter_map(|to| number_in(row.cell(to))));
    let notation = Notation::of(numbers, separator);
    for (from, row) in square.iter().enumerate() {
        let stored = (0..size).try_for_each(|to| matrix.set((from, to), row.cell(to), notation));
        stored.map_err(|error| row.locate(error))?;
        // Any table of numbers may happen to be square, such as a list of three pairs.
        let millis = |to| matrix.millis.get(&(from, to));
        if millis(from).is_some_and(|own| (0..size).filter_map(millis).any(|other| other < own)) {
            refuse!(
                "line {}: a region would be further from itself than from another; if this is a \
                 matrix, name its regions along the top and down the side",
                row.line
            );
        }
    }
    Ok(matrix)
}
