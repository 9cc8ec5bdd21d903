//! What each fault does, worked out for the central server.
//!
//! With four saturated nodes, node k enters at 2 + 7k ms and leaves 5 ms later, round and round.

use mutexlab_core::NodeId;
use mutexlab_harness::rows::{Engine, Metric};
use mutexlab_harness::setting::{Detector, Setting};
use mutexlab_harness::trace::{Cause, Trace};
use mutexlab_harness::{Time, Verdict};

use crate::common::{self, figure, find, parse, short};
use crate::support::{BOTH_ENGINES, assert_near, run};

fn with_faults(faults: &str) -> Setting {
    Setting { nodes: 4, ..common::with_faults(faults) }
}

fn trace(algorithm: &str, setting: &Setting) -> Trace {
    find(algorithm).trace(setting, 1).unwrap()
}

/// When, in milliseconds, and at which node steps with this cause happened.
fn moments(trace: &Trace, cause: &Cause) -> Vec<(f64, usize)> {
    let steps = trace.steps.iter().filter(|step| step.cause == *cause);
    steps.map(|step| (step.at.unwrap().millis(), step.node.index())).collect()
}

#[test]
fn the_holder_is_whoever_is_inside_or_enters_next() {
    let crashes = |fault| moments(&trace("central", &with_faults(fault)), &Cause::Crash);
    assert_eq!(crashes("crash:holder@10ms"), [(10.0, 1)]);
    assert_eq!(crashes("crash:holder@15ms"), [(16.0, 2)]);
    assert_eq!(crashes("crash:server@15ms"), [(15.0, 4)]);
    assert_eq!(
        moments(&trace("central:server=2", &with_faults("crash:server@15ms")), &Cause::Crash),
        [(15.0, 2)]
    );
}

#[test]
fn the_waiter_is_whoever_has_waited_longest_and_a_server_has_an_id() {
    let trace_of = |fault| trace("central", &with_faults(fault));
    // At 17 ms node 2 is inside. Node 3 has waited from the start, and nodes 0 and 1 since they left.
    assert_eq!(moments(&trace_of("crash:waiter@17ms"), &Cause::Crash), [(17.0, 3)]);
    let cut = Cause::Cut(NodeId::new(3));
    assert_eq!(moments(&trace_of("cut:holder/waiter@17ms"), &cut), [(17.0, 2)]);
    assert_eq!(moments(&trace_of("crash:4@17ms"), &Cause::Crash), [(17.0, 4)]);
}

#[test]
fn random_faults_occur_on_both_engines_however_often_a_process_restarts() {
    for (engine, every, count) in [(Engine::Sim, "200us", 1_000), (Engine::Threads, "20ms", 10)] {
        let faults = vec![parse(&format!("random:restart:every={every}:on=servers"))];
        let setting = Setting { faults, duration: Some(Time::from_millis(200)), ..short(engine) };
        let occurred = figure(&run("redlock:stores=1", &setting), Metric::FaultsStruck);
        // A thread that is late may not get to all of them.
        assert!(occurred == f64::from(count) || (engine == Engine::Threads && occurred > 0.0));
    }
}

#[test]
fn a_fault_that_waits_for_its_target_keeps_its_length() {
    // Nobody is inside for 2 ms of every 7, which is longer than these faults.
    for due in 100..107 {
        for (kind, causes) in
            [("pause", [Cause::Pause, Cause::Resume]), ("restart", [Cause::Crash, Cause::Restart])]
        {
            let fault = format!("{kind}:holder@{due}ms..{due}.5ms");
            let trace = trace("central", &with_faults(&fault));
            let [begins, ends] = causes.map(|cause| moments(&trace, &cause));
            assert_eq!((begins.len(), ends.len()), (1, 1), "{fault}");
            assert_near(ends[0].0 - begins[0].0, 0.5, 1e-9);
        }
    }
}

