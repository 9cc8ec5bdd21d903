//! Settings and measurements written by hand.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mutexlab_harness::rows::{Engine, Measurement, Metric, Metrics, SettingRow};
use mutexlab_harness::{Finding, Network, Verdict};
use mutexlab_report::{Plan, PlannedSetting, Results, RunRecord};

/// Eight saturated nodes in the simulator.
pub fn row(label: &str) -> SettingRow {
    SettingRow {
        algorithm: label.to_owned(),
        engine: Engine::Sim,
        nodes: 8,
        load: "saturated".to_owned(),
        cs: "5ms".to_owned(),
        latency: "1ms".to_owned(),
        network: Network::Fifo,
        label: label.to_owned(),
        sweep: String::new(),
        demand: String::new(),
        idle: 0,
        resources: String::new(),
        send_cost: String::new(),
        handle_cost: String::new(),
        multicast: false,
        clusters: None,
        far_latency: String::new(),
        regions: String::new(),
        server_region: String::new(),
        faults: String::new(),
        detector: String::new(),
        planned_entries: Some(1000),
        duration: String::new(),
        think_mean_ms: Some(0.0),
        cs_mean_ms: 5.0,
        latency_mean_ms: 1.0,
        arrivals_per_s: None,
        send_cost_ms: 0.0,
        handle_cost_ms: 0.0,
        far_latency_mean_ms: None,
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
    Measurement { finding: Some(Finding { verdict, nodes: Vec::new(), at: None, story }), ..run }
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

/// Every file under `folder`, by its path within it.
pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files(&entry.path()).into_iter();
            found.extend(inner.map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    found
}

/// The cells under `name` in a CSV text.
pub fn column(text: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let place = reader.headers().unwrap().iter().position(|column| column == name).expect(name);
    reader.records().map(|record| record.unwrap()[place].to_owned()).collect()
}
