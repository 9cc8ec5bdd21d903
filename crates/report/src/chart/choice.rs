//! Chooses the charts of one sweep, and what goes into each.

use indexmap::IndexSet;
use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::{Engine, Metric, SettingRow};

use super::canvas::Canvas;
use super::rows::{Panel, Row};
use super::{Draft, Outline, Section, bars, details, lines, map};
use crate::Summary;
use crate::baseline::JUDGED;
use crate::contest::{Contest, Entrant, Outcome, Sweep, group_by, sampled};
use crate::course::{Course, Strand};
use crate::factor::{self, Factor};
use crate::picture::Picture;
use crate::reliance::Reliance;
use mutexlab_text::figure::capitalized;

const PANELS_A_CHART: usize = 6;
/// The most panels that a metric gets along the longest course, or as bars.
const MOST_PANELS: usize = 2 * PANELS_A_CHART;
/// The most panels that any other view gets.
const FEW_PANELS: usize = 4;

const WITH_FAULTS: [Metric; 5] = [
    Metric::Recovery,
    Metric::Availability,
    Metric::Throughput,
    Metric::WaitP99,
    Metric::MessagesPerEntry,
];
const MAPPED: [Metric; 4] =
    [Metric::MessagesPerEntry, Metric::WaitMean, Metric::WaitP99, Metric::Throughput];

pub(super) fn drafts<'s>(sweep: &'s Sweep, courses: &'s [Course]) -> Vec<Draft<'s>> {
    let has_faults = sweep.contests.iter().any(|contest| !contest.row().faults.is_empty());
    let metrics = if has_faults { &WITH_FAULTS[..] } else { &JUDGED[..] };
    let mut drafts = Vec::new();
    for (rank, course) in courses.iter().enumerate() {
        drafts.extend(
            metrics.iter().flat_map(|&it| explained(sweep, it, line_charts(course, rank, it))),
        );
    }
    let off_course = |contest: &&Contest| courses.iter().all(|course| !course.covers(contest));
    let bar_panels = panels(sweep, sweep.contests.iter().filter(off_course));
    drafts.extend(metrics.iter().flat_map(|&it| explained(sweep, it, bar_charts(&bar_panels, it))));
    drafts.extend(MAPPED.into_iter().filter_map(|metric| map_chart(sweep, metric)));
    drafts.extend(detail_charts(sweep));
    drafts
}

/// Has charts of recovery times say what those rest on.
fn explained<'s>(sweep: &Sweep, metric: Metric, mut drafts: Vec<Draft<'s>>) -> Vec<Draft<'s>> {
    if metric == Metric::Recovery {
        let recovering =
            sweep.contests.iter().flat_map(|it| it.recovering().into_values().flatten());
        let mut by_reliance =
            group_by(recovering, |entrant| Reliance::of(entrant.summary).to_string());
        by_reliance.shift_remove("");
        let note = |(reliance, entrants): (String, Vec<&Entrant>)| {
            let names: IndexSet<_> = entrants.iter().map(|entrant| &entrant.name).collect();
            format!(" {}: {}.", capitalized(&reliance), in_words(names))
        };
        let notes: String = by_reliance.into_iter().map(note).collect();
        drafts.iter_mut().for_each(|draft| draft.caveat += &notes);
    }
    drafts
}

fn line_charts<'s>(course: &'s Course, rank: usize, metric: Metric) -> Vec<Draft<'s>> {
    let has_figure =
        |strand: &&Strand| lines::summaries(strand).any(|s| bars::figure(s, metric).is_some());
    let strands =
        course.strands.iter().filter(has_figure).map(|strand| lines::trimmed(strand, metric));
    let strands = engines_together(strands, |strand| strand.row(), course.axis.factor);
    let against = course.axis.title.split(" (").next().unwrap_or_default().to_lowercase();
    let outline = Outline::new(
        Section::Figures,
        format!("{}-by-{}", file_name(metric), course.axis.name),
        format!("{} against {against}", metric.title()),
    );
    let most = if rank == 0 { MOST_PANELS } else { FEW_PANELS };
    let outline = Outline { rank: 2 * rank, ..outline };
    pages(outline, strands, most, move |canvas, page| {
        lines::draw(canvas, page, course.axis, metric)
    })
}

fn bar_charts<'s>(panels: &[Panel<'s>], metric: Metric) -> Vec<Draft<'s>> {
    let panels = having(panels, |summary| bars::figure(summary, metric).is_some());
    let outline = Outline::new(Section::Figures, file_name(metric), metric.title().to_owned());
    pages(outline, panels, MOST_PANELS, move |canvas, page| bars::draw(canvas, page, metric))
}

fn map_chart<'s>(sweep: &'s Sweep, metric: Metric) -> Option<Draft<'s>> {
    let axes = [Factor::Nodes, Factor::Load];
    let others: Vec<_> = sweep.varying.iter().copied().filter(|f| !axes.contains(f)).collect();
    if others.len() + axes.len() != sweep.varying.len() {
        return None;
    }
    let decided =
        |c: &&Contest| matches!(c.outcome(metric), Outcome::Winner { .. } | Outcome::Tie(_));
    let mut territories =
        group_by(&sweep.contests, |c| capitalized(&factor::describe(&others, c.row())));
    territories.retain(|_, contests| contests.iter().any(decided));
    let title = format!("The best algorithm by {}", metric.title().to_lowercase());
    let outline = Outline {
        rank: 1,
        ..Outline::new(Section::Map, format!("best-{}", file_name(metric)), title)
    };
    pages(outline, Vec::from_iter(territories), 2, move |canvas, page| {
        map::draw(canvas, page, metric)
    })
    .pop()
}

