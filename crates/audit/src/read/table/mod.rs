//! Logs that are tables: CSV, JSON lines, or Markdown.

mod columns;
mod detect;
mod doubts;
mod headings;
mod rows;

use mutexlab_harness::{BadInput, bad_input, refuse};
use mutexlab_text::file::first_lines;
use mutexlab_text::json::{self, Item, JsonTable};
use mutexlab_text::markdown;
use mutexlab_text::number::{Marks, Notation, is_quantity};
use mutexlab_text::table::{HEADER_SEARCH_ROWS, Row, SEPARATORS, Split, Table, with_tabs};
use mutexlab_text::unit::split_unit;

use super::choices::ColumnChoice;
use super::recorder::Recorder;
use super::words::Vocabulary;
use columns::{Columns, Layout};
use detect::Top;
use rows::RowReader;

/// The values in this many rows tell what a column holds.
const SAMPLE_ROWS: usize = 1_000;

const PATTERNS: &str = r"If it is a program's own text, describe its lines with patterns. For lines such as
`10:00:02.113 worker-3 acquired the lock`, they would be:

  --enter '^(?<time>\S+) (?<node>\S+) acquired' --exit '^(?<time>\S+) (?<node>\S+) released'";

/// What is known of a file before it is read.
#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    /// If the file is one of several: the node of all its rows, unless a column names the nodes.
    pub sole_node: Option<&'a str>,
    pub choices: &'a [ColumnChoice],
}

pub(super) fn read(text: &str, known: Known<'_>, recorder: &mut Recorder) -> Result<(), BadInput> {
    let top = first_lines(text, HEADER_SEARCH_ROWS + 1);
    if json::has_objects(top) {
        return read_json(text, known, recorder);
    }
    if !markdown::tables(top)?.is_empty() {
        let tables = markdown::tables(text)?;
        for table in &tables {
            let Some(found) = find(&[Split::Given(&table.rows)], known) else {
                refuse!("line {}: this table has not the columns of a log; remove it", table.line);
            };
            read_rows(&found, known, recorder)?;
        }
        return Ok(());
    }
    if let Some(table) = find(&Split::all(text), known) {
        return read_rows(&table, known, recorder);
    }
    if find(&Split::all(&with_tabs(top)), known).is_some_and(|table| is_no_prose(&table)) {
        let spaced = with_tabs(text);
        let table = find(&Split::all(&spaced), known).expect("its top has a header");
        return read_rows(&table, known, recorder);
    }
    refuse!(
        "has no header such as `node,event,time_ms` in lines 1 to {HEADER_SEARCH_ROWS}. If it is \
         a table, add one, or name its columns, as in --column node=HEADING.\n{PATTERNS}"
    );
}

impl Known<'_> {
    fn columns(
        self,
        header: &Row,
        sample: &[Row],
        recorder: &mut Recorder,
    ) -> Result<Columns, BadInput> {
        let top = Top::new(header, sample, self.choices)?;
        let columns = top.columns(&recorder.vocabulary, self.sole_node.is_some())?;
        top.require_no_doubt(&columns)?;
        top.tell(&columns, recorder);
        Ok(columns)
    }
}

fn find<'a>(splits: &[Split<'a>], known: Known<'_>) -> Option<Table<'a>> {
    Table::find(splits, |row, _| headings::likeness(row, known.choices))
}

/// Whether words between spaces are a table. Any sentence may have the words of a header in it.
fn is_no_prose(table: &Table<'_>) -> bool {
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    table.rows_above().next().is_none()
        && !table.header.cells().any(has_digit)
        && table.rows().all(|row| row.width() == table.header.width())
}

fn read_json(text: &str, known: Known<'_>, recorder: &mut Recorder) -> Result<(), BadInput> {
    let or_patterns = |error| bad_input!("{error}.\n{PATTERNS}");
    let table = JsonTable::new(text).map_err(or_patterns)?;
    let header = &table.header();
    let object = |item| if let Item::Object(row) = item { Some(row) } else { None };
    let sample: Vec<Row> = table.items().filter_map(object).take(SAMPLE_ROWS).collect();
    let columns = &known.columns(header, &sample, recorder).map_err(or_patterns)?;
    let (sole_node, choices) = (known.sole_node.unwrap_or_default(), known.choices);
    let notation = Notation::POINT;
    let mut reader = RowReader { recorder, header, columns, choices, sole_node, notation };
    for item in table.items() {
        match item {
            Item::Object(row) if reader.has_no_event(&row) => reader.pass_over(&row, ""),
            Item::Object(row) => reader.read(&row).map_err(|it| row.locate(it))?,
            Item::Text => reader.recorder.log.passed_over.add(""),
            Item::CutOff(line) => reader.recorder.cut_off(line),
        }
    }
    Ok(())
}

