//! Errors of the system, such as a full disk or too many open files.

use std::fmt::Display;
use std::io;

use mutexlab_harness::Error;

pub fn cannot(action: impl Display) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::io(action, cause, "")
}
