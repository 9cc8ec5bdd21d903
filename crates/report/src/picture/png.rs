//! Paints a picture with plotters, and writes it as a PNG with a palette.

use std::collections::BTreeMap;

use ab_glyph::ScaleFont;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::{
    BitMapBackend, Color, DrawingArea, IntoDrawingArea, PathElement, Polygon, RGBColor,
};

use super::colour::Colour;
use super::drawing::{Anchor, DASH_LENGTH, DASH_WIDTH, Paint, Picture, Point, Shape};
use super::font::Font;

/// Image pixels to a pixel of the picture: sharp in print and on dense screens.
const ZOOM: f64 = 2.0;
/// The degrees of cover at the edge of a letter. Few of them keep the palette small.
const SHADES: f32 = 7.0;

type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error>>;

impl Picture {
    pub fn to_png(&self) -> Vec<u8> {
        let [width, height] = [self.width, self.height].map(|side| (side.ceil() * ZOOM) as u32);
        let mut pixels = vec![u8::MAX; width as usize * height as usize * 3];
        let area = BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area();
        let drawn = self.shapes.iter().try_for_each(|(_, shape)| match shape {
            Shape::Path(points, paint) => draw_path(&area, points, *paint),
            Shape::Text(text, at, font, anchor) => draw_text(&area, text, *at, *font, *anchor),
        });
        drawn.expect("drawing in memory cannot fail");
        drop(area);
        encode(pixels.as_chunks().0, width, height).expect("memory takes any write")
    }
}

fn pixel([x, y]: Point) -> (i32, i32) {
    ((x * ZOOM).round() as i32, (y * ZOOM).round() as i32)
}

fn rgb(Colour([red, green, blue]): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

fn draw_path(area: &Area, points: &[Point], paint: Paint) -> Drawn {
    let mut points: Vec<_> = points.iter().copied().map(pixel).collect();
    points.dedup();
    // plotters fills both edges of a line, which makes it a pixel wider than asked.
    let pen = |colour, width: f64| rgb(colour).stroke_width((width * ZOOM - 0.6).max(1.0) as u32);
    match paint {
        Paint::Fill(colour) => area.draw(&Polygon::new(points, rgb(colour)))?,
        // Its joins spike at sharp corners, so each piece is drawn alone.
        Paint::Line(colour, width) => {
            for piece in points.windows(2) {
                area.draw(&PathElement::new(piece, pen(colour, width)))?;
            }
        }
        Paint::Dashes(colour) => {
            let length = (DASH_LENGTH * ZOOM) as u32;
            area.draw(&DashedPathElement::new(
                points,
                length,
                length,
                pen(colour, DASH_WIDTH + 0.5),
            ))?;
        }
    }
    Ok(())
}

/// plotters' own text drops each letter's side bearing, which spaces words unevenly.
fn draw_text(area: &Area, text: &str, at: Point, font: Font, anchor: Anchor) -> Drawn {
    let (face, (x, y)) = (font.face(ZOOM), pixel(at));
    let width: f32 = text.chars().map(|letter| face.h_advance(face.glyph_id(letter))).sum();
    let mut pen = match anchor {
        Anchor::Start => 0.0,
        Anchor::Middle | Anchor::Upright => (-width / 2.0).round(),
        Anchor::End => -width.round(),
    };
    let mut dots = Vec::new();
    for letter in text.chars() {
        let mut glyph = face.scaled_glyph(letter);
        glyph.position = ab_glyph::point(pen.round(), (font.drop() * ZOOM).round() as f32);
        pen += face.h_advance(glyph.id);
        let Some(outline) = face.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|along, down, cover| {
            let (along, down) = (corner.x as i32 + along as i32, corner.y as i32 + down as i32);
            let upright = anchor == Anchor::Upright;
            let place = if upright { (x + down, y - along) } else { (x + along, y + down) };
            dots.push((place, (cover.min(1.0) * SHADES).round() / SHADES));
        });
    }
    for (place, cover) in dots.into_iter().filter(|&(_, cover)| cover > 0.0) {
        area.draw_pixel(place, &rgb(font.colour).mix(cover.into()))?;
    }
    Ok(())
}

/// The 256 commonest colours make the palette, and a rarer one takes the nearest of them.
fn encode(pixels: &[[u8; 3]], width: u32, height: u32) -> Result<Vec<u8>, png::EncodingError> {
    let runs: Vec<_> = pixels.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
    let mut counts = BTreeMap::<[u8; 3], usize>::new();
    runs.iter().for_each(|&(colour, length)| *counts.entry(colour).or_default() += length);
    let mut palette: Vec<[u8; 3]> = counts.keys().copied().collect();
    palette.sort_by_key(|colour| std::cmp::Reverse(counts[colour]));
    palette.truncate(256);
    let nearest = |colour: &[u8; 3]| {
        let gap =
            |other: &[u8; 3]| (0..3).map(|i| u32::from(colour[i].abs_diff(other[i]))).sum::<u32>();
        palette.iter().zip(0..=u8::MAX).min_by_key(|(other, _)| gap(other)).map_or(0, |(_, i)| i)
    };
    let places: BTreeMap<_, u8> = counts.keys().map(|colour| (colour, nearest(colour))).collect();
    let mut indexed = Vec::with_capacity(pixels.len());
    runs.iter().for_each(|(colour, length)| indexed.resize(indexed.len() + length, places[colour]));

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.set_filter(png::FilterType::NoFilter);
    encoder.set_compression(png::Compression::Default);
    encoder.write_header()?.write_image_data(&indexed)?;
    Ok(file)
}
