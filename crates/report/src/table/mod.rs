//! The summary as tables: which rows and columns there are, whatever they are printed on.

mod terminal;

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;
pub(crate) use terminal::terminal;

use crate::baseline::JUDGED;
use crate::contest::{Contest, Entrant, Outcome, Sweep, group_by};
use crate::factor::{self, Factor};
use crate::reliance::Reliance;
use crate::{Estimate, Summary};
use mutexlab_text::figure::{capitalized, counted, decimals_for, grouped, is_zero, trimmed};

/// The heading of the one column that holds words.
const RESTS_ON: [&str; 2] = ["", "rests on"];

/// Settings that belong side by side.
pub(crate) struct Table {
    /// The conditions that set it apart from the other tables of its sweep.
    pub heading: String,
    /// How many runs and entries its figures rest on.
    pub basis: String,
    /// What the rows are.
    pub corner: &'static str,
    pub names: Vec<String>,
    /// Each row's verdict, unless there is nothing to say.
    pub statuses: Option<Vec<String>>,
    pub columns: Vec<Column>,
}

/// One metric down a table.
pub(crate) struct Column {
    /// Its name, and under that its unit.
    pub heading: [&'static str; 2],
    /// Whether a narrow page may leave it out.
    pub optional: bool,
    pub cells: Vec<Cell>,
}

/// A figure as printed. Parts that do not apply are empty.
#[derive(Default)]
pub(crate) struct Cell {
    pub number: Option<f64>,
    pub value: String,
    /// Such as `±0.02`; empty too if it rounds to nothing.
    pub interval: String,
    /// Such as `(14)`.
    pub closed_form: String,
    /// Whether it is significantly better than all the others of its column.
    pub best: bool,
}

/// The columns of a table. The last of each list is the one to leave out for want of room.
const PLAIN: [Metric; 6] = [
    Metric::MessagesPerEntry,
    Metric::SyncDelayMean,
    Metric::WaitMean,
    Metric::WaitP99,
    Metric::Throughput,
    Metric::Fairness,
];

/// The same with faults. `Timeout` stands for all that the recovery time rests on.
const WITH_FAULTS: [Metric; 9] = [
    Metric::Recovery,
    Metric::Timeout,
    Metric::Availability,
    Metric::Format1Recovery,
    Metric::Format1Availability,
    Metric::RequestsLost,
    Metric::Overlaps,
    Metric::StaleWrites,
    Metric::Throughput,
];

/// The columns that are added where timeouts have let two nodes in without any fault.
const WITH_OVERLAPS: [Metric; 3] = [Metric::Timeout, Metric::Overlaps, Metric::StaleWrites];

/// The tables of a sweep: one for each contest, or for a lone algorithm one down the swept values.
/// Winners are marked only if the sweep is `whole`.
pub(crate) fn tables(sweep: &Sweep, whole: bool) -> Vec<Table> {
    let values = |factor: &&Factor| group_by(&sweep.contests, |c| factor.spelled(c.row())).len();
    let down = sweep.varying.iter().filter(|&&factor| factor != Factor::Engine).max_by_key(values);
    let Some(&down) = down.filter(|_| sweep.is_lone()) else {
        let table = |contest: &Contest| {
            let heading = capitalized(&factor::describe(&sweep.varying, contest.row()));
            Table::new(heading, "algorithm", &contest.entrants, whole.then_some(contest))
        };
        return sweep.contests.iter().map(table).collect();
    };
    let across: Vec<Factor> = sweep.varying.iter().copied().filter(|&f| f != down).collect();
    let groups = group_by(sweep.entrants(), |entrant| factor::key(&across, &entrant.summary.row));
    let table = |group: Vec<&Entrant>| {
        let conditions = factor::describe(&across, &group[0].summary.row);
        let heading = factor::listed([group[0].name.clone(), conditions]);
        let renamed = |e: &&Entrant<'_>| down.phrase(&e.summary.row);
        let rows = group.iter().map(|e| Entrant { name: renamed(e), summary: e.summary });
        Table::new(heading, "setting", &rows.collect::<Vec<_>>(), None)
    };
    groups.into_values().map(table).collect()
}

impl Table {
    pub fn caption(&self) -> String {
        match self.heading.as_str() {
            "" => capitalized(&self.basis),
            heading => format!("{heading}: {}", self.basis),
        }
    }

