//! What the headings of a log's columns can be called.

use mutexlab_text::table::Row;
use mutexlab_text::unit::{nanos_in, squeezed};

use crate::read::choices::{ColumnChoice, Role};
use crate::read::time::Unit;
pub use names::*;

/// The names of each column, best first, in lower case and without punctuation.
#[rustfmt::skip]
mod names {
    pub const NODE: &[&str] = &[
        "node", "nodeid", "nodename", "process", "client", "host", "pid", "processid", "clientid",
        "hostname", "worker", "workerid", "thread", "threadid", "threadname", "tid", "rank", "proc",
        "site", "siteid", "actor", "instance", "replica", "goroutine",
    ];
    /// These name the node only if nothing else does, not even the name of the file.
    pub const PERHAPS_NODE: &[&str] = &[
        "peer", "peerid", "who", "owner", "holder", "agent", "participant", "member", "machine",
        "pod", "container", "task", "user", "server", "id", "name",
    ];
    /// No one of these need tell all nodes apart, so those that a log has name a node together.
    pub const PARTS_OF_NODE: &[&str] = &[
        "host", "hostname", "instance", "process", "processid", "proc", "pid", "rank", "worker",
        "workerid", "thread", "threadid", "threadname", "tid", "goroutine",
    ];
    pub const EVENT: &[&str] = &["event", "eventtype", "eventname", "action"];
    /// These hold the events only if their values say so.
    pub const PERHAPS_EVENT: &[&str] = &[
        "op", "operation", "ev", "evt", "type", "kind", "state", "status", "phase", "what", "msg",
        "message",
    ];
    pub const RESOURCE: &[&str] =
        &["resource", "resourcename", "resourceid", "lock", "lockname", "mutex"];
    /// These may name the lock, or one holding of it. Either guess could give a wrong verdict.
    pub const PERHAPS_RESOURCE: &[&str] = &["lockid", "lockkey", "mutexid", "key"];
    /// These may say that the lock was not taken after all.
    pub const OUTCOME: &[&str] = &["outcome", "result", "status"];
    /// The same, with `false` or `0`.
    pub const SUCCESS: &[&str] = &["success", "succeeded", "ok"];
    pub const DATE: &[&str] = &["date", "day"];
    pub const VECTOR_CLOCK: &[&str] =
        &["vectorclock", "vclock", "vc", "vector", "vectortime", "vectortimestamp"];
    /// What stands under these is neither a time nor the name of a lock.
    pub const ASIDES: &[&str] = &[
        "note", "notes", "lamport", "lamportclock", "lamporttime", "lamportts", "lamporttimestamp",
        "logicalclock", "logicaltime", "clock", "round", "iteration", "count", "counter", "seq",
        "sequence", "line", "token", "fence", "value", "from", "to", "peer", "port", "level",
    ];

    // The name of a column of times is one of these stems, then perhaps fillers, and then a unit.
    pub const TIME: &[&str] = &["time", "timestamp", "ts", "t", "epoch"];
    pub const PERHAPS_TIME: &[&str] = &[
        "datetime", "date", "asctime", "when", "at", "unix", "utc", "wall", "wallclock", "mono",
        "monotonic", "elapsed", "created", "eventtime", "logtime", "localtime", "realtime",
        "simtime", "systemtime", "currenttime", "now", "",
    ];
    pub const REQUEST: &[&str] = &[
        "request", "requested", "req", "asked", "ask", "want", "try", "requesting", "waitstart",
        "acquirestart", "lockrequest", "lockrequested",
    ];
    pub const ENTER: &[&str] = &[
        "enter", "entered", "entering", "entry", "acq", "acquire", "acquired", "grant", "granted",
        "locked", "csstart", "csenter", "entercs", "acquireend", "lockacquire", "lockacquired",
    ];
    /// Those of the entry that may also head the length of the wait.
    pub const ACQUIRE: &[&str] = &["acq", "acquire", "lockacquire"];
    pub const EXIT: &[&str] = &[
        "exit", "exited", "release", "released", "rel", "leave", "leaving", "left", "unlock",
        "unlocked", "csend", "csexit", "exitcs", "lockrelease", "lockreleased",
    ];
    /// These are the entry and the exit only if no column is called so.
    pub const START: &[&str] = &["start", "started", "begin", "from", "in"];
    pub const END: &[&str] = &["end", "ended", "finish", "finished", "stop", "until", "to", "out"];
    pub const WAITED: &[&str] = &["wait", "waited", "waiting"];
    pub const HELD: &[&str] = &["held", "hold", "duration", "cs", "csduration", "holdduration"];
    pub const FILLERS: &[&str] = &["timestamp", "time", "epoch", "unix", "utc", "at", "ts", "in", "t"];
}

