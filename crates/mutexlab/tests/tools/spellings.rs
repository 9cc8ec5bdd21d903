//! The ways in which values, options and regions can be written.

use std::time::Duration;

use mutexlab::{About, Message, MutexAlgorithm, NodeId, Outbox, SetupError, Timeout};
use mutexlab_harness::options::AlgorithmSpec;
use serde::{Deserialize, Serialize};

use crate::Sandbox;
use crate::compare::column;

const QUICK: &str = "compare --engine sim --entries 200 --runs 1";

#[test]
fn a_value_in_two_spellings_runs_once_under_the_first() {
    let sandbox = Sandbox::new();
    for (flags, name, expected) in [
        ("--cs 1ms,1000us,3ms,.001S", "cs", &["1ms", "3ms"][..]),
        ("--cs 2000us,1ms..3ms:step=1ms", "cs", &["2000us", "1ms", "3ms"]),
        ("--latency exp:1ms,Exponential:1000us", "latency", &["exp:1ms"]),
        ("--latency 1ms,uniform:1ms..1ms", "latency", &["1ms"]),
        ("-n 8,8e0,4", "nodes", &["8", "4"]),
        ("--network fifo,FIFO --multicast=no,false --idle 0,00", "network", &["fifo"]),
        ("--resources a/b,A/B,2", "resources", &["a/b", "2"]),
        ("--demand zipf,zipf:1.0", "demand", &["zipf"]),
        ("--fault crash:1@1s,Crash:1@1000ms", "faults", &["crash:1@1s"]),
        ("--fault partition:0+1/2@1s,partition:2/1+0@1s", "faults", &["partition:0+1/2@1s"]),
        ("--fault cut:0/1@1s,cut:1/0@1s", "faults", &["cut:0/1@1s", "cut:1/0@1s"]),
        ("--fault 'loss:1% crash:1@1s,crash:1@1s loss:1%'", "faults", &["loss:1% crash:1@1s"]),
        ("--fault crash:1@1s --detector timeout:1s,timeout:1000ms", "detector", &["timeout:1s"]),
        ("--clusters 1 --far-latency 5ms,5000us,9ms", "far_latency", &["5ms", "9ms"]),
    ] {
        let rows = sandbox.summary(&format!("{QUICK} -a central --load 0,saturated {flags}"));
        assert_eq!(column(&rows, name), expected, "{flags}");
        assert_eq!(rows[0]["load"], "0");
    }
}

#[test]
fn an_algorithm_in_two_spellings_runs_once_and_answers_to_both() {
    let leases = "central-lease:lease=1M,central-lease:lease=60s,central-lease:lease=.5s";
    let others = "raymond,raymond:tree=BINARY,maekawa:quorums=0+1/0+1,maekawa:quorums=1+0/0+1";
    let flags = format!("-n 2 --load light -a {leases},{others} --baseline raymond:greedy=false");
    let rows = Sandbox::new().summary(&format!("{QUICK} {flags}"));
    let first = ["central-lease:lease=1M", "central-lease:lease=.5s", "raymond"];
    assert_eq!(column(&rows, "algorithm"), [&first[..], &["maekawa:quorums=0+1/0+1"]].concat());
}

#[test]
fn the_time_limit_of_a_search_is_a_time_like_any_other() {
    let sandbox = Sandbox::new();
    sandbox.stdout("check central -n 2 --max-time .5H", 0);
    sandbox.assert_refuses("check central -n 2 --max-time 5", "write 5ms");
}

/// An algorithm that is nothing but its options.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Patient;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
struct Silence;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Patience {
    timeout: Timeout,
    retries: u32,
}

impl Default for Patience {
    fn default() -> Self {
        Self { timeout: Timeout::delays(2) + Timeout::sections(1), retries: 0 }
    }
}

impl Message for Silence {
    fn kind(&self) -> &'static str {
        "silence"
    }
}

impl MutexAlgorithm for Patient {
    type Message = Silence;
    type Options = Patience;

    const ABOUT: About = About::new("patient", "Waits for ever");

    fn cluster(nodes: usize, _: &Patience) -> Result<Vec<Self>, SetupError> {
        Ok(vec![Self; nodes])
    }

    fn on_request(&mut self, _: &mut Outbox<Silence>) {}
    fn on_message(&mut self, _: NodeId, _: Silence, _: &mut Outbox<Silence>) {}
    fn on_release(&mut self, _: &mut Outbox<Silence>) {}
}

#[test]
fn a_default_timeout_in_delays_survives_the_setting_of_another_option() {
    let options = |spec: &str| spec.parse::<AlgorithmSpec>().unwrap().options_for::<Patient>();
    assert_eq!(options("patient:retries=3"), Ok(Patience { retries: 3, ..Patience::default() }));
    let timeout = Timeout::fixed(Duration::from_millis(50));
    assert_eq!(options("patient:retries=3:timeout=50MS"), Ok(Patience { retries: 3, timeout }));
    assert!(options("patient:timeout=5").unwrap_err().0.contains("`5` has no unit"));
}

const AWKWARD_NAMES: &str = "\
from;America/Lima;Portland, OR;-x y;America
America/Lima;;100;60;1
Portland, OR;100;;80;1
-x y;60;80;;1
America;1;1;1;
";

#[test]
fn any_region_can_be_named_and_its_run_repeated() {
    let sandbox = Sandbox::new();
    sandbox.write("m.csv", AWKWARD_NAMES);
    let common = format!("{QUICK} -n 3 --load light --latency-matrix m.csv --matrix-is rtt");
    let places = "--regions 'America/Lima/Portland, OR/-x y' --server-region 'Portland, OR,-x y'";
    sandbox.stdout(&format!("{common} -a central {places} -o first"), 0);
    let rows = sandbox.summary("compare first/experiment.toml");
    assert_eq!(column(&rows, "server_region"), ["Portland, OR", "'-x y"]);
    // The longest wait is the longest round trip to the server.
    assert_eq!(column(&rows, "wait_max_ms"), ["100", "80"]);
    sandbox.stdout("compare first/experiment.toml -o second", 0);
    assert_eq!(sandbox.read("first/runs.csv"), sandbox.read("second/runs.csv"));

    for source in [format!("{common} -a central {places}"), "compare first/experiment.toml".into()]
    {
        let said = sandbox.run(&format!("{source} --fault crash:server@1s --no-save")).stderr;
        let commands = said.lines().filter_map(|line| line.split_once("repeat: mutexlab "));
        let repeated: Vec<_> = commands.flat_map(|(_, command)| sandbox.summary(command)).collect();
        assert_eq!(column(&repeated, "server_region"), ["Portland, OR", "'-x y"]);
        assert_eq!(column(&repeated, "regions"), ["America/Lima/Portland, OR/-x y"; 2]);
    }
}

#[test]
fn a_think_time_leads_to_the_load() {
    let sandbox = Sandbox::new();
    for flag in ["compare --think 5ms", "compare --think-time=5ms", "trace --think"] {
        sandbox.assert_refuses(flag, "did you mean `--load`?");
    }
    for file in ["think = \"5ms\"", "[[sweep]]\nthink_time = \"5ms\""] {
        sandbox.write("x.toml", file);
        sandbox.assert_refuses("compare x.toml", "did you mean `load`?");
    }
}
