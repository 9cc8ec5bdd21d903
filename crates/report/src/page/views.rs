//! The report's tables other than the summary: faults, engines, regions and the baseline.

use indexmap::IndexSet;
use mutexlab_harness::rows::{Metric, SettingRow};

use super::grid::{Entry, Grid, Tone, with_unit};
use crate::baseline::{JUDGED, Pair};
use crate::contest::{Contest, Entrant, Sweep, group_by, varying};
use crate::factor::{self, Factor};
use crate::findings::{fault_conditions, twins};
use crate::reliance::Reliance;
use crate::summary::{Details, PartSummary};
use crate::table::{Cell, decimals, heading, status};
use crate::{Estimate, Summary};
use mutexlab_text::figure::{capitalized, decimals_for, grouped, is_zero, rough};

/// What is compared between the engines.
const ON_BOTH: [Metric; 4] =
    [Metric::MessagesPerEntry, Metric::SyncDelayP50, Metric::WaitMean, Metric::Throughput];

fn headings(figures: impl IntoIterator<Item = String>) -> Vec<String> {
    ["algorithm".to_owned()].into_iter().chain(figures).collect()
}

fn row(name: &str, entries: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    [Entry::text(name)].into_iter().chain(entries).collect()
}

fn contests<'s, 'a>(
    sweeps: &'s [Sweep<'a>],
) -> impl Iterator<Item = (&'s Sweep<'a>, &'s Contest<'a>)> {
    sweeps.iter().flat_map(|sweep| sweep.contests.iter().map(move |contest| (sweep, contest)))
}

fn caption(what: String, sweep: &Sweep, contest: &Contest) -> String {
    factor::listed([what, sweep.name.to_owned(), factor::describe(&sweep.varying, contest.row())])
}

/// Algorithms down, faults across, and in each cell the verdict with the time to recover.
pub(super) fn fault_matrix(sweep: &Sweep) -> Option<Grid> {
    let faulty: Vec<_> = sweep.contests.iter().filter(|c| !c.row().faults.is_empty()).collect();
    let names: IndexSet<_> = faulty.iter().flat_map(|c| &c.entrants).map(|e| &e.name).collect();
    let entry = |contest: &Contest, name: &str| {
        let Some(Entrant { summary, .. }) = contest.entrants.iter().find(|e| e.name == name) else {
            return Entry::text("–");
        };
        let recovery = summary.value(Metric::Recovery).filter(|_| summary.sound());
        let with_reliance = |time| {
            factor::listed([format!("{} ms", rough(time)), Reliance::of(summary).to_string()])
        };
        let aside = recovery.map(with_reliance).unwrap_or_default();
        Entry { aside, number: recovery, ..Entry::status(&status(summary)) }
    };
    let rows =
        names.iter().map(|name| row(name, faulty.iter().map(|contest| entry(contest, name))));
    (!faulty.is_empty()).then(|| Grid {
        caption: sweep.caption(),
        headings: headings(faulty.iter().map(|contest| fault_conditions(sweep, contest))),
        rows: rows.collect(),
    })
}

/// Each figure on threads, with the simulator's beside it.
pub(super) fn engines(sweeps: &[Sweep]) -> Vec<Grid> {
    let twins = twins(sweeps);
    let rows: Vec<&SettingRow> = twins.iter().map(|[threads, _]| &threads.summary.row).collect();
    let factors =
        Some(varying(&rows)).filter(|f| !f.is_empty()).unwrap_or(vec![Factor::Nodes, Factor::Load]);
    let entry = |[threads, sim]: &[&Entrant; 2], metric| {
        let (Some(real), Some(ideal)) = (threads.summary.value(metric), sim.summary.value(metric))
        else {
            return Entry::text("–");
        };
        let gap = (ideal > 0.0).then(|| 100.0 * (real / ideal - 1.0));
        let aside = gap.map(|gap| format!("{}%", signed(gap, 1))).unwrap_or_default();
        Entry { aside, number: gap, ..Entry::text(format!("{} / {}", rough(real), rough(ideal))) }
    };
    let grid = |(conditions, twins): (String, Vec<&[&Entrant; 2]>)| {
        let rows = twins.iter().map(|twin| {
            let late = twin[0].summary.value(Metric::LateP99);
            let late = Entry { number: late, ..Entry::text(late.map_or("–".to_owned(), rough)) };
            row(&twin[0].name, ON_BOTH.map(|metric| entry(twin, metric)).into_iter().chain([late]))
        });
        let titles = ON_BOTH.into_iter().chain([Metric::LateP99]).map(|m| with_unit(heading(m)));
        Grid { caption: capitalized(&conditions), headings: headings(titles), rows: rows.collect() }
    };
    let groups = group_by(&twins, |[threads, _]| factor::describe(&factors, &threads.summary.row));
    groups.into_iter().map(grid).collect()
}

