//! Settings and measurements whose right answers are known. The tests of `mutexlab-report` use
//! them too.

use mutexlab_harness::rows::{Measurement, Metric, Metrics};
use mutexlab_harness::{Finding, Time, Verdict};
use mutexlab_results::keys::{Factor, read_row};
use mutexlab_results::{Plan, PlannedSetting, Results, RunRecord, SettingRow};

/// Eight saturated nodes in the simulator.
pub fn row(label: &str) -> SettingRow {
    let text_of = |factor: Factor| match factor {
        Factor::Engine => "sim",
        Factor::Load => "saturated",
        Factor::Entries => "1000",
        Factor::Duration => "",
        _ => factor.key().about().default.unwrap_or_default(),
    };
    SettingRow {
        algorithm: label.to_owned(),
        label: label.to_owned(),
        mean_latency: Time::from_millis(1),
        ..read_row(text_of).unwrap()
    }
}

pub fn metrics(values: &[(Metric, f64)]) -> Metrics {
    let mut metrics = Metrics::default();
    values.iter().for_each(|&(metric, value)| metrics[metric] = Some(value));
    metrics
}

/// A run of a thousand entries with these figures.
pub fn run(values: &[(Metric, f64)]) -> Measurement {
    let metrics = metrics(&[&[(Metric::Entries, 1000.0)], values].concat());
    Measurement { metrics, ..Measurement::default() }
}

/// One run for each of `values`.
pub fn runs(metric: Metric, values: &[f64]) -> Vec<Measurement> {
    values.iter().map(|&value| run(&[(metric, value)])).collect()
}

pub fn failed(verdict: Verdict, run: Measurement) -> Measurement {
    let story = "nodes 1 and 2 wait, and nothing is pending".to_owned();
    Measurement { finding: Some(Finding::new(verdict, Vec::new(), story)), ..run }
}

/// A plan, with what each of its runs measured.
pub struct Experiment {
    pub plan: Plan,
    pub records: Vec<RunRecord>,
}

impl Experiment {
    pub fn new(settings: impl IntoIterator<Item = (SettingRow, Vec<Measurement>)>) -> Self {
        let mut plan = Plan {
            title: "A made-up study".to_owned(),
            definition: "seed = 1\n".to_owned(),
            tool_version: "0.1.0".to_owned(),
            machine: "a test bench".to_owned(),
            ..Plan::default()
        };
        let mut records = Vec::new();
        for (setting, (row, runs)) in settings.into_iter().enumerate() {
            plan.settings.push(PlannedSetting { row, seeds: (1..=runs.len() as u64).collect() });
            let record = |(run, measurement)| RunRecord { setting, run, measurement };
            records.extend(runs.into_iter().enumerate().map(record));
        }
        Self { plan, records }
    }

    pub fn results(&self) -> Results {
        Results::from_runs(&self.plan, self.records.clone())
    }
}
