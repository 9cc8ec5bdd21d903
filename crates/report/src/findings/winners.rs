//! Who is best in each metric: in one setting, along a sweep, or as a count of wins.

use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;
use mutexlab_results::factor::{self, Factor};
use mutexlab_results::{Comparison, FEWEST_RUNS, Outcome, Sweep, group_by};
use mutexlab_text::figure::{capitalized, counted};

use super::leads;
use super::phrases::{best_in, figure, names};
use super::topic::{Statement, Topic};
use crate::axis::{AxisView, CrossSection};
use crate::table::metric_title;

/// With more groups of settings than this, wins are only counted.
const MOST_TOPICS: usize = 6;

const SAME: &str = "the same.";

const METRICS: [Metric; 6] = [
    Metric::MessagesPerEntry,
    Metric::RemoteMessagesPerEntry,
    Metric::SyncDelayMean,
    Metric::WaitMean,
    Metric::WaitP99,
    Metric::Throughput,
];

pub(super) fn topics(sweep: &Sweep) -> Vec<Topic> {
    let healthy = |comparison: &Comparison| comparison.row().faults.is_empty();
    let views = AxisView::all(sweep);
    let view = views.first();
    let mut cross_sections: Vec<&CrossSection> =
        view.iter().flat_map(|view| &view.cross_sections).collect();
    cross_sections.retain(|cross_section| healthy(cross_section.steps[0].1));
    let mut comparisons: Vec<&Comparison> =
        sweep.comparisons.iter().filter(|c| healthy(c)).collect();
    let off_axis = |comparison: &&Comparison| view.is_none_or(|view| !view.covers(comparison));
    if cross_sections.len() + comparisons.iter().copied().filter(off_axis).count() > MOST_TOPICS {
        return vec![topic(String::new(), &comparisons, |metric| win_counts(&comparisons, metric))];
    }
    comparisons.retain(off_axis);
    let along_axis = view.iter().flat_map(|view| {
        cross_sections.iter().map(|cross_section| {
            let steps: Vec<&Comparison> =
                cross_section.steps.iter().map(|&(_, comparison)| comparison).collect();
            topic(cross_section.conditions.clone(), &steps, |metric| {
                along(&steps, view.axis.factor, metric)
            })
        })
    });
    let singly = comparisons.iter().map(|&comparison| {
        let conditions = factor::describe(&sweep.varying, comparison.row());
        topic(conditions, &[comparison], |metric| single(comparison, metric))
    });
    // Those that name a winner come first.
    let mut topics: Vec<Topic> = along_axis.chain(singly).collect();
    topics.sort_by_key(|topic| topic.statements.len() == 1);
    topics
}

fn topic(
    conditions: String,
    comparisons: &[&Comparison],
    answer: impl Fn(Metric) -> Option<String>,
) -> Topic {
    let heading = capitalized(&conditions);
    let has_few_runs = |comparison: &&Comparison| {
        comparison.candidates.len() > 1
            && comparison.candidates.iter().all(|e| e.summary.runs.len() < FEWEST_RUNS)
    };
    if !comparisons.is_empty() && comparisons.iter().all(has_few_runs) {
        let text = format!("too few runs to tell; ask for --runs {FEWEST_RUNS} or more.");
        return Topic { heading, statements: vec![Statement::new("No winner", text)] };
    }
    let lone = comparisons.iter().all(|comparison| comparison.candidates.len() == 1);
    let (mut statements, mut previous) = (Vec::new(), None);
    for metric in METRICS {
        let has_figure =
            |it: &&&Comparison| it.candidates.iter().any(|it| it.summary.get(metric).is_some());
        let Some(row) = comparisons.iter().find(has_figure).map(|it| it.row()) else { continue };
        let Some(answer) = answer(metric) else { continue };
        let subject = if lone { metric_title(metric, row) } else { best_in(metric, row) };
        // One long list of names often holds for several metrics in a row, and is said only once.
        let repeats = previous.as_ref() == Some(&answer) && answer.len() > 2 * SAME.len();
        statements.push(Statement::new(subject, if repeats { SAME } else { &answer }));
        previous = Some(answer);
    }
    Topic { heading, statements }
}

/// The outcome of one comparison, with figures.
fn single(comparison: &Comparison, metric: Metric) -> Option<String> {
    let figure = |candidate| figure(candidate, metric);
    Some(match comparison.outcome(metric) {
        Outcome::Winner { best, next } => {
            format!(
                "{}, at {}. Next comes {}, at {}.",
                best.name,
                figure(best),
                next.name,
                figure(next)
            )
        }
        Outcome::Tie(tied) => format!("a tie between {}.", names(&tied, comparison)),
        Outcome::TooFewRuns { best, next } => {
            let [best, next] = [best, next].map(|it| format!("{}, at {}", it.name, figure(it)));
            format!("too few runs to tell. In the lead were {best}, and {next}.")
        }
        Outcome::NothingToCompare => {
            let only = comparison
                .candidates
                .iter()
                .find(|it| it.summary.competes_in(metric) && it.summary.get(metric).is_some())?;
            let alone =
                if comparison.candidates.len() > 1 { "; no rival has a sound figure" } else { "" };
            format!("{}, at {}{alone}.", only.name, figure(only))
        }
    })
}

fn along(steps: &[&Comparison], factor: Factor, metric: Metric) -> Option<String> {
    if steps.iter().all(|comparison| comparison.candidates.len() == 1) {
        return leads::trend(steps, factor, metric);
    }
    leads::leads(steps, factor, metric).or_else(|| win_counts(steps, metric))
}

/// How many of the comparisons each algorithm won.
fn win_counts(comparisons: &[&Comparison], metric: Metric) -> Option<String> {
    let results = comparisons.iter().filter_map(|comparison| match comparison.outcome(metric) {
        Outcome::Winner { best, .. } => Some((false, format!("{} wins", best.name))),
        Outcome::Tie(_) => Some((true, "there is a tie in".to_owned())),
        Outcome::TooFewRuns { .. } => Some((true, "there are too few runs to tell in".to_owned())),
        Outcome::NothingToCompare => comparison
            .last_standing(metric)
            .map(|only| (false, format!("{} alone can be ranked in", only.name))),
    });
    let mut counts = group_by(results, Clone::clone);
    counts.sort_by(|a, a_all, b, b_all| (a.0, b_all.len()).cmp(&(b.0, a_all.len())));
    let total = counts.values().map(Vec::len).sum();
    let parts = counts.iter().map(|((_, words), all)| format!("{words} {}", all.len()));
    (total > 0).then(|| format!("of {}, {}.", counted(total, "comparison"), in_words(parts)))
}
