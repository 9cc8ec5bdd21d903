//! Tells a log that was cut off while the lock was still moving from one that ends in a long silence.

use mutexlab_harness::{Time, Verdict};

use crate::log::{Action, Attempt, Event, Lock, Log};
use crate::remark::{Remark, Remarks};

/// For how long nobody may be served, unless `--stuck-after` says, at a lock that has stood still for
/// at most `longest_pause` and then gone on.
pub fn default_patience(longest_pause: Time) -> Time {
    Time::from_nanos(longest_pause.nanos().saturating_mul(10)).max(Time::from_millis(5_000))
}

/// Follows since when a lock has been wanted, while no node has entered or left.
#[derive(Default)]
pub(crate) struct Silence {
    since: Option<i64>,
    /// The latest withdrawal in that time. A node that gives up has not been served.
    given_up: Option<i64>,
    waiting: usize,
    /// The longest silence or critical section that has come to an end.
    longest_pause: i64,
}

/// What the end of a log says of one lock.
pub(crate) struct Ending {
    pub verdict: Verdict,
    pub reason: String,
    pub remarks: Remarks,
}

impl Silence {
    pub fn watch(&mut self, attempt: Attempt<'_>, event: Event) {
        let entry = attempt.entry();
        if attempt.first().action == Action::Request && attempt.events.get(1) == Some(&event) {
            self.waiting -= 1;
        }
        match (event.action, entry) {
            (Action::Request, _) => {
                self.waiting += 1;
                self.since.get_or_insert(event.at);
            }
            (Action::Withdraw, _) => {
                self.given_up = Some(event.at);
                self.since.get_or_insert(event.at);
            }
            (_, None) if self.waiting == 0 && self.given_up.is_none() => self.since = None,
            (_, None) => {}
            (_, Some(entry)) => {
                let still_since = self.since.map_or(entry.at, |since| since.min(entry.at));
                self.longest_pause = self.longest_pause.max(event.at - still_since);
                (self.since, self.given_up) = ((self.waiting > 0).then_some(event.at), None);
            }
        }
    }

    pub fn ending(&self, log: &Log, lock: &Lock, stuck_after: Option<Time>) -> Ending {
        let last_events =
            lock.histories.iter().filter_map(|it| Some((it.node, *it.events.last()?)));
        let mut last_events: Vec<(usize, Event)> = last_events.collect();
        last_events.sort_by_key(|(_, event)| event.at);
        let mut remarks = Remarks::default();
        for (action, sequel) in [
            (Action::Request, "enters"),
            (Action::Withdraw, "asks again"),
            (Action::Enter, "exits"),
        ] {
            for &(node, last) in last_events.iter().filter(|(_, last)| last.action == action) {
                remarks.add(|| {
                    let (name, verb, place) = (&log.nodes[node], action.verb(), log.place(last));
                    let text =
                        format!("{name} {verb} on {place}, and the log ends before it {sequel}");
                    Remark { text, events: vec![(node, last)] }
                });
            }
        }
        let (verdict, reason) = self.verdict(log, stuck_after);
        Ending { verdict, reason, remarks }
    }

    fn verdict(&self, log: &Log, stuck_after: Option<Time>) -> (Verdict, String) {
        let Some(since) = self.since else { return (Verdict::Ok, String::new()) };
        let until = self.given_up.filter(|_| self.waiting == 0).unwrap_or(log.end);
        let longest_pause = Time::from_nanos(self.longest_pause.unsigned_abs());
        let patience = stuck_after.unwrap_or(default_patience(longest_pause));
        let Some(silence) = log.between(since, until) else {
            let reason = "the log ends with a node unserved, and has no times to tell for how long";
            return (Verdict::Limit, reason.to_owned());
        };
        let unserved = format!("the lock was wanted, and nobody was served for the last {silence}");
        match silence >= patience {
            true => (
                Verdict::Stuck,
                format!(
                    "{unserved}; this rests on a timeout of {patience}, which --stuck-after sets"
                ),
            ),
            false => (
                Verdict::Limit,
                format!("{unserved}; that is too soon to tell, since --stuck-after is {patience}"),
            ),
        }
    }
}
