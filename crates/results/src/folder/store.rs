//! Writes and removes mutexlab's own files in a folder, and never any other.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::files::names;
use crate::files::write::FileContents;
use crate::manifest::Manifest;

/// Where a file is written before it takes its place. The folder's lock makes one name enough.
const PARTIAL: &str = ".mutexlab.partial";

/// Replaces the file `name` in one step, so that it is never seen half written.
pub(super) fn write(folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
    let (partial, path) = (folder.join(PARTIAL), folder.join(name));
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    let mut file = File::create(&partial)?;
    file.write_all(contents)?;
    // Charts can be drawn again, so they are not worth a wait for the disk.
    if names::ALL.contains(&name) {
        file.sync_all()?;
    }
    drop(file);
    fs::rename(partial, path)
}

/// Makes `fresh_files` the folder's files, in order, but for those to `keep` as they are.
pub(super) fn replace(
    folder: &Path,
    fresh_files: &[FileContents],
    keep: impl Fn(&str) -> bool,
) -> io::Result<()> {
    let mut stale = own_files(folder);
    stale.retain(|own| fresh_files.iter().all(|(name, _)| name != own));
    remove(folder, &stale)?;
    let mut fresh = fresh_files.iter().filter(|(name, _)| !keep(name));
    fresh.try_for_each(|(name, contents)| write(folder, name, contents))
}

/// Removes the results that the folder holds.
pub(super) fn clear(folder: &Path) -> io::Result<()> {
    remove(folder, &own_files(folder))
}

/// The paths within `folder` that are mutexlab's, with the manifest last.
fn own_files(folder: &Path) -> Vec<String> {
    let listed = Manifest::read(folder).map(|manifest| manifest.charts).unwrap_or_default();
    let present = fs::read_dir(folder.join(names::CHARTS)).into_iter().flatten().flatten();
    let charts = present.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let stem = name.strip_suffix(".svg").or(name.strip_suffix(".png"))?;
        listed.iter().any(|chart| chart == stem).then(|| format!("{}/{name}", names::CHARTS))
    });
    charts.chain(names::ALL.map(String::from)).collect()
}

fn remove(folder: &Path, files: &[String]) -> io::Result<()> {
    files
        .iter()
        .map(|name| folder.join(name))
        .filter(|path| path.exists())
        .try_for_each(fs::remove_file)
}
