//! A chart that has been chosen, but not yet drawn.

use super::canvas::Canvas;
use crate::picture::Picture;

/// The part of the report that a chart belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Figures,
    Map,
    Waits,
    Kinds,
    Timeline,
}

pub(super) type Draw<'s> = Box<dyn Fn(Canvas) -> Picture + Send + Sync + 's>;

/// What a chart is about.
#[derive(Clone)]
pub(super) struct Outline {
    pub section: Section,
    pub name: String,
    pub title: String,
    /// The higher, the sooner it gives way when there are too many.
    pub rank: usize,
}

/// A chart that is yet to be drawn.
pub(super) struct Draft<'s> {
    pub outline: Outline,
    /// What it leaves out.
    pub caveat: String,
    pub draw: Draw<'s>,
}

impl Outline {
    pub fn new(section: Section, name: String, title: String) -> Self {
        Self { section, name, title, rank: 0 }
    }
}