    fn new(
        heading: String,
        corner: &'static str,
        rows: &[Entrant],
        contest: Option<&Contest>,
    ) -> Self {
        let summaries: Vec<&Summary> = rows.iter().map(|row| row.summary).collect();
        let has_faults = summaries.iter().any(|summary| !summary.row.faults.is_empty());
        let (basis, counts) = basis(&summaries);
        let metrics = if has_faults { &WITH_FAULTS[..] } else { &PLAIN[..] };
        let overlapped = |summary: &&Summary| summary.value(Metric::Overlaps) > Some(0.0);
        let added =
            WITH_OVERLAPS.iter().filter(|_| !has_faults && summaries.iter().any(overlapped));
        let shown = counts.iter().chain(added).chain(metrics);
        let columns = shown.filter_map(|metric| {
            if *metric == Metric::Timeout {
                return reliance_column(&summaries);
            }
            let optional = Some(metric) == metrics.last();
            Some(Column { optional, ..column(*metric, &summaries, contest)? })
        });
        let notable = has_faults || summaries.iter().any(|summary| !summary.sound());
        Self {
            heading,
            basis,
            corner,
            names: rows.iter().map(|row| row.name.clone()).collect(),
            statuses: notable.then(|| summaries.iter().map(|summary| status(summary)).collect()),
            columns: columns.collect(),
        }
    }
}

/// A setting's verdict, with the number of runs that ended so if not all did, and of the nodes
/// that a stuck run left unserved.
pub(crate) fn status(summary: &Summary) -> String {
    let (verdict, runs) = (summary.verdict(), summary.runs.len());
    let alike: Vec<_> = summary.runs.iter().filter(|run| run.verdict == verdict).collect();
    let status = match verdict == Verdict::Ok || alike.len() == runs {
        true => summary.status(),
        false => format!("{verdict} {}/{runs}", alike.len()),
    };
    let unserved = || alike.iter().filter_map(|run| run.metrics[Metric::NodesUnserved]);
    let nodes = summary.row.nodes - summary.row.idle;
    match unserved().reduce(f64::min).zip(unserved().reduce(f64::max)) {
        Some((least, most)) if verdict == Verdict::Stuck && least < most => {
            format!("{status}: {least} to {most} of {nodes}")
        }
        Some((all, _)) if verdict == Verdict::Stuck => format!("{status}: {all} of {nodes}"),
        _ => status,
    }
}

/// The timeout or the detector behind each row's figures, if any row has one.
fn reliance_column(summaries: &[&Summary]) -> Option<Column> {
    let cell =
        |summary: &&Summary| Cell { value: Reliance::of(summary).to_string(), ..Cell::default() };
    let cells: Vec<Cell> = summaries.iter().map(cell).collect();
    let is_needed = cells.iter().any(|cell| !cell.value.is_empty());
    is_needed.then_some(Column { heading: RESTS_ON, optional: false, cells })
}

/// What the figures rest on in words, and the counts that need a column because they differ.
fn basis(summaries: &[&Summary]) -> (String, Vec<Metric>) {
    let shared = |get: &dyn Fn(&Summary) -> Option<f64>| {
        get(summaries[0]).filter(|&first| summaries.iter().all(|s| get(s) == Some(first)))
    };
    let runs = shared(&|summary| Some(summary.runs.len() as f64));
    let mut words = runs.map_or("runs".to_owned(), |runs| counted(runs as usize, "run"));
    let mut counts = Vec::new();
    let duration = &summaries[0].row.duration;
    match shared(&|summary| summary.value(Metric::Entries)) {
        _ if !duration.is_empty() && summaries.iter().all(|it| it.row.duration == *duration) => {
            words += &format!(" of {duration}");
        }
        Some(entries) => words += &format!(" of {} entries", trimmed(entries, 0)),
        None => counts.push(Metric::Entries),
    }
    // At low load few exits find anyone waiting, so the delay rests on far fewer than the entries.
    let few_hand_overs = |summary: &&Summary| {
        let [hand_overs, entries] = [Metric::SyncDelaySamples, Metric::Entries]
            .map(|metric| summary.value(metric).unwrap_or(0.0));
        summary.row.faults.is_empty() && hand_overs > 0.0 && hand_overs < entries / 10.0
    };
    if summaries.iter().any(few_hand_overs) {
        counts.push(Metric::SyncDelaySamples);
    }
    (words, counts)
}

fn column(metric: Metric, summaries: &[&Summary], contest: Option<&Contest>) -> Option<Column> {
    let estimates: Vec<_> = summaries.iter().map(|summary| summary.get(metric)).collect();
    let decimals = decimals(metric, &estimates)?;
    let judged = contest.filter(|_| JUDGED.contains(&metric) || metric == Metric::Recovery);
    let winner = match judged.map(|contest| contest.outcome(metric)) {
        Some(Outcome::Winner { best, .. }) => Some(best.summary.setting),
        _ => None,
    };
    let cells = summaries.iter().zip(estimates).map(|(summary, estimate)| {
        let expected = summary.expected(metric);
        let closed_form = expected.map(|expected| format!("({})", trimmed(expected, decimals)));
        let Some(estimate) = estimate else { return Cell::default() };
        Cell {
            closed_form: closed_form.unwrap_or_default(),
            best: winner == Some(summary.setting),
            ..Cell::new(
                if is_count(metric) { Estimate::plain(estimate.value) } else { estimate },
                decimals,
            )
        }
    });
    Some(Column { heading: heading(metric), optional: false, cells: cells.collect() })
}

impl Cell {
    /// Its value, or a dash if it has none.
    pub fn shown(&self) -> &str {
        if self.value.is_empty() { "–" } else { &self.value }
    }

