//! What the results show, in words. Every sentence is computed from the data.

mod checks;
mod faults;
mod server;
mod standings;
mod stretches;

pub(crate) use checks::twins;
pub(crate) use faults::fault_conditions;
use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;

use crate::Results;
use crate::contest::{Contest, Entrant, Sweep};
use mutexlab_text::figure::{decimals_for, grouped, is_zero, rough};

/// Findings that belong together.
pub(crate) struct Topic {
    pub heading: String,
    pub points: Vec<Point>,
}

/// One finding.
pub(crate) struct Point {
    /// What it is about, such as "Fewest messages".
    pub subject: String,
    pub text: String,
}

impl Point {
    fn new(subject: impl Into<String>, text: impl Into<String>) -> Self {
        Self { subject: subject.into(), text: text.into() }
    }
}

/// Trouble first, then who is best, then how far the figures can be trusted.
pub(crate) fn findings(results: &Results, sweeps: &[Sweep]) -> Vec<Topic> {
    let remarks = results.remarks_on_faults().map(|remark| Point::new("Faults", remark));
    let remarks =
        Topic { heading: "How to read these figures".to_owned(), points: remarks.collect() };
    let mut topics = vec![checks::trouble(sweeps), remarks];
    for sweep in sweeps {
        let own = [faults::topics(sweep), server::topics(sweep), standings::topics(sweep)];
        topics.extend(own.into_iter().flatten().map(|Topic { heading, points }| {
            let heading = match (sweep.name, heading.as_str()) {
                ("", "") if sweep.is_lone() => "Figures".to_owned(),
                ("", "") => "Who is best".to_owned(),
                (name, "") => name.to_owned(),
                (name, _) if !name.is_empty() && sweeps.len() > 1 => format!("{name}: {heading}"),
                _ => heading,
            };
            Topic { heading, points }
        }));
    }
    topics.push(checks::against_baseline(sweeps, results.manifest.baseline.as_deref()));
    topics.push(checks::cross_checks(sweeps));
    topics.retain(|topic| !topic.points.is_empty());
    topics
}

/// An entrant's figure with its interval and unit: "12.3 ± 0.2 ms".
fn figure(entrant: &Entrant, metric: Metric) -> String {
    let Some(estimate) = entrant.summary.get(metric) else { return "no figure".to_owned() };
    let decimals = decimals_for(estimate.value, 3);
    let number = match estimate.ci95.map(|half| grouped(half, decimals)) {
        Some(half) if !is_zero(&half) => format!("{} ± {half}", grouped(estimate.value, decimals)),
        _ => rough(estimate.value),
    };
    format!("{number} {}", metric.unit()).trim_end().to_owned()
}

/// The names of `some` of a contest's entrants, or their number if they are many and all.
fn names(some: &[&Entrant], contest: &Contest) -> String {
    match some.len() {
        count if count > 3 && count == contest.entrants.len() => format!("all {count}"),
        _ => in_words(some.iter().map(|entrant| &entrant.name)),
    }
}
