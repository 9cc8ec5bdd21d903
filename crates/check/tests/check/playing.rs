//! Extending a scenario by hand, and writing one down.

use std::time::Duration;

use mutexlab_check::{Bounds, Faults, NextStep, Outlook, Scenario};
use mutexlab_core::{NodeId, Timer};
use mutexlab_harness::trace::Action;
use mutexlab_harness::{Basis, Verdict};

use crate::catalogue::find;
use crate::support::replay;

fn scenario(name: &str, steps: &str) -> Scenario {
    text(name, steps).parse().unwrap()
}

fn text(name: &str, steps: &str) -> String {
    format!("algorithm {name}\nnodes 2\n{steps}\n")
}

fn outlook(name: &str, steps: &str, faults: Faults) -> Outlook {
    scenario(name, steps).outlook(&find(name).algorithm, faults, Duration::from_secs(600)).unwrap()
}

#[test]
fn every_step_that_is_offered_can_be_taken() {
    let (name, steps) =
        ("central-lease", "request 0 1\ndeliver 0 -> 2\ncut 0 -> 1\nsuspect 2 at 1");
    let offered = scenario(name, steps).next_steps(&find(name).algorithm).unwrap();
    for NextStep { line, .. } in &offered {
        replay(&text(name, &format!("{steps}\n{line}"))).expect(line);
    }
    let has = |action, line: &str, is_fault| {
        offered.contains(&NextStep { action, line: line.to_owned(), is_fault })
    };
    assert!(has(Action::Deliver(1), "deliver 1 -> 2 request", false));
    assert!(has(Action::Lose(2), "lose 2 -> 0 grant", true));
    assert!(has(Action::Timer(NodeId::new(2), Timer(0)), "timer 2 (0)", true));
    assert!(has(Action::Reunite, "reunite", false));
}

#[test]
fn a_run_that_is_left_alone_serves_everybody() {
    for name in ["token-ring", "redlock", "raft-lock"] {
        let (algorithm, mut steps) = (find(name).algorithm, "request 0 1".to_owned());
        for _ in 0..120 {
            let step = scenario(name, &steps).usual_step(&algorithm).unwrap();
            steps.extend(step.map(|it| format!("\n{}", it.line)));
        }
        replay(&text(name, &format!("{steps}\nexpect idle 0 1"))).expect(name);
    }
}

#[test]
fn an_outlook_gives_the_steps_to_a_violation_or_says_what_it_covered() {
    let (none, steps) = (Faults::default(), "request 0\ndeliver all\npause 1");
    let all = Some(Bounds::default());
    assert!(
        matches!(outlook("central-lease", steps, none), Outlook::NothingFound { covered, .. } if covered == all)
    );

    let found = outlook("central-lease", steps, Faults { early_timers: 1, ..none });
    let Outlook::GoesWrong { finding, lines } = found else { panic!("{found:?}") };
    // Node 1 resumes, the lease ends, and node 1 takes its three steps in.
    assert_eq!((finding.verdict, lines.len()), (Verdict::Unsafe, 5));
    let whole = text("central-lease", &format!("{steps}\n{}", lines.join("\n")));
    assert_eq!(replay(&whole).unwrap().finding, Some(finding));
}

#[test]
fn an_outlook_starts_with_the_pauses_and_cuts_that_are_in_force() {
    let goes_wrong = |name, steps: &str| match outlook(name, steps, Faults::default()) {
        Outlook::GoesWrong { finding, lines } => {
            let whole = text(name, &format!("{steps}\n{}", lines.join("\n")));
            assert_eq!(replay(&whole).unwrap().verdict(), finding.verdict);
            Some((finding.verdict, lines.len()))
        }
        Outlook::NothingFound { .. } => None,
    };
    // The lease runs out, and the request and its grant arrive.
    let paused = "request 0\ndeliver all\npause 0\nrequest 1";
    assert_eq!(goes_wrong("central-lease", paused), Some((Verdict::Unsafe, 3)));
    assert_eq!(goes_wrong("central", paused), None);
    // A request is lost, and then the cut heals.
    assert_eq!(goes_wrong("central", "cut 0 -> 2"), Some((Verdict::Stuck, 2)));
}

