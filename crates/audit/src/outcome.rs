//! What `audit` found in a log, as a table, CSV or JSON.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Metric, Metrics};

use mutexlab_text::figure::{counted, decimals_for, printable, trimmed};
use mutexlab_text::sheet::{Row, Sheet};

/// The metrics that follow from requests, entries and exits alone.
const COLUMNS: [Metric; 16] = [
    Metric::Requests,
    Metric::Entries,
    Metric::SyncDelayMean,
    Metric::SyncDelayP50,
    Metric::SyncDelayP99,
    Metric::SyncDelaySamples,
    Metric::WaitMean,
    Metric::WaitP50,
    Metric::WaitP99,
    Metric::WaitMax,
    Metric::ResponseMean,
    Metric::Throughput,
    Metric::Utilization,
    Metric::Fairness,
    Metric::MaxOvertakes,
    Metric::Overlaps,
];
/// The most remarks that the table lists for one resource.
const REMARKS_SHOWN: usize = 10;

/// What a log says of each of its resources.
#[derive(Clone, Debug)]
pub struct Audit(pub Vec<ResourceAudit>);

/// What a log says of one resource.
#[derive(Clone, Debug)]
pub struct ResourceAudit {
    /// Its name; empty if the log names none.
    pub resource: String,
    /// How many nodes asked for it.
    pub nodes: usize,
    /// Whether the lock's properties held.
    pub verdict: Verdict,
    /// Its figures.
    pub metrics: Metrics,
    /// What is wrong or unfinished, each with its lines. The reason for the verdict comes first.
    pub remarks: Vec<String>,
}

impl Audit {
    /// The worst verdict of any resource.
    pub fn verdict(&self) -> Verdict {
        self.0.iter().map(|audit| audit.verdict).max().unwrap_or(Verdict::Ok)
    }

    /// For a terminal: each resource's verdict, remarks and figures.
    pub fn to_table(&self) -> String {
        self.0.iter().map(ResourceAudit::to_table).collect::<Vec<_>>().join("\n")
    }

    /// A row for each resource.
    pub fn to_csv(&self) -> String {
        self.sheet().to_csv()
    }

    /// An array with the rows of [`to_csv`](Self::to_csv) as objects.
    pub fn to_json(&self) -> String {
        self.sheet().to_json()
    }

    fn sheet(&self) -> Sheet {
        Sheet(self.0.iter().map(ResourceAudit::to_row).collect())
    }
}

impl ResourceAudit {
    fn to_row(&self) -> Row {
        let mut row = Row::default();
        if !self.resource.is_empty() {
            row = row.with("resource", self.resource.as_str());
        }
        row = row.with("verdict", self.verdict.to_string()).with("nodes", self.nodes);
        for metric in COLUMNS {
            row = row.with(metric.column(), self.metrics[metric]);
        }
        row.with("finding", self.remarks.first().cloned())
    }

    fn to_table(&self) -> String {
        let reason = match self.verdict {
            Verdict::Ok => "no two nodes were inside at once, and every request was served",
            Verdict::Unsafe => "two nodes were inside at once",
            Verdict::Stuck => "the log ends with a node waiting and nobody inside",
            _ => "the log ends with a node waiting for one inside, so there is no verdict yet",
        };
        let mut lines = Vec::new();
        if !self.resource.is_empty() {
            lines.push(format!("Resource {}", self.resource));
        }
        lines.push(format!("{}: {reason}", self.verdict));
        lines.extend(self.remarks.iter().take(REMARKS_SHOWN).map(|remark| format!("  {remark}")));
        if self.remarks.len() > REMARKS_SHOWN {
            lines.push(format!("  and {}", counted(self.remarks.len() - REMARKS_SHOWN, "other")));
        }
        lines.push(String::new());
        let figures = COLUMNS.map(|metric| (metric.column(), self.metrics[metric]));
        for (name, value) in [("nodes", Some(self.nodes as f64))].into_iter().chain(figures) {
            let figure = |value| trimmed(value, decimals_for(value, 3).max(3));
            lines.push(format!("  {name:<20}{:>12}", value.map_or("–".to_owned(), figure)));
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}
