//! Errors of the system, such as a full disk or too many open files.

use std::fmt::Display;
use std::io;

use mutexlab_harness::{BadInput, bad_input};

pub fn cannot(action: impl Display) -> impl FnOnce(io::Error) -> BadInput {
    move |cause| bad_input!("cannot {action}: {cause}")
}
