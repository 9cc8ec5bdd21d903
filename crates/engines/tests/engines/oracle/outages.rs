//! The figures of a run with faults, from its log and its control's.

use std::ops::Range;

use mutexlab_harness::rows::Metric;
use mutexlab_harness::{Event, Time};

use super::figures::locks;
use super::history::{History, Index, Request};
use super::{Figures, exactly, ratio};

/// What the faults did, in counts.
pub fn counts(run: &History) -> Figures {
    let (mut arrivals_lost, mut timeout) = (0, None);
    for &(_, event) in &run.log {
        match event {
            Event::ArrivalsLost(count) => arrivals_lost += count as usize,
            Event::TimerSet(length) => timeout = timeout.max(Some(length)),
            _ => {}
        }
    }
    let unfinished = run.requests.iter().filter(|it| it.exited.is_none()).count();
    vec![
        (Metric::FaultsStruck, exactly(run.fault_times().len())),
        (Metric::RequestsLost, exactly(unfinished + arrivals_lost)),
        (Metric::Timeout, timeout.map(Time::millis).into()),
        (Metric::Overlaps, exactly(overlaps(run))),
        (Metric::StaleWrites, stale_writes(run).into()),
    ]
}

pub fn overlaps(run: &History) -> usize {
    let finds_another = |entrant: &&Request| {
        let others = run.requests.iter().filter(|it| it.node != entrant.node);
        let mut rivals = others.filter(|it| it.lock == entrant.lock);
        entrant.entered.is_some_and(|entry| rivals.any(|it| it.is_inside_after(entry)))
    };
    run.requests.iter().filter(finds_another).count()
}

/// A holder writes as it leaves, and is refused if a higher number has written before it.
fn stale_writes(run: &History) -> Option<f64> {
    let writers = || run.requests.iter().filter(|it| it.exited.is_some());
    let is_stale = |late: &&Request| {
        writers().any(|it| it.lock == late.lock && it.exited < late.exited && it.fence > late.fence)
    };
    let has_fences = writers().any(|it| it.fence.is_some());
    has_fences.then(|| writers().filter(is_stale).count() as f64)
}

/// The figures of service, which a run that was broken off does not have.
pub fn service(run: &History, control: &History) -> Figures {
    let waiters = run.left_waiting();
    let unserved = waiters.iter().filter(|it| run.runs_after(it.node, run.last()));
    let recovery = recovery(run, control);
    vec![
        (Metric::Recovery, recovery.map(|(time, _)| time.millis()).into()),
        (Metric::RecoveryIsBound, recovery.map(|(_, is_bound)| f64::from(is_bound)).into()),
        (Metric::Availability, availability(run, control).into()),
        (Metric::NodesLeft, exactly(run.nodes_left().len())),
        (Metric::NodesUnserved, exactly(unserved.count())),
    ]
}

/// For each entry `after` an event, the intervals since the entry before it in which the entrant waited and no
/// running node was inside. If the entrant was down meanwhile, those that it passes stand in for it.
fn gaps(run: &History, after: Index) -> Vec<Vec<Range<Time>>> {
    let mut gaps = Vec::new();
    for lock in locks(run) {
        let entries = run.entries(lock);
        let is_in_use =
            |now| entries.iter().any(|it| it.is_inside_after(now) && run.runs_after(it.node, now));
        let mut previous = 0;
        for entrant in &entries {
            let entry = entrant.entered.unwrap();
            let was_down = (previous..entry).any(|now| !run.is_up_after(entrant.node, now));
            let stands_in =
                |it: &&Request| was_down && it.lock == lock && it.is_waiting_after(entry);
            let waiters: Vec<_> = run.requests.iter().filter(stands_in).chain([entrant]).collect();
            let is_wanted = |now| waiters.iter().any(|it| it.is_waiting_after(now));
            let idle = (previous..entry).filter(|&now| is_wanted(now) && !is_in_use(now));
            let gap = idle.map(|now| run.time(now)..run.time(now + 1)).collect();
            gaps.extend((entry > after).then_some(gap));
            previous = entry;
        }
    }
    gaps
}

