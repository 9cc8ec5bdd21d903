//! Every finding of an experiment, in order.

use mutexlab_results::{Results, Sweep};

use super::topic::{Statement, Topic};
use super::{checks, faults, opening, server, winners};
use crate::remarks::remarks;

/// What matters most, then trouble, then who is best, then how far the figures can be trusted.
pub(crate) fn findings(results: &Results, sweeps: &[Sweep]) -> Vec<Topic> {
    let remarks = remarks(results).map(|(subject, remark)| Statement::new(subject, remark));
    let remarks =
        Topic { heading: "How to read these figures".to_owned(), statements: remarks.collect() };
    let mut topics = vec![opening::topic(sweeps), checks::trouble(sweeps), remarks];
    for sweep in sweeps {
        let own = [faults::topics(sweep), server::topics(sweep), winners::topics(sweep)];
        topics.extend(own.into_iter().flatten().map(|Topic { heading, statements }| {
            let heading = match (sweep.name, heading.as_str()) {
                ("", "") if sweep.is_lone() => "Figures".to_owned(),
                ("", "") => "Who is best".to_owned(),
                (name, "") => name.to_owned(),
                (name, _) if !name.is_empty() && sweeps.len() > 1 => format!("{name}: {heading}"),
                _ => heading,
            };
            Topic { heading, statements }
        }));
    }
    topics.push(checks::against_baseline(sweeps, results.manifest().baseline.as_deref()));
    topics.push(checks::cross_checks(results, sweeps));
    topics.retain(|topic| !topic.statements.is_empty());
    topics
}