pub fn is_among(heading: &str, names: &[&str]) -> bool {
    names.contains(&squeezed(heading).as_str())
}

/// The unit of the times under `heading`, if it is made from one of `stems`.
pub fn unit_under(heading: &str, stems: &[&str]) -> Option<Unit> {
    // The last letter of `timestamps` or `requests` says nothing of seconds.
    let before_s = heading.strip_suffix(['s', 'S']).and_then(|rest| rest.chars().last());
    let is_plural = before_s.is_some_and(|before| {
        before.is_alphabetic() && (before.is_uppercase() || heading.ends_with('s'))
    });
    let name = squeezed(heading);
    let unfilled = FILLERS.iter().filter_map(|filler| name.strip_prefix(filler));
    let unit = |(stem, rest): (&&str, &str)| match unit_in(rest, is_plural)? {
        Unit::Required if stem.is_empty() => None,
        unit => Some(unit),
    };
    let names = [name.as_str()].into_iter().chain(unfilled);
    let mut splits =
        names.flat_map(|name| stems.iter().filter_map(|it| Some((it, name.strip_prefix(it)?))));
    splits.find_map(unit)
}

fn unit_in(rest: &str, is_plural: bool) -> Option<Unit> {
    if rest.is_empty() || (rest == "s" && is_plural) {
        return Some(Unit::Required);
    }
    let unfilled = FILLERS.iter().filter_map(|filler| rest.strip_prefix(filler));
    let mut units = unfilled.filter_map(|rest| unit_in(rest, is_plural));
    nanos_in(rest).map(Unit::Nanos).or_else(|| units.next())
}

/// Whether `heading` names the vector clock of one of `stems`, as `enter_vc` does.
pub fn is_clock_of(heading: &str, stems: &[&str]) -> bool {
    let name = squeezed(heading);
    let mut words = VECTOR_CLOCK.iter().chain(&["clock"]);
    words.any(|word| {
        name.strip_suffix(word).or(name.strip_prefix(word)).is_some_and(|it| stems.contains(&it))
    })
}

/// How many of the columns that a log needs `row` names, if it can be a header at all.
pub fn likeness(row: &Row, choices: &[ColumnChoice]) -> usize {
    const LONGEST_HEADING: usize = 40;
    let role = |cell: &str| choices.iter().find(|it| it.is_of(cell)).map(|it| it.role);
    let given: Vec<Role> = row.cells().filter_map(role).collect();
    let is_free = |cell: &&str| cell.len() <= LONGEST_HEADING && role(cell).is_none();
    let cells: Vec<&str> = row.cells().filter(is_free).collect();
    let has = |role: Role, lists: &[&[&str]]| {
        let names = lists.concat();
        given.contains(&role) || cells.iter().any(|cell| is_among(cell, &names))
    };
    let has_time = |roles: &[Role], lists: &[&[&str]]| {
        let stems = lists.concat();
        roles.iter().any(|role| given.contains(role))
            || cells.iter().any(|it| unit_under(it, &stems).is_some() || is_clock_of(it, &stems))
    };
    let has_stamp = has_time(&[Role::Time, Role::Date, Role::VectorClock], &[TIME, PERHAPS_TIME]);
    let of_events = usize::from(has(Role::Event, &[EVENT, PERHAPS_EVENT])) + usize::from(has_stamp);
    let has_entry = has_time(&[Role::Enter, Role::EnterClock], &[ENTER, START])
        || (has_time(&[Role::Request], &[REQUEST]) && has_time(&[Role::Wait], &[WAITED]));
    let has_exit = has_time(&[Role::Exit, Role::ExitClock, Role::Held], &[EXIT, END, HELD]);
    let of_sections = 2 * usize::from(has_entry && has_exit);
    let likeness = usize::from(has(Role::Node, &[NODE, PERHAPS_NODE])) + of_events.max(of_sections);
    if likeness > 1 { likeness } else { 0 }
}
