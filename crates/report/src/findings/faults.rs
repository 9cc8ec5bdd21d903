//! Who comes through each fault.

use mutexlab_harness::Verdict;
use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;
use mutexlab_results::factor::{self, Factor};
use mutexlab_results::{
    Candidate, Comparison, DetectionClass, FaultDetection, Status, Sweep, group_by,
};

use super::phrases::{figure, names};
use super::topic::{Statement, Topic};

const MOST_STATEMENTS: usize = 16;

pub(super) fn topics(sweep: &Sweep) -> Vec<Topic> {
    let faulty: Vec<_> = sweep.comparisons.iter().filter(|c| !c.row().faults.is_empty()).collect();
    let statement = |comparison: &&Comparison| {
        Statement::new(fault_conditions(sweep, comparison), endings(comparison))
    };
    let mut statements: Vec<Statement> =
        faulty.iter().take(MOST_STATEMENTS).map(statement).collect();
    if faulty.len() > MOST_STATEMENTS {
        let rest = format!("{} more are in the tables.", faulty.len() - MOST_STATEMENTS);
        statements.push(Statement::new("Other faults", rest));
    }
    vec![Topic { heading: "Under faults".to_owned(), statements }]
}

/// The faults of a comparison, and whatever else sets it apart.
pub(crate) fn fault_conditions(sweep: &Sweep, comparison: &Comparison) -> String {
    let others = sweep.varying.iter().copied().filter(|&factor| factor != Factor::Faults);
    factor::describe(
        &[Factor::Faults].into_iter().chain(others).collect::<Vec<_>>(),
        comparison.row(),
    )
}

/// How each algorithm ended, and how long those that recovered took.
fn endings(comparison: &Comparison) -> String {
    let mut by_status =
        group_by(&comparison.candidates, |e| (e.summary.verdict(), e.summary.status()));
    by_status.sort_keys();
    let clause = |((_, status), candidates): (&(Verdict, Status), &Vec<&Candidate>)| {
        let ending = match status {
            Status::DidNotOccur => "met no fault, since it did not occur".to_owned(),
            Status::PartlyOccurred => "came through the faults that occurred".to_owned(),
            Status::Ok => "came through".to_owned(),
            Status::NoNodeLeft => format!("ended with {status}"),
            Status::Overloaded | Status::Failed(_) => format!("ended {status}"),
        };
        let is_bulk = by_status.len() > 1
            && candidates.len() > 6
            && 2 * candidates.len() > comparison.candidates.len();
        let who = if is_bulk {
            format!("the other {}", candidates.len())
        } else {
            names(candidates, comparison)
        };
        (is_bulk, format!("{who} {ending}"))
    };
    let mut clauses: Vec<(bool, String)> = by_status.iter().map(clause).collect();
    clauses.sort_by_key(|&(is_bulk, _)| is_bulk);
    let clauses: Vec<String> = clauses.into_iter().map(|(_, clause)| clause).collect();
    let mut sentences = vec![clauses.join("; ") + "."];
    sentences.extend(
        comparison.recovering().iter().map(|(class, candidates)| recovery(class, candidates)),
    );
    sentences.join(" ")
}

/// The recovery times of those that rest on the same `class` of thing, the lowest first.
fn recovery(class: &DetectionClass, candidates: &[&Candidate]) -> String {
    let time =
        |candidate: &Candidate| candidate.summary.value(Metric::Recovery).unwrap_or(f64::MAX);
    let mut candidates = candidates.to_vec();
    candidates.sort_by(|a, b| time(a).total_cmp(&time(b)));
    let with_detection = |candidate: &&Candidate| {
        let time = figure(candidate, Metric::Recovery);
        let detection = FaultDetection::of(candidate.summary);
        // Without a timeout, the class has said it all.
        if detection.has_timeout() { format!("{time} ({detection})") } else { time }
    };
    let times = group_by(candidates.iter().copied(), with_detection);
    let told = times
        .iter()
        .map(|(time, alike)| format!("{time} for {}", in_words(alike.iter().map(|e| &e.name))));
    format!("With {class}, recovery took {}.", Vec::from_iter(told).join("; "))
}