#[test]
fn a_fault_with_no_target_does_not_occur() {
    let run = run("ricart-agrawala", &with_faults("crash:server@10ms"));
    assert_eq!((run.verdict(), figure(&run, Metric::FaultsStruck)), (Verdict::Ok, 0.0));
}

#[test]
fn a_crashed_holder_leaves_the_others_stuck_and_they_are_named() {
    let run = run("central", &with_faults("crash:holder@10ms"));
    let finding = run.finding.clone().unwrap();
    assert_eq!(
        (finding.verdict, finding.nodes),
        (Verdict::Stuck, [0, 2, 3].map(NodeId::new).to_vec())
    );
    assert_eq!(figure(&run, Metric::RequestsLost), 4.0);
    assert_eq!(figure(&run, Metric::NodesUnserved), 3.0);
    assert_eq!(run.metrics[Metric::Recovery], None);
    // The control takes 700 ms, and its lock is never idle for more than 2 ms.
    let (unserved, running) = (3.0 * (700.0 - 10.0 - 2.0), 3.0 * 700.0 + 10.0);
    assert_near(figure(&run, Metric::Availability), 1.0 - unserved / running, 1e-9);
}

#[test]
fn a_paused_holder_stays_inside_and_the_lock_is_unavailable_meanwhile() {
    let run = run("central", &with_faults("pause:holder@10ms..200ms"));
    assert_eq!(run.verdict(), Verdict::Ok);
    // It leaves as it resumes, and the next node enters two messages later.
    assert_eq!(figure(&run, Metric::Recovery), 192.0);
    // The run is 186 ms longer than its 100 turns. Three nodes wait through the 190 ms of the pause,
    // and the lock of the control stands idle for 2 ms at a time.
    let (unserved, running) = (3.0 * 188.0, 4.0 * 886.0 - 190.0);
    assert_near(figure(&run, Metric::Availability), 1.0 - unserved / running, 1e-9);
    assert_eq!(figure(&run, Metric::RequestsLost), 0.0);
    let timeline = run.timeline.unwrap();
    assert_eq!((timeline.slice_ms, timeline.faults_at_ms), (30.0, vec![10.0]));
    assert_eq!(timeline.throughput_per_s[..3], [2000.0 / 30.0, 0.0, 0.0]);
}

#[test]
fn an_outage_during_warm_up_still_shows_in_rates_and_waits() {
    let run =
        run("central", &Setting { entries: 1000, ..with_faults("pause:holder@10ms..3010ms") });
    // The pause adds 2,996 ms to three waits of 23 ms, and to a thousand turns of 7 ms.
    assert_near(figure(&run, Metric::Throughput), 1000.0 / (7.0 + 2.996), 0.005);
    assert_near(figure(&run, Metric::WaitMean), 23.0 + 3.0 * 2.996, 0.005);
}

#[test]
fn a_node_leaves_only_when_idle_and_a_joiner_is_absent_until_then() {
    let setting = with_faults("leave:1@10ms join:3@100ms");
    let trace = trace("central", &setting);
    assert_eq!(moments(&trace, &Cause::Leave), [(14.0, 1)]);
    assert_eq!(
        moments(&trace, &Cause::Request(Default::default())).iter().find(|request| request.1 == 3),
        Some(&(100.0, 3))
    );
    assert_eq!(trace.verdict(), Verdict::Ok);
    assert_eq!(figure(&run("central", &setting), Metric::Availability), 1.0);
}

#[test]
fn a_cut_loses_one_way_and_a_partition_both() {
    // Node 0's release and next request go out at 7 ms, and its grant at 1 ms.
    let lost = |fault| figure(&run("central", &with_faults(fault)), Metric::MessagesLost);
    assert_eq!(lost("cut:0/server@5ms..9ms"), 2.0);
    assert_eq!(lost("cut:server/0@5ms..9ms"), 0.0);
    assert_eq!(lost("partition:server/0@5ms..9ms"), 2.0);
    assert_eq!(lost("partition:0@0.5ms..2ms"), 1.0);
    assert_eq!(lost("partition:0+1/2+3@0..1s"), 0.0);
}

