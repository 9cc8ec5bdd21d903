//! A matrix as a list with a row for each pair of regions.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use mutexlab_harness::names::{in_words, normalize};
use mutexlab_harness::{BadInput, bad_input, refuse};
use mutexlab_text::json::{Item, JsonTable};
use mutexlab_text::number::{Notation, is_number};
use mutexlab_text::table::{Row, Split, Table};
use mutexlab_text::unit::{nanos_in, words};

use super::cells::{count_numbers, number_in};
use super::latencies::{LatencyMatrix, NANOS_IN_MILLI};

// The words by which headings are known.
const FROM: [&str; 6] = ["from", "src", "source", "origin", "sender", "sending"];
const TO: [&str; 7] = ["to", "dst", "dest", "destination", "target", "receiver", "receiving"];
/// `ms`, or a word that begins with one of these, makes a column that of the latency.
const LATENCY: [&str; 4] = ["latenc", "rtt", "ping", "delay"];
/// These do so only if the heading has no other word, but for a unit or a percentile such as `p50`.
#[rustfmt::skip]
const PLAIN: [&str; 15] = [
    "value", "time", "duration", "mean", "avg", "average", "median", "min", "max", "round", "trip",
    "one", "way", "lat", "in",
];
/// With one of these, a column says something else of the latency.
#[rustfmt::skip]
const NO_LATENCY: [&str; 16] = [
    "std", "stddev", "stdev", "sd", "mdev", "dev", "deviation", "variance", "var", "jitter", "loss",
    "lost", "count", "n", "samples", "timestamp",
];

/// The columns of the two regions.
type Ends = (usize, usize);

/// The matrix, unless the table is no list of pairs.
pub(super) fn parse(splits: &[Split]) -> Result<Option<LatencyMatrix>, BadInput> {
    if let Some((rows, separator)) = splits.iter().copied().find_map(without_header) {
        let header = Row::new(0, ["from", "to", "latency"]);
        return from_rows(&header, &rows, (0, 1), separator).map(Some);
    }
    let likeness = |row: &Row, below: &[Row]| ends(row, below).map_or(0, |_| row.width());
    let Some(table) = Table::find(splits, likeness) else { return Ok(None) };
    table.split.check_quotes()?;
    // Sorting the file puts rows above the header.
    let above = table.rows_above().filter(|row| row.width() > 2 && count_numbers(row) > 0);
    let mut rows: Vec<Row> = table.rows().collect();
    let Some(ends) = ends(&table.header, &rows) else { return Ok(None) };
    rows.extend(above);
    rows.retain(|row| row.width() > 1 && !row.cell(0).starts_with('#'));
    rows.iter().try_for_each(|row| table.fit(row, table.header.width()))?;
    from_rows(&table.header, &rows, ends, table.split.separator()).map(Some)
}

/// The matrix, unless `text` is no list of JSON objects that each have a pair.
pub(super) fn parse_json(text: &str) -> Result<Option<LatencyMatrix>, BadInput> {
    let Ok(table) = JsonTable::new(text) else { return Ok(None) };
    let (header, mut rows) = (table.header(), Vec::new());
    for item in table.items() {
        match item {
            Item::Object(row) => rows.push(row),
            Item::Text | Item::CutOff(_) => return Ok(None),
        }
    }
    ends(&header, &rows).map(|ends| from_rows(&header, &rows, ends, b',')).transpose()
}

fn is_name(cell: &str) -> bool {
    number_in(cell).is_some_and(|text| !is_number(text))
}

/// The rows and their separator, if each is two regions and a number.
fn without_header(split: Split) -> Option<(Vec<Row>, u8)> {
    /// This many rows of three numbers could be a square under a line of names.
    const SQUARE_ROWS: usize = 4;
    let are_pairs = |rows: &[Row], is_region: fn(&str) -> bool| {
        rows.iter().all(|row| {
            let has_value = number_in(row.cell(2)).is_some_and(is_number);
            row.width() == 3 && is_region(row.cell(0)) && is_region(row.cell(1)) && has_value
        })
    };
    let rows: Vec<Row> = split.rows().filter(|row| !row.cell(0).starts_with('#')).collect();
    let by_name = !rows.is_empty() && are_pairs(&rows, is_name);
    let by_number = rows.len() > SQUARE_ROWS && are_pairs(&rows, |it| it.parse::<u32>().is_ok());
    (by_name || by_number).then_some((rows, split.separator()))
}

