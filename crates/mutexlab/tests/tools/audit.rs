mod forms;
mod runs;

use serde_json::Value;

use crate::Sandbox;

const HEADER: &str = "node,event,time_ms\n";

fn rows(sandbox: &Sandbox, logs: &str, code: i32) -> Vec<Value> {
    serde_json::from_str(&sandbox.stdout(&format!("audit {logs} --format json"), code)).unwrap()
}

#[test]
fn one_file_for_each_node_is_one_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", &format!("{HEADER}a,request,0\na,enter,1\na,exit,4\n"));
    sandbox.write(
        "b.csv",
        "Node b\r\n\r\nTime_us;Event;Node\r\n9000;EXIT;b\r\n6500,0;Enter;b\r\n2000;Request;b",
    );
    let row = &rows(&sandbox, "a.csv b.csv", 0)[0];
    assert_eq!(row["verdict"], "ok");
    assert_eq!(row["wait_mean_ms"], 2.75);
    assert_eq!(row["sync_delay_mean_ms"], 2.5);
}

#[test]
fn an_overlap_names_both_files_and_exits_1() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", &format!("{HEADER}a,request,0\na,enter,0\na,exit,10\n"));
    sandbox.write("b.csv", &format!("{HEADER}\n=b,request,4\n=b,enter,5\n=b,exit,6\n"));
    let table = sandbox.stdout("audit a.csv b.csv", 1);
    assert!(table.contains("line 4 of b.csv") && table.contains("line 3 of a.csv"), "{table}");
    let csv = sandbox.stdout("audit a.csv b.csv --format csv", 1);
    assert!(csv.contains("\nunsafe,2,2,2,,") && csv.contains("'=b enters"), "{csv}");
}

#[test]
fn what_cannot_be_judged_exits_2() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", &format!("{HEADER}a,request,5\na,enter,3\n"));
    sandbox.assert_refuses("audit a.csv", "a.csv: line 3: `a` enters");
    sandbox.assert_refuses("audit b.csv", "b.csv: cannot be read");
}

#[test]
fn the_log_of_a_simulated_run_gives_the_closed_forms_on_each_resource() {
    let sandbox = Sandbox::new();
    let setting = "-a central -n 8 --load saturated --resources disk/tape --entries 200";
    sandbox.stdout(&format!("compare {setting} --engine sim --runs 1 --logs --out o"), 0);
    let rows = rows(&sandbox, &format!("o/logs/{}", sandbox.list("o/logs")[0]), 0);
    assert_eq!([&rows[0]["resource"], &rows[1]["resource"]], ["disk", "tape"]);
    assert_eq!(rows.iter().filter_map(|row| row["entries"].as_u64()).sum::<u64>(), 200);
    for row in rows {
        assert_eq!(row["sync_delay_p50_ms"], 2);
    }
}

#[test]
fn columns_words_times_and_the_timeout_are_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "wer,event,time\na,bitte,10h00m00\na,tick,10h00m02\n");
    let flags = "a.csv --column node=wer --word bitte=request --time-format %Hh%Mm%S";
    assert_eq!(rows(&sandbox, flags, 3)[0]["basis"], Value::Null);
    assert_eq!(rows(&sandbox, &format!("{flags} --stuck-after 2s"), 1)[0]["basis"], "timed-out");
    sandbox.assert_refuses("audit a.csv --word bitte=reqest", "did you mean `request`?");
}

#[test]
fn patterns_and_the_skew_are_flags_and_an_undecided_log_exits_3() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.log",
        "9:00:00.000 a in\n9:00:00.008 b in\n9:00:00.010 a out\n9:00:00.020 b out\n",
    );
    sandbox.assert_refuses("audit a.log", "--enter '");
    let flags =
        r"a.log --enter '(?P<time>\S+) (?P<node>\w) in' --exit '(?P<time>\S+) (?P<node>\w) out'";
    assert_eq!(rows(&sandbox, flags, 1)[0]["overlaps"], 1);
    assert_eq!(rows(&sandbox, &format!("{flags} --skew 3ms"), 3)[0]["overlaps_undecided"], 1);
}

#[test]
fn a_page_is_replaced_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", &format!("{HEADER}first,enter,0\n"));
    sandbox.write("b.csv", &format!("{HEADER}second,enter,0\n"));
    sandbox.stdout("audit a.csv --out o", 0);
    sandbox.assert_refuses("audit b.csv --out o", "add --overwrite");
    assert!(sandbox.read("o/audit.html").contains("first,enter"));
    sandbox.stdout("audit b.csv --out o --overwrite", 0);
    assert!(sandbox.read("o/audit.html").contains("second,enter"));
}
