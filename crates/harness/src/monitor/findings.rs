//! What went wrong in a run, in words.

use mutexlab_core::{Misuse, NodeId};

use super::Entered;
use crate::names::in_words;
use crate::{Basis, Finding, Time, Verdict};

fn finding(verdict: Verdict, nodes: Vec<NodeId>, at: Time, story: String) -> Finding {
    Finding { at: Some(at), ..Finding::new(verdict, nodes, story) }
}

/// `lock` is named if the run has several.
pub(super) fn starved(node: NodeId, entry: &Entered, lock: Option<&str>, now: Time) -> Finding {
    let lock = lock.map(|name| format!(" {name}")).unwrap_or_default();
    let (overtakes, wait, asked) = (entry.overtakes, entry.wait, now - entry.wait);
    let story = format!(
        "node {node} asked at {asked}, was overtaken {overtakes} times, and entered{lock} after {wait}"
    );
    finding(Verdict::Starved, vec![node], now, story)
}

/// `since` is when the first of the `waiting` asked.
pub(super) fn stuck(waiting: Vec<NodeId>, since: Time) -> Finding {
    let them = if waiting.len() == 1 { "it" } else { "them" };
    let story = format!("{}, and nothing pending can serve {them}", left_waiting(&waiting, since));
    Finding { at: Some(since), ..Finding::stuck(Basis::Proved, waiting, story) }
}

fn left_waiting(nodes: &[NodeId], since: Time) -> String {
    let since = if since == Time::ZERO { "the start".to_owned() } else { since.to_string() };
    match nodes {
        [node] => format!("node {node} is left waiting, since {since}"),
        _ => format!("nodes {} are left waiting, the first since {since}", in_words(nodes)),
    }
}

/// The same where only time can tell: nobody was served for `silence`.
pub(super) fn timed_out(waiting: Vec<NodeId>, since: Time, silence: Time) -> Finding {
    let story = left_waiting(&waiting, since);
    Finding { at: Some(since), ..Finding::timed_out(waiting, &story, silence) }
}

pub(super) fn no_node_left(entries: u64, since: Time) -> Finding {
    let noun = if entries == 1 { "entry" } else { "entries" };
    let story = format!("no node was left to request from {since} on, after {entries} {noun}");
    finding(Verdict::Limit, Vec::new(), since, story)
}

pub(super) fn misuse(process: NodeId, misuse: &Misuse, now: Time) -> Finding {
    finding(Verdict::Misuse, vec![process], now, format!("at {now}, node {process} {misuse}"))
}

/// `mistake` names the program, and says what it did.
pub(super) fn program_failed(process: NodeId, mistake: &str, now: Time) -> Finding {
    finding(Verdict::Misuse, vec![process], now, format!("at {now}, {mistake}"))
}

pub(super) fn limit(waiting: Vec<NodeId>, reason: &str, now: Time) -> Finding {
    finding(Verdict::Limit, waiting, now, format!("stopped at {now}: {reason}"))
}
