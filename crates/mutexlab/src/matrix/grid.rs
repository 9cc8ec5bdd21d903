//! A matrix as a table: names along the top and down the side.

use std::collections::HashSet;

use mutexlab_harness::names::normalize;
use mutexlab_harness::{BadInput, refuse};

use super::cells::{count_numbers, counts_up, number_in};
use super::latencies::{LatencyMatrix, NANOS_IN_MILLI, add};
use mutexlab_text::number::{Notation, is_number};
use mutexlab_text::table::{Row, Split, Table};
use mutexlab_text::unit::{nanos_in, words};

/// The matrix, unless no header names the regions of the rows below it.
pub(super) fn parse(splits: &[Split]) -> Result<Option<LatencyMatrix>, BadInput> {
    let Some(table) = Table::find(splits, names_shared_with_rows) else { return Ok(None) };
    table.split.check_quotes()?;
    let rows: Vec<Row> = table.rows().collect();
    let side = side_column(&rows);
    // R leaves out the corner cell, which puts each name one column to the left of its values.
    let regions = row_names(&rows);
    let shift = usize::from(regions.contains(&normalize(table.header.cell(side))));

    if shift == 0 && could_be_latencies(&table.header, side) {
        refuse!(
            "line {}: these numbers could be names or latencies; write `from` in the corner if \
             they are names, or else leave nothing but numbers in the matrix",
            table.header.line
        );
    }

    let corner = table.header.cell(side);
    let is_other_unit = |word: &String| nanos_in(word).is_some_and(|nanos| nanos != NANOS_IN_MILLI);
    // `US` is more likely a country.
    if shift == 0 && !corner.contains("US") && words(corner).iter().any(is_other_unit) {
        refuse!("line {}: `{corner}` names another unit; write milliseconds", table.header.line);
    }

    let mut matrix = LatencyMatrix::default();
    let mut value_columns = Vec::new();
    for (column, name) in table.header.cells().enumerate() {
        let values: Vec<&str> = rows.iter().map(|row| row.cell(column + shift)).collect();
        let remarks = is_note(&values) && !regions.contains(&normalize(name));
        if column + shift != side && !name.is_empty() && !remarks {
            let added = add(&mut matrix.columns, "column", name);
            added.map_err(|error| table.header.locate(error))?;
            value_columns.push(column + shift);
        }
    }
    let is_data = |row: &Row| {
        count_numbers(row) > 0 && matrix.columns.contains_key(&normalize(row.cell(side)))
    };
    if let Some(row) = table.rows_above().find(is_data) {
        refuse!("line {}: this row stands above the header; move the header to the top", row.line);
    }
    let cells = rows.iter().flat_map(|row| value_columns.iter().map(|&column| row.cell(column)));
    let notation = Notation::of(cells.filter_map(number_in), table.split.separator());
    for row in &rows {
        let name = row.cell(side);
        let values: Vec<&str> = value_columns.iter().map(|&column| row.cell(column)).collect();
        if is_note(&values) && !matrix.columns.contains_key(&normalize(name)) {
            continue;
        }
        table.fit(row, table.header.width() + shift)?;
        // There is no telling which cell a short row lacks, unless it is the row's own, at its end.
        let own = matrix.columns.get_index_of(&normalize(name)).map(|own| value_columns[own]);
        if value_columns.iter().any(|&column| column >= row.length() && Some(column) != own) {
            refuse!(
                "line {}: {} cells under a header of {}; leave an empty cell where there is no value",
                row.line,
                row.length(),
                table.header.width() + shift
            );
        }
        let added = add_row(&mut matrix, name, &values, notation);
        added.map_err(|error| row.locate(error))?;
    }
    Ok(Some(matrix))
}

fn add_row(
    matrix: &mut LatencyMatrix,
    name: &str,
    values: &[&str],
    notation: Notation,
) -> Result<(), BadInput> {
    let row = add(&mut matrix.rows, "row", name)?;
    for (column, text) in values.iter().enumerate() {
        let stored = matrix.set((row, column), text, notation);
        stored.map_err(|error| error.within(format!("column `{}`", matrix.columns[column])))?;
    }
    Ok(())
}

/// Whether `header` may be the first row of a matrix without names, with a flaw that hid as much.
fn could_be_latencies(header: &Row, side: usize) -> bool {
    let corner = number_in(header.cell(side)).unwrap_or_default();
    let is_heading = corner.starts_with(char::is_alphabetic)
        && !corner.contains(|c: char| c.is_ascii_digit())
        && corner.parse::<f64>().is_err();
    let names: Vec<&str> = header.cells().skip(side + 1).filter_map(number_in).collect();
    let are_numbers = !names.is_empty() && names.iter().all(|name| is_number(name));
    are_numbers && !is_heading && (is_number(corner) || !counts_up(&names))
}

/// Whether a row or a column holds only words, as footnotes and remarks do.
fn is_note(values: &[&str]) -> bool {
    !values.iter().any(|value| value.starts_with(|c: char| c.is_ascii_digit()))
}

/// The column of the rows' names: the one with the most words or, if the names are numbers, the
/// first that is in use.
fn side_column(rows: &[Row]) -> usize {
    let sample: Vec<&Row> = rows.iter().filter(|row| row.width() > 1).take(20).collect();
    let width = sample.iter().map(|row| row.width()).max().unwrap_or(0);
    let is_word = |cell| number_in(cell).is_some_and(|text| text.starts_with(char::is_alphabetic));
    let rating = |&column: &usize| {
        let cells = sample.iter().map(|row| row.cell(column));
        (cells.clone().filter(|cell| is_word(cell)).count(), cells.clone().any(|c| !c.is_empty()))
    };
    (0..width).rev().max_by_key(rating).unwrap_or(0)
}

fn row_names(rows: &[Row]) -> HashSet<String> {
    let side = side_column(rows);
    let with_values = rows.iter().filter(|row| row.width() > 1);
    with_values.map(|row| normalize(row.cell(side))).filter(|name| !name.is_empty()).collect()
}

fn names_shared_with_rows(header: &Row, below: &[Row]) -> usize {
    let mut names = row_names(below);
    // In a list of pairs, such as `east,west,60`, any row would pass for a header.
    let is_value = |cell: &str| is_number(cell) && !names.contains(&normalize(cell));
    let has_value = header.cells().skip(1).filter_map(number_in).any(is_value);
    if has_value && !names.iter().any(|name| is_number(name)) {
        return 0;
    }
    header.cells().filter(|cell| names.remove(&normalize(cell))).count()
}
