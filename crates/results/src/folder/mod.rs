//! A result folder on disk: who may write to it, and how it survives an interruption.
//!
//! A folder is unfinished while its journal has entries. Finishing replaces each file in one step,
//! writes the manifest last and then removes the journal, so it can be cut short and done again.

mod checks;
mod error;
mod finished;
mod join;
mod journal;
mod running;
mod store;

pub use error::FolderError;
pub use finished::{read_finished, save_finished};
pub use join::join_shards;
pub use running::Folder;
