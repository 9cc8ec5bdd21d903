//! Summaries, comparisons and result folders, made from measurements whose answers are known.

mod commands;
mod comparison;
mod folder;
mod made_up;
mod old_formats;
mod saved;
mod spreadsheet;
mod summary;
