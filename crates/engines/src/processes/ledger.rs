//! The messages that an algorithm's process has sent, in a file, so that they outlast a kill.
//!
//! Each bears the time at which its step began. So the count can start and end with a step, as it
//! does in the simulator, even while a token spins round the ring.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::UNIX_EPOCH;

use mutexlab_core::NodeId;
use mutexlab_harness::monitor::{Stage, Traffic};

/// Nanoseconds on the one clock that all processes can read.
pub type Stamp = u128;

pub fn now() -> Stamp {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()
}

pub enum Entry {
    /// The node asked, left or gave up.
    Turn,
    Sent {
        to: usize,
        bytes: usize,
        kind: &'static str,
    },
}

/// Adds one entry, in one write.
pub fn record(mut ledger: &File, at: Stamp, entry: Entry) -> io::Result<()> {
    let line = match entry {
        Entry::Turn => format!("{at}\n"),
        Entry::Sent { to, bytes, kind } => format!("{at} {to} {bytes} {}\n", kind.escape_debug()),
    };
    ledger.write_all(line.as_bytes())
}

/// The messages from the first request to the last exit, in the `ledgers` of all processes. Each of
/// the `stages` began at its stamp.
pub fn traffic(ledgers: &[PathBuf], stages: &BTreeMap<Stage, Stamp>) -> io::Result<Traffic> {
    let (mut first, mut last) = (Stamp::MAX, 0);
    for ledger in ledgers {
        read(ledger, &mut |at, entry| {
            if let Entry::Turn = entry {
                (first, last) = (first.min(at), last.max(at));
            }
        })?;
    }
    let mut traffic = Traffic::new(ledgers.len());
    for (&stage, &began) in stages {
        count(ledgers, first..=last.min(began - 1), &mut traffic)?;
        traffic.follow(stage);
        first = first.max(began);
    }
    count(ledgers, first..=last, &mut traffic)?;
    Ok(traffic)
}

fn count(
    ledgers: &[PathBuf],
    span: RangeInclusive<Stamp>,
    traffic: &mut Traffic,
) -> io::Result<()> {
    NodeId::all(ledgers.len()).zip(ledgers).try_for_each(|(from, ledger)| {
        read(ledger, &mut |at, entry| {
            if let (Entry::Sent { to, bytes, kind }, true) = (entry, span.contains(&at)) {
                traffic.sent(from, kind, bytes, 1);
                traffic.addressed(from, to..to + 1);
            }
        })
    })
}

/// A process that never joined has no ledger, and a kill can cut the last line short.
fn read(ledger: &Path, take: &mut dyn FnMut(Stamp, Entry)) -> io::Result<()> {
    let mut file = match File::open(ledger) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        other => BufReader::new(other?),
    };
    let mut line = String::new();
    while file.read_line(&mut line)? > 0 {
        line.strip_suffix('\n').and_then(parse).into_iter().for_each(|(at, entry)| take(at, entry));
        line.clear();
    }
    Ok(())
}

fn parse(line: &str) -> Option<(Stamp, Entry)> {
    let mut words = line.splitn(4, ' ');
    let at = words.next()?.parse().ok()?;
    let Some(to) = words.next() else { return Some((at, Entry::Turn)) };
    let (to, bytes) = (to.parse().ok()?, words.next()?.parse().ok()?);
    Some((at, Entry::Sent { to, bytes, kind: interned(words.next()?) }))
}

/// Each kind was a static name in the process that sent it, so there are only a few.
fn interned(kind: &str) -> &'static str {
    static KINDS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kinds = KINDS.lock().expect("nothing here panics");
    kinds.get(kind).copied().unwrap_or_else(|| {
        let kind = &*kind.to_owned().leak();
        kinds.insert(kind);
        kind
    })
}
