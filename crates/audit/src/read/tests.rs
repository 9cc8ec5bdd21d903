use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;

use super::*;
use crate::log::Action;
use crate::tests::audit_text;

fn parse(texts: &[&str]) -> Result<Log, String> {
    let file = |(index, text): (usize, &&str)| Ok((format!("{index}.csv"), (*text).to_owned()));
    let log = Log::parse(texts.iter().enumerate().map(file), &Reading::default());
    log.map_err(|error| error.to_string())
}

fn events(log: &Log) -> Vec<(Action, i64)> {
    let histories = log.locks.iter().flat_map(|lock| &lock.histories);
    histories.flat_map(|it| &it.events).map(|event| (event.action, event.at)).collect()
}

#[test]
fn every_form_of_one_log_gives_the_same_events() {
    let forms = [
        "node,event,time_ms\na,request,0\na,enter,1.5\na,exit,1250\n",
        "Lock test, day 2\n\nTime (ms);Event;Node;Notes\n0;REQUEST;a;\n;;\n1,5;Enter;a;x\n1.250;exit;a\n",
        "node\tevent\ttime_us\na\trequested\t7\n# a remark\na\tacquired\t1507\na\treleased\t1250007\n",
        "# events: request, enter, exit\na,request,0\nnode,event,time_ms\na,enter,1.5\na,exit,1250\n",
        "node,event,time_ms,note\na,request,0,\"one,\ntwo, three\"\na,enter,1.5,\na,exit,1250,\n",
        "node,event,time_ms\na,request,0,\na,enter,1.5,\na,exit,1250,\n",
        "node,event,time_s\na,request,1767225600.1\na,enter,1767225600.1015\na,exit,1767225601.35\n",
        "node,event,time_ms\na,request,-1 ms\nNODE,EVENT,TIME_MS\na,enter,5e-1\na,exit,\"1,249.0\"\n",
        "node,event,time_ms\na,request,0\na,reply,1\na,ENTER_CS,1.5\n,tick,\na,Lock released,1250\n",
        "node,op,time_ms\n,,ms\na,acquire,0\na,acquired,1.5\na,release,1250\n",
        "node,event,time\na,want,0s\na,acquire,1500us\na,leave,1.25s\n",
        "node event time_ms\na   request 0\na   enter   1.5\na   exit    1250\n",
        "| node | event | ms |\n|--|--|--|\n| a | request | 0 |\n| a | enter | 1.5 |\n| a | exit | 1250 |\n",
        "Date,Time,Worker,Event\n2031-03-04,23:59:59,a,request\n2031-03-04,23:59:59.0015,a,enter\n2031-03-05,0:00:00.25,a,exit\n",
        "node,request,start,end\na,09:15:00,09:15:00.0015,09:15:01.25\n",
        "client,requestedAtUs,acquired_at_us,t_release_ms\na,0,1500,1250\n",
        "pid;Lock requested (ms);Lock acquired (ms);Lock released (ms)\na;0;1,5;1250\n",
        "server,req_ms,acq_ms,rel_ms\na,0,1.5,1250\n",
        "pod,event,time_ms\na,req,0\na,in_cs,1.5\na,out_cs,1250\n",
        "id,wait_ms,enter_s,held_ms\na,1.5,7,1248.5\n",
        "id,request_s,wait_ms,held_ms\na,7,1.5,1248.5\n",
        "id,request_ms,wait_ms,end_ms\na,0,1.5,1250\n",
        "id,wait_ms,acquire_ms,held_ms\na,1.5,1767225600000,1248.5\n",
        "{\"node\":\"a\",\"request_ns\":0,\"enter_ns\":1500000,\"exit_ns\":1.25e9}\n",
        "{\"ts\":1767225600,\"msg\":\"started\"}\npanic: no\n{\"ts\":1767225600.1,\"msg\":\"requesting lock\",\"node\":\"a\"}\n\
         {\"ts\":1767225600.1015,\"msg\":\"lock acquired\",\"fields\":{\"node\":\"a\"}}\n{\"node\":\"a\",\"msg\":\"unlock\",\"ts\":1767225601.35}\n",
    ];
    let expected =
        [(Action::Request, 0), (Action::Enter, 1_500_000), (Action::Exit, 1_250_000_000)];
    for form in forms {
        let log = parse(&[form]).unwrap_or_else(|error| panic!("{form}{error}"));
        assert_eq!(events(&log), expected, "{form}");
        assert_eq!(log.nodes, ["a"]);
    }
}

