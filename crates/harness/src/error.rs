//! Why something could not be done.

use std::io;
use std::path::Path;

/// Why a command or a call failed. A violated property is no error, but a [`Verdict`](crate::Verdict).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The user got something wrong.
    #[error(transparent)]
    Input(#[from] BadInput),
    /// The system refused to read or write, as when a disk is full.
    #[error("{message}")]
    Io {
        /// What could not be done, why, and what may help.
        message: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A scenario is valid, but the algorithm did not do what it expects.
    #[error("{0}")]
    Expectation(String),
}

impl Error {
    /// An [`Io`](Self::Io) error that reads "cannot write to x: disk full; choose another place".
    pub fn io(action: impl std::fmt::Display, cause: io::Error, remedy: &str) -> Self {
        let remedy = if remedy.is_empty() { String::new() } else { format!("; {remedy}") };
        Self::Io { message: format!("cannot {action}: {cause}{remedy}"), cause }
    }

    /// Says where it went wrong: in which flag, file or algorithm.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Input(mistake) => mistake.within(place).into(),
            Self::Io { message, cause } => {
                Self::Io { message: format!("{place}: {message}"), cause }
            }
            Self::Expectation(unmet) => Self::Expectation(format!("{place}: {unmet}")),
        }
    }

    /// The [`io`](Self::io) error of a file or folder that could not be written.
    pub fn unwritable(path: &Path, cause: io::Error, remedy: &str) -> Self {
        Self::io(format_args!("write to {}", path.display()), cause, remedy)
    }
}

/// Input that cannot be used. The text names the cause and the remedy, and is shown as it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

impl BadInput {
    /// Says where the mistake is: in which flag, file or algorithm.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

impl From<mutexlab_core::SetupError> for BadInput {
    fn from(error: mutexlab_core::SetupError) -> Self {
        Self(error.to_string())
    }
}

/// Makes a [`BadInput`] from a format string.
#[macro_export]
macro_rules! bad_input {
    ($($format:tt)*) => { $crate::BadInput(format!($($format)*)) };
}

/// Returns a [`BadInput`] made from a format string.
#[macro_export]
macro_rules! refuse {
    ($($format:tt)*) => { return Err($crate::bad_input!($($format)*).into()) };
}
