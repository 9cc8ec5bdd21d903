//! The file that holds the runs of an unfinished folder, and the lock on that folder.
//!
//! It has one JSON entry a line and only ever grows, so a kill or a full disk can tear nothing but
//! its last line.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::FolderError;
use crate::manifest::Manifest;
use crate::plan::RunRecord;

pub(super) const JOURNAL: &str = "mutexlab.journal";

/// A line of the journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum JournalLine {
    /// A process began or resumed the experiment.
    Start(Box<Manifest>),
    Run(Box<RunRecord>),
}

/// An open journal. Where the file system has locks, no other process can open it until this one
/// is dropped.
#[derive(Debug)]
pub(super) struct Journal {
    file: File,
    path: PathBuf,
    /// Where the last whole line ends.
    length: u64,
}

impl Journal {
    /// Opens the journal of `folder`, making both if need be.
    pub fn lock(folder: &Path) -> Result<Self, FolderError> {
        let path = folder.join(JOURNAL);
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        let opened = fs::create_dir_all(folder).and_then(|()| options.open(&path));
        let file = opened.map_err(FolderError::unwritable(folder))?;
        match file.try_lock() {
            // Some cluster file systems have no locks, and each says so with another error.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { file, path, length: 0 }),
            Err(TryLockError::WouldBlock) => Err(FolderError::InUse(folder.into())),
        }
    }

    /// The experiment that the journal belongs to, if it has a whole first line.
    pub fn experiment(&mut self) -> Option<Manifest> {
        self.file.rewind().ok()?;
        let mut line = String::new();
        BufReader::new(&self.file).read_line(&mut line).ok()?;
        match serde_json::from_str(&line).ok()? {
            JournalLine::Start(manifest) => Some(*manifest),
            JournalLine::Run(_) => None,
        }
    }

    /// Hands over each entry up to the first that is not whole.
    pub fn replay(
        &mut self,
        mut take: impl FnMut(JournalLine) -> io::Result<()>,
    ) -> io::Result<()> {
        self.file.rewind()?;
        self.length = 0;
        let (mut reader, mut line) = (BufReader::new(&self.file), Vec::new());
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            let Ok(entry) = serde_json::from_slice(&line) else { break };
            take(entry)?;
            self.length += line.len() as u64;
            line.clear();
        }
        Ok(())
    }

    /// Drops all that was not replayed or appended.
    pub fn truncate(&mut self) -> io::Result<()> {
        self.file.set_len(self.length)
    }

    pub fn append(&mut self, entry: &JournalLine) -> io::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.write_all(&line)?;
        self.length += line.len() as u64;
        Ok(())
    }

    /// Deletes the journal, and then lets go of the folder.
    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }
}
