//! The built-in typeface, by which text is measured and drawn.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, PxScaleFont, ScaleFont};

use super::colour::Colour;

/// DejaVu Sans Condensed runs about as wide as the Helvetica or Arial of an SVG viewer.
static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    let files = [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()];
    files.map(|file| FontRef::try_from_slice(file).expect("the built-in font is valid"))
});

/// How a text looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Font {
    /// The height of an em in pixels.
    pub size: f64,
    pub bold: bool,
    pub colour: Colour,
}

impl Font {
    pub const TITLE: Self = Self { size: 19.0, bold: true, colour: Colour::INK };
    pub const HEADING: Self = Self { size: 14.0, bold: true, colour: Colour::INK };
    pub const LABEL: Self = Self { size: 13.0, bold: false, colour: Colour::INK };
    pub const NOTE: Self = Self { size: 13.0, bold: false, colour: Colour::MUTED };
    pub const ALARM: Self = Self { size: 13.0, bold: false, colour: Colour::ALARM };

    /// The face at `zoom` times this size.
    pub(super) fn face(self, zoom: f64) -> PxScaleFont<&'static FontRef<'static>> {
        let face = &FACES[usize::from(self.bold)];
        // ab_glyph's scale is the height of a line, not of an em.
        let line_per_em = face.height_unscaled() / face.units_per_em().unwrap_or(2048.0);
        face.as_scaled((self.size * zoom) as f32 * line_per_em)
    }

    /// How far the baseline lies below the middle of a line.
    pub(super) fn drop(self) -> f64 {
        0.35 * self.size
    }

    pub fn width(self, text: &str) -> f64 {
        let face = self.face(1.0);
        let advance = |letter| match face.glyph_id(letter) {
            // A viewer finds a missing letter in another font, where it is seldom wider than this.
            ab_glyph::GlyphId(0) => self.size,
            glyph => f64::from(face.h_advance(glyph)),
        };
        text.chars().map(advance).sum()
    }

    /// `text`, less as much of its middle as it takes to fit into `room`.
    pub fn fitted(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let letters: Vec<char> = text.chars().collect();
        let cut = |kept: usize| -> String {
            letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect()
        };
        let fitting = (0..letters.len() / 2).map(cut).take_while(|cut| self.width(cut) <= room);
        fitting.last().unwrap_or_default()
    }

    /// `text` as lines that fit into `room`.
    pub fn wrapped(self, text: &str, room: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}")) <= room => {
                    *line += &format!(" {word}");
                }
                _ => lines.push(self.fitted(word, room)),
            }
        }
        lines
    }
}
