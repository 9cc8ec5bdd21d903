//! What all the runs of one cluster start from.

use mutexlab_harness::{BadInput, Network};

use crate::erased::{AnyAlgorithm, AnyProcess};

/// A cluster before it starts, and its network.
#[derive(Clone)]
pub(crate) struct Setup {
    /// How many of the processes request.
    pub nodes: usize,
    pub network: Network,
    pub initial: Vec<AnyProcess>,
}

impl Setup {
    pub fn new(algorithm: &AnyAlgorithm, nodes: usize, network: Network) -> Result<Self, BadInput> {
        Ok(Self { nodes, network, initial: algorithm.cluster(nodes)? })
    }

    pub fn processes(&self) -> usize {
        self.initial.len()
    }
}
