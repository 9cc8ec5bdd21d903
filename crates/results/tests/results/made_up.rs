//! Settings and measurements whose right answers are known. The tests of `mutexlab-report` use
//! them too.

use mutexlab_harness::rows::{Engine, Measurement, Metric, Metrics, SettingRow};
use mutexlab_harness::{Finding, Network, Verdict};
use mutexlab_results::{Plan, PlannedSetting, Results, RunRecord};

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
