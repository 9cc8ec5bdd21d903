//! The `quorums` option, and the sets of nodes that it names.

use std::collections::BTreeSet;

use mutexlab_core::{NodeId, SetupError};
use serde::{Deserialize, Serialize};

use super::node_list::{parse_nodes, spell_nodes};
use super::{NodeSet, plane};

/// Quorums as users name them: `grid`, `plane`, or a set for each node such as `0+1/1+2/2+0`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Quorums {
    /// A node's row and column, in a grid with ⌈√N⌉ columns.
    #[default]
    Grid,
    /// A line through the node in the projective plane of order q, for N = q² + q + 1.
    Plane,
    /// The members of each node's quorum.
    Explicit(Vec<Vec<usize>>),
}

impl Quorums {
    /// Each node's quorum. Any two have a member in common, or they are refused.
    pub fn for_nodes(&self, nodes: usize) -> Result<Vec<NodeSet>, SetupError> {
        match self {
            Self::Grid => Ok(grid(nodes)),
            Self::Plane => plane::lines(nodes),
            Self::Explicit(lists) => Ok(explicit(lists, nodes)?),
        }
    }
}

impl TryFrom<String> for Quorums {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "grid" => Ok(Self::Grid),
            "plane" => Ok(Self::Plane),
            sets => {
                // In order, so that equal sets are equal values.
                let sorted = |list| Vec::from_iter(BTreeSet::from_iter(list));
                let lists = sets.split('/').map(|set| parse_nodes(set, '+').map(sorted));
                lists.collect::<Result<_, _>>().map(Self::Explicit).map_err(|item| {
                    format!(
                        "`{item}` is neither a kind of quorum nor a node; give grid, plane, or a \
                         set for each node, such as 0+1/1+2/2+0"
                    )
                })
            }
        }
    }
}

impl From<Quorums> for String {
    fn from(quorums: Quorums) -> Self {
        match quorums {
            Quorums::Grid => "grid".into(),
            Quorums::Plane => "plane".into(),
            Quorums::Explicit(lists) => {
                lists.iter().map(|list| spell_nodes(list, "+")).collect::<Vec<_>>().join("/")
            }
        }
    }
}

/// Only the last row can be short. So of two nodes in different rows, one has a full row, which
/// crosses the other's column.
fn grid(nodes: usize) -> Vec<NodeSet> {
    let columns = (nodes - 1).isqrt() + 1;
    let row_and_column = |node: usize| {
        let row = (node - node % columns..nodes).take(columns);
        let column = (node % columns..nodes).step_by(columns);
        row.chain(column).map(NodeId::new).collect()
    };
    (0..nodes).map(row_and_column).collect()
}

fn explicit(lists: &[Vec<usize>], nodes: usize) -> Result<Vec<NodeSet>, String> {
    if lists.len() != nodes {
        return Err(format!(
            "`quorums` needs a set for each of the {nodes} nodes, and has {}; separate sets with / \
             and their members with +, or change the number of nodes",
            lists.len()
        ));
    }
    if let Some(member) = lists.iter().flatten().find(|&&member| member >= nodes) {
        return Err(format!(
            "`quorums` names node {member}, which does not exist; use nodes 0 to {}",
            nodes - 1
        ));
    }
    let quorums: Vec<NodeSet> =
        lists.iter().map(|list| list.iter().copied().map(NodeId::new).collect()).collect();
    match disjoint_pair(&quorums) {
        Some((a, b)) => Err(format!(
            "the quorums of nodes {a} and {b} have no member in common, so both could enter at \
             once; add a member of one to the other"
        )),
        None => Ok(quorums),
    }
}

fn disjoint_pair(quorums: &[NodeSet]) -> Option<(usize, usize)> {
    let mut pairs = (0..quorums.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.find(|&(a, b)| !quorums[a].iter().any(|member| quorums[b].contains(member)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quorums(text: &str, nodes: usize) -> Result<Vec<NodeSet>, String> {
        Quorums::try_from(text.to_owned())?.for_nodes(nodes).map_err(|error| error.to_string())
    }

    #[test]
    fn grid_quorums_meet_whether_or_not_n_is_a_square() {
        for nodes in 2..=150 {
            assert_eq!(disjoint_pair(&grid(nodes)), None, "N={nodes}");
        }
    }

    #[test]
    fn quorums_survive_being_spelled_and_read() {
        for text in ["grid", "plane", "0/0", "0+1/1+2/0+2"] {
            assert_eq!(String::from(Quorums::try_from(text.to_uppercase()).unwrap()), text);
        }
    }

    #[test]
    fn bad_quorums_are_refused_with_their_cause() {
        for (text, cause) in [
            ("0+1/1+2/2+3/3+0", "nodes 0 and 2 have no member in common"),
            ("0+1/0+1", "each of the 4 nodes, and has 2"),
            ("0/0/0/0+4", "node 4, which does not exist"),
            ("gird", "`gird` is neither"),
        ] {
            let error = quorums(text, 4).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
