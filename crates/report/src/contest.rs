//! Which settings are compared with each other, and when one of them has won.

use std::collections::HashSet;
use std::hash::Hash;

use indexmap::IndexMap;
use mutexlab_harness::rows::{Metric, SettingRow};

use crate::factor::{self, Factor};
use crate::reliance::Reliance;
use crate::{Estimate, Results, Summary};
use mutexlab_text::figure::capitalized;

/// The smallest difference that counts, as a share of the larger figure. The start and end of a run
/// shift figures by less than this in the same way every time, which no interval can reveal.
pub(crate) const MARGIN: f64 = 0.005;

/// A setting under the name that tables and charts give it.
#[derive(Clone, Debug)]
pub(crate) struct Entrant<'a> {
    /// Its label, and where its server stands if that was swept.
    pub name: String,
    pub summary: &'a Summary,
}

/// The algorithms that met the same conditions.
#[derive(Debug)]
pub(crate) struct Contest<'a> {
    /// Never empty.
    pub entrants: Vec<Entrant<'a>>,
}

/// The settings of one named sweep.
#[derive(Debug)]
pub(crate) struct Sweep<'a> {
    pub name: &'a str,
    /// What tells its contests apart.
    pub varying: Vec<Factor>,
    /// Never empty.
    pub contests: Vec<Contest<'a>>,
}

/// Who is best in one metric.
#[derive(Debug)]
pub(crate) enum Outcome<'c, 'a> {
    /// Significantly better than every other.
    Winner { best: &'c Entrant<'a>, next: &'c Entrant<'a> },
    /// The best, then those that cannot be told from it.
    Tie(Vec<&'c Entrant<'a>>),
    /// The best of single runs, which say nothing of chance.
    TooFewRuns(&'c Entrant<'a>),
    /// Fewer than two settings are sound and have the figure.
    NoContest,
}

/// Groups `items` by a key, in the order in which the keys first appear.
pub(crate) fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> IndexMap<K, Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>> = IndexMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}

/// At most `most` of `items`, evenly spaced from the first to the last.
pub(crate) fn sampled<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let count = items.len();
    let wanted = |place: usize| (0..most).any(|step| step * (count - 1) / (most - 1) == place);
    let kept = items.into_iter().enumerate().filter(|&(place, _)| count <= most || wanted(place));
    kept.map(|(_, item)| item).collect()
}

impl Results {
    pub(crate) fn sweeps(&self) -> Vec<Sweep<'_>> {
        let sweeps = group_by(&self.summaries, |&summary| summary.row.sweep.as_str());
        sweeps.into_iter().map(|(name, summaries)| Sweep::new(name, &summaries)).collect()
    }
}

impl<'a> Sweep<'a> {
    fn new(name: &'a str, summaries: &[&'a Summary]) -> Self {
        let varying = varying(&summaries.iter().map(|summary| &summary.row).collect::<Vec<_>>());
        let placed = summaries.iter().filter_map(|summary| server_place(summary));
        let server_moves = placed.collect::<HashSet<_>>().len() > 1;
        let entrant = |&summary: &&'a Summary| {
            let label = &summary.row.label;
            let name = match server_place(summary) {
                Some(region) if server_moves => format!("{label} @ {region}"),
                _ => label.clone(),
            };
            Entrant { name, summary }
        };
        let groups = group_by(summaries, |summary| factor::key(&varying, &summary.row));
        let contests = groups.into_values().map(|group| {
            // An algorithm without a server runs the same wherever the server would stand.
            let mut seen = HashSet::new();
            let by_label = group_by(group, |summary| &summary.row.label);
            let mut entrants: Vec<Entrant> =
                by_label.into_values().flatten().map(entrant).collect();
            entrants.retain(|e| seen.insert((e.name.clone(), &e.summary.row.algorithm)));
            Contest { entrants }
        });
        Self { name, contests: contests.collect(), varying }
    }

    pub fn entrants(&self) -> impl Iterator<Item = &Entrant<'a>> {
        self.contests.iter().flat_map(|contest| &contest.entrants)
    }

    /// Whether it has one algorithm only.
    pub fn is_lone(&self) -> bool {
        self.entrants().all(|entrant| entrant.name == self.contests[0].entrants[0].name)
    }

    /// Its name, and what all its settings share.
    pub fn caption(&self) -> String {
        match self.name {
            "" => capitalized(&self.constants()),
            name => format!("{name}: {}", self.constants()),
        }
    }

    fn constants(&self) -> String {
        let row = self.contests[0].row();
        let shared = |factor: &Factor| {
            let value = factor.spelled(row);
            self.contests.iter().all(|contest| factor.spelled(contest.row()) == value)
        };
        let worth_saying = |factor: &Factor| match factor {
            _ if factor.is_length() => false,
            // The matrix sets the delays.
            Factor::Latency if Factor::Regions.in_use(row) => false,
            _ => factor.in_use(row),
        };
        let factors: Vec<_> = Factor::ALL.into_iter().filter(worth_saying).filter(shared).collect();
        factor::describe(&factors, row)
    }
}

