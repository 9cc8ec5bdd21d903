//! Chooses the charts of one sweep, and what goes into each.

use indexmap::IndexSet;
use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::{Engine, Metric};
use mutexlab_results::factor::{self, Factor};
use mutexlab_results::{
    Candidate, Comparison, FaultDetection, JUDGED, Outcome, SettingRow, Summary, Sweep, group_by,
};
use mutexlab_text::figure::capitalized;

use super::canvas::Canvas;
use super::draft::{Draft, Outline, Section};
use super::rows::{Panel, PanelRow};
use super::{bars, details, lines, map};
use crate::axis::{AxisView, CrossSection};
use crate::picture::Picture;
use crate::sample::sampled;

const PANELS_A_CHART: usize = 6;
/// The most panels that a metric gets along the longest view, or as bars.
const MOST_PANELS: usize = 2 * PANELS_A_CHART;
/// The most panels that any other kind of chart gets.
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

pub(super) fn drafts<'s>(sweep: &'s Sweep, views: &'s [AxisView]) -> Vec<Draft<'s>> {
    let has_faults = sweep.comparisons.iter().any(|comparison| !comparison.row().faults.is_empty());
    let metrics = if has_faults { &WITH_FAULTS[..] } else { &JUDGED[..] };
    let mut drafts = Vec::new();
    for (rank, view) in views.iter().enumerate() {
        drafts.extend(
            metrics.iter().flat_map(|&it| explained(sweep, it, line_charts(view, rank, it))),
        );
    }
    let off_axis = |comparison: &&Comparison| views.iter().all(|view| !view.covers(comparison));
    let bar_panels = panels(sweep, sweep.comparisons.iter().filter(off_axis));
    drafts.extend(metrics.iter().flat_map(|&it| explained(sweep, it, bar_charts(&bar_panels, it))));
    drafts.extend(MAPPED.into_iter().filter_map(|metric| map_chart(sweep, metric)));
    drafts.extend(detail_charts(sweep));
    drafts
}

/// Has charts of recovery times say what those rest on.
fn explained<'s>(sweep: &Sweep, metric: Metric, mut drafts: Vec<Draft<'s>>) -> Vec<Draft<'s>> {
    if metric == Metric::Recovery {
        let recovering =
            sweep.comparisons.iter().flat_map(|it| it.recovering().into_values().flatten());
        let mut by_detection =
            group_by(recovering, |candidate| FaultDetection::of(candidate.summary).to_string());
        by_detection.shift_remove("");
        let note = |(detection, candidates): (String, Vec<&Candidate>)| {
            let names: IndexSet<_> = candidates.iter().map(|candidate| &candidate.name).collect();
            format!(" {}: {}.", capitalized(&detection), in_words(names))
        };
        let notes: String = by_detection.into_iter().map(note).collect();
        drafts.iter_mut().for_each(|draft| draft.caveat += &notes);
    }
    drafts
}

fn line_charts<'s>(view: &'s AxisView, rank: usize, metric: Metric) -> Vec<Draft<'s>> {
    let has_figure = |cross_section: &&CrossSection| {
        lines::summaries(cross_section).any(|s| bars::figure(s, metric).is_some())
    };
    let cross_sections = view
        .cross_sections
        .iter()
        .filter(has_figure)
        .map(|cross_section| lines::trimmed(cross_section, metric));
    let cross_sections =
        engines_together(cross_sections, |cross_section| cross_section.row(), view.axis.factor);
    let against = view.axis.title.split(" (").next().unwrap_or_default().to_lowercase();
    let outline = Outline::new(
        Section::Figures,
        format!("{}-by-{}", file_name(metric), view.axis.name),
        format!("{} against {against}", metric.title()),
    );
    let most = if rank == 0 { MOST_PANELS } else { FEW_PANELS };
    let outline = Outline { rank: 2 * rank, ..outline };
    pages(outline, cross_sections, most, move |canvas, page| {
        lines::draw(canvas, page, view.axis, metric)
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
        |c: &&Comparison| matches!(c.outcome(metric), Outcome::Winner { .. } | Outcome::Tie(_));
    let mut panels =
        group_by(&sweep.comparisons, |c| capitalized(&factor::describe(&others, c.row())));
    panels.retain(|_, comparisons| comparisons.iter().any(decided));
    let title = format!("The best algorithm by {}", metric.title().to_lowercase());
    let outline = Outline {
        rank: 1,
        ..Outline::new(Section::Map, format!("best-{}", file_name(metric)), title)
    };
    pages(outline, Vec::from_iter(panels), 2, move |canvas, page| map::draw(canvas, page, metric))
        .pop()
}

fn detail_charts<'s>(sweep: &'s Sweep) -> Vec<Draft<'s>> {
    let outline = |section, name: &str, title: &str| Outline {
        rank: 1,
        ..Outline::new(section, name.into(), title.into())
    };
    // Of many sizes of cluster, the middle one is the most telling.
    let sizes = group_by(&sweep.comparisons, |comparison| comparison.row().nodes);
    let typical = match sizes.len() {
        count if sweep.comparisons.len() > FEW_PANELS && count > 1 => sizes[count / 2].clone(),
        _ => sweep.comparisons.iter().collect(),
    };
    let typical = panels(sweep, typical.into_iter());
    // Threads send the same messages as the simulator, which has more entries to show them by.
    let simulated = having(&typical, |summary| summary.row.engine == Engine::Sim);
    let counted = if simulated.is_empty() { &typical } else { &simulated };
    let waits =
        having(&typical, |summary| summary.is_comparable() && !summary.details.waits_ms.is_empty());
    let kinds =
        having(counted, |summary| summary.is_comparable() && !summary.details.kinds.is_empty());
    let timelines =
        having(&panels(sweep, sweep.comparisons.iter()), |s| !s.details.timeline.is_empty());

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

/// A panel for each comparison or, for a lone algorithm, one with a row for each.
fn panels<'s>(
    sweep: &'s Sweep,
    comparisons: impl Iterator<Item = &'s Comparison<'s>>,
) -> Vec<Panel<'s>> {
    let comparisons = engines_together(comparisons, |comparison| comparison.row(), Factor::Engine);
    let conditions = |row: &SettingRow| factor::describe(&sweep.varying, row);
    let row = |name: String, candidate: &'s Candidate| PanelRow {
        name,
        series: &candidate.name,
        summary: candidate.summary,
    };
    if sweep.is_lone() && comparisons.len() > 1 {
        let candidates = comparisons.iter().flat_map(|comparison| &comparison.candidates);
        let rows: Vec<_> = candidates
            .map(|candidate| row(conditions(&candidate.summary.row), candidate))
            .collect();
        let panel =
            |rows: &[PanelRow<'s>]| Panel { title: rows[0].series.to_owned(), rows: rows.to_vec() };
        return rows.chunks(24).map(panel).collect();
    }
    let panel = |comparison: &'s Comparison| Panel {
        title: capitalized(&conditions(comparison.row())),
        rows: comparison
            .candidates
            .iter()
            .map(|candidate| row(candidate.name.clone(), candidate))
            .collect(),
    };
    comparisons.into_iter().map(panel).collect()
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
