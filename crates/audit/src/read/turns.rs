//! Puts one node's events in the only order that they can have, whatever the order of their rows.

use std::collections::VecDeque;

use mutexlab_harness::names::normalize;
use mutexlab_harness::{BadInput, bad_input};

use super::choices::word_flag;
use super::words::Vocabulary;
use crate::log::Action::{self, Crash, Enter, Exit, Request, Withdraw};
use crate::log::{Event, History, Log};

/// An event that cannot follow the one before it.
pub(super) struct Stray {
    event: Event,
    previous: Option<Event>,
}

/// If the node `may_have_begun` an attempt before the log did, its first row can be any event, as long
/// as it is also the earliest.
pub(super) fn put_in_turn(
    events: &mut Vec<Event>,
    has_requests: bool,
    may_have_begun: bool,
) -> Result<(), Stray> {
    let first_row = events[0];
    if !events.is_sorted_by_key(|event| event.at) {
        events.sort_by_key(|event| event.at);
    }
    let mut previous = None;
    if events.iter().all(|it| allowed(previous.replace(*it), has_requests).contains(&it.action)) {
        return Ok(());
    }
    let may_lead = may_have_begun && first_row == events[0];
    *events = in_turn(None, events, has_requests).or_else(|stray| match may_lead {
        true => in_turn(Some(first_row), &events[1..], has_requests),
        false => Err(stray),
    })?;
    Ok(())
}

/// What may follow `previous`, with the usual action first.
fn allowed(previous: Option<Event>, has_requests: bool) -> &'static [Action] {
    match previous.map(|event| event.action) {
        Some(Request) => &[Enter, Withdraw, Crash],
        Some(Enter) => &[Exit, Crash],
        _ if has_requests => &[Request],
        _ => &[Enter, Withdraw],
    }
}

/// Reorders the events within each instant. The crash of an idle node changes nothing, and goes.
fn in_turn(
    first: Option<Event>,
    events: &[Event],
    has_requests: bool,
) -> Result<Vec<Event>, Stray> {
    let mut ordered = Vec::from_iter(first);
    let mut queues: [VecDeque<Event>; 5] = Default::default();
    for instant in events.chunk_by(|a, b| a.at == b.at) {
        instant.iter().for_each(|event| queues[event.action as usize].push_back(*event));
        loop {
            // An entry that lasts would leave no turn for a withdrawal.
            let must_wait = |action| {
                action == Enter
                    && queues[Exit as usize].is_empty()
                    && !queues[Withdraw as usize].is_empty()
            };
            let mut actions = allowed(ordered.last().copied(), has_requests).iter().copied();
            let next = actions.find(|&it| !queues[it as usize].is_empty() && !must_wait(it));
            let Some(action) = next else { break };
            ordered.extend(queues[action as usize].pop_front());
        }
        queues[Crash as usize].clear();
        if let Some(&event) = queues.iter().flatten().next() {
            return Err(Stray { event, previous: ordered.last().copied() });
        }
    }
    Ok(ordered)
}

pub(super) fn out_of_turn(
    log: &Log,
    words: &Vocabulary,
    history: &History,
    &Stray { event, previous }: &Stray,
    has_requests: bool,
) -> BadInput {
    let (file, line) = log.locate(event.line);
    let twin = previous.filter(|it| it.action == event.action && it.word != event.word);
    if let (Some(one), Some(other)) =
        (twin.and_then(|it| words.word(it.word)), words.word(event.word))
    {
        let (one, other) = (&one.text, &other.text);
        return bad_input!(
            "{}: line {line}: `{other}` follows `{one}`, and both mean {}, so the log has two \
             readings; leave one out with {} or {}",
            file.name,
            event.action.name(),
            word_flag(one, "ignore"),
            word_flag(other, "ignore"),
        );
    }
    let state = match previous.map(|event| (event.action, log.place(event))) {
        None if has_requests => "has not yet asked".to_owned(),
        None => "has not yet entered".to_owned(),
        Some((Request, place)) => format!("has been waiting since {place}"),
        Some((Enter, place)) => format!("has been inside since {place}"),
        Some((_, place)) => format!("has been idle since {place}"),
    };
    let due = allowed(previous, has_requests)[0];
    let next_due = history.events.iter().find(|it| it.action == due && it.at > event.at);
    let late = next_due.map_or(String::new(), |&due| {
        let gap = log.between(event.at, due.at).map_or(String::new(), |gap| format!("{gap} "));
        format!(", and {} only {gap}later, on {}", due.action.verb(), log.place(due))
    });
    let name = &log.nodes[history.node];
    let namesake = log.nodes.iter().find(|&it| it != name && normalize(it) == normalize(name));
    let mut remedy = match namesake {
        Some(other) => {
            format!("`{other}` counts as another node, so spell them alike if they are one")
        }
        None => "look for a row that is missing or doubled, a clock that was set back, or two \
                 threads under one name"
            .to_owned(),
    };
    remedy += &log.other_readings;
    if file.open_line == Some(line) {
        remedy += ". If the log was cut off in the middle of this line, remove the line";
    }
    bad_input!(
        "{}: line {line}: `{name}` {} while it {state}{late}. Each node must {}enter and exit in \
         turn: {remedy}",
        file.name,
        event.action.verb(),
        if has_requests { "request, " } else { "" },
    )
}