fn length(gap: &[Range<Time>]) -> Time {
    gap.iter().fold(Time::ZERO, |sum, interval| sum + (interval.end - interval.start))
}

fn longest_gap(run: &History, after: Index) -> Time {
    gaps(run, after).iter().map(|gap| length(gap)).max().unwrap_or_default()
}

/// The longest time from issue to entry.
fn longest_wait(run: &History) -> Time {
    let wait = |it: &Request| Some(run.time(it.entered?) - run.time(it.issued));
    run.requests.iter().filter_map(wait).max().unwrap_or_default()
}

/// Also says whether it is only a bound.
fn recovery(run: &History, control: &History) -> Option<(Time, bool)> {
    let waiters = run.left_waiting();
    let is_passed = |waiter: &Request| {
        run.entries(waiter.lock).iter().any(|it| run.time(it.issued) > run.time(waiter.issued))
    };
    if waiters.len() == run.nodes_left().len() || !waiters.iter().all(is_passed) {
        return None;
    }
    let ordinary = longest_gap(control, control.end_of_warm_up.unwrap_or(Index::MAX));
    let faults = run.fault_times();
    let gaps = gaps(run, run.find(|it| it == Event::Fault).first().copied().unwrap_or(Index::MAX));
    let longest = gaps.iter().map(|gap| length(gap)).fold(ordinary, Time::max);
    let spans_a_fault =
        |gap: &[Range<Time>]| gap.iter().any(|part| faults.iter().any(|at| part.contains(at)));
    let is_known = longest > longest_gap(control, 0) * 2
        || gaps.iter().any(|it| length(it) == longest && spans_a_fault(it));
    Some((longest, !is_known))
}

/// The intervals in which `request` waited and no running node was inside its lock, up to `end`.
fn idle_waits(run: &History, request: &Request, end: Time) -> Vec<Range<Time>> {
    let entries = run.entries(request.lock);
    let is_idle = |&now: &Index| {
        request.is_waiting_after(now)
            && !entries.iter().any(|it| it.is_inside_after(now) && run.runs_after(it.node, now))
    };
    let events: Vec<Index> = (request.issued..=run.last()).filter(is_idle).collect();
    let until = |last: Index| if last == run.last() { end } else { run.time(last + 1) };
    let stretches = events.chunk_by(|a, b| a + 1 == *b);
    stretches.map(|it| run.time(it[0])..until(it[it.len() - 1])).collect()
}

fn availability(run: &History, control: &History) -> Option<f64> {
    if run.requests.iter().all(|it| it.entered.is_none()) {
        return (!run.left_waiting().is_empty()).then_some(0.0);
    }
    let stops_early = !run.left_waiting().is_empty() || run.nodes_left().is_empty();
    let end = if stops_early { run.length().max(control.length()) } else { run.length() };
    let served = control.requests.iter().filter(|it| it.entered.is_some());
    let ordinary = served.flat_map(|it| idle_waits(control, it, control.length()));
    let longest_idle = ordinary.map(|it| it.end - it.start).max().unwrap_or_default();
    let patience = longest_wait(control);
    let (mut ran, mut unserved) = (Time::ZERO, Time::ZERO);
    for node in 0..run.setting.active_nodes() {
        // Nodes run from time 0, which may be before the first event.
        ran += end - run.time_in(Time::ZERO, end, |now| !run.runs_after(node, now));
    }
    for request in &run.requests {
        let waits = |now| request.is_waiting_after(now) && run.runs_after(request.node, now);
        let overdue = run.time_in(run.time(request.issued) + patience, end, waits);
        let idle = idle_waits(run, request, end).into_iter();
        let idle = idle.map(|it| run.time_in(it.start + longest_idle, it.end.min(end), waits));
        unserved += overdue.max(idle.fold(Time::ZERO, |sum, time| sum + time));
    }
    ratio(unserved.millis(), ran.millis()).map(|share| 1.0 - share)
}