#[test]
fn a_partition_that_puts_the_server_on_one_side_occurs_where_there_is_none_too() {
    for algorithm in ["central", "central:server=3", "ricart-agrawala"] {
        let run = run(algorithm, &with_faults("partition:0+server/1@0..1s"));
        assert_eq!(run.verdict(), Verdict::Stuck, "{algorithm}");
    }
}

#[test]
fn loss_takes_its_share_of_messages() {
    // The first broadcasts alone are 200 × 199 messages.
    let run =
        run("ricart-agrawala", &Setting { nodes: 200, entries: 200, ..with_faults("loss:10%") });
    assert_near(figure(&run, Metric::MessagesLost) / figure(&run, Metric::Messages), 0.1, 0.05);
    assert_eq!(run.verdict(), Verdict::Stuck);
}

#[test]
fn the_perfect_detector_speaks_after_the_last_message_and_before_the_next_life() {
    let jittery = Setting {
        latency: parse("exp:1ms"),
        network: parse("unordered"),
        ..with_faults("restart:1@1ns..2ns")
    };
    for seed in 0..50 {
        let trace = find("ricart-agrawala").trace(&jittery, seed).unwrap();
        let restart = trace.steps.iter().position(|step| step.cause == Cause::Restart).unwrap();
        let sent_before: usize = trace.steps[..restart].iter().map(|step| step.sent.len()).sum();
        let heard =
            trace.steps.iter().filter(|step| step.node.index() == 0).filter_map(|step| match step
                .cause
            {
                Cause::Deliver(index) if trace.messages[index].from.index() == 1 => {
                    Some(if index < sent_before { "old" } else { "new" })
                }
                Cause::PeerDown(_) => Some("down"),
                Cause::PeerUp(_) => Some("up"),
                _ => None,
            });
        assert_eq!(heard.take(4).collect::<Vec<_>>(), ["old", "down", "up", "new"], "seed {seed}");
    }
}

#[test]
fn a_timeout_detector_suspects_a_long_silence_and_takes_it_back() {
    let beliefs = |faults| {
        let setting =
            Setting { detector: Detector::Timeout(Time::from_millis(50)), ..with_faults(faults) };
        let trace = trace("central", &setting);
        [Cause::PeerDown, Cause::PeerUp].map(|cause| {
            let at_node_0 =
                moments(&trace, &cause(NodeId::new(1))).into_iter().filter(|moment| moment.1 == 0);
            at_node_0.map(|moment| moment.0).collect::<Vec<_>>()
        })
    };
    // Heartbeats leave every 5 ms and take 1 ms, so the last before 10 ms is heard at 6 ms.
    assert_eq!(beliefs("pause:1@10ms..100ms"), [vec![56.0], vec![101.0]]);
    assert_eq!(beliefs("pause:1@10ms..50ms"), [[0.0; 0]; 2]);
    assert_eq!(beliefs("pause:1@10ms..50ms cut:1/0@40ms..80ms"), [vec![56.0], vec![81.0]]);
    assert_eq!(beliefs("cut:0/1@10ms..100ms"), [[0.0; 0]; 2]);
    assert_eq!(beliefs("crash:1@17ms"), [vec![66.0], vec![]]);
}

#[test]
fn light_load_goes_on_among_the_nodes_that_are_up() {
    for engine in BOTH_ENGINES {
        let faults =
            ["crash:0@0", "join:1@5ms", "pause:2@0..3ms", "restart:3@0..2ms"].map(parse).to_vec();
        let run = run("central", &Setting { load: parse("light"), faults, ..short(engine) });
        assert_eq!((run.verdict(), figure(&run, Metric::Entries)), (Verdict::Ok, 60.0), "{engine}");
        assert_eq!(run.by_node[0].metrics[Metric::Entries], Some(0.0));
    }
}