/// Where the setting's dedicated server stands, unless it is known to have none.
pub(crate) fn server_place(summary: &Summary) -> Option<&str> {
    let processes = summary.details.nodes.len();
    let has_none = (1..=summary.row.nodes).contains(&processes);
    Some(summary.row.server_region.as_str()).filter(|region| !region.is_empty() && !has_none)
}

/// The factors that differ between `rows`, less those that merely follow from the others.
pub(crate) fn varying(rows: &[&SettingRow]) -> Vec<Factor> {
    let mut found = Vec::new();
    let groups = |factors: &[Factor]| {
        let keys = rows.iter().map(|row| (&row.label, factor::key(factors, row)));
        keys.collect::<HashSet<_>>().len()
    };
    for factor in Factor::ALL {
        let values: HashSet<String> = rows.iter().map(|row| factor.spelled(row)).collect();
        let adds_nothing = || groups(&[&found[..], &[factor]].concat()) == groups(&found);
        if values.len() > 1 && !(factor.is_derived() && adds_nothing()) {
            found.push(factor);
        }
    }
    found
}

/// Whether more of `metric` is better.
pub(crate) fn more_is_better(metric: Metric) -> bool {
    matches!(metric, Metric::Throughput | Metric::Fairness | Metric::Availability)
}

/// Whether a paired `difference` between figures of size `a` and `b` is real, and large enough.
pub(crate) fn significant(difference: Estimate, a: f64, b: f64) -> bool {
    difference.excludes_zero() && difference.value.abs() > MARGIN * a.abs().max(b.abs())
}

impl<'a> Contest<'a> {
    /// The conditions, as the first entrant met them.
    pub fn row(&self) -> &'a SettingRow {
        &self.entrants[0].summary.row
    }

    pub fn outcome(&self, metric: Metric) -> Outcome<'_, 'a> {
        // Every time under a fault holds the outage, and so whatever the recovery rests on.
        if metric != Metric::MessagesPerEntry && self.recovering().len() > 1 {
            return Outcome::NoContest;
        }
        outcome(self.entrants.iter(), metric)
    }

    /// The sound entrants that have a recovery time, by what it rests on.
    pub fn recovering(&self) -> IndexMap<&'static str, Vec<&Entrant<'a>>> {
        let recovers =
            |e: &&Entrant| e.summary.sound() && e.summary.get(Metric::Recovery).is_some();
        group_by(self.entrants.iter().filter(recovers), |e| Reliance::of(e.summary).class())
    }
}

/// Who among `entrants` is best in `metric`. A setting that is not sound takes no part.
pub(crate) fn outcome<'c, 'a>(
    entrants: impl Iterator<Item = &'c Entrant<'a>>,
    metric: Metric,
) -> Outcome<'c, 'a> {
    let sign = if more_is_better(metric) { -1.0 } else { 1.0 };
    let sound = entrants.filter(|entrant| entrant.summary.sound());
    let mut ranked: Vec<_> = sound.filter_map(|e| Some((e, e.summary.value(metric)?))).collect();
    ranked.sort_by(|(_, a), (_, b)| (sign * a).total_cmp(&(sign * b)));
    let [(best, best_value), (next, _), ..] = ranked[..] else { return Outcome::NoContest };
    if best.summary.is_dictated(metric) {
        return Outcome::Tie(ranked.into_iter().map(|(entrant, _)| entrant).collect());
    }
    let mut level = vec![best];
    for &(rival, value) in &ranked[1..] {
        let differences = rival.summary.paired_differences(best.summary, metric);
        let Some(lead) = Estimate::mean(&differences).filter(|lead| lead.ci95.is_some()) else {
            return Outcome::TooFewRuns(best);
        };
        if !(sign * lead.value > 0.0 && significant(lead, value, best_value)) {
            level.push(rival);
        }
    }
    if level.len() == 1 { Outcome::Winner { best, next } } else { Outcome::Tie(level) }
}
