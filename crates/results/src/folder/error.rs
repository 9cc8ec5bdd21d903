//! Why results could not be saved.

use std::io;
use std::path::{Path, PathBuf};

use mutexlab_harness::{Error, bad_input};

/// Why results could not be saved to a folder. The remedy is left to the caller, which knows how
/// its user chooses a folder.
#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    /// Another process holds the folder's lock.
    #[error("another mutexlab is writing to {0}")]
    InUse(PathBuf),
    /// The folder holds somebody else's files, such as the one named.
    #[error("{0} is not a result folder and is not empty (it has {1})")]
    NotEmpty(PathBuf, String),
    /// The folder holds another experiment, shard or build, as described.
    #[error("{0} already holds {1}")]
    OtherExperiment(PathBuf, String),
    /// The folder holds the same experiment with other figures.
    #[error("{0} holds other runs of this experiment")]
    OtherRuns(PathBuf),
    /// The folder holds runs that are waiting to be resumed.
    #[error("{0} holds an unfinished experiment")]
    Unfinished(PathBuf),
    /// The system refused a write.
    #[error("cannot write to {0}: {1}")]
    Unwritable(PathBuf, io::Error),
    /// The system refused a write, but the runs so far are kept and can be resumed.
    #[error("cannot write to {0}: {1}")]
    Interrupted(PathBuf, io::Error),
    /// Anything else, such as a damaged file. It names its own remedy.
    #[error(transparent)]
    Other(#[from] Error),
}

impl FolderError {
    /// The error to show to a user, which ends in `remedy` unless it has one already.
    pub fn with_remedy(self, remedy: &str) -> Error {
        match self {
            Self::Unwritable(path, cause) | Self::Interrupted(path, cause) => {
                Error::unwritable(&path, cause, remedy)
            }
            Self::Other(error) => error,
            refusal => bad_input!("{refusal}; {remedy}").into(),
        }
    }

    pub(super) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Unwritable(path.to_owned(), cause)
    }

    pub(super) fn interrupted(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Interrupted(path.to_owned(), cause)
    }
}
