//! What all the runs of one cluster start from.

use mutexlab_core::Regions;
use mutexlab_harness::setting::{Distribution, Setting};
use mutexlab_harness::{BadInput, Network, Time};

use crate::erased::{AnyAlgorithm, AnyProcess};

/// How long messages and critical sections take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub latency: Distribution,
    pub cs: Distribution,
}

/// Delays that vary, so that no two nodes retry in lockstep.
impl Default for Timing {
    fn default() -> Self {
        let latency = Distribution::Uniform(Time::from_micros(500), Time::from_micros(1_500));
        Self { latency, cs: Setting::default().cs }
    }
}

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