#[test]
fn a_run_with_a_clock_waits_for_a_long_timer() {
    let steps = "latency 1ms\nrequest 0\ndeliver all\ncrash 0\nrequest 1\nexpect ok";
    replay(&text("redlock:ttl=600s", steps)).unwrap();
}

#[test]
fn cuts_heal_before_the_end_is_judged_unless_the_faults_last() {
    let finding = |header| {
        replay(&text("redlock", &format!("{header}\npartition 0\nrequest 0"))).unwrap().finding
    };
    assert_eq!(finding(""), None);
    assert_eq!(finding("faults last").unwrap().basis, Some(Basis::TimedOut));
    // The 30 ms that are added for its timers do not show in three digits.
    let story = finding("faults last\nstuck-after 10s").unwrap().story;
    assert!(story.contains("nobody entered for 10s"), "{story}");
    let lost = replay(&text("central", "partition 0\nrequest 0")).unwrap().finding;
    assert_eq!(lost.unwrap().basis, Some(Basis::Proved));
}

#[test]
fn regions_decide_the_cluster() {
    let processes = |header: &str| {
        replay(&format!("algorithm two-level\nnodes 4\n{header}")).map(|it| it.initial_states.len())
    };
    // Each region has a coordinator.
    assert_eq!(processes("regions 0 0 1 1").unwrap(), 4 + 2);
    assert_eq!(processes("regions 0 1 2 0 of 3 server 1").unwrap(), 4 + 3);
    for (header, cause) in
        [("regions 0 1", "places 2 nodes"), ("regions 0 0 1 2 of 2", "no region 2")]
    {
        assert!(processes(header).unwrap_err().to_string().contains(cause), "{header}");
    }
}

#[test]
fn a_rewritten_scenario_has_the_new_header_and_no_prose() {
    let text = "A report.\n\nversion 1\nNodes: 2\n\n1. request 0  # First.\n";
    let mut scenario: Scenario = text.parse().unwrap();
    scenario.nodes = Some(3);
    assert_eq!(scenario.rewrite(text), "version 1\nnodes 3\n\n1. request 0  # First.\n");
}

#[test]
fn an_unfolded_scenario_takes_the_same_steps_one_line_at_a_time() {
    let algorithm = find("central").algorithm;
    let lines = "note First.\nrequest 0 1\ndeliver all -> 2\nnote Both.\nexpect messages 3\nsettle";
    let folded = scenario("central", lines);
    let unfolded = folded.unfold(&algorithm).unwrap();
    let beginning = [
        "request 0",
        "request 1",
        "deliver 0 -> 2 request",
        "deliver 1 -> 2 request\nnote Both.",
        "deliver 2 -> 0 grant",
        "release 0",
    ];
    assert_eq!(unfolded.steps[..6], beginning);
    let again = unfolded.scenario_with(&unfolded.steps).unwrap();
    assert_eq!(again.replay(&algorithm).unwrap(), folded.replay(&algorithm).unwrap());

    for other in
        ["settle", "deliver all -> 2", "request 0 1", "request 0\nabsent 1", "expect ok", ""]
    {
        assert!(unfolded.scenario_with(&[other.to_owned()]).is_err(), "{other}");
    }
}

#[test]
fn a_timer_is_early_only_if_it_does_not_wait_for_a_holder_that_runs() {
    let is_early = |lines: &str| {
        let lines = format!("request 0\ndeliver all\n{lines}\ntimer 2");
        replay(&text("central-lease", &lines)).unwrap().steps.last().unwrap().is_early
    };
    assert_eq!(["", "pause 0", "crash 0\ndeliver all"].map(is_early), [true, false, false]);
}
