//! A drawing as a list of paths and texts, so that its SVG and its PNG cannot differ.

use super::colour::Colour;
use super::font::Font;

/// Pixels from the left and from the top.
pub(crate) type Point = [f64; 2];

/// How a path is painted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Paint {
    Fill(Colour),
    /// A line of some width.
    Line(Colour, f64),
    Dashes(Colour),
}

pub(super) const DASH_WIDTH: f64 = 1.2;
pub(super) const DASH_LENGTH: f64 = 4.0;

/// Which part of a text lies at its point. Its middle height always does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, of a text that reads upwards.
    Upright,
}

#[derive(Debug)]
pub(super) enum Shape {
    Path(Vec<Point>, Paint),
    Text(String, Point, Font, Anchor),
}

/// Shapes from back to front.
#[derive(Debug, Default)]
pub(crate) struct Picture {
    pub width: f64,
    pub height: f64,
    /// The series that shapes are now added to. A page can bring one series forward.
    pub series: Option<usize>,
    pub(super) shapes: Vec<(Option<usize>, Shape)>,
}

impl Picture {
    pub fn path(&mut self, points: impl Into<Vec<Point>>, paint: Paint) {
        self.shapes.push((self.series, Shape::Path(points.into(), paint)));
    }

    /// A filled box between two corners.
    pub fn rectangle(&mut self, [left, top]: Point, [right, bottom]: Point, colour: Colour) {
        let corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
        self.path(corners, Paint::Fill(colour));
    }

    pub fn text(&mut self, text: &str, at: Point, font: Font, anchor: Anchor) {
        if !text.is_empty() {
            let text = mutexlab_text::figure::printable(text);
            self.shapes.push((self.series, Shape::Text(text, at, font, anchor)));
        }
    }
}
