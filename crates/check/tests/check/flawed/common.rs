//! The options and the messages that the flawed algorithms share.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    #[default]
    None,
    RepliesOnTies,
    DefersOnTies,
    DefersWheneverItWants,
    ComparesItsClock,
    AnswersOneDeferred,
    StampWraps,
    StampWrapsLate,
    KeepsWaitingForTheDead,
    ServesOutdated,
    BelievesOutdated,
    LastInFirstOut,
    IdleHolderNeverServesItself,
    NeverAsksBack,
    NoInquiry,
    DisplacedIsNotTold,
    GridLeavesOutTheRest,
    TwoOfManyMiss,
    PassesTheLastNode,
    CountsHops,
    CountsHopsAndPassesTheLastNode,
    Watchdog,
    HastyWatchdog,
    EntersUnasked,
    EntersTwice,
    SendsToNobody,
    TalksToItself,
    Panics,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub flaw: Flaw,
}

/// A kind and some numbers, which is all that any of them sends.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Packet(pub &'static str, pub Vec<usize>);

impl mutexlab_core::Message for Packet {
    fn kind(&self) -> &'static str {
        self.0
    }
}

pub fn bare(kind: &'static str) -> Packet {
    Packet(kind, Vec::new())
}
