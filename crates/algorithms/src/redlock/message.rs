//! What clients and stores send each other.

use serde::{Deserialize, Serialize};

/// The messages of [`Redlock`](super::Redlock). Each carries the value of one attempt.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Message {
    /// Set the key to this value, with a time limit, unless it is set.
    Lock(u64),
    /// It is set.
    Ok(u64),
    /// It was set already.
    Busy(u64),
    /// Delete the key if it has this value.
    Unlock(u64),
}

impl mutexlab_core::Message for Message {
    fn kind(&self) -> &'static str {
        match self {
            Self::Lock(_) => "lock",
            Self::Ok(_) => "ok",
            Self::Busy(_) => "busy",
            Self::Unlock(_) => "unlock",
        }
    }
}
