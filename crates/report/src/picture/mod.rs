//! A drawing as a list of paths and texts, so that its SVG and its PNG cannot differ.

mod font;
mod png;
mod svg;

pub(crate) use font::Font;

/// Pixels from the left and from the top.
pub(crate) type Point = [f64; 2];

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Colour(pub [u8; 3]);

impl Colour {
    pub const INK: Self = Self::hex(0x1c2430);
    pub const MUTED: Self = Self::hex(0x5b6675);
    pub const GRID: Self = Self::hex(0xe4e7ec);
    pub const ALARM: Self = Self::hex(0xb3141f);
    pub const WHITE: Self = Self::hex(0xffffff);

    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// This colour, moved a `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let mix = |own: u8, other: u8| f64::from(own) * (1.0 - share) + f64::from(other) * share;
        Self([0, 1, 2].map(|part| mix(self.0[part], other.0[part]).round() as u8))
    }
}

/// How a path is painted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Paint {
    Fill(Colour),
    /// A line of some width.
    Line(Colour, f64),
    Dashes(Colour),
}

const DASH_WIDTH: f64 = 1.2;
const DASH_LENGTH: f64 = 4.0;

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
enum Shape {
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
    shapes: Vec<(Option<usize>, Shape)>,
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
