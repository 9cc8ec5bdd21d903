//! The runs of one setting, and the figures that they make together.

use indexmap::IndexMap;
use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{
    Combine, Measurement, Metric, Metrics, Part, SettingRow, Timeline, WAIT_QUANTILES,
};

use crate::statistics::{mean, rounded};
use crate::{Estimate, PlannedSetting};

/// The figures that only grow with the length of a run once arrivals outrun the lock.
const UNBOUNDED_IN_OVERLOAD: [Metric; 4] =
    [Metric::WaitMean, Metric::WaitP50, Metric::WaitP99, Metric::ResponseMean];

/// What stands in place of `ok` when none of a setting's faults occurred, and when only some did.
pub(crate) const DID_NOT_OCCUR: &str = "did not occur";
pub(crate) const PARTLY_OCCURRED: &str = "ok, partly occurred";

/// One setting with all that was measured in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// Its place in the experiment.
    pub setting: usize,
    /// The setting.
    pub row: SettingRow,
    /// Never empty.
    pub(crate) runs: Vec<Run>,
    pub(crate) details: Details,
}

/// A row of `runs.csv`, less the setting.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Run {
    pub seed: u64,
    pub verdict: Verdict,
    pub finding: String,
    pub metrics: Metrics,
}

/// What is kept for a setting but not for each of its runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Details {
    pub kinds: Vec<Kind>,
    pub nodes: Vec<PartSummary>,
    pub regions: Vec<PartSummary>,
    pub resources: Vec<PartSummary>,
    /// The wait at each of [`WAIT_QUANTILES`], or nothing.
    pub waits_ms: Vec<f64>,
    pub timeline: Vec<Slice>,
}

/// The messages of one kind, as means over runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Kind {
    pub name: String,
    pub messages: f64,
    pub per_entry: Option<f64>,
}

/// A node, region or resource over all runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PartSummary {
    pub name: String,
    pub region: String,
    pub figures: Vec<(Metric, Estimate)>,
}

/// The mean throughput in one slice of time.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slice {
    pub from_ms: f64,
    pub to_ms: f64,
    pub throughput_per_s: f64,
    /// When the first fault of this slice struck in the first run.
    pub fault_at_ms: Option<f64>,
}

impl Run {
    pub fn new(seed: u64, measurement: &Measurement) -> Self {
        let finding = measurement.finding.as_ref().map(|finding| finding.story.clone());
        Self {
            seed,
            verdict: measurement.verdict(),
            finding: finding.unwrap_or_default(),
            metrics: measurement.metrics.clone(),
        }
    }
}

impl Summary {
    pub(crate) fn new(setting: usize, planned: &PlannedSetting, measured: &[Measurement]) -> Self {
        let runs = planned.seeds.iter().zip(measured).map(|(&seed, run)| Run::new(seed, run));
        let (row, details) = (planned.row.clone(), Details::default());
        let mut summary = Self { setting, row, runs: runs.collect(), details };
        let overloaded = summary.overloaded();
        summary.details = Details {
            kinds: kinds(measured),
            nodes: parts(measured.iter().flat_map(|run| &run.by_node), overloaded),
            regions: parts(measured.iter().flat_map(|run| &run.by_region), overloaded),
            resources: parts(measured.iter().flat_map(|run| &run.by_resource), overloaded),
            waits_ms: if overloaded { Vec::new() } else { waits_ms(measured) },
            timeline: timeline(measured),
        };
        // There are many nodes, and few readers of their intervals.
        let node_figures = summary.details.nodes.iter_mut().flat_map(|node| &mut node.figures);
        node_figures.for_each(|(_, estimate)| estimate.ci95 = None);
        summary
    }

    /// A metric over all the runs that have a value for it.
    pub fn get(&self, metric: Metric) -> Option<Estimate> {
        // The mean of the runs that recovered would flatter a lock that sometimes never does.
        if metric == Metric::Recovery && self.runs.iter().any(|run| run.metrics[metric].is_none()) {
            return None;
        }
        combine(metric, self.runs.iter().map(|run| &run.metrics), self.overloaded())
    }

