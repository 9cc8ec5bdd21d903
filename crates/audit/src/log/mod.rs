//! Logs of requests, entries and exits, written by any program.

mod columns;

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexSet;
use mutexlab_harness::{BadInput, Error, LogEvent, Time, bad_input, names, refuse};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use columns::Columns;
use mutexlab_text::number::Notation;
use mutexlab_text::table::{HEADER_SEARCH_ROWS, Row, SEPARATORS, Table};

const MOST_MEGABYTES: u64 = 200;
/// Events further apart than this were not timed from the same origin.
const LONGEST_SPAN_NANOS: i128 = 366 * 86_400 * 1_000_000_000;

/// Each action under its name, and then under the other words that can mean nothing else.
const SPELLINGS: [(LogEvent, &[&str]); 3] = [
    (LogEvent::Request, &["request", "requested"]),
    (LogEvent::Enter, &["enter", "entered", "entry", "acquired"]),
    (LogEvent::Exit, &["exit", "exited", "release", "released"]),
];

/// One row of a log. Its names and its file are positions in the lists of the [`Log`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub resource: usize,
    pub node: usize,
    pub action: LogEvent,
    /// Nanoseconds on the log's own clock. An `f64` would blur the last digits of an epoch time.
    pub nanos: i128,
    pub file: usize,
    pub line: usize,
}

/// The events of one run, from all of its files, in the order of their rows.
#[derive(Debug, Default)]
pub struct Log {
    pub(crate) files: Vec<String>,
    pub(crate) nodes: IndexSet<String>,
    /// The one resource of a log that names none has an empty name.
    pub(crate) resources: IndexSet<String>,
    pub(crate) events: Vec<Event>,
    /// The time of the earliest event.
    origin: i128,
}

impl Log {
    /// Reads the files of one run. `-` is standard input.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let file = |path: &PathBuf| {
            let name = path.display().to_string();
            let text = mutexlab_text::file::read_text(path, MOST_MEGABYTES)
                .map_err(|e| e.within(&name))?;
            Ok((name, text))
        };
        Self::parse(paths.iter().map(file))
    }

    /// Joins files, each given as its name and its text.
    pub(crate) fn parse(
        files: impl ExactSizeIterator<Item = Result<(String, String), Error>>,
    ) -> Result<Self, Error> {
        let several = files.len() > 1;
        let mut log = Self::default();
        for file in files {
            let (name, text) = file?;
            log.files.push(name.clone());
            // A node that never asked may have written nothing.
            if !text.trim().is_empty() {
                log.add_file(&text, several.then_some(&name)).map_err(|e| e.within(&name))?;
            }
        }
        log.origin = log.find_origin()?;
        log.check_resources()?;
        log.check_comments()?;
        Ok(log)
    }

    /// How long after the log's first event `event` came.
    pub(crate) fn time(&self, event: &Event) -> Time {
        Time::from_nanos((event.nanos - self.origin) as u64)
    }

    /// Where `event` is written: "line 6 of a.csv".
    pub(crate) fn place(&self, event: &Event) -> String {
        format!("line {} of {}", event.line, self.files[event.file])
    }

    /// Without a column of nodes, all rows are those of `sole_node`.
    fn add_file(&mut self, text: &str, sole_node: Option<&str>) -> Result<(), BadInput> {
        let Some(table) = Table::find(text, |row, _| columns::likeness(row)) else {
            refuse!(
                "has no header in lines 1 to {HEADER_SEARCH_ROWS}; a log is CSV that begins with \
                 the line `node,event,time_ms`"
            );
        };
        table.check_quotes()?;
        let at = |row: &Row| format!("line {}", row.line);
        let columns = Columns::of(&table.header, sole_node);
        let columns = &columns.map_err(|error| error.within(at(&table.header)))?;
        let rows = || {
            let above = table.rows_above().filter(|row| is_event(row, columns));
            let is_comment = |row: &Row| row.cell(0).starts_with('#') && !is_event(row, columns);
            above.chain(table.rows().filter(move |row| !is_comment(row) && !columns.is_header(row)))
        };
        if let Some(column) = columns.perhaps_resource {
            require_one_lock(rows(), column, table.header.cell(column))?;
        }
        let times: Vec<String> = rows().map(|row| columns.time(&row).to_owned()).collect();
        let notation = Notation::of(times.iter().map(String::as_str), table.separator);
        for row in rows() {
            table.fit(&row, table.header.width())?;
            self.add_row(&row, columns, notation).map_err(|error| error.within(at(&row)))?;
        }
        Ok(())
    }

    fn add_row(&mut self, row: &Row, columns: &Columns, style: Notation) -> Result<(), BadInput> {
        if known_action(row.cell(columns.event)).is_none() && columns::likeness(row) > 1 {
            refuse!("a second header has other columns; give each part as a file of its own");
        }
        let node = columns.node(row);
        let filled = |what, text| match text {
            "" => Err(bad_input!("the {what} is missing; fill it in, or remove the row")),
            _ => Ok(text),
        };
        let node = filled("node", node.as_str())?;
        let action = action(filled("event", row.cell(columns.event))?)?;
        let nanos = nanos(filled("time", columns.time(row))?, columns.unit_nanos, style)?;
        let resource = columns.resource.map_or("", |column| row.cell(column));
        self.events.push(Event {
            resource: position(&mut self.resources, resource),
            node: position(&mut self.nodes, node),
            action,
            nanos,
            file: self.files.len() - 1,
            line: row.line,
        });
        Ok(())
    }

    fn find_origin(&self) -> Result<i128, BadInput> {
        let first = self.events.iter().min_by_key(|event| event.nanos);
        let last = self.events.iter().max_by_key(|event| event.nanos);
        let Some((first, last)) = first.zip(last) else {
            refuse!(
                "{}: no events; a log has the header `node,event,time_ms`, and then rows such as \
                 `a,request,0`",
                names::in_words(&self.files)
            );
        };
        if last.nanos - first.nanos > LONGEST_SPAN_NANOS {
            refuse!(
                "{} and {} are more than a year apart; give all times from one origin, in the \
                 unit that the header names",
                self.place(first),
                self.place(last)
            );
        }
        Ok(first.nanos)
    }

    /// A name may begin with `#`, but a row that was commented out must not pass for another's.
    fn check_comments(&self) -> Result<(), BadInput> {
        let is_commented = |names: &IndexSet<String>, position: usize| {
            let rest = names[position].strip_prefix('#');
            rest.is_some_and(|rest| rest.starts_with([' ', '#']) || names.contains(rest))
        };
        let commented = self.events.iter().find(|event| {
            is_commented(&self.nodes, event.node) || is_commented(&self.resources, event.resource)
        });
        match commented {
            Some(event) => {
                refuse!("{} is both a comment and an event; remove it, or its #", self.place(event))
            }
            None => Ok(()),
        }
    }

    /// Rows whose resource is missing or misspelled would be judged apart, hiding an overlap.
    fn check_resources(&self) -> Result<(), BadInput> {
        let mut spellings = HashMap::new();
        for name in &self.resources {
            if let Some(other) = spellings.insert(names::normalize(name), name) {
                refuse!(
                    "the resources `{other}` and `{name}` look like one; spell them alike, or \
                     rename one"
                );
            }
        }
        match self.events.iter().find(|event| self.resources[event.resource].is_empty()) {
            Some(event) if self.resources.len() > 1 => {
                refuse!("{} names no resource, and others do; name it there too", self.place(event))
            }
            _ => Ok(()),
        }
    }
}

