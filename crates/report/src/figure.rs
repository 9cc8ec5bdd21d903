//! A figure as tables, sentences and charts all give it.

use mutexlab_harness::rows::{Combine, Metric};
use mutexlab_results::{Estimate, Summary};
use mutexlab_text::figure::{grouped, is_zero};

/// What stands for the interval of a mean whose runs are too few for one.
pub(crate) const NO_INTERVAL: &str = "±?";

/// An estimate, with what must be said wherever it is shown.
#[derive(Clone, Copy)]
pub(crate) struct Figure {
    pub estimate: Estimate,
    /// "under " if it is only a bound.
    pub prefix: &'static str,
    /// Whether its runs are several, and yet too few for an interval.
    pub lacks_interval: bool,
}

impl Figure {
    pub fn of(summary: &Summary, metric: Metric) -> Option<Self> {
        Some(Self::new(summary.get(metric)?, summary, metric))
    }

    /// For an `estimate` that comes from the runs of `summary`, such as that of one region.
    pub fn new(estimate: Estimate, summary: &Summary, metric: Metric) -> Self {
        let is_mean = metric.combine() == Combine::Mean && summary.runs.len() > 1;
        // The runs of a share that is printed as 1.000 have next to no room to differ.
        let is_whole = metric.is_share() && estimate.value >= 0.9995;
        Self {
            estimate,
            prefix: if summary.is_bound(metric) { "under " } else { "" },
            lacks_interval: is_mean && estimate.ci95.is_none() && !is_whole,
        }
    }

    /// Such as `±0.02`; empty if it rounds to nothing.
    pub fn interval(self, decimals: usize) -> String {
        match self.estimate.ci95.map(|half| grouped(half, decimals)) {
            Some(half) if !is_zero(&half) => format!("±{half}"),
            None if self.lacks_interval => NO_INTERVAL.to_owned(),
            _ => String::new(),
        }
    }
}

impl From<Estimate> for Figure {
    fn from(estimate: Estimate) -> Self {
        Self { estimate, prefix: "", lacks_interval: false }
    }
}
