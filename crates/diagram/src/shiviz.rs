//! The log that ShiViz reads: a pattern, a blank line, then each event under its vector clock.

use mutexlab_core::NodeId;
use mutexlab_harness::trace::{Cause, Trace};

use super::story::Story;
use super::words::name;

const PATTERN: &str = r"(?<host>\S*) (?<clock>{.*})\n(?<event>.*)";

pub(super) fn log(trace: &Trace, story: &Story) -> String {
    let processes = trace.processes();
    let host = |node| name(trace, node).replace(' ', "");
    let hosts: Vec<String> = NodeId::all(processes).map(host).collect();
    let mut clocks = vec![vec![0_usize; processes]; processes];
    let mut carried = vec![Vec::<usize>::new(); trace.messages.len()];
    let mut log = format!("{PATTERN}\n\n");
    for (step, line) in trace.steps.iter().zip(&story.lines) {
        let node = step.node.index();
        let clock = &mut clocks[node];
        if let Cause::Deliver(message) = step.cause {
            for (mine, &theirs) in clock.iter_mut().zip(&carried[message]) {
                *mine = theirs.max(*mine);
            }
        }
        clock[node] += 1;
        for &message in &step.sent {
            carried[message].clone_from(clock);
        }
        let known = hosts.iter().zip(clock).filter(|(_, count)| **count > 0);
        let counts: Vec<String> =
            known.map(|(host, count)| format!("\"{host}\":{count}")).collect();
        let time = line.at.map(|at| format!(" at {at}")).unwrap_or_default();
        log += &format!("{} {{{}}}\n{}{time}\n", hosts[node], counts.join(","), line.text);
    }
    log
}
