//! What all the runs of one cluster start from.

use mutexlab_core::Regions;
use mutexlab_harness::{BadInput, Network, Time};

use crate::clocked::Timing;
use crate::erased::{AnyAlgorithm, AnyProcess};

/// A cluster before it starts, and its network.
#[derive(Clone)]
pub(crate) struct Setup {
    /// How many of the processes request.
    pub nodes: usize,
    pub network: Network,
    pub initial: Vec<AnyProcess>,
    pub regions: Option<Regions>,
    /// If there is one, waiters must also be served in a run with these times.
    pub timing: Option<Timing>,
    /// How long a run with a clock may serve nobody, beyond twice its longest timer.
    pub stuck_after: Option<Time>,
    /// Whether waiters are judged with the links that are cut, and not as if those healed.
    pub faults_last: bool,
}

impl Setup {
    pub fn new(algorithm: &AnyAlgorithm, nodes: usize, network: Network) -> Result<Self, BadInput> {
        Self::in_regions(algorithm, nodes, network, None)
    }

    pub fn in_regions(
        algorithm: &AnyAlgorithm,
        nodes: usize,
        network: Network,
        regions: Option<Regions>,
    ) -> Result<Self, BadInput> {
        let initial = algorithm.cluster(nodes, regions.as_ref())?;
        Ok(Self {
            nodes,
            network,
            initial,
            regions,
            timing: None,
            stuck_after: None,
            faults_last: false,
        })
    }

    pub fn processes(&self) -> usize {
        self.initial.len()
    }
}