fn read_rows(table: &Table<'_>, known: Known<'_>, recorder: &mut Recorder) -> Result<(), BadInput> {
    let (header, separator) = (&table.header, table.split.separator());
    let above = table.rows_above().filter(|row| row.width() == header.width());
    let sample: Vec<Row> = table.rows().take(SAMPLE_ROWS).chain(above).collect();
    let columns = &known.columns(header, &sample, recorder).map_err(|it| header.locate(it))?;
    let notation = notation(table, columns, &recorder.vocabulary);
    let (sole_node, choices) = (known.sole_node.unwrap_or_default(), known.choices);
    let mut reader = RowReader { recorder, header, columns, choices, sole_node, notation };

    let width = header.width();
    let has_quotes = matches!(table.split, Split::Csv(text, _) if text.contains('"'));
    // A program that is stopped leaves its last line unfinished.
    let unfinished_line = match table.split {
        Split::Csv(text, _) if !text.ends_with('\n') => Some(text.lines().count()),
        _ => None,
    };
    let mut rows = table.split.reader();
    while let Some(row) = rows.next_row() {
        let words = &reader.recorder.vocabulary;
        if has_quotes {
            row.check_quotes(separator, |cell| is_time(cell) || words.action(cell).is_some())?;
        }
        let may_be_remark = row.line <= header.line || row.cell(0).starts_with(['#', '`']);
        if may_be_remark && (row.line == header.line || !is_event(row, columns, words)) {
            continue;
        }
        if row.length() > width {
            table.fit(row, width)?;
        }
        let is_short = row.length() < width || row.cell(width - 1).is_empty();
        match reader.read(row) {
            Err(_)
                if is_short
                    && Some(row.line) == unfinished_line
                    && reader.recorder.has_events() =>
            {
                reader.recorder.cut_off(row.line);
            }
            read => read.map_err(|it| row.locate(it))?,
        }
    }
    Ok(())
}

/// How the file writes its numbers. Only a comma in a cell can make that a question.
fn notation(table: &Table<'_>, columns: &Columns, words: &Vocabulary) -> Notation {
    let may_have_commas = match table.split {
        Split::Csv(text, b',') => text.contains('"'),
        Split::Csv(_, b';') | Split::Given(_) => true,
        Split::Csv(text, _) => text.contains(','),
    };
    if !may_have_commas {
        return Notation::POINT;
    }
    let (mut marks, times) = (Marks::default(), columns.times());
    let mut rows = table.split.reader();
    while let Some(row) = rows.next_row() {
        let is_number = |cell: &&str| {
            cell.starts_with(|c: char| c.is_ascii_digit() || "+-−.".contains(c))
                && !cell.contains(':')
        };
        if row.line > table.header.line || is_event(row, columns, words) {
            let cells = times.iter().map(|&(_, column)| row.cell(column)).filter(is_number);
            cells.for_each(|cell| marks.add(split_unit(cell).0));
        }
    }
    marks.notation(table.split.separator())
}

fn is_time(cell: &str) -> bool {
    is_quantity(cell) || cell.matches(':').count() > 1
}

/// Whether a row that could be a title or a comment is meant as an event, even as a faulty one.
fn is_event(row: &Row, columns: &Columns, vocabulary: &Vocabulary) -> bool {
    // A row from another file may have another separator.
    let words =
        || row.cells().flat_map(|cell| cell.split(SEPARATORS.map(char::from))).map(str::trim);
    let has_action = words().any(|word| vocabulary.action(word).is_some());
    let has_digits = words().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    let has_time = columns.times().iter().any(|&(_, column)| is_time(row.cell(column)));
    let is_filled_in = match columns.layout {
        Layout::Events { event, stamp } if stamp.times.is_none() => {
            vocabulary.action(row.cell(event)).is_some()
        }
        Layout::Events { event, .. } => has_time && !row.cell(event).is_empty(),
        // A title may be followed by a date, but hardly by two.
        Layout::Sections(_) => has_time && row.width() > 2,
    };
    (has_action && has_digits) || (is_filled_in && !row.cell(0).starts_with("# "))
}
