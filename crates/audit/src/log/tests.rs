use super::*;

fn parse(texts: &[&str]) -> Result<Log, String> {
    let file = |(index, text): (usize, &&str)| Ok((format!("{index}.csv"), (*text).to_owned()));
    Log::parse(texts.iter().enumerate().map(file)).map_err(|error| error.to_string())
}

fn nanos_of(log: &Log) -> Vec<u64> {
    log.events.iter().map(|event| log.time(event).nanos()).collect()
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
    ];
    for form in forms {
        let log = parse(&[form]).unwrap();
        let actions: Vec<LogEvent> = log.events.iter().map(|event| event.action).collect();
        assert_eq!(actions, [LogEvent::Request, LogEvent::Enter, LogEvent::Exit], "{form}");
        assert_eq!(nanos_of(&log), [0, 1_500_000, 1_250_000_000], "{form}");
        assert_eq!(Vec::from_iter(log.nodes), ["a"]);
    }
}

#[test]
fn epoch_times_keep_every_nanosecond_across_files_in_different_units() {
    let in_nanos = "event,time_ns\nrequest,1767225600000000001\n";
    let in_seconds = "event,time_s\nrequest,1767225600.000000002\n";
    let log = parse(&[in_nanos, "", in_seconds]).unwrap();
    assert_eq!(nanos_of(&log), [0, 1]);
    assert_eq!(Vec::from_iter(log.nodes), ["0.csv", "2.csv"]);
}

#[test]
fn a_host_and_a_pid_name_a_node_together_and_a_lock_is_a_resource() {
    let log = parse(&["pid,host,lock,event,time_ms\n7,h,x,request,0\n8,h,y,request,0"]).unwrap();
    assert_eq!(Vec::from_iter(log.nodes), ["h/7", "h/8"]);
    assert_eq!(Vec::from_iter(log.resources), ["x", "y"]);
}

#[test]
fn what_would_need_a_guess_is_refused_with_its_line() {
    let cases = [
        ("node,event,time\na,request,0", "line 1: the column `time` has no unit"),
        ("node,event,ts\na,request,0", "line 1: the column `ts` has no unit"),
        ("event,time_ms\nrequest,0", "line 1: no column `node`"),
        ("node,event,time_ms,time_us\na,request,0,0", "both hold times"),
        ("a,request,0", "has no header"),
        ("node,event,time_ms\n", "no events"),
        ("node,event,time_ms\n\na,entre,0", "line 3: unknown event `entre`; did you mean `enter`?"),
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
        ("a,quit,0\nnode,event,time_ms\nb,request,0", "line 1: unknown event `quit`"),
        ("a;request;0\nnode,event,time_ms\nb,request,0", "line 1: the event is missing"),
        ("node,event,time_ms\n#1,request,0\n#1,quit,1", "line 3: unknown event `quit`"),
        ("node,event,time_ms\na,request,0\n# b,request,1", "line 3 of 0.csv is both a comment"),
        ("node,event,time_ms\na,request,0\n#a,request,1", "line 3 of 0.csv is both a comment"),
        (
            "node,resource,event,time_ms\na,x,request,0\nresource,node,event,time_ms",
            "second header",
        ),
        ("node,event,time_ms,key\na,request,0,x\nb,request,0,y", "lines 2 and 3 differ in `key`"),
        ("node,event,time_ms\na,request,0\nb,request,1767225600000", "more than a year apart"),
        ("node,event,time_ms,resource\na,request,0,x\nb,request,0,", "line 3 of 0.csv names no"),
    ];
    for (text, expected) in cases {
        let error = parse(&[text]).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
