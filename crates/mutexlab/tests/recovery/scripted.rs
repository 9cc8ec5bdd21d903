//! Single figures of the monitor, in cases that are small enough to work out.

use mutexlab::{Measurement, Metric, NodeId, Setting, Time};
use mutexlab_harness::Event;
use mutexlab_harness::faults::Status;
use mutexlab_harness::monitor::{Control, Resource, Role, RunMonitor, Traffic};

use crate::rig::{find, with_faults};

/// Times are in milliseconds.
fn watch(setting: &Setting, events: impl IntoIterator<Item = (u64, Event)>) -> Measurement {
    let mut monitor = RunMonitor::new(setting, setting.nodes, Role::Against(Control::default()));
    events.into_iter().for_each(|(at, event)| monitor.watch(Time::from_millis(at), event));
    monitor.finish(&Traffic::new(setting.nodes)).measurement
}

fn request(node: usize, arose: u64) -> Event {
    let (node, arose) = (NodeId::new(node), Time::from_millis(arose));
    Event::Request { node, resource: Resource::FIRST, arose }
}

fn visit(node: usize) -> [Event; 2] {
    let node = NodeId::new(node);
    [Event::Enter { node, fence: None }, Event::Exit(node)]
}

#[test]
fn a_waiter_that_crashes_hides_no_overtake() {
    let crash = Event::Status(NodeId::new(0), Status::Crashed);
    // Node 2 overtakes node 1, whether node 0 crashes before they ask or after.
    for start in [
        [request(0, 0), crash, request(1, 0), request(2, 0)],
        [request(0, 0), request(1, 0), request(2, 0), crash],
    ] {
        let events = start.into_iter().chain(visit(2)).chain(visit(1));
        let run = watch(&with_faults("crash:0@0"), events.map(|event| (0, event)));
        assert_eq!(run.metrics[Metric::MaxOvertakes], Some(1.0));
    }
}

#[test]
fn a_queue_that_a_late_fault_leaves_is_no_overload() {
    // 100 arrivals a second ask for 70% of a lock that takes 7 ms a turn. The 1,400 that queue in
    // the pause need 33 s to drain, and have one.
    let setting = Setting {
        nodes: 8,
        load: "poisson:100/s".parse().unwrap(),
        duration: "20s".parse().ok(),
        ..with_faults("pause:server@5s..19s")
    };
    for seed in 0..10 {
        let run = find("central").run(&setting, seed).unwrap();
        assert_eq!(run.metrics[Metric::Overloaded], Some(0.0), "seed {seed}");
    }
}
