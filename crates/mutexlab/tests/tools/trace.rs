use std::fs;

use crate::Desk;

#[test]
fn every_scenario_ships_by_name_and_meets_its_expectations() {
    let desk = Desk::new();
    let listed = desk.stdout("trace", 0);
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert_eq!(listed.lines().count(), 1 + paths.len());
    for path in paths {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(fs::read_to_string(&path).unwrap().contains("\nexpect entries"), "{name}");
        assert!(listed.contains(name), "{name}");
        desk.stdout(&format!("trace {name} --no-save"), 0);
    }
    assert_eq!(desk.list(""), [""; 0]);
}

#[test]
fn a_scenario_prints_its_steps_and_notes_and_ends_with_its_verdict() {
    let desk = Desk::new();
    desk.write(
        "s",
        "algorithm central\nnodes 2\nrequest 1\ndeliver all\nnote Mine.\ncrash 1\nrequest 0",
    );
    let expected = "\
A run of central
central, 2 nodes

  1. node 1 requests and sends Request to server 2
  2. server 2 gets Request from node 1 and sends Grant to node 1
  3. node 1 gets Grant from server 2 and enters
     # Mine.
  4. node 1 crashes
  5. node 0 requests and sends Request to server 2

stuck: node 0 waits, and nothing pending can serve it
";
    assert_eq!(desk.stdout("trace s", 1), expected);
    let folder = format!("results/runs/{}", desk.list("results/runs")[0]);
    assert_eq!(desk.list(&folder), ["shiviz.log", "trace.html", "trace.svg"]);
}

#[test]
fn flags_override_the_header_of_a_scenario() {
    let desk = Desk::new();
    desk.write("s", "algorithm central\nnodes 2\nrequest 0");
    let printed = desk.stdout("trace s -a ricart-agrawala -n 3 --no-save", 0);
    assert!(printed.contains("sends Request(1) to nodes 1 and 2"), "{printed}");
}

#[test]
fn a_simulated_run_has_times_and_two_entries_a_node() {
    let printed = Desk::new().stdout("trace -a central --cs 5ms --latency 1ms --no-save", 0);
    let entries = printed.lines().filter(|line| line.ends_with("enters"));
    let times: Vec<&str> = entries.filter_map(|line| line.split_whitespace().nth(1)).collect();
    // The first grant takes 2T, and each later one E + 2T more.
    assert_eq!(times, ["2ms", "9ms", "16ms", "23ms", "30ms", "37ms"]);
}

#[test]
fn a_simulated_run_lasts_until_its_fault_occurs() {
    let desk = Desk::new();
    let printed = desk.stdout("trace -a token-ring --fault crash:holder@100ms --out o", 1);
    assert!(printed.contains("crashes") && printed.contains("\nstuck: "), "{printed}");
    assert!(desk.read("o/trace.svg").contains(">crash<"));
    desk.stdout("trace -a central -n 2 --fault crash:0@20ms --fault crash:1@20ms --no-save", 3);
}

#[test]
fn other_diagrams_are_replaced_only_when_asked() {
    let desk = Desk::new();
    desk.stdout("trace raymond-edges-turn --out o", 0);
    desk.stdout("trace raymond-edges-turn --out o", 0);
    desk.assert_refuses("trace central-arrival-order --out o", "--overwrite");
    assert!(desk.read("o/trace.svg").contains("Raymond"));
    desk.stdout("trace central-arrival-order --out o --overwrite", 0);
    assert!(desk.read("o/trace.svg").contains("Central"));
}

#[test]
fn a_scenario_too_long_to_draw_still_gets_its_verdict() {
    let desk = Desk::new();
    desk.write("s", &format!("algorithm central\nnodes 2\n{}", "request 0\nsettle\n".repeat(401)));
    let outcome = desk.run("trace s");
    assert_eq!(outcome.code, 0);
    assert!(outcome.stderr.contains("nothing was drawn"), "{}", outcome.stderr);
}

#[test]
fn mistakes_are_refused_before_anything_is_written() {
    let desk = Desk::new();
    desk.write("s", "algorithm central\nnodes 2\nrelease 0");
    desk.assert_refuses("trace s", "s: line 3: `release 0` is not possible");
    desk.assert_refuses("trace s --cs 1ms", "--cs: is for a simulated run");
    desk.write("s", "algorithm central\nnodes 2\nexpect inside 0");
    desk.assert_refuses("trace s", "s: line 3: expected node 0 to be inside");
    desk.assert_refuses("trace raymond", "raymond-edges-turn");
    desk.assert_refuses("trace -n 3", "name it with -a");
    desk.assert_refuses("trace -a central -n 2,3", "one run");
    desk.assert_refuses("trace -a central --entries 1000", "at most 2000");
    assert_eq!(desk.list(""), ["s"]);
}
