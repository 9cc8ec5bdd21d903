//! The charts of an experiment.

mod bars;
mod canvas;
mod choice;
mod details;
mod draft;
mod gallery;
mod labels;
mod lines;
mod map;
mod rows;
mod scale;
mod series;
mod style;

pub(crate) use draft::Section;
pub(crate) use gallery::{Gallery, MOST_CHARTS};
