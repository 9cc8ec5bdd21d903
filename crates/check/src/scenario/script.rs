//! A scenario as a value: its header and its statements.

use mutexlab_core::NodeId;
use mutexlab_harness::Network;
use mutexlab_harness::options::AlgorithmSpec;

use super::statement::Statement;
use crate::erased::AnyAlgorithm;
use crate::model::Setup;

/// The version of the language that this build reads and writes.
pub(super) const VERSION: usize = 1;

/// A run written down step by step. Get one with [`str::parse`], and then [`replay`](Self::replay)
/// it. A caller may fill in or override the header first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// What the run shows, in a few words.
    pub title: Option<String>,
    /// The algorithm that it was written for.
    pub algorithm: Option<AlgorithmSpec>,
    /// How many nodes request. A replay needs it.
    pub nodes: Option<usize>,
    /// The network. Without it, a replay takes the weakest that the algorithm claims to support.
    pub network: Option<Network>,
    pub(super) absent: Vec<NodeId>,
    pub(super) statements: Vec<NumberedStatement>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct NumberedStatement {
    /// Counted from 1, as editors do.
    pub line: usize,
    pub statement: Statement,
}

/// The lines with which a written scenario begins.
pub(super) fn header(
    title: &str,
    algorithm: &AnyAlgorithm,
    setup: &Setup,
    absent: &[NodeId],
) -> String {
    let mut lines = vec![
        format!("version {VERSION}"),
        format!("title {}", title.replace(char::is_control, " ")),
        format!("algorithm {}", algorithm.spec()),
        format!("nodes {}", setup.nodes),
        format!("network {}", setup.network),
    ];
    lines.extend(absent.iter().map(|node| format!("absent {node}")));
    lines.join("\n") + "\n\n"
}
