//! The lanes and all that is on them, shared by the figure and the page.
//!
//! Whatever belongs to one step carries that step's index, by which the page dims the future.

use maud::{Markup, html};

use super::shapes::{self, INK, MUTED, RED, RULE};
use crate::geometry::{point, px};
use crate::lanes::{Shape, lane_y};
use crate::scene::Scene;
use crate::story;
use crate::timeline::TICK_FONT;
use mutexlab_text::figure::printable;

pub const NAMES_WIDTH: f64 = 62.0;

/// The column of names to the left of the plot.
pub fn names(scene: &Scene) -> Markup {
    let x = NAMES_WIDTH - 8.0;
    html! {
        g text-anchor="end" {
            @for node in scene.nodes() {
                text x=(x) y=(lane_y(node) + 4.0) font-size="12" font-weight="bold" fill=(INK) {
                    (story::name(scene.trace, node))
                }
            }
            text x=(x) y=(scene.axis_y() + 16.0) font-size=(TICK_FONT) fill=(MUTED) {
                @if scene.timeline.timed { "time" } @else { "step" }
            }
        }
    }
}

pub fn plot(scene: &Scene) -> Markup {
    html! {
        (axis(scene))
        @for y in scene.nodes().map(lane_y) {
            (shapes::line(point(0.0, y), point(scene.right, y), RULE, 1.2, None))
        }
        g.bars {
            @for bar in &scene.bars {
                (shapes::bar(bar.condition, scene.ends(bar), lane_y(bar.node)))
            }
        }
        (violation(scene))
        (arrows(scene))
        (marks(scene))
        @for (arrow, label) in scene.arrows.iter().zip(&scene.labels) {
            @if let Some(label) = label {
                g data-step=(arrow.journey.sent) { (shapes::label(label, arrow.colour)) }
            }
        }
    }
}

fn axis(scene: &Scene) -> Markup {
    let y = scene.axis_y();
    html! {
        @for tick in &scene.timeline.ticks {
            (shapes::line(point(tick.x, 14.0), point(tick.x, y), "#eef0f4", 1.0, None))
            (shapes::line(point(tick.x, y), point(tick.x, y + 4.0), RULE, 1.0, None))
            text x=(px(tick.x)) y=(y + 16.0) text-anchor="middle" font-size=(TICK_FONT) fill=(MUTED) {
                (tick.text)
            }
        }
        (shapes::line(point(0.0, y), point(scene.right, y), RULE, 0.8, None))
        @for &x in &scene.timeline.breaks { (shapes::axis_break(point(x, y))) }
    }
}

fn arrows(scene: &Scene) -> Markup {
    let name = |node| story::name(scene.trace, node);
    html! {
        @for (arrow, message) in scene.arrows.iter().zip(&scene.trace.messages) {
            g.message data-step=(arrow.journey.sent) {
                title { (printable(&message.text)) ", " (name(message.from)) " to " (name(message.to)) }
                (shapes::arrow(arrow.start, arrow.end, arrow.colour, arrow.journey.fate))
            }
        }
    }
}

fn marks(scene: &Scene) -> Markup {
    html! {
        @for (mark, caption) in scene.marks.iter().zip(&scene.captions) {
            g.mark data-step=(mark.step) {
                title { (scene.story.lines[mark.step].text) }
                (shapes::mark(mark.shape, mark.at))
                @if let Some(caption) = caption {
                    (shapes::label(caption, if mark.shape == Shape::Cross { RED } else { INK }))
                }
            }
        }
    }
}

/// A frame round each overlap, and the verdict at the end of the lane of each node at fault.
fn violation(scene: &Scene) -> Markup {
    let last_step = scene.trace.steps.len().saturating_sub(1);
    html! {
        @for (first, second) in scene.overlaps() {
            @let (one, other) = (lane_y(first.node), lane_y(second.node));
            @let (left, right) = (scene.x(second.steps.start), scene.ends(first).1.min(scene.ends(second).1));
            g data-step=(second.steps.start) {
                (shapes::overlap(
                    point(left.min(right - 3.0), one.min(other) - 11.0),
                    point(right, one.max(other) + 11.0),
                ))
            }
        }
        @if let Some(finding) = &scene.trace.finding {
            @for y in finding.nodes.iter().copied().map(lane_y) {
                g.finding data-step=(last_step) {
                    rect x=(px(scene.right + 6.0)) y=(y - 9.0) width="54" height="18" rx="9" fill=(RED) {}
                    text x=(px(scene.right + 33.0)) y=(y + 3.7) text-anchor="middle" font-size="11"
                        font-weight="bold" fill="#fff" { (finding.verdict) }
                }
            }
        }
    }
}
