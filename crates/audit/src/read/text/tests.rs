use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;

use super::*;
use crate::tests::{audit_files, audit_text};
use crate::{Reading, ResourceAudit, Tolerance};

/// An empty pattern is left out.
fn audit(texts: &[&str], patterns: [&str; 3]) -> Result<ResourceAudit, String> {
    let [request, enter, exit] =
        patterns.map(|it| Vec::from_iter((!it.is_empty()).then(|| it.to_owned())));
    let patterns = Patterns::new(&request, &enter, &exit, &[]).map_err(|error| error.0)?;
    let reading = Reading { patterns, ..Reading::default() };
    Ok(audit_files(texts, &reading, Tolerance::default())?.resources.remove(0))
}

const DATED: &str = "\
2030-01-05 08:00:00,000 INFO worker-1 is up
2030-01-05 08:00:00,100 INFO worker-1 waiting for lock
2030-01-05 08:00:00,300 INFO worker-1 \x1b[32macquired\x1b[0m lock
2030-01-05 08:00:00,400 INFO worker-2 waiting for lock
2030-01-05 08:00:00,500 INFO worker-1 released lock
";

fn audit_dated(last_line: &str) -> ResourceAudit {
    let patterns = ["waiting", "acquired", "released"]
        .map(|word| format!(r"^(?<time>\S+ \S+) INFO (?<node>\S+) {word}"));
    let log = format!("{DATED}2030-01-05 {last_line}\n");
    audit(&[&log], patterns.each_ref().map(String::as_str)).unwrap()
}

#[test]
fn patterns_find_the_events_among_other_lines_and_colours() {
    let audit = audit_dated("08:00:00,800 INFO worker-2 acquired lock");
    assert_eq!((audit.verdict, audit.metrics[Metric::WaitMean]), (Verdict::Ok, Some(300.0)));
}

#[test]
fn other_lines_show_how_long_the_log_went_on() {
    assert_eq!(audit_dated("08:00:00,600 WARN no answer").verdict, Verdict::Limit);
    assert_eq!(audit_dated("08:01:00,000 WARN no answer").verdict, Verdict::Stuck);
}

#[test]
fn text_without_patterns_gets_one_example_that_works() {
    let advice = audit_text("p sends\n{\n  kind = 1\n}\np enters\n").unwrap_err();
    assert!(!advice.contains("JSON"), "{advice}");
    let line = advice.split('`').nth(3).unwrap();
    let [_, enter, _, exit, _] = advice.lines().last().unwrap().split('\'').collect::<Vec<_>>()[..]
    else {
        panic!("{advice}")
    };
    let log = format!("{line}\n10:00:02.200 worker-4 acquired it\n10:00:03 worker-3 released it\n");
    assert_eq!(audit(&[&log], ["", enter, exit]).unwrap().verdict, Verdict::Unsafe);
}

#[test]
fn each_pattern_takes_its_own_time_from_a_line_that_has_several() {
    let log = "a asked 0 in 1\na asked 0 out 5\nb asked 2 in 4\nb asked 2 out 7\n";
    let patterns =
        ["", r"(?<node>\w) .* in (?<time_ms>\d+)", r"(?<node>\w) .* out (?<time_ms>\d+)"];
    assert_eq!(audit(&[log], patterns).unwrap().verdict, Verdict::Unsafe);
}

#[test]
fn a_pattern_may_span_lines() {
    let patterns = ["", r"^in\n(?<node>\w) (?<clock>.*)$", r"^out\n(?<node>\w) (?<clock>.*)$"];
    let log =
        |known| format!("in\na [1,0]\nout\na [2,0]\n\nin\nb [{known},1]\nout\nb [{known},2]\n");
    assert_eq!(audit(&[&log(2)], patterns).unwrap().verdict, Verdict::Ok);
    let concurrent = audit(&[&log(1)], patterns).unwrap();
    assert_eq!(concurrent.verdict, Verdict::Unsafe);
    assert!(concurrent.remarks[0].text.contains("b on line 6"));
}

#[test]
fn each_file_is_a_node_and_one_with_no_match_is_never_ok() {
    let patterns = ["", r"(?<time_us>\d+) in", r"(?<time_us>\d+) out"];
    let two = audit(&["0 in\n30 out\n", "50 in\n100 out\n"], patterns).unwrap();
    assert_eq!((two.verdict, two.metrics[Metric::Throughput]), (Verdict::Ok, Some(20_000.0)));
    let odd = audit(&["0 in\n30 out\n", "10 IN\n20 OUT\n"], patterns).unwrap();
    assert_eq!(odd.verdict, Verdict::Limit);
}

#[test]
fn numbers_with_no_unit_and_vector_clocks_give_an_order_but_no_figures_of_time() {
    let patterns = ["", r"(?<node>\w)\+(?<time>\S+)", r"(?<node>\w)-(?<time>\S+)"];
    for (text, verdict) in [
        ("a+1 a-5\nb+3 b-7\n", Verdict::Unsafe),
        ("a+1 a-5\nb+6 b-7\n", Verdict::Ok),
        ("a+[1,0] a-[2,0]\nb+[1,7] b-[2,8]\n", Verdict::Unsafe),
        ("b+[2,1] b-[2,2]\na+[1,0] a-[2,0]\n", Verdict::Ok),
    ] {
        let audit = audit(&[text], patterns).unwrap();
        assert_eq!((audit.verdict, audit.metrics[Metric::Throughput]), (verdict, None), "{text}");
    }
}

#[test]
fn patterns_that_would_misread_the_log_are_refused() {
    for (patterns, cause) in [
        (["", "lock", "unlock"], "line 2: both --enter and --exit match"),
        (["", "^lock", ""], "needs both"),
        (["", "^Lock", "unlock"], "--enter: no line matches"),
        (["ask", "^lock", "unlock"], "--request: no line matches"),
        (["", "^lock (?<nod>a)", "unlock"], "did you mean `node`?"),
        (["", "^lock (?<node>a)", "unlock"], "only one of --enter and --exit has the group `node`"),
        (["", "(", "unlock"], "--enter: regex parse error"),
    ] {
        let error = audit(&["lock a\nunlock a\n"], patterns).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
