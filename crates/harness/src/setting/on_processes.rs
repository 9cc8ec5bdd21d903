//! What cannot be done to real processes.

use super::{FaultKind, Setting};
use crate::{BadInput, Network, Time, refuse};

/// Each node may have a connection and a thread for every other.
const MAX_NODES: usize = 64;

impl Setting {
    pub(super) fn validate_on_processes(&self) -> Result<(), BadInput> {
        if self.nodes > MAX_NODES {
            let nodes = self.nodes;
            refuse!(
                "the processes engine runs at most {MAX_NODES} nodes, not {nodes}; lower --nodes"
            );
        }
        let has_fault = |is: fn(&FaultKind) -> bool| self.faults.iter().any(|it| is(&it.kind));
        let loses = has_fault(|kind| {
            matches!(kind, FaultKind::Partition(_) | FaultKind::Cut(..) | FaultKind::Loss(_))
        });
        let on_links = [
            (self.geography.is_some(), "delay them", "the clusters or regions"),
            (self.mean_latency() > Time::ZERO, "delay them", "--latency"),
            (self.has_costs(), "charge for them", "--send-cost and --handle-cost"),
            (self.network != Network::Fifo, "reorder them", "--network"),
            (self.multicast, "count several as one", "--multicast"),
            (loses, "lose them", "the partition, cut or loss"),
        ];
        if let Some((_, action, flag)) = on_links.iter().find(|(is_asked, ..)| *is_asked) {
            refuse!(
                "on processes, messages do not pass through mutexlab, so it cannot {action}; \
                 drop {flag}, or use another engine"
            );
        }
        if self.resources.count() > 1 {
            refuse!("on processes a program stands for one lock; drop --resources");
        }
        if !cfg!(unix) && has_fault(|kind| matches!(kind, FaultKind::Pause(_))) {
            refuse!(
                "this system has no signal that stops a process; drop the pause, or use another engine"
            );
        }
        Ok(())
    }
}