/// Another of `names` that differs from `name` only as a slip of the hand would.
pub(crate) fn namesake<'a>(names: &'a IndexSet<String>, name: &str) -> Option<&'a String> {
    let plain = names::normalize(name);
    names.iter().find(|&other| other != name && names::normalize(other) == plain)
}

/// Whether a row that could be a title or a comment is meant as an event, even as a faulty one.
fn is_event(row: &Row, columns: &Columns) -> bool {
    // A row from another file may have another separator.
    let words =
        || row.cells().flat_map(|cell| cell.split(SEPARATORS.map(char::from))).map(str::trim);
    let has_action = words().any(|word| known_action(word).is_some());
    let has_digits = words().any(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    (has_action && has_digits) || (columns.are_filled_in(row) && !row.cell(0).starts_with("# "))
}

/// Refuses `rows` that differ in a column that may name their lock.
fn require_one_lock(
    mut rows: impl Iterator<Item = Row>,
    column: usize,
    heading: &str,
) -> Result<(), BadInput> {
    let Some(first) = rows.next() else { return Ok(()) };
    match rows.find(|row| row.cell(column) != first.cell(column)) {
        Some(row) => refuse!(
            "lines {} and {} differ in `{heading}`; head that column `resource` if it names \
             separate locks, or `note` if there is one lock",
            first.line,
            row.line
        ),
        None => Ok(()),
    }
}

fn position(names: &mut IndexSet<String>, name: &str) -> usize {
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.to_owned()).0)
}

fn known_action(text: &str) -> Option<LogEvent> {
    let is_spelled = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    SPELLINGS.iter().find(|(_, words)| is_spelled(words)).map(|&(action, _)| action)
}

fn action(text: &str) -> Result<LogEvent, BadInput> {
    known_action(text).ok_or_else(|| names::unknown("event", text, &SPELLINGS.map(|s| s.1[0])))
}

fn nanos(text: &str, unit_nanos: u32, notation: Notation) -> Result<i128, BadInput> {
    let number = notation.parse(text)?;
    // Spreadsheets, awk and C++ streams write a long number with six digits, as `1.76723e+12`.
    let digits = text.to_lowercase().find("e+").unwrap_or(usize::MAX);
    let least_abridged: u64 = if digits < 4 { 100_000_000_000 } else { 1_000_000_000 };
    if digits <= 7 && number >= Decimal::from(least_abridged) {
        refuse!(
            "`{text}` has lost its last digits, as a spreadsheet does to long numbers; use the \
             original file, or write the times as plain numbers"
        );
    }
    let nanos = number.checked_mul(unit_nanos.into()).and_then(|nanos| nanos.round().to_i128());
    nanos.ok_or_else(|| bad_input!("`{text}` is too large to be a time"))
}

#[cfg(test)]
mod tests;
