//! A drawing, and the files that it becomes.

mod colour;
mod drawing;
mod font;
mod png;
mod svg;

pub(crate) use colour::Colour;
pub(crate) use drawing::{Anchor, Paint, Picture, Point};
pub(crate) use font::Font;
