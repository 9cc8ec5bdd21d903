//! Who comes through each fault.

use mutexlab_harness::Verdict;
use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;

use super::{Point, Topic, figure, names};
use crate::contest::{Contest, Entrant, Outcome, Sweep, group_by, outcome};
use crate::factor::{self, Factor};
use crate::reliance::Reliance;
use crate::summary::{DID_NOT_OCCUR, PARTLY_OCCURRED};

const MOST_POINTS: usize = 16;

pub(super) fn topics(sweep: &Sweep) -> Vec<Topic> {
    let faulty: Vec<_> = sweep.contests.iter().filter(|c| !c.row().faults.is_empty()).collect();
    let point = |contest: &&Contest| Point::new(fault_conditions(sweep, contest), fates(contest));
    let mut points: Vec<Point> = faulty.iter().take(MOST_POINTS).map(point).collect();
    if faulty.len() > MOST_POINTS {
        let rest = format!("{} more are in the tables.", faulty.len() - MOST_POINTS);
        points.push(Point::new("Other faults", rest));
    }
    vec![Topic { heading: "Under faults".to_owned(), points }]
}

/// The faults of a contest, and whatever else sets it apart.
pub(crate) fn fault_conditions(sweep: &Sweep, contest: &Contest) -> String {
    let others = sweep.varying.iter().copied().filter(|&factor| factor != Factor::Faults);
    factor::describe(&[Factor::Faults].into_iter().chain(others).collect::<Vec<_>>(), contest.row())
}

fn fates(contest: &Contest) -> String {
    let mut fates = group_by(&contest.entrants, |e| (e.summary.verdict(), e.summary.status()));
    fates.sort_keys();
    let clause = |((verdict, status), entrants): (&(Verdict, String), &Vec<&Entrant>)| {
        let fate = match (verdict, status.as_str()) {
            (_, DID_NOT_OCCUR) => "met no fault, since it did not occur".to_owned(),
            (_, PARTLY_OCCURRED) => "came through the faults that occurred".to_owned(),
            (Verdict::Ok, "ok") => "came through".to_owned(),
            (Verdict::Limit, status) if status != "limit" => format!("ended with {status}"),
            (_, status) => format!("ended {status}"),
        };
        let is_bulk =
            fates.len() > 1 && entrants.len() > 6 && 2 * entrants.len() > contest.entrants.len();
        let who = if is_bulk {
            format!("the other {}", entrants.len())
        } else {
            names(entrants, contest)
        };
        (is_bulk, format!("{who} {fate}"))
    };
    let mut clauses: Vec<(bool, String)> = fates.iter().map(clause).collect();
    clauses.sort_by_key(|&(is_bulk, _)| is_bulk);
    let clauses: Vec<String> = clauses.into_iter().map(|(_, clause)| clause).collect();
    let mut sentences = vec![clauses.join("; ") + "."];
    sentences
        .extend(contest.recovering().iter().map(|(class, entrants)| recovery(class, entrants)));
    sentences.join(" ")
}

/// The recovery times of those that rest on the same `class` of thing, quickest first.
fn recovery(class: &str, entrants: &[&Entrant]) -> String {
    let time = |entrant: &Entrant| entrant.summary.value(Metric::Recovery).unwrap_or(f64::MAX);
    let mut entrants = entrants.to_vec();
    entrants.sort_by(|a, b| time(a).total_cmp(&time(b)));
    let with_reliance = |entrant: &&Entrant| match Reliance::of(entrant.summary).to_string() {
        reliance if reliance.is_empty() || class.ends_with(&reliance) => {
            figure(entrant, Metric::Recovery)
        }
        reliance => format!("{} ({reliance})", figure(entrant, Metric::Recovery)),
    };
    let times = group_by(entrants.iter().copied(), with_reliance);
    let told = times
        .iter()
        .map(|(time, alike)| format!("{time} for {}", in_words(alike.iter().map(|e| &e.name))));
    let quickest = match outcome(entrants.iter().copied(), Metric::Recovery) {
        Outcome::Winner { best, .. } => format!(" Of these, {} is the quickest.", best.name),
        _ => String::new(),
    };
    format!("With {class}, recovery took {}.{quickest}", Vec::from_iter(told).join("; "))
}