#[test]
fn faults_end_in_the_same_verdicts_on_threads() {
    for (fault, verdict) in [
        ("crash:holder@2ms", Verdict::Stuck),
        ("crash:server@2ms", Verdict::Stuck),
        ("partition:server@2ms", Verdict::Stuck),
        ("pause:holder@2ms..300ms", Verdict::Ok),
        ("leave:1@2ms", Verdict::Ok),
    ] {
        let run = run("central", &Setting { faults: vec![parse(fault)], ..short(Engine::Threads) });
        assert_eq!(run.verdict(), verdict, "{fault}");
    }
}

#[test]
fn a_holder_that_is_to_leave_does_so_after_its_exit() {
    let trace = trace("central", &with_faults("leave:holder@10ms"));
    assert_eq!(moments(&trace, &Cause::Leave), [(14.0, 1)]);
}

#[test]
fn a_cut_from_the_start_loses_the_first_request() {
    for fault in ["cut:1/server@0ms..5ms", "partition:1@0ms..5ms"] {
        let finding = run("central", &with_faults(fault)).finding.unwrap();
        assert_eq!((finding.verdict, finding.nodes), (Verdict::Stuck, vec![NodeId::new(1)]));
    }
}

#[test]
fn loss_that_loses_nothing_does_not_occur_and_leaves_the_warm_up_whole() {
    let setting = with_faults("loss:0.0001%");
    let (lossy, control) = (run("central", &setting), run("central", &setting.control()));
    assert_eq!(figure(&lossy, Metric::FaultsStruck), 0.0);
    assert_eq!(figure(&lossy, Metric::WaitSamples), 90.0);
    assert_eq!(lossy.metrics[Metric::WaitMean], control.metrics[Metric::WaitMean]);
}

#[test]
fn a_run_with_no_node_left_says_so() {
    let setting = Setting { nodes: 2, ..with_faults("crash:0@50ms crash:1@60ms") };
    let finding = run("central-lease", &setting).finding.unwrap();
    assert_eq!(finding.verdict, Verdict::Limit);
    assert!(finding.story.starts_with("no node was left to request from 60ms on"), "{finding:?}");
}

#[test]
fn at_light_load_one_waiter_does_not_hide_that_the_lock_is_dead() {
    let unserved = |fault| {
        let setting = Setting { load: parse("light"), entries: 1000, ..with_faults(fault) };
        let run = run("central", &setting);
        (
            figure(&run, Metric::NodesUnserved),
            (figure(&run, Metric::Availability) * 20.0).round() / 20.0,
        )
    };
    assert_eq!(unserved("crash:server@10ms"), (4.0, 0.0));
    assert_eq!(unserved("partition:3@10ms"), (1.0, 0.75));
}

#[test]
fn threads_wait_for_a_lease_that_outlasts_the_loss_of_every_message() {
    for engine in BOTH_ENGINES {
        // Node 0's release is lost, and the next grant leaves when its lease has run out.
        let faults = vec![parse("loss:100%@100ms..700ms")];
        let setting = Setting { nodes: 2, entries: 2, cs: parse("200ms"), faults, ..short(engine) };
        assert_eq!(run("central-lease:lease=800ms", &setting).finding, None, "{engine}");
    }
}

#[test]
fn threads_find_a_stuck_run_however_long_a_message_could_take() {
    // One delay in a hundred million is over an hour.
    let (latency, faults) = (parse("lognormal:200us:3"), vec![parse("crash:holder@0")]);
    let setting = Setting { nodes: 2, entries: 2, latency, faults, ..short(Engine::Threads) };
    assert_eq!(run("central", &setting).verdict(), Verdict::Stuck);
}

#[test]
fn a_node_that_resumes_cannot_reach_a_server_whose_restart_it_has_yet_to_hear_of() {
    // Node 1's exit is due before the notices, so its release and its next request are both lost.
    let run = run("central", &with_faults("pause:1@10ms..30ms restart:server@20ms..22ms"));
    assert_eq!([Metric::Entries, Metric::MessagesLost].map(|it| figure(&run, it)), [2.0, 2.0]);
}