/// The p99 and mean wait of each region, or each resource, in each contest that has any.
pub(super) fn parts(sweeps: &[Sweep], select: fn(&Details) -> &[PartSummary]) -> Vec<Grid> {
    let grids = contests(sweeps).flat_map(|(sweep, contest)| {
        [Metric::WaitP99, Metric::WaitMean].map(|metric| {
            let caption = caption(format!("{} (ms)", metric.title()), sweep, contest);
            parts_grid(caption, contest, metric, select)
        })
    });
    grids.flatten().collect()
}

fn parts_grid(
    caption: String,
    contest: &Contest,
    metric: Metric,
    select: fn(&Details) -> &[PartSummary],
) -> Option<Grid> {
    let all = || contest.entrants.iter().flat_map(|entrant| select(&entrant.summary.details));
    let decimals = decimals(metric, &all().map(|part| part.get(metric)).collect::<Vec<_>>())?;
    let names: IndexSet<&String> = all().map(|part| &part.name).collect();
    let rows = contest.entrants.iter().map(|Entrant { name, summary }| {
        let figure = |estimate| entry(summary, estimate, decimals);
        let part = |name| select(&summary.details).iter().find(|part| &part.name == name);
        let parts = names.iter().map(|&name| figure(part(name).and_then(|part| part.get(metric))));
        row(name, [figure(summary.get(metric))].into_iter().chain(parts))
    });
    let titles = ["all".to_owned()].into_iter().chain(names.iter().map(|&name| name.clone()));
    Some(Grid { caption, headings: headings(titles), rows: rows.collect() })
}

/// How many of the messages stay within a region, in each contest that has regions.
pub(super) fn locality(sweeps: &[Sweep]) -> Vec<Grid> {
    let metrics = [Metric::LocalMessagesPerEntry, Metric::RemoteMessagesPerEntry];
    let grid = |(sweep, contest): (&Sweep, &Contest)| {
        let all =
            contest.entrants.iter().flat_map(|entrant| metrics.map(|m| entrant.summary.get(m)));
        let decimals = decimals(Metric::MessagesPerEntry, &all.collect::<Vec<_>>())?;
        let rows = contest.entrants.iter().map(|Entrant { name, summary }| {
            row(name, metrics.map(|metric| entry(summary, summary.get(metric), decimals)))
        });
        Some(Grid {
            caption: caption("Messages per entry".to_owned(), sweep, contest),
            headings: headings(["within a region", "between regions"].map(String::from)),
            rows: rows.collect(),
        })
    };
    contests(sweeps).filter_map(grid).collect()
}

/// A figure of `summary`, or its verdict if its figures are not to be trusted.
fn entry(summary: &Summary, estimate: Option<Estimate>, decimals: usize) -> Entry {
    match estimate {
        _ if !summary.sound() => Entry::status(&status(summary)),
        Some(estimate) => Entry::figure(&Cell::new(estimate, decimals)),
        None => Entry::text("–"),
    }
}

/// Each algorithm's paired differences from the baseline.
pub(super) fn differences(sweeps: &[Sweep], baseline: Option<&str>) -> Vec<Grid> {
    let mut grids = Vec::new();
    for (sweep, contest) in contests(sweeps) {
        for (name, pairs) in group_by(contest.pairs(baseline), |pair| &pair.baseline.name) {
            let has_any =
                |metric: &Metric| pairs.iter().any(|pair| pair.difference(*metric).is_some());
            let metrics: Vec<Metric> = JUDGED.into_iter().filter(has_any).collect();
            let rows = pairs
                .iter()
                .map(|pair| row(&pair.rival.name, metrics.iter().map(|&m| difference(pair, m))));
            grids.push(Grid {
                caption: caption(format!("Against {name}"), sweep, contest),
                headings: headings(metrics.iter().map(|&metric| with_unit(heading(metric)))),
                rows: rows.collect(),
            });
        }
    }
    grids
}

fn difference(pair: &Pair, metric: Metric) -> Entry {
    let Some(difference) = pair.difference(metric) else { return Entry::text("–") };
    let (estimate, outcome) = (difference.estimate, difference.outcome());
    let decimals = decimals_for(difference.baseline.abs().max(estimate.value.abs()), 3);
    let tone = match outcome {
        "better" => Some(Tone::Good),
        "worse" => Some(Tone::Bad),
        _ => None,
    };
    Entry {
        text: signed(estimate.value, decimals),
        aside: format!("{} {outcome}", Cell::new(estimate, decimals).interval).trim().to_owned(),
        number: Some(estimate.value),
        tone,
        aligned: false,
    }
}

fn signed(value: f64, decimals: usize) -> String {
    let text = grouped(value, decimals);
    if value > 0.0 && !is_zero(&text) { format!("+{text}") } else { text }
}
