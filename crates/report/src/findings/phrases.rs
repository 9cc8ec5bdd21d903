//! Pieces of sentence that several findings use.

use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;
use mutexlab_results::{Candidate, Comparison, SettingRow};
use mutexlab_text::figure::{decimals_for, grouped, rough};

use crate::figure::Figure;
use crate::table::metric_title;

/// What the winner in `metric` has, in settings like `row`: "Shortest mean wait".
pub(super) fn best_in(metric: Metric, row: &SettingRow) -> String {
    let title = metric_title(metric, row).to_lowercase();
    match metric {
        Metric::SyncDelayMean => "Shortest synchronization delay".to_owned(),
        Metric::WaitP99 => "Shortest p99 wait".to_owned(),
        Metric::Throughput => format!("Highest {title}"),
        Metric::WaitMean => format!("Shortest {title}"),
        _ => format!("Fewest {title}"),
    }
}

/// A candidate's figure with its interval and unit: "12.3 ±0.2 ms".
pub(super) fn figure(candidate: &Candidate, metric: Metric) -> String {
    let Some(figure) = Figure::of(candidate.summary, metric) else { return "no figure".to_owned() };
    let (value, decimals) = (figure.estimate.value, decimals_for(figure.estimate.value, 3));
    let number = match figure.interval(decimals) {
        interval if interval.is_empty() => rough(value),
        interval => format!("{} {interval}", grouped(value, decimals)),
    };
    format!("{}{number} {}", figure.prefix, metric.unit()).trim_end().to_owned()
}

/// The names of `some` of a comparison's candidates, or their number if they are many and all.
pub(super) fn names(some: &[&Candidate], comparison: &Comparison) -> String {
    match some.len() {
        count if count > 3 && count == comparison.candidates.len() => format!("all {count}"),
        _ => in_words(some.iter().map(|candidate| &candidate.name)),
    }
}
