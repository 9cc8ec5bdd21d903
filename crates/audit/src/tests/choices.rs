//! Where a log has two readings, the output names the flag that settles it, and that flag does.

use super::*;

/// The verdict, or `None` if the log is refused, and what is printed.
fn outcome(log: &str, flags: &str) -> (Option<Verdict>, String) {
    let mut reading = Reading::default();
    for flag in shlex::split(flags).unwrap().chunks(2) {
        match flag[0].as_str() {
            "--column" => reading.columns.push(flag[1].parse().unwrap()),
            "--word" => reading.words.push(flag[1].parse().unwrap()),
            _ => reading.time_format = Some(flag[1].clone()),
        }
    }
    match audit_files(&[log], &reading, Tolerance::default()) {
        Ok(audit) => (Some(audit.verdict()), audit.to_table()),
        Err(error) => (None, error),
    }
}

#[track_caller]
fn assert_settled(log: &str, without: Option<Verdict>, flag: &str, with: Verdict) {
    let (verdict, printed) = outcome(log, "");
    assert_eq!(verdict, without, "{printed}");
    assert!(printed.contains(flag), "{printed}");
    let (verdict, printed) = outcome(log, flag);
    assert_eq!(verdict, Some(with), "{printed}");
}

fn events(rows: &str) -> String {
    table("node,event,time_ms", rows)
}

#[test]
fn two_words_for_one_event_are_two_readings() {
    let log = events("x,locked,0 y,locked,2 y,enter,3 y,exit,4 x,enter,6 x,exit,7");
    assert_settled(&log, None, "--word locked=ignore", Verdict::Ok);
    let echo = events("x,enter,0 x,exit,4 y,enter,5 x,release,6 y,exit,7 y,release,8");
    assert_settled(&echo, None, "--word release=ignore", Verdict::Ok);
    assert_settled(&echo, None, "--word exit=ignore", Verdict::Unsafe);
}

#[test]
fn a_log_with_unknown_words_is_not_ok_until_they_are_explained() {
    let log = events("x,enter,0 x,exit,1 x,again,2 y,enter,3 y,exit,4 x,over,5");
    assert_settled(&log, Some(Verdict::Limit), "--word '*=ignore'", Verdict::Ok);
    assert_eq!(outcome(&log, "--word again=ignore").0, Some(Verdict::Limit));
    assert_eq!(outcome(&log, "--word Again=enter --word over=exit").0, Some(Verdict::Unsafe));
}

#[test]
fn an_overlap_names_the_word_or_column_that_may_explain_it() {
    let calls = events("x,lock,0 x,have,1 y,lock,2 x,unlock,3 y,have,4 y,unlock,5");
    let shards =
        table("node,event,time_ms,my shard", "x,enter,0,p y,enter,1,q x,exit,2,p y,exit,3,q");
    let asked = table("node,start_ms,got_ms,end_ms", "x,0,1,5 y,2,6,9");
    for (log, flag) in [
        (calls, "--word have=enter"),
        (shards, "--column resource='my shard'"),
        (asked, "--column enter=got_ms"),
    ] {
        assert_settled(&log, Some(Verdict::Unsafe), flag, Verdict::Ok);
    }
    for (header, doubt) in [
        ("node,start_ms,end_ms", "If `start_ms` is when a node asked"),
        ("node,acquire_ms,release_ms", "If `acquire_ms` is how long a node waited"),
    ] {
        assert!(outcome(&table(header, "x,1,5 y,2,6"), "").1.contains(doubt), "{header}");
    }
}

#[test]
fn a_column_with_two_likely_meanings_is_refused_until_it_has_one() {
    for (header, rows, flag, verdict) in [
        ("node,start_ms,wait_ms,end_ms", "x,0,1,5 y,2,4,9", "request=start_ms", Verdict::Ok),
        ("node,start_ms,wait_ms,end_ms", "x,0,1,5 y,2,4,9", "enter=start_ms", Verdict::Unsafe),
        ("node,acquire_ms,hold_ms", "x,1,5 y,7,5", "enter=acquire_ms", Verdict::Ok),
        ("node,start_ms,end_ms,key", "x,0,5,p y,2,6,q", "resource=key", Verdict::Ok),
        ("node,start_ms,end_ms,key", "x,0,5,p y,2,6,q", "ignore=key", Verdict::Unsafe),
        ("node,event,nr", "x,enter,0 x,exit,9 y,enter,5", "time_ms=nr", Verdict::Unsafe),
        ("node,event,nr", "x,enter,0 x,exit,9 y,enter,5", "ignore=nr", Verdict::Ok),
        ("node,event,t_ms,ts_us", "x,enter,0,0 x,exit,1,9 y,enter,2,5", "time=t_ms", Verdict::Ok),
    ] {
        assert_settled(&table(header, rows), None, &format!("--column {flag}"), verdict);
    }
    let lengths = table("node,time_ms,acquire_ms,hold_ms", "x,0,1,5 y,2,5,5");
    let flags = "--column request=time_ms --column wait=acquire_ms";
    assert_eq!(outcome(&lengths, flags).0, Some(Verdict::Ok));
}

#[test]
fn any_headings_can_be_named_and_the_output_says_what_was_taken_for_what() {
    let log = table("wer,was,wann", "x,rein,0 x,release,4");
    let flags = "--column node=wer --column event=was --column time_ms=wann --word rein=enter";
    let (verdict, printed) = outcome(&log, flags);
    assert_eq!(verdict, Some(Verdict::Ok));
    let told = "Columns: `wer` as node, `was` as event and `wann` as time.\n\
                Words: `rein` as enter and `release` as exit.\n";
    assert!(printed.ends_with(told), "{printed}");
    assert!(outcome(&events("x,enter,0"), "--column resource=nod").1.contains("mean `node`?"));
}

#[test]
fn the_format_says_whether_a_clock_has_twelve_hours() {
    let log = table("node,enter,exit", "x,12:59:58,12:59:59 y,01:00:01,01:00:02");
    assert_settled(&log, None, "--time-format '%H:%M:%S%.f'", Verdict::Ok);
    let log = table("node,enter,exit", "x,12:59:58,01:00:05 y,01:00:01,01:00:02");
    assert_eq!(outcome(&log, "--time-format %I:%M:%S").0, Some(Verdict::Unsafe));
}

#[test]
fn a_format_reads_times_of_any_other_shape() {
    let log = table("node,enter,exit", "x,063/10h00m00,064/10h00m00 y,063/23h00m00,063/23h00m01");
    assert_eq!(outcome(&log, "--time-format %j/%Hh%Mm%S").0, Some(Verdict::Unsafe));
    assert!(outcome(&log, "").1.contains("--time-format"));
    assert!(outcome(&log, "--time-format %T").1.contains("does not fit --time-format `%T`"));
}
