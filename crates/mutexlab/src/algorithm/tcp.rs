//! An algorithm on the processes engine: this same program, started again for each process.

use std::env;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use mutexlab_harness::options::AlgorithmSpec;
use mutexlab_harness::{BadInput, Error, refuse};

/// Only a program that has handed its arguments to `Lab::main` will act as a node. Any other would
/// run its own `main` again in each process.
static HAS_NODE_COMMAND: AtomicBool = AtomicBool::new(false);

pub fn announce_node_command() {
    HAS_NODE_COMMAND.store(true, Ordering::Relaxed);
}

pub fn require_node_command() -> Result<(), BadInput> {
    if !HAS_NODE_COMMAND.load(Ordering::Relaxed) {
        refuse!(
            "on processes, each node is this program started again, which works only under \
             `Lab::main`; use its command line, or another engine"
        );
    }
    Ok(())
}

pub fn node_command(spec: &AlgorithmSpec) -> Result<Command, Error> {
    let program = env::current_exe().map_err(|error| Error::io("find this program", error, ""))?;
    let mut command = Command::new(program);
    command.args(["node", "--", &spec.to_string()]);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use crate::algorithms::Central;
    use crate::{Engine, Lab, Setting};

    #[test]
    fn processes_need_readable_messages_and_a_program_that_acts_as_a_node() {
        let latency = "0".parse().unwrap();
        let setting = Setting { engine: Engine::Processes, latency, ..Setting::default() };
        let refusal =
            |lab: Lab| lab.algorithm("central").unwrap().validate(&setting).unwrap_err().0;
        assert!(refusal(Lab::default().with::<Central>()).contains("`Lab::with_tcp`"));
        assert!(refusal(Lab::default().with_tcp::<Central>()).contains("`Lab::main`"));
    }
}
