//! Where a lock server should stand, and whether it beats doing without one.

use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;
use mutexlab_results::{Candidate, Comparison, Outcome, Sweep, factor, group_by, outcome};

use super::phrases::figure;
use super::topic::{Statement, Topic};
use crate::sample::sampled;

const MOST_TOPICS: usize = 6;
/// The figure by which a place is judged: what the unluckiest requests see.
const METRIC: Metric = Metric::WaitP99;

pub(super) fn topics(sweep: &Sweep) -> Vec<Topic> {
    // Clusters are all alike, so there a server's place is no question unless it was swept.
    let places = group_by(sweep.candidates().filter_map(|it| it.summary.server_region()), |&it| it);
    let is_asked = |it: &&Comparison| {
        it.row().faults.is_empty() && (it.row().regions.is_some() || places.len() > 1)
    };
    let topics = sweep.comparisons.iter().filter(is_asked).map(|comparison| {
        let conditions = factor::describe(&sweep.varying, comparison.row());
        let heading =
            factor::listed(["A lock server, and where it should stand".to_owned(), conditions]);
        Topic { heading, statements: statements(comparison) }
    });
    sampled(topics.filter(|topic| !topic.statements.is_empty()).collect(), MOST_TOPICS)
}

fn statements(comparison: &Comparison) -> Vec<Statement> {
    let rated = comparison
        .candidates
        .iter()
        .filter(|e| e.summary.competes_in(METRIC) && wait(e).is_finite());
    let (servers, peers): (Vec<_>, Vec<_>) =
        rated.partition(|e| e.summary.server_region().is_some());
    let by_label = group_by(servers.iter().copied(), |candidate| &candidate.summary.row.label);
    let placed = by_label
        .iter()
        .filter_map(|(label, places)| Some(Statement::new(*label, best_place(places)?)));
    let choice =
        server_or_peers(&servers, &peers).map(|text| Statement::new("Server or peers", text));
    placed.chain(choice).collect()
}

fn wait(candidate: &Candidate) -> f64 {
    candidate.summary.value(METRIC).unwrap_or(f64::INFINITY)
}

fn best_place(places: &[&Candidate]) -> Option<String> {
    let place =
        |candidate: &Candidate| candidate.summary.row.server_region.clone().unwrap_or_default();
    let worst = places.iter().max_by(|a, b| wait(a).total_cmp(&wait(b)))?;
    let best = places.iter().min_by(|a, b| wait(a).total_cmp(&wait(b)))?;
    let verdict = match outcome(places.iter().copied(), METRIC) {
        Outcome::Winner { .. } => format!("in {}", place(best)),
        Outcome::Tie(tied) => format!("a tie between {}", in_words(tied.into_iter().map(place))),
        Outcome::TooFewRuns { .. } => "too few runs to tell".to_owned(),
        Outcome::NothingToCompare => return None,
    };
    let [least, most] = [best, worst].map(|it| format!("{} in {}", figure(it, METRIC), place(it)));
    Some(format!("{verdict}. The p99 wait ranged from {least} to {most}."))
}

/// One side wins only if its best beats everything on the other side.
fn server_or_peers(servers: &[&Candidate], peers: &[&Candidate]) -> Option<String> {
    let by_wait = |a: &&Candidate, b: &&Candidate| wait(a).total_cmp(&wait(b));
    let server = servers.iter().copied().min_by(by_wait)?;
    let peer = peers.iter().copied().min_by(by_wait)?;
    let (ahead, behind, claim) = if wait(server) < wait(peer) {
        (server, peers, "a server gives the better p99 wait")
    } else {
        (peer, servers, "peers give the better p99 wait")
    };
    let verdict = match outcome(behind.iter().copied().chain([ahead]), METRIC) {
        Outcome::Winner { .. } => claim,
        Outcome::Tie(_) => "a tie in p99 wait",
        Outcome::TooFewRuns { .. } | Outcome::NothingToCompare => "too few runs to tell",
    };
    let [with, without] = [server, peer].map(|e| format!("{}, at {}", e.name, figure(e, METRIC)));
    Some(format!(
        "{verdict}. The lowest with a dedicated server is {with}; the lowest without is {without}."
    ))
}
