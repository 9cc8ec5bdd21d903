//! The files of a result folder.

mod csv_file;
pub(crate) mod disk;
pub(crate) mod names;
pub(crate) mod read;
mod setting;
pub(crate) mod write;