/// The columns of the regions, if `header` heads a list of pairs. They are known by their headings,
/// or else as the two columns that share names.
fn ends(header: &Row, rows: &[Row]) -> Option<Ends> {
    const SAMPLE_ROWS: usize = 1_000;
    const MOST_COLUMNS: usize = 40;
    if !(3..=MOST_COLUMNS).contains(&header.width()) || count_numbers(header) > 0 {
        return None;
    }
    let values = |column| {
        let full = rows.iter().filter(|row| row.width() > 1).take(SAMPLE_ROWS);
        full.map(move |row| row.cell(column))
    };
    let names_in = |column| values(column).filter(|it| is_name(it)).map(normalize).collect();
    let names: Vec<HashSet<String>> = (0..header.width()).map(names_in).collect();
    // In a grid, the headings come up again down the side.
    if header.cells().any(|heading| names.iter().any(|it| it.contains(&normalize(heading)))) {
        return None;
    }
    let headed = |own: &[&str], other: &[&str]| {
        let has = |column: usize, list: &[&str]| {
            words(header.cell(column)).iter().any(|word| list.contains(&word.as_str()))
        };
        let columns = (0..header.width()).filter(|&it| has(it, own) && !has(it, other));
        // Of `src_id`, `src_cloud` and `src_region`, the last has the most names.
        columns.min_by_key(|&column| Reverse(names[column].len()))
    };
    headed(&FROM, &TO).zip(headed(&TO, &FROM)).or_else(|| {
        let mut pairs = (0..names.len()).flat_map(|to| (0..to).map(move |from| (from, to)));
        pairs.find(|&(from, to)| !names[from].is_disjoint(&names[to]))
    })
}

/// The column of latencies, and the nanoseconds in its unit.
fn latency_column(header: &Row, rows: &[Row], (from, to): Ends) -> Result<(usize, u32), BadInput> {
    let words_of = |column| words(header.cell(column));
    let is_candidate = |&column: &usize| {
        let is_other =
            |word: &String| [&NO_LATENCY[..], &FROM, &TO].concat().contains(&word.as_str());
        let is_latency =
            |word: &String| word == "ms" || LATENCY.iter().any(|start| word.starts_with(start));
        let is_plain = |word: &String| {
            let is_percentile = word.strip_prefix('p').is_some_and(is_number);
            PLAIN.contains(&word.as_str()) || nanos_in(word).is_some() || is_percentile
        };
        let words = words_of(column);
        ![from, to].contains(&column)
            && (words.iter().any(is_latency) || (!words.is_empty() && words.iter().all(is_plain)))
            && !words.iter().any(is_other)
            && rows.iter().filter_map(|row| number_in(row.cell(column))).any(is_number)
    };
    let mut columns: Vec<usize> = (0..header.width()).filter(is_candidate).collect();
    let is_named = |&column: &usize| {
        words_of(column).iter().filter(|word| nanos_in(word).is_none()).eq(["latency"])
    };
    if columns.iter().any(is_named) {
        columns.retain(is_named);
    }
    let listed =
        |columns: &[usize]| in_words(columns.iter().map(|&it| format!("`{}`", header.cell(it))));
    match columns[..] {
        [column] => {
            let unit = words_of(column).iter().find_map(|word| nanos_in(word));
            Ok((column, unit.unwrap_or(NANOS_IN_MILLI)))
        }
        [] => refuse!(
            "none of the columns {} is known to hold latencies; head the one that does `latency`",
            listed(&Vec::from_iter(0..header.width()))
        ),
        _ => refuse!(
            "each of the columns {} could be the latency; head the one to use `latency`",
            listed(&columns)
        ),
    }
}

fn from_rows(
    header: &Row,
    rows: &[Row],
    ends: Ends,
    separator: u8,
) -> Result<LatencyMatrix, BadInput> {
    if rows.is_empty() {
        refuse!(
            "line {}: no pairs follow this header; add rows such as `east,west,60`",
            header.line
        );
    }
    let (column, unit) = latency_column(header, rows, ends)?;
    let notation =
        Notation::of(rows.iter().filter_map(|row| number_in(row.cell(column))), separator);
    let mut matrix = LatencyMatrix::default();
    let mut first_rows: HashMap<(usize, usize), &Row> = HashMap::new();
    for row in rows {
        let (from, to, text) = (row.cell(ends.0), row.cell(ends.1), row.cell(column));
        if from.is_empty() || to.is_empty() {
            return Err(row.locate(bad_input!("a region is missing; name both, or remove the row")));
        }
        let cell = (matrix.region(from), matrix.region(to));
        if let Some(first) = first_rows.insert(cell, row).filter(|it| it.cell(column) != text) {
            refuse!(
                "lines {} and {} both give the latency from `{from}` to `{to}`; keep one row for \
                 each pair",
                first.line,
                row.line
            );
        }
        matrix.set_scaled(cell, text, notation, unit).map_err(|error| row.locate(error))?;
    }
    Ok(matrix)
}
