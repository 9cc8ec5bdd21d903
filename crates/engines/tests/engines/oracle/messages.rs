//! The counts of messages, from a run's trace.

use std::collections::BTreeSet;

use mutexlab_core::NodeId;
use mutexlab_harness::rows::Metric;
use mutexlab_harness::trace::{Cause, Trace, TracedMessage};

use super::history::{History, Request};
use super::{Figures, exactly, ratio};

/// The request from which messages per entry are counted; `None` for the whole run.
pub fn first_counted(run: &History) -> Option<usize> {
    let warm = run.first_warm_request()?.issued;
    let is_alone = |request: &Request| {
        run.requests.iter().filter(|it| it.is_pending_after(request.issued)).count() == 1
    };
    let rank = run.requests.iter().position(|it| it.issued >= warm && is_alone(it))?;
    let is_early = (rank as u64) < run.setting.planned_entries() / 2;
    (is_early
        && run.first_disturbance.is_none_or(|disturbance| run.requests[rank].issued < disturbance))
    .then_some(rank)
}

/// The messages between different processes that were sent from step `first` on.
pub fn sent(trace: &Trace, first: usize) -> Vec<&TracedMessage> {
    let indices = trace.steps[first..].iter().flat_map(|step| &step.sent);
    indices.map(|&index| &trace.messages[index]).filter(|it| it.from != it.to).collect()
}

/// The messages and the number of entries that figures per entry cover.
pub fn counted<'a>(run: &History, trace: &'a Trace) -> (Vec<&'a TracedMessage>, f64) {
    let rank = first_counted(run);
    let mut requests = (0..trace.steps.len()).filter(|&it| trace.steps[it].cause == Cause::Request);
    let step = rank.map_or(0, |rank| requests.nth(rank).unwrap());
    let entries = run.requests[rank.unwrap_or(0)..].iter().filter(|it| it.entered.is_some());
    (sent(trace, step), entries.count() as f64)
}

pub fn of_run(run: &History, trace: &Trace) -> Figures {
    let (all, (counted, entries)) = (sent(trace, 0), counted(run, trace));
    let per_entry = |count: usize| ratio(count as f64, entries);
    let links: BTreeSet<_> =
        all.iter().map(|it| (it.from.min(it.to), it.from.max(it.to))).collect();
    let traffic = |process| all.iter().filter(|it| it.from == process || it.to == process).count();
    let busiest = NodeId::all(trace.initial_states.len()).map(traffic).max().unwrap();
    let local = run.setting.geography.as_ref().map(|places| {
        let region = |process| places.region_of(process, run.setting.nodes);
        counted.iter().filter(|it| region(it.from) == region(it.to)).count()
    });
    let remote = local.map(|local| counted.len() - local);
    let mut figures = vec![
        (Metric::Messages, exactly(all.len())),
        (Metric::MessagesPerEntry, per_entry(counted.len()).into()),
        (Metric::LocalMessagesPerEntry, local.and_then(per_entry).into()),
        (Metric::RemoteMessagesPerEntry, remote.and_then(per_entry).into()),
        (Metric::LinksUsed, exactly(links.len())),
        (Metric::BusiestShare, ratio(busiest as f64, 2.0 * all.len() as f64).into()),
    ];
    if !run.setting.faults.is_empty() {
        let losses = trace.steps.iter().filter(|step| matches!(step.cause, Cause::Lose(_)));
        figures.push((Metric::MessagesLost, exactly(losses.count())));
    }
    if ["central", "ricart-agrawala"].contains(&trace.algorithm.as_str()) {
        let bytes = counted.iter().map(|message| bytes(&message.text)).sum();
        figures.push((Metric::BytesPerEntry, per_entry(bytes).into()));
    }
    figures
}

/// The size in postcard of an enum that holds only unsigned numbers: a byte for the variant, and
/// one for every seven bits of each number.
fn bytes(text: &str) -> usize {
    let numbers = text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
    1 + numbers.map(|number: u64| number.max(1).ilog2() as usize / 7 + 1).sum::<usize>()
}
