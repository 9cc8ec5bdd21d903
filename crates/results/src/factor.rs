//! The things that can differ between settings, other than the algorithm.

use std::collections::HashSet;

use mutexlab_harness::rows::{Engine, SettingRow};
use mutexlab_text::figure::grouped;

/// One condition of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Factor {
    /// What carries the runs out.
    Engine,
    /// The number of nodes.
    Nodes,
    /// How often nodes request.
    Load,
    /// The time inside the critical section.
    Cs,
    /// The delay of a message.
    Latency,
    /// The order of delivery.
    Network,
    /// How demand is skewed over the nodes.
    Demand,
    /// The number of nodes that never request.
    Idle,
    /// The locks.
    Resources,
    /// The time spent on sending a message.
    SendCost,
    /// The time spent on handling a message.
    HandleCost,
    /// Whether a multicast counts as one message.
    Multicast,
    /// The number of clusters.
    Clusters,
    /// The delay between clusters.
    FarLatency,
    /// The regions that the nodes stand in.
    Regions,
    /// The faults.
    Faults,
    /// The failure detector.
    Detector,
    /// The number of requests in a run.
    Entries,
    /// How long the load stays on.
    Duration,
}

impl Factor {
    /// Every factor, in the order in which they are named.
    pub const ALL: [Self; 19] = [
        Self::Engine,
        Self::Nodes,
        Self::Load,
        Self::Cs,
        Self::Latency,
        Self::Network,
        Self::Demand,
        Self::Idle,
        Self::Resources,
        Self::SendCost,
        Self::HandleCost,
        Self::Multicast,
        Self::Clusters,
        Self::FarLatency,
        Self::Regions,
        Self::Faults,
        Self::Detector,
        Self::Entries,
        Self::Duration,
    ];

    /// The factors that a user chooses, other than those `left_out`.
    pub fn all_but(left_out: &[Self]) -> Vec<Self> {
        Self::ALL.into_iter().filter(|f| !f.is_length() && !left_out.contains(f)).collect()
    }