#[test]
fn epoch_times_keep_every_nanosecond_across_files_in_different_units() {
    let in_nanos = "event,time_ns\nrequest,1767225600000000001\n";
    let in_seconds = "event,time_s\nrequest,1767225600.000000002\n";
    let log = parse(&[in_nanos, "", in_seconds]).unwrap();
    assert_eq!(events(&log), [(Action::Request, 0), (Action::Request, 1)]);
    assert_eq!(log.nodes, ["0.csv", "2.csv"]);
    assert_eq!(log.notes, ["1.csv is empty."]);
}

#[test]
fn a_host_and_a_pid_name_a_node_together_and_a_lock_is_a_resource() {
    let log = parse(&["pid,host,lock,event,time_ms\n7,h,x,request,0\n8,h,y,request,0"]).unwrap();
    assert_eq!(log.nodes, ["h/7", "h/8"]);
    assert_eq!(Vec::from_iter(log.locks.iter().map(|lock| &lock.name)), ["x", "y"]);
}

#[test]
fn what_would_need_a_guess_is_refused_with_its_line() {
    let cases = [
        ("node,event,time\na,request,0", "line 2: `0` has no unit"),
        ("node,event,ts\na,request,0", "line 2: `0` has no unit"),
        ("event,time_ms\nrequest,0", "line 1: no column `node`"),
        ("node,event,time_ms,time_us\na,request,0,0", "could be the time; choose one"),
        ("a,request,0", "has no header"),
        ("node,event,time_ms\n", "no events"),
        ("node,event,time_ms\n\na,entre,0", "no events, only `entre` (1 row)"),
        ("node,event,time_ms\na,request,0,5", "line 2: 4 cells under a header of 3"),
        ("node,event,time_ms\na,request,", "line 2: the time is missing"),
        ("node,event,time_ms\na,request,5s", "line 2: `5s` is not a number"),
        ("node,event,time_ms,resource\na,request,0,x\nb,request,0,X", "`x` and `X` look like one"),
        ("node,event,time_ms\na,request,NaN", "line 2: `NaN` is not a number"),
        ("node,event,time_ms\na,request,1.76723E+12", "lost its last digits"),
        ("node,event,time_s\na,request,1.76723e+09", "lost its last digits"),
        ("node,event,time_ms\na,request,\"2,000\"\na,enter,\"3,500\"", "line 2: `2,000` could"),
        ("node,event,time_ms,note\na,request,0,\na,enter,1,5,", "line 3: 5 cells"),
        ("node,event,time_ms,note\na,request,0,\"oops\na,enter,1,", "line 2: a quote opens"),
        ("node,event,time_ms,x\na,request,0,\"\na,enter,1,5\"\na,exit,2,", "line 2: a quote opens"),
        ("node,event,time_ms,\"note\na,request,0,", "line 1: a quote opens"),
        ("a;request;0\nnode,event,time_ms\nb,request,0", "line 1: the event is missing"),
        ("node,event,time_ms\na,enter,0\na,bye,1\nb,enter,2\nb,bye,3", "no node ever exits"),
        ("node,event,time_ms\na,request,0\na,entre,1\na,exit,2", "no node ever enters"),
        ("node,event,stamp\na,enter,0\na,exit,9\nb,enter,5", "`stamp` may hold times"),
        ("node,event,note\na,enter,\"x\nb,enter,\n", "line 2: a quote opens"),
        ("node,start_ms,end_ms\na,5,3\na,1,7", "line 2: the times of this row run backwards"),
        ("node,event,start_ms,end_ms\na,wait,0,3\na,cs,3,5", "has both `wait` and `cs`"),
        ("node,start_ms,end_ms,result\na,0,3,failed", "line 2: `failed` leaves it open"),
        ("node,event,time_ms\na,enter,120\na,exit,12", "If the log was cut off"),
        ("node,start_ms,wait_ms,end_ms\na,0,1,3", "or when it asked"),
        ("node,acquire_ms,hold_ms\na,1,5\nb,2,5", "or how long it waited"),
        ("node,time_ms,acquire_ms,release_ms\na,0,1,3\nb,9,2,3", "or how long it waited"),
        ("node,request_ms,wait_ms,held_ms\na,0,,7", "line 2: the time of the entry is missing"),
        ("node,start_ms,end_ms\na,1,3\nb,4,5\nTotal,5,8", "line 4: `Total` looks like a row that"),
        ("node,start_ms,end_ms\na,,3", "line 2: the time of the entry is missing"),
        ("node,event,vc\na,enter,1 0\na,exit,\n", "both a vector clock"),
        (
            "node,event,time_ms,vc\na,enter,0,1 0\na,exit,1,\n",
            "line 3: the vector clock is missing",
        ),
        ("node,event,time_ms,vc0,vc1\na,enter,0,1,0\n", "`vc0` and `vc1` look like one"),
        ("node,event,time_ms,status\na,lock,0,error\na,exit,1,\n", "line 3: `a` exits"),
        ("node,event,time_ms,vc\na,enter,0,2 1\na,exit,1,3 0\n", "goes back"),
        ("node,event,time_ms\na,request,0\n# b,request,1", "line 3 of 0.csv is both a comment"),
        ("node,event,time_ms\na,request,0\n#a,request,1", "line 3 of 0.csv is both a comment"),
        (
            "node,resource,event,time_ms\na,x,request,0\nresource,node,event,time_ms",
            "second header",
        ),
        ("node,event,time_ms,key\na,request,0,x\nb,request,0,y", "the rows differ in `key`"),
        ("node,event,time_ms\na,request,0\nb,request,1767225600000", "more than a year apart"),
        ("node,event,time_ms,resource\na,request,0,x\nb,request,0,", "line 3 of 0.csv names no"),
    ];
    for (text, expected) in cases {
        let error = parse(&[text]).expect_err(text);
        assert!(error.contains(expected), "{text}: {error}");
    }
    let unordered = parse(&["event,node\nenter,a\n", "event,node\nenter,b\n"]).unwrap_err();
    assert!(unordered.contains("nothing orders"), "{unordered}");
}

