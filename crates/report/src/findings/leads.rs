//! Who leads over which range of a sweep.

use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;
use mutexlab_results::factor::Factor;
use mutexlab_results::{Comparison, Outcome};

use super::phrases::figure;

/// With more changes of lead than this, a sentence is no way to tell them.
const MOST_RANGES: usize = 6;

/// Neighbouring comparisons with the same lead.
struct LeadRange<'s> {
    lead: Lead<'s>,
    first: usize,
    last: usize,
}

#[derive(PartialEq)]
enum Lead<'s> {
    Winner(&'s str),
    /// The only one that can be ranked.
    Alone(&'s str),
    /// Those who are in every tie of the range, and whether others are in some.
    Tie {
        always: Vec<&'s str>,
        others: bool,
    },
    TooFewRuns,
    /// Every one failed or was overloaded.
    NoneCopes,
    Nobody,
}

impl<'s> Lead<'s> {
    fn of(comparison: &'s Comparison, metric: Metric) -> Self {
        match comparison.outcome(metric) {
            Outcome::Winner { best, .. } => Self::Winner(&best.name),
            Outcome::Tie(mut tied) => {
                tied.sort_by_key(|candidate| candidate.summary.setting);
                Self::Tie { always: tied.iter().map(|e| &*e.name).collect(), others: false }
            }
            Outcome::TooFewRuns { .. } => Self::TooFewRuns,
            Outcome::NothingToCompare => match comparison.last_standing(metric) {
                Some(only) => Self::Alone(&only.name),
                None if comparison.candidates.iter().any(|it| it.summary.is_comparable()) => {
                    Self::Nobody
                }
                None => Self::NoneCopes,
            },
        }
    }

    /// Takes in the lead of the next comparison, if one description can cover both.
    fn absorb(&mut self, next: &Self) -> bool {
        let (Self::Tie { always, others }, Self::Tie { always: tied, .. }) = (&mut *self, next)
        else {
            return self == next;
        };
        let overlaps = always.iter().any(|name| tied.contains(name));
        if overlaps {
            *others |= always != tied;
            always.retain(|name| tied.contains(name));
        }
        overlaps
    }

    fn in_words(&self) -> Option<String> {
        Some(match self {
            Self::Winner(name) => (*name).to_owned(),
            Self::Tie { always, others: false } => format!("a tie between {}", in_words(always)),
            Self::Tie { always, others: true } => format!("ties that include {}", in_words(always)),
            Self::Alone(name) => format!("{name}, which alone can be ranked"),
            Self::NoneCopes => "none copes".to_owned(),
            Self::TooFewRuns => "too few runs to tell".to_owned(),
            Self::Nobody => return None,
        })
    }
}

/// The lead along `steps`, unless it changes too often to tell.
pub(super) fn leads(steps: &[&Comparison], factor: Factor, metric: Metric) -> Option<String> {
    let mut ranges: Vec<LeadRange> = Vec::new();
    for (place, comparison) in steps.iter().enumerate() {
        let lead = Lead::of(comparison, metric);
        let absorbed = ranges.last_mut().is_some_and(|range| range.lead.absorb(&lead));
        match ranges.last_mut().filter(|_| absorbed) {
            Some(range) => range.last = place,
            None => ranges.push(LeadRange { lead, first: place, last: place }),
        }
    }
    let told = ranges.iter().filter_map(|LeadRange { lead, first, last }| {
        let [from, to] = [first, last].map(|&place| factor.phrase(steps[place].row()));
        let place = if ranges.len() == 1 { "throughout".to_owned() } else { span(&from, &to) };
        Some(format!("{} ({place})", lead.in_words()?))
    });
    let told: Vec<String> = told.collect();
    (1..=MOST_RANGES).contains(&told.len()).then(|| told.join("; ") + ".")
}

/// How the figure of a lone algorithm moves from the first step to the last.
pub(super) fn trend(steps: &[&Comparison], factor: Factor, metric: Metric) -> Option<String> {
    let candidates = steps.iter().map(|comparison| &comparison.candidates[0]);
    let mut measured =
        candidates.filter(|e| e.summary.is_comparable() && e.summary.get(metric).is_some());
    let ends = [measured.next()?, measured.next_back()?];
    let [from, to] =
        ends.map(|e| format!("{} ({})", figure(e, metric), factor.phrase(&e.summary.row)));
    Some(format!("{} goes from {from} to {to}.", ends[0].name))
}

/// Two phrases as a range that says their common words once: "4 to 8 nodes".
fn span(from: &str, to: &str) -> String {
    match (from.rsplit_once(' '), to.rsplit_once(' ')) {
        _ if from == to => from.to_owned(),
        (Some((opening, _)), Some((same, end))) if opening == same => format!("{from} to {end}"),
        (Some((start, closing)), Some((_, same))) if closing == same => format!("{start} to {to}"),
        _ => format!("{from} to {to}"),
    }
}
