//! The two or three things that a reader most needs. They count the outcomes that the tables show.

use indexmap::IndexSet;
use mutexlab_harness::Verdict;
use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;
use mutexlab_results::factor::{self, Factor};
use mutexlab_results::{Candidate, Comparison, Outcome, Sweep, group_by};
use mutexlab_text::figure::counted;

use super::phrases::{best_in, figure, names};
use super::topic::{Statement, Topic};

const MOST_STATEMENTS: usize = 3;
/// Up to this many comparisons are each told. More are counted.
const MOST_TOLD: usize = 3;

pub(super) fn topic(sweeps: &[Sweep]) -> Topic {
    let all = sweeps.iter().flat_map(|sweep| sweep.comparisons.iter().map(move |it| (sweep, it)));
    let (healthy, faulty): (Vec<_>, Vec<_>) = all.partition(|(_, it)| it.row().faults.is_empty());
    let [healthy_ones, faulty_ones] = [&healthy, &faulty]
        .map(|all| Vec::from_iter(all.iter().flat_map(|(_, comparison)| &comparison.candidates)));
    let failed: Vec<&Candidate> =
        healthy_ones.iter().copied().filter(|it| it.summary.verdict() != Verdict::Ok).collect();
    let leader = |metric| leader(&healthy, metric, &failed);
    let statements = [
        failures(&failed, &healthy_ones)
            .map(|text| Statement::new("Failed without any fault", text)),
        survivors(&faulty_ones),
        unsafe_under_faults(&faulty_ones),
        highest_load(&healthy_ones),
        leader(Metric::WaitMean),
        leader(Metric::RemoteMessagesPerEntry),
        leader(Metric::MessagesPerEntry),
        leader(Metric::Throughput),
    ];
    let statements = statements.into_iter().flatten().take(MOST_STATEMENTS).collect();
    Topic { heading: "In short".to_owned(), statements }
}

/// "lamport was unsafe in 1 of 5 settings."
fn failures(failed: &[&Candidate], all: &[&Candidate]) -> Option<String> {
    let groups = group_by(failed, |it| (&it.name, it.summary.verdict()));
    let clauses = groups.iter().map(|(&(name, verdict), settings)| {
        let ending = if verdict == Verdict::Limit {
            "reached a limit".to_owned()
        } else {
            format!("ended {verdict}")
        };
        match all.iter().filter(|it| &it.name == name).count() {
            1 => format!("{name} {ending}"),
            count => format!("{name} {ending} in {} of {count} settings", settings.len()),
        }
    });
    (!failed.is_empty()).then(|| in_words(clauses) + ".")
}

/// Who came through the most of the faults that occurred.
fn survivors(faulty: &[&Candidate]) -> Option<Statement> {
    let met = group_by(faulty.iter().filter(|it| !it.summary.no_fault_occurred()), |it| &it.name);
    let score = |all: &[&&Candidate]| {
        (all.iter().filter(|it| it.summary.is_comparable()).count(), all.len())
    };
    let scores = group_by(&met, |(_, settings)| score(settings));
    let whole = scores.iter().filter(|((passed, met), _)| passed == met);
    let whole = in_words(whole.flat_map(|(_, all)| all).map(|(name, _)| name));
    let (&(passed, met), best) =
        scores.iter().max_by_key(|&(&(passed, met), _)| (passed, usize::MAX - met))?;
    let text = match passed {
        _ if !whole.is_empty() => format!("{whole} came through every fault that occurred."),
        0 => "no algorithm came through.".to_owned(),
        _ => {
            let best = in_words(best.iter().map(|(name, _)| name));
            format!(
                "no algorithm came through them all. {best} came through the most, {passed} of {met}."
            )
        }
    };
    Some(Statement::new("Under faults", text))
}

fn unsafe_under_faults(faulty: &[&Candidate]) -> Option<Statement> {
    let failed = faulty.iter().filter(|it| it.summary.verdict() == Verdict::Unsafe);
    let names = in_words(failed.map(|it| &it.name).collect::<IndexSet<_>>());
    let text = format!("under some fault, {names} let two nodes in at once.");
    (!names.is_empty()).then(|| Statement::new("Unsafe", text))
}

