//! Loads, skew, idle nodes and several locks, against queueing theory.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Engine, Measurement, Metric};
use mutexlab_harness::setting::Setting;

use crate::common::{figure, parse, short};
use crate::support::{BOTH_ENGINES, assert_near, run};

fn long(load: &str) -> Setting {
    Setting { entries: 200_000, load: parse(load), ..Setting::default() }
}

fn entries_by_node(run: &Measurement) -> Vec<f64> {
    run.by_node.iter().map(|node| node.metrics[Metric::Entries].unwrap()).collect()
}

#[test]
fn open_arrivals_wait_as_pollaczek_and_khinchine_say() {
    let (rate, service) = (0.1, 7.0);
    let queueing = rate * service * service / (2.0 * (1.0 - rate * service));
    let run = run("central", &long("poisson:100/s"));
    assert_eq!(figure(&run, Metric::Overloaded), 0.0);
    assert_near(figure(&run, Metric::Throughput), 100.0, 0.01);
    assert_near(figure(&run, Metric::WaitMean), queueing + 2.0, 0.04);
}

#[test]
fn overload_is_flagged_and_the_run_keeps_its_waits() {
    // The server's capacity is 1/(7 ms), or 143 a second.
    let run = run("central", &long("poisson:150/s"));
    assert_eq!(figure(&run, Metric::Overloaded), 1.0);
    // The queue grows by the service time less the time between arrivals, and a mean wait is half its end.
    assert_near(figure(&run, Metric::WaitMean), 200_000.0 * (7.0 - 1000.0 / 150.0) / 2.0, 0.25);
    assert_near(figure(&run, Metric::Throughput), 1000.0 / 7.0, 0.005);
}

#[test]
fn overload_is_flagged_however_thinly_the_queue_is_spread_over_the_nodes() {
    let overloaded = |load| {
        let setting = Setting { nodes: 1000, load: parse(load), ..Setting::default() };
        figure(&run("central", &setting), Metric::Overloaded)
    };
    assert_eq!([overloaded("poisson:140/s"), overloaded("poisson:146/s")], [0.0, 1.0]);
}

#[test]
fn an_idle_token_is_no_runaway() {
    // The token makes 20,000 hops for each entry.
    let setting = Setting { entries: 5_500, latency: parse("50us"), ..long("poisson:1/s") };
    assert_eq!(run("token-ring", &setting).finding, None);
}

#[test]
fn the_star_that_a_tree_starts_as_does_not_lower_its_messages_per_entry() {
    let setting = Setting { nodes: 10_000, ..long("light") }.with_default_length();
    let harmonic: f64 = (1..10_000).map(|k| 1.0 / f64::from(k)).sum();
    assert_near(figure(&run("naimi-trehel", &setting), Metric::MessagesPerEntry), harmonic, 0.02);
}

#[test]
fn a_wait_behind_the_cost_of_messages_is_no_starvation() {
    let (cs, latency, handle_cost) = (parse("100ns"), parse("5us"), parse("1ms"));
    let setting = Setting { cs, latency, handle_cost, ..Setting::default() };
    assert_eq!(run("suzuki-kasami", &setting).finding, None);
}

#[test]
fn a_duration_keeps_the_load_on_for_that_long() {
    // Eight requests at the start, and one at each exit: at 7, 14, … 693 ms.
    let run = run(
        "central",
        &Setting { duration: Some(parse("700ms")), in_lockstep: true, ..Setting::default() },
    );
    assert_eq!(figure(&run, Metric::Entries), 8.0 + 99.0);
    assert_near(figure(&run, Metric::Throughput), 1000.0 / 7.0, 1e-9);
}

#[test]
fn skewed_demand_is_shared_out_as_asked() {
    for load in ["light", "poisson:20/s"] {
        let setting = Setting { nodes: 5, idle: 2, demand: parse("zipf:1"), ..long(load) };
        let entries = entries_by_node(&run("central", &setting));
        for (node, share) in [6.0 / 11.0, 3.0 / 11.0, 2.0 / 11.0].into_iter().enumerate() {
            assert_near(entries[node], share * 200_000.0, 0.02);
        }
        assert_eq!(entries[3..], [0.0; 3]);
    }
}

#[test]
fn idle_nodes_still_answer_and_do_not_count_against_fairness() {
    let run = run("ricart-agrawala", &Setting { idle: 4, ..Setting::default() });
    assert_eq!(figure(&run, Metric::MessagesPerEntry), 14.0);
    assert_near(figure(&run, Metric::Fairness), 1.0, 1e-6);
}

#[test]
fn several_locks_are_held_at_once_and_watched_apart() {
    for engine in BOTH_ENGINES {
        let run =
            run("ricart-agrawala", &Setting { resources: parse("disk/printer"), ..short(engine) });
        assert_eq!(run.verdict(), Verdict::Ok);
        assert_eq!(figure(&run, Metric::MessagesPerEntry), 6.0);
        let names: Vec<_> = run.by_resource.iter().map(|lock| lock.name.as_str()).collect();
        assert_eq!(names, ["disk", "printer"]);
    }
    // N customers who choose at random between two servers of equal speed keep each busy for at
    // least N/(N + 1) of the time, which is the figure for exponential service.
    let run = run("central", &Setting { resources: parse("2"), ..long("saturated") });
    assert!((2000.0 / 7.0 * 8.0 / 9.0..2000.0 / 7.0).contains(&figure(&run, Metric::Throughput)));
}

#[test]
fn every_algorithm_and_engine_meets_the_same_requests() {
    let light = |engine| Setting { load: parse("light"), ..short(engine) };
    let in_simulator = entries_by_node(&run("naimi-trehel", &light(Engine::Sim)));
    assert_eq!(entries_by_node(&run("token-ring", &light(Engine::Sim))), in_simulator);
    assert_eq!(entries_by_node(&run("suzuki-kasami", &light(Engine::Threads))), in_simulator);
}
