//! The small language of counterexamples, teaching examples and transcript tests.
//!
//! ```
//! # use mutexlab_algorithms::RicartAgrawala;
//! # use mutexlab_check::{Scenario, AnyAlgorithm};
//! let scenario: Scenario = "
//!     nodes 2
//!     request 0
//!     deliver 0 -> 1 request
//!     deliver 1 -> 0 reply
//!     expect inside 0
//! "
//! .parse()?;
//! let trace = scenario.replay(&AnyAlgorithm::of::<RicartAgrawala>())?;
//! assert_eq!(trace.messages.len(), 2);
//! # Ok::<(), mutexlab_harness::BadInput>(())
//! ```

mod counterexample;
mod drain;
mod expect;
mod interpreter;
mod parse;
mod recorder;
mod replay;
mod statement;
mod transcribe;

use mutexlab_core::NodeId;
use mutexlab_harness::Network;
use mutexlab_harness::options::AlgorithmSpec;

pub use counterexample::Counterexample;
use statement::Statement;

use crate::AnyAlgorithm;
use crate::model::Setup;

/// The version of the language that this build reads and writes.
const VERSION: usize = 1;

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
    absent: Vec<NodeId>,
    statements: Vec<NumberedStatement>,
}

#[derive(Clone, Debug, PartialEq)]
struct NumberedStatement {
    /// Counted from 1, as editors do.
    number: usize,
    statement: Statement,
}

/// The lines with which a written scenario begins.
fn header(title: &str, algorithm: &AnyAlgorithm, setup: &Setup, absent: &[NodeId]) -> String {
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
