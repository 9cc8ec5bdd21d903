use super::*;

fn verdict_of(rows: &str) -> Verdict {
    audit_rows("node,event,time_ms", rows).unwrap().verdict
}

const ONE_SERVED: &str = "a,request,0 a,enter,2 b,request,3";

#[test]
fn a_lock_is_stuck_once_it_has_been_wanted_and_has_served_nobody_for_five_seconds() {
    for (rest, verdict) in [
        ("a,exit,7", Verdict::Limit),
        ("a,exit,7 b,stuck,7", Verdict::Limit),
        ("a,exit,7 a,request,5006", Verdict::Limit),
        ("a,exit,7 a,request,5007", Verdict::Stuck),
        ("a,exit,7 b,heartbeat,5007", Verdict::Stuck),
        ("a,tick,5002", Verdict::Limit),
        ("a,tick,5003", Verdict::Stuck),
        ("a,exit,7 b,enter,9 b,exit,10 a,request,9000", Verdict::Limit),
        ("a,exit,7 b,crash,8 a,tick,9000", Verdict::Ok),
    ] {
        assert_eq!(verdict_of(&format!("{ONE_SERVED} {rest}")), verdict, "{rest}");
    }
    assert_eq!(verdict_of("a,request,0 b,request,1"), Verdict::Limit);
}

#[test]
fn a_slow_lock_gets_ten_times_its_longest_pause_unless_a_time_is_given() {
    let rows = |end| format!("a,request,0 a,enter,0 b,request,1 a,exit,2000 a,tick,{end}");
    assert_eq!(verdict_of(&rows(21_999)), Verdict::Limit);
    assert_eq!(verdict_of(&rows(22_000)), Verdict::Stuck);

    let tolerance = Tolerance { stuck_after: Some(Time::from_millis(30)), ..Tolerance::default() };
    let log = table("node,event,time_ms", &rows(2_040));
    let audit = audit_files(&[&log], &Reading::default(), tolerance).unwrap();
    assert!(audit.to_table().contains("the last 40ms; this rests on a timeout of 30ms"));
    assert!(audit.sheet().to_json().contains(r#""basis": "timed-out""#));
}

#[test]
fn a_node_that_only_gives_up_is_not_served() {
    let tries = |count: u32, apart: u32| {
        let one = |at| format!(" b,request,{at} b,timeout,{}", at + 1);
        let rows: String = (0..count).map(|it| one(10 + it * apart)).collect();
        verdict_of(&format!("a,request,0 a,enter,1 a,exit,2{rows} a,tick,90000"))
    };
    assert_eq!(tries(1_000, 2), Verdict::Limit);
    assert_eq!(tries(2, 5_000), Verdict::Stuck);
    assert_eq!(verdict_of(&format!("{ONE_SERVED} b,timeout,5 a,exit,7")), Verdict::Ok);
}

#[test]
fn a_withdrawn_request_is_counted_and_has_no_wait() {
    let rows = format!("{ONE_SERVED} b,timeout,5 a,exit,7 b,request,9 b,enter,13 b,exit,14");
    let audit = audit_rows("node,event,time_ms", &rows).unwrap();
    let figures =
        [Metric::Requests, Metric::RequestsWithdrawn, Metric::WaitMean, Metric::SyncDelayMean];
    assert_eq!(figures.map(|it| audit.metrics[it]), [Some(3.0), Some(1.0), Some(3.0), None]);
    assert_eq!(audit.verdict, Verdict::Ok);
}

#[test]
fn a_node_may_give_up_ask_and_enter_in_one_instant() {
    let rows = format!("b,enter,7 b,request,7 b,cancel,7 b,exit,8 {ONE_SERVED} a,exit,7");
    assert_eq!(verdict_of(&rows), Verdict::Ok);
}

#[test]
fn a_crash_ends_a_section_and_is_no_hand_over() {
    let rows = format!("{ONE_SERVED} a,killed,5 b,enter,50 b,exit,51 b,crash,52");
    let audit = audit_rows("node,event,time_ms", &rows).unwrap();
    assert_eq!((audit.verdict, audit.metrics[Metric::SyncDelayMean]), (Verdict::Ok, None));
}

#[test]
fn unknown_words_for_the_entry_and_the_exit_are_no_deadlock() {
    assert_eq!(verdict_of("a,request,0 a,grab,1 a,let_go,9000"), Verdict::Limit);
    assert_eq!(verdict_of("a,request,0 a,send,1 a,receive,9000"), Verdict::Stuck);
}
