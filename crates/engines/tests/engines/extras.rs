//! What an engine does for an algorithm that saves state, draws timers or places its server.

use mutexlab_catalog::Entry;
use mutexlab_core::{
    About, MutexAlgorithm, NoOptions, NodeId, Outbox, Regions, Saved, SetupError, Timeout, Timer,
};
use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::{Geography, Load, Setting};
use mutexlab_harness::trace::Cause;
use serde::Serialize;

use crate::common::{Algorithm, figure, parse, with_faults};

/// Its server stands in the last region, and grants after a random time. It counts its grants on
/// disk and in memory. Only light load is safe with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Slow {
    on_disk: u32,
    in_memory: u32,
    client: Option<NodeId>,
    region: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
struct Ping;

impl mutexlab_core::Message for Ping {
    fn kind(&self) -> &'static str {
        "ping"
    }
}

impl MutexAlgorithm for Slow {
    type Message = Ping;
    type Options = NoOptions;
    const ABOUT: About = About::new("slow", "Grants after a while");

    fn cluster(nodes: usize, _: &NoOptions) -> Result<Vec<Self>, SetupError> {
        Ok(vec![Self::default(); nodes + 1])
    }

    fn cluster_in(regions: &Regions, _: &NoOptions) -> Result<Vec<Self>, SetupError> {
        Ok(vec![Self { region: Some(regions.count() - 1), ..Self::default() }; regions.nodes() + 1])
    }

    fn region(&self) -> Option<usize> {
        self.region
    }

    fn on_request(&mut self, out: &mut Outbox<Ping>) {
        out.send(NodeId::new(out.processes() - 1), Ping);
    }

    fn on_message(&mut self, from: NodeId, _: Ping, out: &mut Outbox<Ping>) {
        if from.index() == out.processes() - 1 {
            return out.enter();
        }
        self.client = Some(from);
        let ten_millis = Timeout::fixed(std::time::Duration::from_millis(10));
        out.set_timer(Timer(0), ten_millis.plus_random_percent(100));
    }

    fn on_timer(&mut self, _: Timer, out: &mut Outbox<Ping>) {
        (self.on_disk, self.in_memory) = (self.on_disk + 1, self.in_memory + 1);
        out.send_each(self.client.take(), Ping);
    }

    fn on_release(&mut self, _: &mut Outbox<Ping>) {}

    fn save(&self) -> Saved {
        Saved::new(&self.on_disk)
    }

    fn restore(&mut self, saved: &Saved) {
        self.on_disk = saved.get();
    }
}

fn light(faults: &str) -> Setting {
    Setting { load: Load::Light, entries: 4_000, ..with_faults(faults) }
}

#[test]
fn the_random_part_of_a_timer_is_uniform_and_follows_the_seed() {
    let run = |seed| Algorithm::new(Entry::of::<Slow>()).run(&light(""), seed).unwrap();
    // A round trip, and from 10 to 20 ms.
    assert!((figure(&run(1), Metric::WaitMean) - 17.0).abs() < 0.2);
    assert!((21.9..22.0).contains(&figure(&run(1), Metric::WaitMax)));
    assert_eq!(figure(&run(1), Metric::Timeout), 20.0);
    assert!(run(1) == run(1) && run(1) != run(2));
}

#[test]
fn a_server_stands_where_it_says() {
    // The one node that requests is in the first cluster, 50 ms from the last.
    let geography = Some(Geography::clusters(2, parse("1ms"), parse("50ms")));
    let run = Algorithm::new(Entry::of::<Slow>())
        .run(&Setting { idle: 4, geography, ..light("") }, 1)
        .unwrap();
    assert!((figure(&run, Metric::WaitMean) - 115.0).abs() < 0.2);
    assert_eq!(figure(&run, Metric::RemoteMessagesPerEntry), 2.0);
}

#[test]
fn only_what_is_saved_survives_a_restart() {
    let setting = Setting { entries: 20, ..light("restart:server@100ms..101ms") };
    let trace = Algorithm::new(Entry::of::<Slow>()).trace(&setting, 1).unwrap();
    let restart = trace.steps.iter().position(|step| step.cause == Cause::Restart).unwrap();
    let grants = trace.steps[..restart].iter().filter(|step| step.cause == Cause::Timer(Timer(0)));
    let expected = format!("on_disk: {}, in_memory: 0", grants.count());
    assert!(trace.steps[restart].state.contains(&expected) && !expected.contains("disk: 0"));
}