    /// Its column in the CSV files.
    pub fn column(self) -> &'static str {
        match self {
            Self::Engine => "engine",
            Self::Nodes => "nodes",
            Self::Load => "load",
            Self::Cs => "cs",
            Self::Latency => "latency",
            Self::Network => "network",
            Self::Demand => "demand",
            Self::Idle => "idle",
            Self::Resources => "resources",
            Self::SendCost => "send_cost",
            Self::HandleCost => "handle_cost",
            Self::Multicast => "multicast",
            Self::Clusters => "clusters",
            Self::FarLatency => "far_latency",
            Self::Regions => "regions",
            Self::Faults => "faults",
            Self::Detector => "detector",
            Self::Entries => "planned_entries",
            Self::Duration => "duration",
        }
    }

    /// Its value as it stands in that column.
    pub fn spelled(self, row: &SettingRow) -> String {
        match self {
            Self::Engine => row.engine.to_string(),
            Self::Nodes => row.nodes.to_string(),
            Self::Load => row.load.clone(),
            Self::Cs => row.cs.clone(),
            Self::Latency => row.latency.clone(),
            Self::Network => row.network.to_string(),
            Self::Demand => row.demand.clone(),
            Self::Idle => row.idle.to_string(),
            Self::Resources => row.resources.clone(),
            Self::SendCost => row.send_cost.clone(),
            Self::HandleCost => row.handle_cost.clone(),
            Self::Multicast => row.multicast.to_string(),
            Self::Clusters => row.clusters.map(|count| count.to_string()).unwrap_or_default(),
            Self::FarLatency => row.far_latency.clone(),
            Self::Regions => row.regions.clone(),
            Self::Faults => row.faults.clone(),
            Self::Detector => row.detector.clone(),
            Self::Entries => row.planned_entries.map(|count| count.to_string()).unwrap_or_default(),
            Self::Duration => row.duration.clone(),
        }
    }

    /// Whether the setting uses this feature at all.
    pub fn in_use(self, row: &SettingRow) -> bool {
        match self {
            Self::Idle => row.idle > 0,
            Self::Multicast => row.multicast,
            _ => !self.spelled(row).is_empty(),
        }
    }

    /// Whether its default follows from other factors, so that it often varies without a sweep.
    pub fn is_derived(self) -> bool {
        self == Self::Detector || self.is_length()
    }

    /// Whether it says how long a run lasts.
    pub fn is_length(self) -> bool {
        matches!(self, Self::Entries | Self::Duration)
    }

    /// Its value in words, such as "8 nodes".
    pub fn phrase(self, row: &SettingRow) -> String {
        let value = self.spelled(row);
        match (self, self.in_use(row)) {
            (Self::Engine, _) if row.engine == Engine::Sim => "simulator".to_owned(),
            (Self::Engine, _) => value,
            (Self::Nodes, _) => format!("{} nodes", grouped(row.nodes as f64, 0)),
            (Self::Load, _) => load_phrase(row),
            (Self::Cs, _) => format!("{value} inside"),
            (Self::Latency, _) if !row.regions.is_empty() => {
                format!("{value} where the matrix has no latency")
            }
            (Self::Latency, _) if row.clusters.is_some() => format!("{value} within a cluster"),
            (Self::Latency, _) => format!("{value} latency"),
            (Self::Network, _) => format!("{value} links"),
            (Self::Demand, false) => "equal demand".to_owned(),
            (Self::Demand, true) => format!("demand {value}"),
            (Self::Idle, _) => format!("{value} idle"),
            (Self::Resources, false) => "1 resource".to_owned(),
            (Self::Resources, true) if value.parse::<u32>().is_ok() => format!("{value} resources"),
            (Self::Resources, true) => format!("resources {value}"),
            (Self::SendCost, false) => "no send cost".to_owned(),
            (Self::SendCost, true) => format!("send cost {value}"),
            (Self::HandleCost, false) => "no handling cost".to_owned(),
            (Self::HandleCost, true) => format!("handling cost {value}"),
            (Self::Multicast, false) => "no multicast".to_owned(),
            (Self::Multicast, true) => "multicast".to_owned(),
            (Self::Clusters, false) => "no clusters".to_owned(),
            (Self::Clusters, true) => format!("{value} clusters"),
            (Self::FarLatency, false) => "no far links".to_owned(),
            (Self::FarLatency, true) => format!("{value} between clusters"),
            (Self::Regions, false) => "no regions".to_owned(),
            (Self::Regions, true) => format!("regions {value}"),
            (Self::Faults, false) => "no faults".to_owned(),
            (Self::Faults, true) => value,
            (Self::Detector, false) => "no detector".to_owned(),
            (Self::Detector, true) => format!("{value} detector"),
            (Self::Entries, _) => match row.planned_entries {
                Some(count) => format!("{} requests", grouped(count as f64, 0)),
                None => Self::Duration.phrase(row),
            },
            (Self::Duration, true) => format!("{value} of load"),
            (Self::Duration, false) => "no duration".to_owned(),
        }
    }
}

fn load_phrase(row: &SettingRow) -> String {
    match (row.think_mean_ms, row.arrivals_per_s) {
        (_, Some(_)) => format!("arrivals {}", row.load),
        (None, None) => format!("{} load", row.load),
        (Some(0.0), None) => "saturated".to_owned(),
        (Some(_), None) => format!("think time {}", row.load),
    }
}

/// The values of `factors` in `row`, which tell one group of settings from another.
pub fn key(factors: &[Factor], row: &SettingRow) -> Vec<String> {
    factors.iter().map(|factor| factor.spelled(row)).collect()
}

/// The values of `factors` in `row`, in words: "simulator, 8 nodes, light load".
pub fn describe(factors: &[Factor], row: &SettingRow) -> String {
    let said = factors.iter().filter(|factor| !factor.is_derived() || factor.in_use(row));
    said.map(|factor| factor.phrase(row)).collect::<Vec<_>>().join(", ")
}

/// Those of `phrases` that are not empty, with commas between them.
pub fn listed(phrases: impl IntoIterator<Item = String>) -> String {
    phrases.into_iter().filter(|phrase| !phrase.is_empty()).collect::<Vec<_>>().join(", ")
}

/// The factors that differ between `rows`, less those that merely follow from the others.
pub fn varying(rows: &[&SettingRow]) -> Vec<Factor> {
    let mut found = Vec::new();
    let groups = |factors: &[Factor]| {
        let keys = rows.iter().map(|row| (&row.label, key(factors, row)));
        keys.collect::<HashSet<_>>().len()
    };
    for factor in Factor::ALL {
        let values: HashSet<String> = rows.iter().map(|row| factor.spelled(row)).collect();
        let adds_nothing = || groups(&[&found[..], &[factor]].concat()) == groups(&found);
        if values.len() > 1 && !(factor.is_derived() && adds_nothing()) {
            found.push(factor);
        }
    }
    found
}