fn detail_charts<'s>(sweep: &'s Sweep) -> Vec<Draft<'s>> {
    let outline = |section, name: &str, title: &str| Outline {
        rank: 1,
        ..Outline::new(section, name.into(), title.into())
    };
    // Of many sizes of cluster, the middle one is the most telling.
    let sizes = group_by(&sweep.contests, |contest| contest.row().nodes);
    let typical = match sizes.len() {
        count if sweep.contests.len() > FEW_PANELS && count > 1 => sizes[count / 2].clone(),
        _ => sweep.contests.iter().collect(),
    };
    let typical = panels(sweep, typical.into_iter());
    // Threads send the same messages as the simulator, which has more entries to show them by.
    let simulated = having(&typical, |summary| summary.row.engine == Engine::Sim);
    let counted = if simulated.is_empty() { &typical } else { &simulated };
    let waits = having(&typical, |summary| summary.sound() && !summary.details.waits_ms.is_empty());
    let kinds = having(counted, |summary| summary.sound() && !summary.details.kinds.is_empty());
    let timelines =
        having(&panels(sweep, sweep.contests.iter()), |s| !s.details.timeline.is_empty());

    let of_waits = outline(Section::Waits, "waits", "Distribution of waits");
    let of_kinds = outline(Section::Kinds, "message-kinds", "Messages by kind");
    let of_time = outline(Section::Timeline, "timeline", "Throughput over time");
    let mut drafts = pages(of_waits, waits, FEW_PANELS, details::waits);
    drafts.extend(pages(of_kinds, kinds, 2, details::kinds));
    drafts.extend(pages(of_time, timelines, MOST_PANELS, details::timeline));
    drafts
}

/// Makes charts like `outline` of at most `most` of the `panels`.
fn pages<'s, P: Clone + Send + Sync + 's>(
    outline: Outline,
    panels: Vec<P>,
    most: usize,
    draw: impl Fn(Canvas, &[P]) -> Picture + Copy + Send + Sync + 's,
) -> Vec<Draft<'s>> {
    let caveat = match panels.len() {
        all if all > most => {
            format!("{most} of {all} panels are drawn; the CSV files have every setting.")
        }
        _ => String::new(),
    };
    let panels = sampled(panels, most);
    let page = |(place, panels): (usize, &[P])| {
        let (number, panels) = (place + 1, panels.to_vec());
        let mut outline = Outline { rank: outline.rank + 3 * place, ..outline.clone() };
        if place > 0 {
            outline.name += &format!("-{number}");
            outline.title += &format!(", part {number}");
        }
        Draft {
            outline,
            caveat: caveat.clone(),
            draw: Box::new(move |canvas| draw(canvas, &panels)),
        }
    };
    panels.chunks(PANELS_A_CHART).enumerate().map(page).collect()
}

/// A panel for each contest or, for a lone algorithm, one with a row for each.
fn panels<'s>(sweep: &'s Sweep, contests: impl Iterator<Item = &'s Contest<'s>>) -> Vec<Panel<'s>> {
    let contests = engines_together(contests, |contest| contest.row(), Factor::Engine);
    let conditions = |row: &SettingRow| factor::describe(&sweep.varying, row);
    let row = |name: String, entrant: &'s Entrant| Row {
        name,
        series: &entrant.name,
        summary: entrant.summary,
    };
    if sweep.is_lone() && contests.len() > 1 {
        let entrants = contests.iter().flat_map(|contest| &contest.entrants);
        let rows: Vec<_> =
            entrants.map(|entrant| row(conditions(&entrant.summary.row), entrant)).collect();
        let panel =
            |rows: &[Row<'s>]| Panel { title: rows[0].series.to_owned(), rows: rows.to_vec() };
        return rows.chunks(24).map(panel).collect();
    }
    let panel = |contest: &'s Contest| Panel {
        title: capitalized(&conditions(contest.row())),
        rows: contest.entrants.iter().map(|entrant| row(entrant.name.clone(), entrant)).collect(),
    };
    contests.into_iter().map(panel).collect()
}

fn having<'s>(panels: &[Panel<'s>], test: impl Fn(&Summary) -> bool) -> Vec<Panel<'s>> {
    panels.iter().filter(|panel| panel.summaries().any(&test)).cloned().collect()
}

/// Puts what differs only in engine, or in `ignored`, side by side.
fn engines_together<'r, T>(
    items: impl Iterator<Item = T>,
    row: impl Fn(&T) -> &'r SettingRow,
    ignored: Factor,
) -> Vec<T> {
    let key = |item: &T| factor::key(&Factor::all_but(&[Factor::Engine, ignored]), row(item));
    group_by(items, key).into_values().flatten().collect()
}

fn file_name(metric: Metric) -> String {
    let column = metric.column().trim_end_matches("_ms").trim_end_matches("_per_s");
    column.trim_end_matches("_mean").replace('_', "-")
}
