//! What the commands share: their output, progress, and where results go.

use std::fmt::Display;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use mutexlab_harness::{Error, refuse};
use mutexlab_results::{FolderError, Results};

use crate::terminal::escape_controls;
pub use crate::terminal::{note, print};

/// The format of what is printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

/// Writes the summary of `results` to stdout.
pub fn print_summary(results: &Results, format: Format) -> Result<(), Error> {
    print(&match format {
        Format::Table => mutexlab_report::terminal_table(results),
        Format::Csv => results.summary_csv(),
        Format::Json => results.summary_json(),
    })
}

/// A progress bar on stderr, which stays hidden unless that is a terminal. Dropping it clears it.
pub struct Progress(ProgressBar);

pub fn progress_bar(steps: usize) -> Progress {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
    Progress(ProgressBar::new(steps as u64).with_style(style.expect("the template is valid")))
}

impl Progress {
    pub fn set_message(&self, message: impl Display) {
        self.0.set_message(escape_controls(&message.to_string()).replace('\n', " "));
    }

    pub fn inc(&self, steps: u64) {
        self.0.inc(steps);
    }
}

/// Makes a new, empty folder under `results/runs/`, named for the time and for `command`.
pub fn new_folder(command: &str) -> Result<PathBuf, Error> {
    let parent = Path::new("results").join("runs");
    let failed = |error| Error::unwritable(&parent, error, "give --out DIR, or --no-save");
    fs::create_dir_all(&parent).map_err(failed)?;
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
    let mut path = parent.join(format!("{time}-{command}"));
    let mut attempt = 1;
    loop {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            made => return made.map(|()| path).map_err(failed),
        }
        path = parent.join(format!("{time}-{command}-{attempt}"));
    }
}

/// Writes `files`, and the folders that they need. Without `overwrite`, it writes none if one
/// would take the place of a file that holds anything else.
pub fn save(files: &[(PathBuf, impl AsRef<[u8]>)], overwrite: bool) -> Result<(), Error> {
    for (path, bytes) in files {
        if !overwrite && path.exists() && !fs::read(path).is_ok_and(|old| old == bytes.as_ref()) {
            refuse!("{} is there already; give another --out, or add --overwrite", path.display());
        }
    }
    files.iter().try_for_each(|(path, bytes)| {
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        let written = folder.and_then(|()| fs::write(path, bytes));
        written.map_err(|error| Error::unwritable(path, error, "give another --out"))
    })
}

/// The files in `folder` whose names show that mutexlab wrote them.
pub fn own_files(folder: &Path, is_own: fn(&str) -> bool) -> Vec<DirEntry> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(is_own)).collect()
}

/// Removes those files, and the folder if it is then empty.
pub fn remove_own(folder: &Path, is_own: fn(&str) -> bool) -> io::Result<()> {
    own_files(folder, is_own).iter().try_for_each(|file| fs::remove_file(file.path()))?;
    fs::remove_dir(folder).ok();
    Ok(())
}

/// Says which flags get round a folder that results cannot be saved to.
pub fn with_remedy(error: FolderError) -> Error {
    let remedy = match &error {
        FolderError::InUse(_) => "wait for it, or choose another --out",
        FolderError::NotEmpty(..) => "give --out a new or empty folder",
        FolderError::OtherExperiment(..) => "choose another --out, or replace it with --overwrite",
        FolderError::OtherRuns(_) | FolderError::Unfinished(_) => {
            "choose another --out, or --overwrite"
        }
        FolderError::Unwritable(..) | FolderError::Other(_) => "choose another --out",
        FolderError::Interrupted(path, _) => &format!(
            "the runs so far are kept, so mend that and resume by running the same command with --out {}",
            path.display()
        ),
    };
    error.with_remedy(remedy)
}
