//! What a run leaves behind: the rows that reports are made from.

mod metric;

pub use metric::{Combine, Metric, Metrics};
use serde::{Deserialize, Serialize};

use crate::{Finding, Network, Verdict};

crate::spelled_enum! {
    /// What carries a run out.
    pub enum Engine as "engine" {
        /// One thread a process, in real time.
        Threads = "threads",
        /// The simulator, in virtual time.
        Sim = "sim",
    }
}

/// A setting as columns. Text is spelled as on the command line, and is empty where a feature is
/// not in use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingRow {
    /// The algorithm with its options.
    pub algorithm: String,
    /// What carried the runs out.
    pub engine: Engine,
    /// How many nodes can request.
    pub nodes: usize,
    /// `light`, `saturated`, a think time, or `poisson:100/s`.
    pub load: String,
    /// The time inside the critical section.
    pub cs: String,
    /// The one-way delay of a message; with clusters or regions, that within one.
    pub latency: String,
    /// The order of delivery.
    pub network: Network,
    /// What reports call the algorithm: the user's label, or else the same as `algorithm`.
    pub label: String,
    /// The name of the experiment's sweep that this setting belongs to.
    pub sweep: String,
    /// How demand is skewed over the nodes.
    pub demand: String,
    /// How many nodes never request.
    pub idle: usize,
    /// How many locks there are, or their names.
    pub resources: String,
    /// The time that a process spends on sending one message.
    pub send_cost: String,
    /// The time that a process spends on handling one message.
    pub handle_cost: String,
    /// Whether a multicast counts as one message.
    pub multicast: bool,
    /// How many clusters the nodes are grouped in.
    pub clusters: Option<usize>,
    /// The one-way delay between clusters.
    pub far_latency: String,
    /// The regions that the nodes are assigned to, in turn.
    pub regions: String,
    /// The region or cluster in which a dedicated server stands.
    pub server_region: String,
    /// The faults, with a space between them.
    pub faults: String,
    /// The failure detector, in runs with faults or with a timeout.
    pub detector: String,
    /// How many requests a run is to make, unless it has a duration.
    pub planned_entries: Option<u64>,
    /// How long the load stays on, unless the run has a number of requests.
    #[serde(default)]
    pub duration: String,
    /// The mean think time: 0 at saturation, and none at light load or with open arrivals.
    pub think_mean_ms: Option<f64>,
    /// The mean time inside.
    pub cs_mean_ms: f64,
    /// The mean one-way delay, over all pairs of nodes.
    pub latency_mean_ms: f64,
    /// Open arrivals a second, over all nodes.
    pub arrivals_per_s: Option<f64>,
    /// `send_cost` as a number.
    pub send_cost_ms: f64,
    /// `handle_cost` as a number.
    pub handle_cost_ms: f64,
    /// The mean of `far_latency`.
    pub far_latency_mean_ms: Option<f64>,
}

/// What was measured in one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// What went wrong, if anything did.
    pub finding: Option<Finding>,
    /// The run's figures.
    pub metrics: Metrics,
    /// How many messages of each kind were sent, by name.
    pub messages_by_kind: Vec<(String, u64)>,
    /// The same for each entry, counted as `messages_per_entry` is.
    #[serde(default)]
    pub messages_per_entry_by_kind: Vec<(String, f64)>,
    /// Figures for each process; empty above [`MAX_PROCESSES_LISTED`].
    pub by_node: Vec<Part>,
    /// Figures for each region or cluster, if there are any.
    pub by_region: Vec<Part>,
    /// Figures for each resource, if there are several.
    pub by_resource: Vec<Part>,
    /// The wait in milliseconds at each of [`WAIT_QUANTILES`]; empty without a sample.
    pub wait_quantiles_ms: Vec<f64>,
    /// Throughput around the faults, in runs that have any.
    pub timeline: Option<Timeline>,
}

impl Measurement {
    /// How the run ended.
    pub fn verdict(&self) -> Verdict {
        self.finding.as_ref().map_or(Verdict::Ok, |finding| finding.verdict)
    }
}

/// The largest cluster whose processes are listed one by one.
pub const MAX_PROCESSES_LISTED: usize = 256;

/// The points at which the distribution of waits is kept.
pub const WAIT_QUANTILES: [f64; 17] =
    [0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999, 1.0];

/// The figures of one node, region or resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// A node's id, `server`, or the name of the region or resource.
    pub name: String,
    /// The region that a node stands in; empty otherwise.
    pub region: String,
    /// Those of [`Metric::OF_PARTS`] that apply.
    pub metrics: Metrics,
}

/// Throughput in equal slices of time from the start of a run. The width follows from the setting
/// alone, so that runs and algorithms line up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The width of a slice.
    pub slice_ms: f64,
    /// Entries a second in each whole slice that passed while the load was on.
    pub throughput_per_s: Vec<f64>,
    /// When each fault occurred.
    pub faults_at_ms: Vec<f64>,
}