/// Who keeps up at the highest rate of arrivals, if some do not.
fn highest_load(healthy: &[&Candidate]) -> Option<Statement> {
    let rate = |candidate: &Candidate| candidate.summary.row.load.rate();
    let highest = healthy.iter().filter_map(|it| rate(it)).reduce(f64::max)?;
    let there: Vec<_> = healthy.iter().filter(|it| rate(it) == Some(highest)).collect();
    let by_name = group_by(&there, |it| &it.name);
    let coping = by_name.iter().filter(|(_, all)| all.iter().all(|it| it.summary.is_comparable()));
    let load = Factor::Load.phrase(&there[0].summary.row);
    let in_all = if there.len() > by_name.len() { " in every setting" } else { "" };
    let text = match in_words(coping.map(|(name, _)| name)) {
        names if names.is_empty() => format!("at {load}, no algorithm kept up{in_all}."),
        names => format!("at {load}, only {names} kept up{in_all}."),
    };
    there.iter().any(|it| it.summary.overloaded()).then(|| Statement::new("Highest load", text))
}

/// Who is best in `metric`: in each of a few comparisons, or in the most of many.
fn leader(
    comparisons: &[(&Sweep, &Comparison)],
    metric: Metric,
    failed: &[&Candidate],
) -> Option<Statement> {
    let decided = comparisons.iter().filter_map(|&(sweep, comparison)| {
        let best = match comparison.outcome(metric) {
            Outcome::Winner { best, .. } => vec![best],
            Outcome::Tie(tied) => tied,
            Outcome::TooFewRuns { .. } => return None,
            Outcome::NothingToCompare => vec![comparison.last_standing(metric)?],
        };
        Some((sweep, comparison, best))
    });
    let decided: Vec<_> = decided.collect();
    let subject = best_in(metric, decided.first()?.1.row());
    let warned = |name: &String| match failed.iter().find(|it| &it.name == name) {
        Some(it) => format!("{name} (but {} in another setting)", it.summary.verdict()),
        None => name.clone(),
    };
    if decided.len() <= MOST_TOLD {
        let told = decided.iter().map(|(sweep, comparison, best)| {
            let who = match best[..] {
                [only] if comparison.last_standing(metric).is_some() => {
                    format!("{}, which alone can be ranked", warned(&only.name))
                }
                [only] => format!("{}, at {}", warned(&only.name), figure(only, metric)),
                _ => format!("a tie between {}", names(best, comparison)),
            };
            let sweep_name = if comparisons.len() > 1 { sweep.name } else { "" };
            match factor::listed([
                sweep_name.to_owned(),
                factor::describe(&sweep.varying, comparison.row()),
            ]) {
                place if place.is_empty() => who,
                place => format!("{who} ({place})"),
            }
        });
        return Some(Statement::new(subject, Vec::from_iter(told).join("; ") + "."));
    }
    let leads =
        decided.iter().flat_map(|(.., best)| best.iter().map(|it| (&it.name, best.len() == 1)));
    let mut counts: Vec<_> = group_by(leads, |&(name, _)| name)
        .into_iter()
        .map(|(name, leads)| (name, leads.iter().filter(|(_, alone)| *alone).count(), leads.len()))
        .collect();
    counts.sort_by_key(|&(_, wins, leads)| std::cmp::Reverse((leads, wins)));
    let ranked = if decided.len() < comparisons.len() { " that can be ranked" } else { "" };
    let total = counted(decided.len(), "comparison") + ranked;
    if let [(name, ..)] = counts[..] {
        return Some(Statement::new(subject, format!("{}, in all {total}.", warned(name))));
    }
    // Those with the very same counts are named together, so that none is favoured.
    let told = counts.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)).take(2).map(|alike| {
        let (who, (_, wins, leads)) = (in_words(alike.iter().map(|it| warned(it.0))), alike[0]);
        let verb = if alike.len() > 1 { "are each" } else { "is" };
        match (wins, leads - wins) {
            (_, 0) => format!("{who} {verb} best in {wins}"),
            (0, ties) => format!("{who} {verb} tied for best in {ties}"),
            (_, ties) => format!("{who} {verb} best in {wins} and tied for best in {ties}"),
        }
    });
    let text = format!("of {total}, {}.", Vec::from_iter(told).join("; "));
    Some(Statement::new(subject, text))
}
