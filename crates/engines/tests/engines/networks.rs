//! Link order, costs, multicast and geography, and the counts of traffic.

use mutexlab_harness::Network;
use mutexlab_harness::rows::{Engine, Metric};
use mutexlab_harness::setting::{Geography, Setting};
use mutexlab_harness::trace::Cause;

use crate::common::{figure, find, parse, short};
use crate::support::{BOTH_ENGINES, assert_near, run};

#[test]
fn only_unordered_links_let_a_message_overtake() {
    for network in [Network::Fifo, Network::Unordered] {
        let setting = Setting { network, latency: parse("exp:1ms"), ..short(Engine::Sim) };
        let trace = find("ricart-agrawala").trace(&setting, 1).unwrap();
        let mut latest = std::collections::HashMap::new();
        let overtaken = trace.steps.iter().any(|step| match step.cause {
            Cause::Deliver(index) => {
                latest.insert((trace.messages[index].from, step.node), index) > Some(index)
            }
            _ => false,
        });
        assert_eq!(overtaken, network == Network::Unordered);
    }
}

#[test]
fn traffic_is_counted_by_kind_by_size_and_by_link() {
    for engine in BOTH_ENGINES {
        let central = run("central", &short(engine));
        let kinds: Vec<u64> = central.messages_by_kind.iter().map(|(_, count)| *count).collect();
        assert_eq!(kinds, [60, 60, 60]);
        // Each message is one byte: the number of its variant.
        assert_eq!(figure(&central, Metric::BytesPerEntry), 3.0);
        assert_eq!(figure(&central, Metric::BusiestShare), 0.5);
        assert_eq!(figure(&central, Metric::LinksUsed), 4.0);
        assert_eq!(central.metrics[Metric::LateP99].is_some(), engine == Engine::Threads);
    }
    let all_to_all =
        run("ricart-agrawala", &Setting { nodes: 100, entries: 5_000, ..Setting::default() });
    assert_eq!(figure(&all_to_all, Metric::LinksUsed), 100.0 * 99.0 / 2.0);
    assert_near(figure(&all_to_all, Metric::BusiestShare), 1.0 / 100.0, 0.001);
    let one_to_all = run(
        "suzuki-kasami",
        &Setting { nodes: 100, idle: 98, entries: 1000, ..Setting::default() },
    );
    assert_eq!(figure(&one_to_all, Metric::LinksUsed), 99.0 + 98.0);
}

#[test]
fn a_multicast_can_count_as_one_message() {
    for engine in BOTH_ENGINES {
        let run = run("ricart-agrawala", &Setting { multicast: true, ..short(engine) });
        assert_eq!(figure(&run, Metric::MessagesPerEntry), 1.0 + 3.0);
        assert_eq!(run.metrics[Metric::ExpectedMessagesPerEntry], None);
    }
}

#[test]
fn a_broadcast_leaves_one_message_at_a_time() {
    let setting = Setting {
        load: parse("light"),
        send_cost: parse("100us"),
        handle_cost: parse("30us"),
        ..Setting::default()
    };
    // The last of seven requests leaves, flies and is handled, and so does its reply.
    let wait = |requests: f64| (requests * 0.1 + 1.0 + 0.03) + (0.1 + 1.0 + 0.03);
    assert_near(figure(&run("ricart-agrawala", &setting), Metric::WaitMean), wait(7.0), 1e-9);
    // All seven replies then arrive at once, and are handled in turn.
    let as_one = Setting { multicast: true, ..setting };
    assert_near(
        figure(&run("ricart-agrawala", &as_one), Metric::WaitMean),
        wait(1.0) + 6.0 * 0.03,
        1e-9,
    );
}

#[test]
fn a_server_for_many_locks_is_bound_by_its_processor() {
    let costs =
        Setting { send_cost: parse("200us"), handle_cost: parse("400us"), ..Setting::default() };
    let run = run("central", &Setting { nodes: 128, resources: parse("64"), ..costs });
    // It handles a request and a release, and sends a grant, for each entry.
    assert_near(figure(&run, Metric::Throughput), 1000.0 / (0.4 + 0.4 + 0.2), 0.01);
}

#[test]
fn messages_between_clusters_are_slow_and_counted_apart() {
    for engine in BOTH_ENGINES {
        let geography = Some(Geography::clusters(2, parse("100us"), parse("400us")));
        let run = run("ricart-agrawala", &Setting { geography, ..short(engine) });
        assert_eq!(figure(&run, Metric::LocalMessagesPerEntry), 2.0);
        assert_eq!(figure(&run, Metric::RemoteMessagesPerEntry), 4.0);
    }
    let mut geography = Geography::clusters(2, parse("1ms"), parse("30ms"));
    geography.server_region = 1;
    let run = run(
        "central",
        &Setting { geography: Some(geography), load: parse("light"), ..Setting::default() },
    );
    let waits: Vec<_> =
        run.by_region.iter().map(|region| region.metrics[Metric::WaitMean]).collect();
    assert_eq!(waits, [Some(60.0), Some(2.0)]);
}

#[test]
fn closed_forms_are_left_out_where_their_assumptions_fail() {
    let expected = |setting: Setting| {
        let metrics = run("ricart-agrawala", &Setting { entries: 100, ..setting }).metrics;
        [Metric::ExpectedMessagesPerEntry, Metric::ExpectedSyncDelay].map(|metric| metrics[metric])
    };
    assert_eq!(expected(Setting::default()), [Some(14.0), Some(1.0)]);
    assert_eq!(expected(Setting { cs: parse("2ms"), ..Setting::default() }), [Some(14.0), None]);
    assert_eq!(
        expected(Setting { latency: parse("exp:1ms"), ..Setting::default() }),
        [Some(14.0), None]
    );
    assert_eq!(
        expected(Setting { faults: vec![parse("crash:1@1s")], ..Setting::default() }),
        [None, None]
    );
}
