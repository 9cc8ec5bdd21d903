//! Presents the [`Results`](mutexlab_results::Results) of an experiment to a reader.
//!
//! [`terminal_table`] gives the table that a command prints. [`render()`] gives the findings, pages
//! and charts that a result folder stores. Nothing here reads or writes a file.

mod axis;
mod chart;
mod findings;
mod page;
mod picture;
mod remarks;
mod render;
mod sample;
mod table;

pub use render::render;
pub use table::terminal_table;
