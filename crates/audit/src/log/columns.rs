//! Which column of a log holds what.

use mutexlab_harness::names::in_words;
use mutexlab_harness::{BadInput, bad_input, refuse};

use mutexlab_text::number::is_quantity;
use mutexlab_text::table::Row;

// The names of each column, best first, in lower case and without punctuation.
const NODE: [&str; 7] = ["node", "nodeid", "nodename", "process", "client", "host", "pid"];
const EVENT: [&str; 4] = ["event", "eventtype", "eventname", "action"];
const RESOURCE: [&str; 6] = ["resource", "resourcename", "resourceid", "lock", "lockname", "mutex"];
/// No one of these need tell all nodes apart, so those that a log has name a node together.
const PARTS_OF_NODE: [&str; 3] = ["host", "process", "pid"];
/// These may name the lock, or one holding of it. Either guess could give a wrong verdict.
const PERHAPS_RESOURCE: [&str; 4] = ["lockid", "lockkey", "mutexid", "key"];
/// The time's name is one of these, and then its unit.
const TIME: [&str; 5] = ["time", "timestamp", "ts", "t", "epoch"];
const UNITS: [(&[&str], u32); 4] = [
    (&["s", "sec", "secs", "seconds"], 1_000_000_000),
    (&["ms", "msec", "millis", "milliseconds"], 1_000_000),
    (&["us", "µs", "μs", "usec", "micros", "microseconds"], 1_000),
    (&["ns", "nsec", "nanos", "nanoseconds"], 1),
];

pub(super) struct Columns<'a> {
    header: &'a Row,
    node: Node<'a>,
    pub event: usize,
    time: usize,
    pub unit_nanos: u32,
    pub resource: Option<usize>,
    /// In a log with no `resource`, a column that may have been meant as that.
    pub perhaps_resource: Option<usize>,
}

enum Node<'a> {
    InColumns(Vec<usize>),
    Always(&'a str),
}

impl<'a> Columns<'a> {
    /// `sole_node` stands in for a missing column of nodes.
    pub fn of(header: &'a Row, sole_node: Option<&'a str>) -> Result<Self, BadInput> {
        let node = find_node(header)?.map(Node::InColumns).or(sole_node.map(Node::Always));
        let node = node.ok_or_else(|| missing(header, "node"))?;
        let event = find(header, &EVENT)?.ok_or_else(|| missing(header, "event"))?;
        let (time, unit_nanos) = find_time(header)?;
        let resource = find(header, &RESOURCE)?;
        let perhaps_resource =
            if resource.is_none() { find(header, &PERHAPS_RESOURCE)? } else { None };
        Ok(Self { header, node, event, time, unit_nanos, resource, perhaps_resource })
    }

    pub fn node(&self, row: &Row) -> String {
        match &self.node {
            Node::InColumns(columns) => {
                let parts = columns.iter().map(|&column| row.cell(column));
                parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
            }
            Node::Always(name) => (*name).to_owned(),
        }
    }

    /// The number in the time's cell, which may repeat the unit of its heading.
    pub fn time<'r>(&self, row: &'r Row) -> &'r str {
        let cell = row.cell(self.time);
        let number = cell.trim_end_matches(char::is_alphabetic);
        let same_unit = |&(words, nanos): &(&[&str], u32)| {
            nanos == self.unit_nanos && words.contains(&&cell[number.len()..])
        };
        if UNITS.iter().any(same_unit) { number.trim_end() } else { cell }
    }

    /// Whether `row` has something under the event's heading, and a number under the time's.
    pub fn are_filled_in(&self, row: &Row) -> bool {
        !row.cell(self.event).is_empty() && is_quantity(row.cell(self.time))
    }

    /// Whether `row` repeats the header, in any spelling but with its columns in the same places.
    pub fn is_header(&self, row: &Row) -> bool {
        let repeats = |column| squeezed(row.cell(column)) == squeezed(self.header.cell(column));
        repeats(self.event) && (0..self.header.width().max(row.width())).all(repeats)
    }
}

/// How many of a log's three columns `row` names.
pub(super) fn likeness(row: &Row) -> usize {
    let names: Vec<String> = row.cells().map(squeezed).collect();
    let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
    let has_time = has(&TIME) || row.cells().any(|cell| unit_nanos(cell).is_some());
    [has(&NODE), has(&EVENT), has_time].into_iter().filter(|&found| found).count()
}

/// `Time (ms)` as `timems`.
fn squeezed(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The unit of the times under this heading, if it heads times and names one.
fn unit_nanos(heading: &str) -> Option<u32> {
    // The last letter of `timestamps` or `ts` says nothing of seconds.
    if heading.to_lowercase().strip_suffix('s').is_some_and(|stem| TIME.contains(&stem)) {
        return None;
    }
    let name = squeezed(heading);
    let unit = |rest| UNITS.iter().find(|(words, _)| words.contains(&rest));
    TIME.iter().find_map(|stem| unit(name.strip_prefix(stem)?)).map(|&(_, nanos)| nanos)
}

fn find(header: &Row, names: &[&str]) -> Result<Option<usize>, BadInput> {
    for name in names {
        let mut named = header.cells().enumerate().filter(|(_, cell)| squeezed(cell) == *name);
        match (named.next(), named.next()) {
            (Some(_), Some((_, cell))) => refuse!("two columns are named `{cell}`; rename one"),
            (Some((column, _)), None) => return Ok(Some(column)),
            _ => {}
        }
    }
    Ok(None)
}

fn find_node(header: &Row) -> Result<Option<Vec<usize>>, BadInput> {
    let Some(best) = find(header, &NODE)? else { return Ok(None) };
    let parts = PARTS_OF_NODE.iter().filter_map(|&part| find(header, &[part]).transpose());
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    Ok(Some(if parts.contains(&best) { parts } else { vec![best] }))
}

fn find_time(header: &Row) -> Result<(usize, u32), BadInput> {
    let with_unit = |(column, cell)| Some((column, unit_nanos(cell)?));
    match header.cells().enumerate().filter_map(with_unit).collect::<Vec<_>>()[..] {
        [time] => Ok(time),
        [(one, _), (other, _), ..] => {
            refuse!(
                "`{}` and `{}` both hold times; rename one",
                header.cell(one),
                header.cell(other)
            )
        }
        [] => match find(header, &TIME)? {
            Some(column) => refuse!(
                "the column `{}` has no unit; name it time_s, time_ms, time_us or time_ns",
                header.cell(column)
            ),
            None => Err(missing(header, "time_ms")),
        },
    }
}

fn missing(header: &Row, name: &str) -> BadInput {
    let found = in_words(header.cells().map(|cell| format!("`{cell}`")));
    bad_input!("no column `{name}` among {found}; a log has the columns node, event and time_ms")
}
