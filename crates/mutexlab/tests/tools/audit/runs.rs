//! `audit` of the log that `compare --logs` writes gives the figures of that run.

use serde_json::Value;

use crate::Sandbox;

/// These cover the whole run. With several locks, the run has their sum, or their maximum.
const SUMS: [&str; 4] = ["requests", "entries", "requests_withdrawn", "overlaps"];
const MAXIMA: [&str; 2] = ["wait_max_ms", "max_overtakes"];
/// These leave out the warm-up.
const MEASURED: [&str; 14] = [
    "permits",
    "shares",
    "wait_shared_mean_ms",
    "wait_shared_p99_ms",
    "wait_exclusive_mean_ms",
    "wait_exclusive_p99_ms",
    "fairness",
    "wait_mean_ms",
    "wait_p50_ms",
    "wait_p99_ms",
    "response_mean_ms",
    "sync_delay_mean_ms",
    "sync_delay_p99_ms",
    "sync_delay_samples",
];
/// A fault ends the warm-up, so after this one a run measures every request.
const NO_WARM_UP: &str = "--fault pause:0@0ms..1us";

/// A run's row, its log, and the audit of each of its locks. Flags for `audit` follow a `|`.
fn run_and_audit(flags: &str, seed: u32) -> (Value, String, Vec<Value>) {
    let (flags, for_audit) = flags.split_once('|').unwrap_or((flags, ""));
    let sandbox = Sandbox::new();
    let setting = "--engine sim -n 4 --entries 300 --latency exp:1ms --cs exp:5ms --runs 1";
    let output = "--logs --out o --format json";
    let run = sandbox.run(&format!("compare {flags} {setting} --seed {seed} {output}"));
    let run = serde_json::from_str::<Value>(&run.stdout).expect(&run.stderr)[0].take();
    let log = format!("o/logs/{}", sandbox.list("o/logs")[0]);
    let audit = sandbox.run(&format!("audit {log} {for_audit} --format json"));
    (run, sandbox.read(&log), serde_json::from_str(&audit.stdout).expect(&audit.stderr))
}

#[test]
fn the_log_of_a_run_gives_its_verdict_and_its_figures() {
    // Each with a text that its log must have, to show that the run reached the case.
    let cases = [
        ("-a central --load poisson:110/s", "ok", "queued_ms"),
        ("-a ricart-agrawala --load exp:1ms --give-up-after 12ms", "ok", "last_requests"),
        ("-a raymond --load poisson:130/s --give-up-after 30ms", "ok", "withdraw"),
        ("-a central --load poisson:200/s --resources disk/tape", "ok", "tape"),
        ("-a raymond-k:permits=2 --load exp:1ms | --permits 2", "ok", "enter"),
        ("-a central-shared --load exp:1ms --reads 70% --give-up-after 12ms", "ok", ",mode"),
        (
            "-a raymond --load exp:1ms --reads 50% | --permits 1 --column mode=requested_mode",
            "ok",
            "shared",
        ),
        (
            "-a central-lease:lease=9ms --load exp:1ms --reads 100% --resources a/b",
            "unsafe",
            "shared",
        ),
        ("-a central-lease:lease=9ms --load exp:1ms", "unsafe", "fence"),
        (
            "-a ricart-agrawala-ack --load exp:1ms --fault crash:holder@300ms --fault restart:3@600ms..900ms",
            "ok",
            "crash",
        ),
        ("-a central --load exp:1ms --fault crash:holder@300ms", "stuck", "crash"),
        ("-a central --load exp:1ms --fault partition:3@300ms", "stuck", "stuck"),
        (
            "-a central --load exp:1ms --give-up-after 30ms --fault crash:server@300ms",
            "stuck",
            "withdraw",
        ),
        ("-a redlock --load exp:1ms --fault loss:100%@300ms --stuck-after 6s", "stuck", "stuck"),
    ];
    for (seed, (flags, verdict, text)) in (1..).zip(cases.iter().cycle().take(3 * cases.len())) {
        let (run, log, locks) = run_and_audit(&format!("{NO_WARM_UP} {flags}"), seed);
        let case = format!("{flags} --seed {seed}");
        assert!(run["verdict"] == *verdict && log.contains(text), "{case}: {run}");
        let of_locks = |column| locks.iter().filter_map(move |lock| lock[column].as_f64());
        for column in SUMS {
            let expected = run[column].as_f64().unwrap_or(0.0);
            assert_eq!(of_locks(column).sum::<f64>(), expected, "{column} of {case}");
        }
        for column in MAXIMA {
            assert_eq!(
                of_locks(column).reduce(f64::max),
                run[column].as_f64(),
                "{column} of {case}"
            );
        }
        assert!(locks.iter().all(|lock| lock["verdict"] == *verdict), "{case}: {locks:?}");
        if let [lock] = &locks[..] {
            for column in MEASURED {
                assert!(run.get(column).is_some(), "{column} of {case}");
                assert_eq!(lock[column], run[column], "{column} of {case}");
            }
        }
    }
}

#[test]
fn only_an_entry_has_a_fencing_number_and_only_a_lock_with_such_has_the_column() {
    let (_, log, _) = run_and_audit("-a central-lease:lease=1s --load exp:1ms", 1);
    let (header, rows) = log.split_once('\n').unwrap();
    assert_eq!(header, "node,event,time_ms,fence");
    assert!(rows.lines().all(|row| row.contains("enter") != row.ends_with(',')), "{log}");
    assert!(run_and_audit("-a raymond --load exp:1ms", 1).1.starts_with("node,event,time_ms\n"));
}
