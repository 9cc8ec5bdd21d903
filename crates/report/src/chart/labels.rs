//! Words that several kinds of chart share.

use mutexlab_harness::rows::Metric;
use mutexlab_text::figure::capitalized;

pub(super) const INTERVAL_NOTE: &str =
    "Error bars are 95% intervals over runs, where they are wide enough to see.";

/// A metric as the title of an axis.
pub(super) fn titled(metric: Metric) -> String {
    let name = match metric {
        Metric::SyncDelayMean => "Mean sync delay".to_owned(),
        Metric::WaitP99 => "p99 wait".to_owned(),
        _ => capitalized(metric.title()),
    };
    if metric.unit().is_empty() { name } else { format!("{name} ({})", metric.unit()) }
}