    pub fn new(estimate: Estimate, decimals: usize) -> Self {
        let half_width = estimate.ci95.map(|half| grouped(half, decimals));
        let interval = half_width.filter(|half| !is_zero(half)).map(|half| format!("±{half}"));
        Self {
            number: Some(estimate.value),
            value: grouped(estimate.value, decimals),
            interval: interval.unwrap_or_default(),
            ..Self::default()
        }
    }
}

fn is_count(metric: Metric) -> bool {
    use Metric::{Entries, Overlaps, RequestsLost, StaleWrites, SyncDelaySamples};
    matches!(metric, Entries | SyncDelaySamples | RequestsLost | Overlaps | StaleWrites)
}

/// The decimals of a column: enough for three digits of its smallest figure, unless that makes the
/// largest unwieldy. None if the column is empty.
pub(crate) fn decimals(metric: Metric, estimates: &[Option<Estimate>]) -> Option<usize> {
    let sizes = || estimates.iter().flatten().map(|estimate| estimate.value.abs());
    let largest = sizes().reduce(f64::max)?;
    let smallest = sizes().filter(|&size| size > 0.0).reduce(f64::min).unwrap_or(1.0);
    Some(match metric {
        Metric::Fairness | Metric::Availability | Metric::Utilization => 3,
        Metric::Format1Availability => 3,
        _ if is_count(metric) && smallest < 10.0 && sizes().any(|size| size.fract() > 0.0) => {
            decimals_for(smallest, 1).max(1)
        }
        _ if is_count(metric) => 0,
        _ => {
            let wanted = decimals_for(smallest, 3).max(decimals_for(largest, 4).min(1));
            wanted.min(decimals_for(largest, 5)).max(decimals_for(smallest, 2))
        }
    })
}

/// A metric's short name, and under that its unit.
pub(crate) fn heading(metric: Metric) -> [&'static str; 2] {
    match metric {
        Metric::MessagesPerEntry => ["messages", "per entry"],
        Metric::SyncDelayMean => ["sync delay", "ms"],
        Metric::SyncDelayP50 => ["median sync delay", "ms"],
        Metric::LateP99 => ["p99 lateness", "ms"],
        Metric::WaitMean => ["mean wait", "ms"],
        Metric::WaitP99 => ["p99 wait", "ms"],
        Metric::ResponseMean => ["response", "ms"],
        Metric::Throughput => ["throughput", "entries/s"],
        Metric::Fairness => ["fairness", "0 to 1"],
        Metric::Recovery => ["recovery", "ms"],
        Metric::Availability => ["available", "0 to 1"],
        Metric::Format1Recovery => ["format 1: next entry", "ms"],
        Metric::Format1Availability => ["format 1: not stalled", "0 to 1"],
        Metric::RequestsLost => ["lost", "requests"],
        Metric::Overlaps => ["overlaps", "a run"],
        Metric::StaleWrites => ["stale", "writes"],
        Metric::Entries => ["entries", "a run"],
        Metric::SyncDelaySamples => ["sync delay", "samples"],
        _ => [metric.title(), metric.unit()],
    }
}
