//! Reads a saved file, and tells damage from a failure of the system.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use mutexlab_harness::{Error, bad_input};

/// What to do about a file that has been damaged.
pub(super) const RESTORE: &str = "restore it as mutexlab wrote it";

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(|cause| unreadable(path, cause))
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    fs::read_to_string(path).map_err(|cause| unreadable(path, cause))
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    let path = path.display();
    match cause.kind() {
        // Somebody has removed the file, or saved it in another encoding.
        ErrorKind::NotFound | ErrorKind::InvalidData => {
            bad_input!("cannot read {path}: {cause}; {RESTORE}").into()
        }
        _ => Error::io(format_args!("read {path}"), cause, RESTORE),
    }
}
