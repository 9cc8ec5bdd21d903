//! Who is best in each metric: in one setting, along a sweep, or as a count of wins.

use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::Metric;

use super::{Point, Topic, figure, names, stretches};
use crate::contest::{Contest, Outcome, Sweep, group_by};
use crate::course::Strand;
use crate::factor::{self, Factor};
use mutexlab_text::figure::{capitalized, counted};

/// With more groups of settings than this, wins are only counted.
const MOST_TOPICS: usize = 6;

/// What stands between those who tie and their figure.
const AT_ABOUT: &str = ", at about ";

const SUBJECTS: [(Metric, &str); 5] = [
    (Metric::MessagesPerEntry, "Fewest messages per entry"),
    (Metric::SyncDelayMean, "Shortest synchronization delay"),
    (Metric::WaitMean, "Shortest mean wait"),
    (Metric::WaitP99, "Shortest p99 wait"),
    (Metric::Throughput, "Highest throughput"),
];

pub(super) fn topics(sweep: &Sweep) -> Vec<Topic> {
    let healthy = |contest: &Contest| contest.row().faults.is_empty();
    let courses = sweep.courses();
    let course = courses.first();
    let mut strands: Vec<&Strand> = course.iter().flat_map(|course| &course.strands).collect();
    strands.retain(|strand| healthy(strand.stops[0].1));
    let mut contests: Vec<&Contest> = sweep.contests.iter().filter(|c| healthy(c)).collect();
    let off_course = |contest: &&Contest| course.is_none_or(|course| !course.covers(contest));
    if strands.len() + contests.iter().copied().filter(off_course).count() > MOST_TOPICS {
        return vec![topic(String::new(), &contests, |metric| tally(&contests, metric))];
    }
    contests.retain(off_course);
    let along_strands = course.iter().flat_map(|course| {
        strands.iter().map(|strand| {
            let stops: Vec<&Contest> = strand.stops.iter().map(|&(_, contest)| contest).collect();
            topic(strand.conditions.clone(), &stops, |metric| {
                along(&stops, course.axis.factor, metric)
            })
        })
    });
    let singly = contests.iter().map(|&contest| {
        let conditions = factor::describe(&sweep.varying, contest.row());
        topic(conditions, &[contest], |metric| single(contest, metric))
    });
    // Those that name a winner come first.
    let mut topics: Vec<Topic> = along_strands.chain(singly).collect();
    topics.sort_by_key(|topic| topic.points.len() == 1);
    topics
}

fn topic(
    conditions: String,
    contests: &[&Contest],
    text: impl Fn(Metric) -> Option<String>,
) -> Topic {
    let heading = capitalized(&conditions);
    let run_once = |contest: &&Contest| {
        contest.entrants.len() > 1 && contest.entrants.iter().all(|e| e.summary.runs.len() == 1)
    };
    if !contests.is_empty() && contests.iter().all(run_once) {
        let text = "not enough runs. One run says nothing of chance; ask for more with --runs.";
        return Topic { heading, points: vec![Point::new("No winner", text)] };
    }
    let lone = contests.iter().all(|contest| contest.entrants.len() == 1);
    let point = |(metric, subject): (Metric, &str)| {
        Some(Point::new(if lone { metric.title() } else { subject }, text(metric)?))
    };
    let mut points: Vec<Point> = SUBJECTS.into_iter().filter_map(point).collect();
    shorten_repeats(&mut points);
    Topic { heading, points }
}

/// One long list of names often holds for several metrics in a row, and is said only once.
fn shorten_repeats(points: &mut [Point]) {
    let mut last = String::new();
    for Point { text, .. } in points {
        let (who, figure) = text.rsplit_once(AT_ABOUT).unwrap_or((text, ""));
        let shorter = match figure {
            "" => "the same.".to_owned(),
            figure => format!("the same tie{AT_ABOUT}{figure}"),
        };
        if who == last && text.len() > 2 * shorter.len() {
            *text = shorter;
        } else {
            last = who.to_owned();
        }
    }
}

/// The outcome of one contest, with figures.
fn single(contest: &Contest, metric: Metric) -> Option<String> {
    let figure = |entrant| figure(entrant, metric);
    Some(match contest.outcome(metric) {
        Outcome::Winner { best, next } => {
            format!(
                "{}, at {}. Next comes {}, at {}.",
                best.name,
                figure(best),
                next.name,
                figure(next)
            )
        }
        Outcome::Tie(level) => {
            format!("a tie between {}{AT_ABOUT}{}.", names(&level, contest), figure(level[0]))
        }
        Outcome::TooFewRuns(best) => {
            format!("not enough runs to name a winner; {} led, at {}.", best.name, figure(best))
        }
        Outcome::NoContest => {
            let mut sound = contest.entrants.iter().filter(|entrant| entrant.summary.sound());
            let only = sound.find(|entrant| entrant.summary.get(metric).is_some())?;
            let alone =
                if contest.entrants.len() > 1 { "; no rival has a sound figure" } else { "" };
            format!("{}, at {}{alone}.", only.name, figure(only))
        }
    })
}

fn along(stops: &[&Contest], factor: Factor, metric: Metric) -> Option<String> {
    if stops.iter().all(|contest| contest.entrants.len() == 1) {
        return stretches::trend(stops, factor, metric);
    }
    stretches::leads(stops, factor, metric).or_else(|| tally(stops, metric))
}

/// How many of the contests each algorithm won.
fn tally(contests: &[&Contest], metric: Metric) -> Option<String> {
    let results = contests.iter().filter_map(|contest| match contest.outcome(metric) {
        Outcome::Winner { best, .. } => Some((false, format!("{} wins", best.name))),
        Outcome::Tie(_) => Some((true, "there is a tie in".to_owned())),
        Outcome::TooFewRuns(_) => Some((true, "there are not enough runs in".to_owned())),
        Outcome::NoContest => None,
    });
    let mut counts = group_by(results, Clone::clone);
    counts.sort_by(|a, a_all, b, b_all| (a.0, b_all.len()).cmp(&(b.0, a_all.len())));
    let total = counts.values().map(Vec::len).sum();
    let parts = counts.iter().map(|((_, words), all)| format!("{words} {}", all.len()));
    (total > 0).then(|| format!("of {}, {}.", counted(total, "comparison"), in_words(parts)))
}
