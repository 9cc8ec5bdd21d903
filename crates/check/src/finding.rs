//! Findings of runs that have no clock.

use mutexlab_core::NodeId;
use mutexlab_harness::{Basis, Finding, Verdict, names};

/// Without a clock, `stuck` can only have been proved.
pub(crate) fn untimed(verdict: Verdict, nodes: Vec<NodeId>, story: String) -> Finding {
    match verdict {
        Verdict::Stuck => Finding::stuck(Basis::Proved, nodes, story),
        _ => Finding::new(verdict, nodes, story),
    }
}

/// "node 1", or "nodes 1 and 2".
pub(crate) fn nodes_in_words(nodes: &[NodeId]) -> String {
    format!("node{} {}", if nodes.len() == 1 { "" } else { "s" }, names::in_words(nodes))
}
