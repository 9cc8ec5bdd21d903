//! Writes a picture as SVG, tersely: a report holds dozens of them.

use maud::{Markup, html};

use super::colour::Colour;
use super::drawing::{Anchor, DASH_LENGTH, DASH_WIDTH, Paint, Picture, Point, Shape};
use super::font::Font;

const FONTS: &str = "Helvetica,Arial,'Liberation Sans','DejaVu Sans Condensed',sans-serif";

type Item = (Option<usize>, Shape);

impl Picture {
    /// An `svg` element, good both as a file and within a page.
    pub fn to_svg(&self, title: &str) -> String {
        let (width, height) = (self.width, self.height.ceil());
        let markup = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } role="img"
                aria-label=(mutexlab_text::figure::printable(title)) font-family=(FONTS)
                font-size=(Font::LABEL.size) stroke-linejoin="round"
            {
                rect width=(width) height=(height) fill="#fff" {}
                @for items in self.shapes.chunk_by(|(a, _), (b, _)| a == b) {
                    @match items[0].0 {
                        Some(series) => g data-series=(series) { (elements(items)) },
                        None => (elements(items)),
                    }
                }
            }
        };
        markup.into_string() + "\n"
    }
}

/// Neighbouring shapes that look alike share one element.
fn elements(items: &[Item]) -> Markup {
    let alike = |(_, a): &Item, (_, b): &Item| match (a, b) {
        (Shape::Path(_, a), Shape::Path(_, b)) => a == b,
        (Shape::Text(_, _, a, a_anchor), Shape::Text(_, _, b, b_anchor)) => {
            (a, a_anchor) == (b, b_anchor)
        }
        _ => false,
    };
    html! {
        @for run in items.chunk_by(alike) {
            @match run[0].1 {
                Shape::Path(_, paint) => (paths(run, paint)),
                Shape::Text(_, _, font, anchor) => (texts(run, font, anchor)),
            }
        }
    }
}

fn paths(run: &[Item], paint: Paint) -> Markup {
    let outlines = run.iter().filter_map(|(_, shape)| match shape {
        Shape::Path(points, _) => Some(outline(points)),
        Shape::Text(..) => None,
    });
    let d: String = outlines.collect();
    html! {
        @match paint {
            Paint::Fill(colour) => path d=(d) fill=(hex(colour)) {},
            Paint::Line(colour, width) => {
                path d=(d) fill="none" stroke=(hex(colour)) stroke-width=(width) {}
            },
            Paint::Dashes(colour) => {
                path d=(d) fill="none" stroke=(hex(colour)) stroke-width=(DASH_WIDTH)
                    stroke-dasharray=(DASH_LENGTH) {}
            },
        }
    }
}

/// Path data in tenths of a pixel, with each step relative to the last.
fn outline(points: &[Point]) -> String {
    let tenths: Vec<[i64; 2]> =
        points.iter().map(|p| p.map(|n| (n * 10.0).round() as i64)).collect();
    let pair = |[x, y]: [i64; 2]| format!("{} {}", x as f64 / 10.0, y as f64 / 10.0);
    let steps = tenths.windows(2).map(|ends| match [0, 1].map(|i| ends[1][i] - ends[0][i]) {
        [x, 0] => format!("h{}", x as f64 / 10.0),
        [0, y] => format!("v{}", y as f64 / 10.0),
        step => format!("l{}", pair(step)),
    });
    tenths.first().map(|&start| format!("M{}", pair(start))).into_iter().chain(steps).collect()
}

fn texts(run: &[Item], font: Font, anchor: Anchor) -> Markup {
    let side = match anchor {
        Anchor::Start => None,
        Anchor::Middle | Anchor::Upright => Some("middle"),
        Anchor::End => Some("end"),
    };
    let size = Some(font.size).filter(|&size| size != Font::LABEL.size);
    let upright = anchor == Anchor::Upright;
    html! {
        g fill=(hex(font.colour)) text-anchor=[side] font-size=[size]
            font-weight=[font.bold.then_some("bold")] transform=[upright.then_some("rotate(-90)")]
        {
            @for (_, shape) in run {
                @if let &Shape::Text(ref text, [x, y], ..) = shape {
                    @let [x, y] = if upright { [-y, x] } else { [x, y] };
                    text x=(x.round()) y=((y + font.drop()).round()) { (text) }
                }
            }
        }
    }
}

fn hex(Colour([red, green, blue]): Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
