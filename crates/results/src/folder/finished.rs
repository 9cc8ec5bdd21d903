//! Reads and writes the folder of an experiment that has all its runs.

use std::path::Path;

use mutexlab_harness::{Error, refuse};

use super::checks::{is_unfinished, require_same, saved_manifest, unfinished};
use super::error::FolderError;
use super::journal::Journal;
use super::store;
use crate::files::names;
use crate::files::read::read_results;
use crate::files::write::all_files;
use crate::report_files::ReportFiles;
use crate::results::Results;

/// Reads the finished result folder at `path`.
pub fn read_finished(path: &Path) -> Result<Results, Error> {
    require_finished(path)?;
    read_results(path)
}

/// Writes every file of `results` to the folder at `path`, with the pages and charts that `report`
/// makes. The folder is new or empty or, with `overwrite`, holds other results. If it holds these
/// very results, only what is derived from them is written again.
pub fn save_finished(
    results: &Results,
    path: &Path,
    overwrite: bool,
    report: impl FnOnce(&Results) -> ReportFiles,
) -> Result<(), FolderError> {
    let saved = saved_manifest(path)?;
    if !overwrite && is_unfinished(path) {
        return Err(FolderError::Unfinished(path.into()));
    }
    let redraw = saved.filter(|_| !overwrite);
    if let Some(saved) = &redraw {
        require_same(path, saved, &results.manifest)?;
        if read_results(path)?.summaries != results.summaries {
            return Err(FolderError::OtherRuns(path.into()));
        }
    }
    let mut journal = Journal::lock(path)?;
    // The files that the results were read from may hold a user's notes.
    let is_source = |file: &str| file == names::EXPERIMENT || names::SOURCES.contains(&file);
    let keep = |file: &str| redraw.is_some() && is_source(file);
    let written =
        journal.truncate().and_then(|()| store::replace(path, &all_files(results, report), keep));
    written.and(journal.remove()).map_err(FolderError::unwritable(path))
}

/// Refuses a `path` that does not hold finished results.
fn require_finished(path: &Path) -> Result<(), Error> {
    let name = path.display();
    if is_unfinished(path) {
        return Err(unfinished(path));
    }
    if path.is_file() {
        refuse!("{name} is a file; name the result folder that `mutexlab compare` wrote");
    }
    if !path.exists() {
        refuse!("there is no folder {name}; name one that `mutexlab compare` wrote");
    }
    if !path.join(names::MANIFEST).exists() {
        let manifest = names::MANIFEST;
        refuse!("{name} has no {manifest}; name a result folder that `mutexlab compare` wrote");
    }
    Ok(())
}
