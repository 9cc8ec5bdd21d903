//! What lies behind the figures of a setting: its messages, parts, waits and timeline.

use indexmap::IndexMap;
use mutexlab_harness::rows::{Measurement, Metric, Metrics, Part, Timeline, WAIT_QUANTILES};

use crate::combine::combine;
use crate::statistics::{Estimate, mean, rounded};

/// What is kept for a setting but not for each of its runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// In alphabetical order.
    pub kinds: Vec<MessageKind>,
    /// Each process, unless there are too many to list.
    pub nodes: Vec<PartSummary>,
    /// Each region or cluster, if there are any.
    pub regions: Vec<PartSummary>,
    /// Each resource, if there are several.
    pub resources: Vec<PartSummary>,
    /// The wait at each of [`WAIT_QUANTILES`], or nothing.
    pub waits_ms: Vec<f64>,
    /// Throughput around the faults, if there are any.
    pub timeline: Vec<TimeSlice>,
}

/// The messages of one kind, as means over runs.
#[derive(Clone, Debug, PartialEq)]
pub struct MessageKind {
    /// What the algorithm calls it.
    pub name: String,
    /// How many a run sent.
    pub messages: f64,
    /// How many that is for each entry, if there was one.
    pub per_entry: Option<f64>,
}

/// A node, region or resource over all runs.
#[derive(Clone, Debug, PartialEq)]
pub struct PartSummary {
    /// A node's id, `server`, or the name of the region or resource.
    pub name: String,
    /// The region that a node stands in; empty otherwise.
    pub region: String,
    pub(crate) figures: Vec<(Metric, Estimate)>,
}

/// The mean throughput in one slice of time.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeSlice {
    /// When it begins.
    pub from_ms: f64,
    /// When it ends.
    pub to_ms: f64,
    /// Entries a second.
    pub throughput_per_s: f64,
    /// When the first fault of this slice occurred in the first run.
    pub fault_at_ms: Option<f64>,
}

impl Details {
    pub(crate) fn new(runs: &[Measurement], overloaded: bool) -> Self {
        let mut nodes = parts(runs.iter().flat_map(|run| &run.by_node), overloaded);
        // There are many nodes, and few readers of their intervals.
        for (_, estimate) in nodes.iter_mut().flat_map(|node| &mut node.figures) {
            estimate.ci95 = None;
        }
        Self {
            kinds: kinds(runs),
            nodes,
            regions: parts(runs.iter().flat_map(|run| &run.by_region), overloaded),
            resources: parts(runs.iter().flat_map(|run| &run.by_resource), overloaded),
            waits_ms: if overloaded { Vec::new() } else { waits_ms(runs) },
            timeline: timeline(runs),
        }
    }
}

impl PartSummary {
    /// Its figure for `metric`, if it has one.
    pub fn get(&self, metric: Metric) -> Option<Estimate> {
        self.figures.iter().find(|(known, _)| *known == metric).map(|&(_, estimate)| estimate)
    }
}

fn kinds(runs: &[Measurement]) -> Vec<MessageKind> {
    let all = runs.iter().flat_map(|run| &run.messages_by_kind);
    let mut names: Vec<&String> = all.map(|(name, _)| name).collect();
    names.sort();
    names.dedup();
    let kind = |name: &String| {
        let count = |run: &Measurement| {
            let found = run.messages_by_kind.iter().find(|(kind, _)| kind == name);
            found.map_or(0.0, |&(_, count)| count as f64)
        };
        let per_entry = runs.iter().filter(|run| run.metrics[Metric::Entries] > Some(0.0));
        let per_entry = per_entry.map(|run| {
            let found = run.messages_per_entry_by_kind.iter().find(|(kind, _)| kind == name);
            found.map_or(0.0, |&(_, count)| count)
        });
        Some(MessageKind {
            name: name.clone(),
            messages: mean(&runs.iter().map(count).collect::<Vec<_>>())?,
            per_entry: mean(&per_entry.collect::<Vec<_>>()),
        })
    };
    names.into_iter().filter_map(kind).collect()
}

fn parts<'a>(all: impl Iterator<Item = &'a Part>, overloaded: bool) -> Vec<PartSummary> {
    let mut by_name: IndexMap<(&str, &str), Vec<&Metrics>> = IndexMap::new();
    for part in all {
        by_name.entry((&part.name, &part.region)).or_default().push(&part.metrics);
    }
    let summarize = |((name, region), runs): ((&str, &str), Vec<&Metrics>)| {
        let figures = Metric::OF_PARTS.iter().filter_map(|&metric| {
            let estimate = combine(metric, runs.iter().copied(), overloaded)?;
            Some((
                metric,
                Estimate { value: rounded(estimate.value), ..estimate }.within_range_of(metric),
            ))
        });
        PartSummary { name: name.into(), region: region.into(), figures: figures.collect() }
    };
    by_name.into_iter().map(summarize).collect()
}

/// The mean of each quantile, as in the summary, between the shortest and the longest wait of all.
fn waits_ms(runs: &[Measurement]) -> Vec<f64> {
    let over_runs = |(place, quantile): (usize, &f64)| {
        let waits = runs.iter().filter_map(|run| run.wait_quantiles_ms.get(place).copied());
        match quantile {
            0.0 => waits.reduce(f64::min),
            1.0 => waits.reduce(f64::max),
            _ => mean(&waits.collect::<Vec<_>>()),
        }
    };
    WAIT_QUANTILES.iter().enumerate().filter_map(over_runs).map(rounded).collect()
}

/// Only slices that every run has: later ones would show the stuck runs alone.
fn timeline(runs: &[Measurement]) -> Vec<TimeSlice> {
    let timelines: Vec<&Timeline> = runs.iter().filter_map(|run| run.timeline.as_ref()).collect();
    let Some(first) = timelines.first() else { return Vec::new() };
    let slice = |place: usize| {
        let rates = timelines.iter().map(|timeline| timeline.throughput_per_s.get(place).copied());
        let [from_ms, to_ms] = [place, place + 1].map(|edge| edge as f64 * first.slice_ms);
        let faults = first.faults_at_ms.iter().copied().filter(|at| (from_ms..to_ms).contains(at));
        Some(TimeSlice {
            from_ms: rounded(from_ms),
            to_ms: rounded(to_ms),
            throughput_per_s: rounded(mean(&rates.collect::<Option<Vec<_>>>()?)?),
            fault_at_ms: faults.reduce(f64::min),
        })
    };
    (0..).map_while(slice).collect()
}
