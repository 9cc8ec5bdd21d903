//! The figures that every run has, from its log.

use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::Load;
use mutexlab_harness::{Event, Time};

use super::history::{History, Request};
use super::{Expected, Figures, exactly, ratio};

pub fn of_run(run: &History) -> Figures {
    let all = |_: &Request| true;
    let mut figures = of_part(run, all);
    let (waits, delays) = (waits(run, all), sync_delays(run));
    let measured = run.requests.iter().filter(|it| run.is_measured(it, it.exited));
    let responses: Vec<Time> =
        measured.filter_map(|it| Some(run.time(it.exited?) - it.arose)).collect();
    let shares: Option<Vec<f64>> = locks(run).map(|lock| utilization(run, lock)).collect();
    let mean_share = shares.map(|shares| shares.iter().sum::<f64>() / shares.len() as f64);
    figures.extend([
        (Metric::Requests, exactly(run.requests.len())),
        (Metric::WaitSamples, exactly(waits.len())),
        (Metric::ResponseMean, mean(&responses).into()),
        (Metric::SyncDelaySamples, exactly(delays.len())),
        (Metric::SyncDelayMean, mean(&delays).into()),
        (Metric::SyncDelayP50, percentile(&delays, 0.5)),
        (Metric::SyncDelayP99, percentile(&delays, 0.99)),
        (Metric::Throughput, throughput(run).into()),
        (Metric::Utilization, mean_share.into()),
        (Metric::Fairness, fairness(run).into()),
        (Metric::MaxOvertakes, most_overtakes(run).into()),
    ]);
    figures
}

/// The entries and waits of the requests that belong to one node, region or lock.
pub fn of_part(run: &History, belongs: impl Fn(&Request) -> bool + Copy) -> Figures {
    let every_wait: Vec<Time> =
        run.requests.iter().filter(|it| belongs(it)).filter_map(|it| wait(run, it)).collect();
    let waits = waits(run, belongs);
    vec![
        (Metric::Entries, exactly(every_wait.len())),
        (Metric::WaitMean, mean(&waits).into()),
        (Metric::WaitP50, percentile(&waits, 0.5)),
        (Metric::WaitP99, percentile(&waits, 0.99)),
        (Metric::WaitMax, every_wait.iter().max().map(|it| it.millis()).into()),
    ]
}

pub fn locks(run: &History) -> std::ops::Range<usize> {
    0..run.setting.resources.count()
}

fn wait(run: &History, request: &Request) -> Option<Time> {
    Some(run.time(request.entered?) - request.arose)
}

pub fn waits(run: &History, belongs: impl Fn(&Request) -> bool) -> Vec<Time> {
    let measured = run.requests.iter().filter(|it| belongs(it) && run.is_measured(it, it.entered));
    measured.filter_map(|it| wait(run, it)).collect()
}

fn mean(times: &[Time]) -> Option<f64> {
    ratio(times.iter().map(|time| time.millis()).sum(), times.len() as f64)
}

/// The least sample with that share of all at or below it, to one part in a thousand.
pub fn percentile(times: &[Time], share: f64) -> Expected {
    let mut sorted = times.to_vec();
    sorted.sort();
    let rank = ((share * sorted.len() as f64).ceil() as usize).max(1);
    Expected { value: sorted.get(rank - 1).map(|time| time.millis()), tolerance: 1e-3 }
}

fn sync_delays(run: &History) -> Vec<Time> {
    let mut delays = Vec::new();
    for leaver in &run.requests {
        let Some(exit) = leaver.exited else { continue };
        let rivals = || run.requests.iter().filter(|it| it.lock == leaver.lock);
        let next = rivals().filter(|it| it.entered > Some(exit)).min_by_key(|it| it.entered);
        let Some(next) = next.filter(|next| next.node != leaver.node) else { continue };
        // Nothing is handed over while an overlap keeps another inside, or once all waiters are dead.
        let is_free = !rivals().any(|it| it.is_inside_after(exit));
        let is_wanted = |now| rivals().any(|it| it.is_waiting_after(now));
        let is_hand_over = is_free && (exit..next.entered.unwrap()).all(is_wanted);
        if is_hand_over && run.is_measured(next, next.entered) {
            delays.push(run.time(next.entered.unwrap()) - run.time(exit));
        }
    }
    delays
}

/// The time that rates cover.
fn window(run: &History) -> Option<(Time, Time)> {
    let (from, until) = (run.time(run.end_of_warm_up?), run.load_off()?);
    (from < until).then_some((from, until))
}

fn throughput(run: &History) -> Option<f64> {
    let (from, until) = window(run)?;
    let off = run.find(|event| event == Event::LoadOff).first().copied().unwrap_or(usize::MAX);
    let span = run.end_of_warm_up?..off;
    let entries = run.requests.iter().filter(|it| it.entered.is_some_and(|at| span.contains(&at)));
    Some(entries.count() as f64 * 1000.0 / (until - from).millis())
}

pub fn utilization(run: &History, lock: usize) -> Option<f64> {
    let (from, until) = window(run)?;
    let entries = run.entries(lock);
    let busy = run.time_in(from, until, |now| entries.iter().any(|it| it.is_inside_after(now)));
    Some(busy.millis() / (until - from).millis())
}

fn fairness(run: &History) -> Option<f64> {
    let entries_of = |node| {
        run.requests.iter().filter(|it| it.node == node && run.is_measured(it, it.entered)).count()
            as f64
    };
    let entries: Vec<f64> = (0..run.setting.active_nodes()).map(entries_of).collect();
    let sum: f64 = entries.iter().sum();
    let squares: f64 = entries.iter().map(|count| count * count).sum();
    let shows_shares = run.setting.load != Load::Light && sum >= entries.len() as f64;
    ratio(sum * sum, entries.len() as f64 * squares).filter(|_| shows_shares)
}

fn most_overtakes(run: &History) -> Option<f64> {
    let mut overtakes = Vec::new();
    for lock in locks(run) {
        for (entry_rank, entrant) in run.entries(lock).iter().enumerate() {
            // A request that was void before it could enter has no rank.
            let has_rank = |it: &Request| {
                it.entered.is_some() || it.is_waiting_after(entrant.entered.unwrap())
            };
            let earlier =
                |it: &&Request| it.lock == lock && it.issued < entrant.issued && has_rank(it);
            overtakes.push(entry_rank.saturating_sub(run.requests.iter().filter(earlier).count()));
        }
    }
    overtakes.into_iter().max().map(|most| most as f64)
}

/// Entries a second in each whole slice of `width` that passed before `load_off`, up to a hundred.
pub fn timeline(run: &History, width: Time, load_off: Time) -> Vec<f64> {
    let slices = (load_off.nanos() / width.nanos()).min(100);
    let entries: Vec<Time> =
        run.requests.iter().filter_map(|it| Some(run.time(it.entered?))).collect();
    let rate = |slice: u64| {
        let span = width * slice..width * (slice + 1);
        entries.iter().filter(|at| span.contains(at)).count() as f64 * 1000.0 / width.millis()
    };
    (0..slices).map(rate).collect()
}
