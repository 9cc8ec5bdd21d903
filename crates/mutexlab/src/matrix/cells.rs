//! What the cells of a matrix can hold.

use mutexlab_text::number::is_number;
use mutexlab_text::table::{Row, is_blank};
use mutexlab_text::unit::split_unit;

/// What else a matrix may have on its diagonal, or for a pair that was not measured.
const GAPS: [&str; 5] = ["--", "—", "x", "#n/a", "inf"];

/// The part of a cell that should be a number, unless the cell is blank.
pub fn number_in(cell: &str) -> Option<&str> {
    let blank = is_blank(cell) || GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell));
    (!blank).then(|| split_unit(cell).0)
}

pub fn count_numbers(row: &Row) -> usize {
    row.cells().filter_map(number_in).filter(|cell| is_number(cell)).count()
}

/// Whether `cells` are 0, 1, 2… or 1, 2, 3….
pub fn counts_up(cells: &[&str]) -> bool {
    let counts_from =
        |first: usize| cells.iter().zip(first..).all(|(cell, n)| cell.parse() == Ok(n));
    cells.len() > 1 && (counts_from(0) || counts_from(1))
}