#[test]
fn rows_of_messages_are_counted_and_an_unknown_word_is_never_ok() {
    let log = "node,event,time_ms\na,enter,0\na,reply,1\na,reply,2\na,exit,3\na,send_ok,4\n,up,5\n";
    let audit = audit_text(log).unwrap();
    assert_eq!(audit.verdict(), Verdict::Ok);
    assert!(audit.to_table().contains("Passed over: `reply` (2 rows), `send_ok` (1 row) and `up`"));
    for other in
        [format!("{log}b,grab,1\n"), format!("b,grab,1\n{log}"), format!("{log}#1,grab,1\n")]
    {
        assert_eq!(audit_text(&other).unwrap().verdict(), Verdict::Limit, "{other}");
    }
}

#[test]
fn a_last_line_that_was_cut_off_leaves_the_verdict_open() {
    for log in [
        "node,event,time_ms\na,enter,0\na,exit,1\nb,enter,",
        "{\"node\":\"a\",\"start_ms\":0,\"end_ms\":1}\n{\"node\":\"b\",\"sta",
    ] {
        let audit = audit_text(log).unwrap();
        assert_eq!(audit.verdict(), Verdict::Limit);
        assert!(audit.to_table().contains("cut off in the middle of line"));
    }
}

#[test]
fn an_attempt_that_did_not_get_the_lock_is_a_withdrawal() {
    for log in [
        "node,request_ms,enter_ms,exit_ms\na,0,1,9\nb,2,,5\n",
        "node,request_ms,wait_ms,held_ms,result\na,0,1,8,ok\nb,2,3,0,timeout\n",
        "node,start_ms,end_ms,status\na,1,9,ok\nb,2,5,timeout\n",
        "node,op,result,time_ms\na,lock,0,1\nb,lock,timeout,5\na,unlock,0,9\n",
        "node,event,time_ms,success\na,acquire,1,true\nb,acquire,5,false\na,release,9,false\n",
        "node,event,time_ms,ok\na,acquire,1,1\nb,acquire,5,0\na,release,9,1\n",
    ] {
        let audit = audit_text(log).unwrap().resources.remove(0);
        assert_eq!(
            (audit.verdict, audit.metrics[Metric::RequestsWithdrawn]),
            (Verdict::Ok, Some(1.0))
        );
    }
}
