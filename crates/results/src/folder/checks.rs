//! What a folder holds already, and whether other results may go there.

use std::fs;

use std::path::Path;

use mutexlab_harness::{Error, bad_input};

use super::error::FolderError;
use super::journal::JOURNAL;
use crate::files::names;
use crate::manifest::Manifest;

pub(super) fn is_unfinished(path: &Path) -> bool {
    fs::metadata(path.join(JOURNAL)).is_ok_and(|journal| journal.len() > 0)
}

/// The manifest at `path`, if there is one. Refuses a folder that holds someone else's files.
pub(super) fn saved_manifest(path: &Path) -> Result<Option<Manifest>, FolderError> {
    if path.join(names::MANIFEST).exists() {
        return Ok(Some(Manifest::read(path)?));
    }
    if path.join(JOURNAL).exists() {
        return Ok(None);
    }
    // A path that cannot be listed is either new, or is refused when the journal is made.
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut files = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    match files.find(|name| !name.starts_with('.')) {
        None => Ok(None),
        Some(name) => Err(FolderError::NotEmpty(path.into(), name)),
    }
}

pub(super) fn require_same(
    path: &Path,
    found: &Manifest,
    wanted: &Manifest,
) -> Result<(), FolderError> {
    let other_share = (found.shard != wanted.shard).then(|| found.share());
    match found.clash_with(wanted).or(other_share) {
        None => Ok(()),
        Some(clash) => Err(FolderError::OtherExperiment(path.into(), clash)),
    }
}

pub(super) fn unfinished(path: &Path) -> Error {
    let name = path.display();
    bad_input!("{name} is unfinished; run its `compare` command again to resume it").into()
}
