//! The map of the best algorithm over the number of nodes and the load.

use indexmap::IndexSet;
use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::Load;
use mutexlab_results::factor::Factor;
use mutexlab_results::{Candidate, Comparison, Outcome, SettingRow, group_by};
use mutexlab_text::figure::grouped;

use super::canvas::{Canvas, MARGIN, ROOM};
use crate::picture::{Anchor, Colour, Font, Picture, Point};
use crate::sample::sampled;

const CELL_HEIGHT: f64 = 32.0;
const MARKER_PITCH: f64 = 13.0;
const MOST_COLUMNS: usize = 16;
const MOST_ROWS: usize = 24;

/// Comparisons that differ only in nodes and load, under a title.
pub(super) type MapPanel<'s, 'a> = (String, Vec<&'s Comparison<'a>>);

pub(super) fn draw(mut canvas: Canvas, panels: &[MapPanel], metric: Metric) -> Picture {
    let (mut names, mut thinned) = (IndexSet::new(), false);
    for (title, comparisons) in panels {
        let mut nodes: Vec<usize> =
            comparisons.iter().map(|comparison| comparison.row().nodes).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let mut loads = group_by(comparisons, |comparison| Factor::Load.phrase(comparison.row()));
        loads.sort_by(|_, a, _, b| heaviness(b[0].row()).total_cmp(&heaviness(a[0].row())));
        thinned |= nodes.len() > MOST_COLUMNS || loads.len() > MOST_ROWS;
        let nodes = sampled(nodes, MOST_COLUMNS);
        let widest = loads.keys().map(|load| Font::LABEL.width(load)).fold(0.0, f64::max);
        let left = MARGIN + widest + 12.0;
        let width = (MARGIN + ROOM - left) / nodes.len() as f64;
        let middle = |column: usize| left + (column as f64 + 0.5) * width;
        canvas.panel_titles([(left, title.as_str())].into_iter(), ROOM - widest);
        for (load, comparisons) in sampled(Vec::from_iter(loads), MOST_ROWS) {
            let y = canvas.top + CELL_HEIGHT / 2.0;
            canvas.picture.text(&load, [left - 10.0, y], Font::LABEL, Anchor::End);
            for comparison in comparisons {
                let Ok(column) = nodes.binary_search(&comparison.row().nodes) else { continue };
                names.extend(cell(
                    &mut canvas,
                    [middle(column), y],
                    width,
                    &comparison.outcome(metric),
                ));
            }
            canvas.top += CELL_HEIGHT;
        }
        for (column, &count) in nodes.iter().enumerate() {
            let at = [middle(column), canvas.top + 12.0];
            canvas.picture.text(&grouped(count as f64, 0), at, Font::NOTE, Anchor::Middle);
        }
        let at = [(left + MARGIN + ROOM) / 2.0, canvas.top + 30.0];
        canvas.picture.text("Nodes", at, Font::NOTE, Anchor::Middle);
        canvas.top += 48.0;
    }
    names.sort_by_key(|name: &String| canvas.styles.of(name).series);
    canvas.legend(&names.iter().map(String::as_str).collect::<Vec<_>>(), false);
    let key = "A cell with one marker has a winner, significantly better than every other. Several \
               markers are a tie.";
    canvas.finish(&[
        (true, key),
        (thinned, "Some sizes or loads are left out; the CSV files have all."),
    ])
}

/// Orders loads from light, through long think times and then arrival rates, to saturated.
fn heaviness(row: &SettingRow) -> f64 {
    match *row.load {
        Load::Light => f64::NEG_INFINITY,
        Load::Think(_) if row.load.is_saturated() => f64::INFINITY,
        Load::Think(think) => -think.mean().millis(),
        Load::Poisson { per_second } => per_second,
    }
}

/// Draws one cell, and gives the names that are marked in it.
fn cell(canvas: &mut Canvas, [x, y]: Point, width: f64, outcome: &Outcome) -> Vec<String> {
    let tie = Colour::GRID.towards(Colour::WHITE, 0.4);
    let (marked, words, fill): (&[&Candidate], &str, Colour) = match outcome {
        Outcome::Winner { best, .. } => {
            let fill = canvas.styles.of(&best.name).colour.towards(Colour::WHITE, 0.68);
            (std::slice::from_ref(best), &best.name, fill)
        }
        Outcome::Tie(tied) => (tied, "tie", tie),
        Outcome::TooFewRuns(_) => (&[], "1 run", Colour::WHITE),
        Outcome::NothingToCompare => (&[], "–", Colour::WHITE),
    };
    let [half_width, half_height] = [width / 2.0 - 1.5, CELL_HEIGHT / 2.0 - 1.5];
    canvas.picture.rectangle(
        [x - half_width, y - half_height],
        [x + half_width, y + half_height],
        fill,
    );
    let room = width - 8.0;
    let too_many = format!("{} tie", marked.len());
    let (marked, words) = match marked.len() as f64 * MARKER_PITCH {
        needed if needed > room => (&[][..], too_many.as_str()),
        needed if needed + 4.0 + Font::LABEL.width(words) > room => (marked, ""),
        _ => (marked, words),
    };
    let markers = marked.len() as f64 * MARKER_PITCH;
    let gap = if marked.is_empty() || words.is_empty() { 0.0 } else { 4.0 };
    let left = x - (markers + gap + Font::LABEL.width(words)) / 2.0;
    let mut marked = marked.to_vec();
    marked.sort_by_key(|candidate| candidate.summary.setting);
    for (place, candidate) in marked.iter().enumerate() {
        let at = [left + (place as f64 + 0.5) * MARKER_PITCH, y];
        canvas.styles.of(&candidate.name).mark(&mut canvas.picture, &[at]);
    }
    canvas.picture.text(words, [left + markers + gap, y], Font::LABEL, Anchor::Start);
    marked.iter().map(|candidate| candidate.name.clone()).collect()
}
