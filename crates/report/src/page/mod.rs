//! The report as a web page, and its summary as Markdown.

mod content;
mod grid;
mod html;
mod markdown;
mod views;

pub(crate) use content::Report;
