//! Finds each label a place where it touches no other, and crosses as few lines as it can.

use super::arrows::Arrow;
use super::geometry::{Area, Point, point, text_width};
use super::lanes::Mark;

pub(super) const LABEL_FONT: f64 = 10.5;
const LABEL_HEIGHT: f64 = 11.0;
/// What it costs a label to lie across a line. The other costs are in proportion to this.
const CROSSING: f64 = 1.0;
const SHORTER_WORDING: f64 = 2.5;
const UNDER_THE_ARROW: f64 = 0.15;
/// How many places are tried along each side of an arrow.
const STOPS: u32 = 24;

#[derive(Clone, Debug)]
pub(super) struct Label {
    pub text: String,
    pub area: Area,
}

/// The room left in a diagram.
pub(super) struct Room {
    width: f64,
    /// What no label may touch: bars, marks, and the labels placed so far.
    solids: Vec<Area>,
    /// What a label may cross if it must.
    lines: Vec<Area>,
}

impl Room {
    pub fn new(width: f64, solids: Vec<Area>, lines: Vec<Area>) -> Self {
        Self { width, solids, lines }
    }

    /// Sets `text` level, above or below `mark`.
    pub fn caption(&mut self, mark: &Mark, text: &str) -> Option<Label> {
        let mut candidates = Vec::new();
        let half = text_width(text, LABEL_FONT) / 2.0;
        for (row, dy) in [-15.0, 16.0, -27.0, 28.0].into_iter().enumerate() {
            for (dx, off_centre) in [(0.0, 0.0), (half - 4.0, 0.5), (4.0 - half, 0.6)] {
                let label = label(text, mark.at + point(dx, dy), Point::RIGHT);
                candidates.push((0.4 * row as f64 + off_centre, label));
            }
        }
        let around =
            Area::stroke(mark.at - point(0.0, 40.0), mark.at + point(0.0, 40.0), 4.0 * half);
        self.take_best(candidates, &around)
    }

    /// Sets one of `wordings`, best first, along `arrow`.
    pub fn along(&mut self, arrow: &Arrow, wordings: &[String]) -> Option<Label> {
        let line = Area::stroke(arrow.start, arrow.end, 4.0 * LABEL_HEIGHT);
        let mut candidates = Vec::new();
        for (rank, text) in wordings.iter().enumerate() {
            let slack = line.length - text_width(text, LABEL_FONT) - 10.0;
            for stop in (0..=STOPS).filter(|_| slack >= 0.0) {
                let off_centre = f64::from(stop) / f64::from(STOPS) - 0.5;
                for (side, cost) in [(1.0, 0.0), (-1.0, UNDER_THE_ARROW)] {
                    let beside = line.along.turned() * (side * (LABEL_HEIGHT / 2.0 + 1.5));
                    let centre = line.centre + line.along * (slack * off_centre) + beside;
                    let cost = cost + SHORTER_WORDING * rank as f64 + off_centre.abs() / 2.0;
                    candidates.push((cost, label(text, centre, line.along)));
                }
            }
        }
        self.take_best(candidates, &line)
    }

    /// Takes the cheapest free one of `candidates`, which all lie within `around`.
    fn take_best(&mut self, candidates: Vec<(f64, Label)>, around: &Area) -> Option<Label> {
        let near = |areas: &[Area]| -> Vec<Area> {
            areas.iter().copied().filter(|area| area.overlaps(around)).collect()
        };
        let (solids, lines) = (near(&self.solids), near(&self.lines));
        let is_free = |area: &Area| {
            let reach = area.reach(Point::RIGHT);
            (reach..=self.width - reach).contains(&area.centre.x)
                && !solids.iter().any(|solid| solid.overlaps(area))
        };
        let crossings = |area| lines.iter().filter(|line| line.overlaps(&area)).count() as f64;
        let (_, best) = candidates
            .into_iter()
            .filter(|(_, label)| is_free(&label.area))
            .map(|(cost, label)| (cost + CROSSING * crossings(label.area), label))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.solids.push(best.area);
        Some(best)
    }
}

fn label(text: &str, centre: Point, along: Point) -> Label {
    let length = text_width(text, LABEL_FONT) + 2.0;
    Label { text: text.to_owned(), area: Area { centre, along, length, thickness: LABEL_HEIGHT } }
}