    /// The same without its interval.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        Some(self.get(metric)?.value)
    }

    /// The closed form of a metric, if the algorithm has one here.
    pub fn expected(&self, metric: Metric) -> Option<f64> {
        self.value(metric.closed_form()?)
    }

    /// The worst verdict of any run.
    pub fn verdict(&self) -> Verdict {
        self.runs.iter().map(|run| run.verdict).max().unwrap_or(Verdict::Ok)
    }

    /// Whether arrivals outran the lock in any run.
    pub fn overloaded(&self) -> bool {
        self.runs.iter().any(|run| run.metrics[Metric::Overloaded].is_some_and(|flag| flag > 0.0))
    }

    /// Whether its threads ran so far behind their schedule that its times are too long.
    pub fn ran_late(&self) -> bool {
        self.value(Metric::LateShare).is_some_and(|share| share > Metric::MOST_LATE_SHARE)
    }

    /// Whether it has faults of which none ever occurred, as when the target does not exist.
    pub(crate) fn unstruck(&self) -> bool {
        !self.row.faults.is_empty() && self.value(Metric::FaultsStruck) == Some(0.0)
    }

    /// Whether the setting, and not the algorithm, decides `metric`: a lock that keeps up with open
    /// arrivals serves them at their own rate.
    pub(crate) fn is_dictated(&self, metric: Metric) -> bool {
        metric == Metric::Throughput && self.row.arrivals_per_s.is_some()
    }

    /// The verdict, or what is to be said beside an `ok`.
    pub(crate) fn status(&self) -> String {
        let faults = self.row.faults.split_whitespace().count() as f64;
        let some_missed = self.value(Metric::FaultsStruck).is_some_and(|struck| struck < faults);
        match self.verdict() {
            Verdict::Ok if self.overloaded() => "overloaded".to_owned(),
            Verdict::Ok if self.unstruck() => DID_NOT_OCCUR.to_owned(),
            Verdict::Ok if some_missed => PARTLY_OCCURRED.to_owned(),
            Verdict::Limit if self.value(Metric::NodesLeft) == Some(0.0) => {
                "no node left".to_owned()
            }
            verdict => verdict.to_string(),
        }
    }

    /// Whether its figures can be compared with others and drawn without a warning.
    pub(crate) fn sound(&self) -> bool {
        self.verdict() == Verdict::Ok && !self.overloaded() && !self.unstruck()
    }

    pub(crate) fn failed_runs(&self) -> usize {
        self.runs.iter().filter(|run| run.verdict != Verdict::Ok).count()
    }

    /// This setting's `metric` less that of `other`, run by run with the same seed.
    pub(crate) fn paired_differences(&self, other: &Self, metric: Metric) -> Vec<f64> {
        let pairs = self.runs.iter().zip(&other.runs).filter(|(a, b)| a.seed == b.seed);
        pairs.filter_map(|(a, b)| Some(a.metrics[metric]? - b.metrics[metric]?)).collect()
    }
}

impl PartSummary {
    pub fn get(&self, metric: Metric) -> Option<Estimate> {
        self.figures.iter().find(|(known, _)| *known == metric).map(|&(_, estimate)| estimate)
    }
}

fn combine<'a>(
    metric: Metric,
    runs: impl Iterator<Item = &'a Metrics>,
    overloaded: bool,
) -> Option<Estimate> {
    if overloaded && UNBOUNDED_IN_OVERLOAD.contains(&metric) {
        return None;
    }
    let mut samples = runs.filter_map(|metrics| metrics[metric]);
    match metric.combine() {
        Combine::Mean => Estimate::mean(&samples.collect::<Vec<_>>()),
        Combine::Max => samples.reduce(f64::max).map(Estimate::plain),
        Combine::Same => samples.next().map(Estimate::plain),
    }
}

fn kinds(runs: &[Measurement]) -> Vec<Kind> {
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
        Some(Kind {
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
            Some((metric, Estimate { value: rounded(estimate.value), ..estimate }))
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
fn timeline(runs: &[Measurement]) -> Vec<Slice> {
    let timelines: Vec<&Timeline> = runs.iter().filter_map(|run| run.timeline.as_ref()).collect();
    let Some(first) = timelines.first() else { return Vec::new() };
    let slice = |place: usize| {
        let rates = timelines.iter().map(|timeline| timeline.throughput_per_s.get(place).copied());
        let [from_ms, to_ms] = [place, place + 1].map(|edge| edge as f64 * first.slice_ms);
        let faults = first.faults_at_ms.iter().copied().filter(|at| (from_ms..to_ms).contains(at));
        Some(Slice {
            from_ms: rounded(from_ms),
            to_ms: rounded(to_ms),
            throughput_per_s: rounded(mean(&rates.collect::<Option<Vec<_>>>()?)?),
            fault_at_ms: faults.reduce(f64::min),
        })
    };
    (0..).map_while(slice).collect()
}
