//! Folders that earlier releases wrote.

use std::fs;
use std::path::Path;

use mutexlab_harness::rows::Metric;
use mutexlab_results::{read_finished, save_finished};
use tempfile::tempdir;

use crate::saved::{column, report};

#[test]
fn a_folder_in_format_1_always_opens() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    let results = read_finished(&fixture).unwrap();
    // At three nodes the server costs 3 messages, and Ricart–Agrawala 2(N−1).
    let messages = results.summaries().iter().map(|s| s.value(Metric::MessagesPerEntry));
    assert_eq!(messages.take(2).collect::<Vec<_>>(), [Some(3.0), Some(4.0)]);
    let copy = tempdir().unwrap();
    save_finished(&results, copy.path(), false, report).unwrap();
    for name in ["messages", "nodes", "regions", "resources", "waits", "timeline"] {
        let name = format!("{name}.csv");
        let rows = |folder: &Path| fs::read_to_string(folder.join(&name)).unwrap().lines().count();
        assert_eq!(rows(copy.path()), rows(&fixture), "{name}");
    }
}

#[test]
fn the_recovery_and_availability_of_format_1_are_kept_and_not_passed_off_as_todays() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1-faults");
    let (old, copy) = (read_finished(&fixture).unwrap(), tempdir().unwrap());
    save_finished(&old, copy.path(), false, report).unwrap();
    for results in [old, read_finished(copy.path()).unwrap()] {
        let central = &results.summaries()[0];
        assert_eq!(
            (central.get(Metric::Recovery), central.get(Metric::Availability)),
            (None, None)
        );
        // The pause began at 50 ms, and another node entered at 51 ms.
        assert_eq!(central.value(Metric::Format1Recovery), Some(1.0));
        assert!(central.get(Metric::Format1Availability).is_some());
        assert!(results.manifest().is_outdated());
    }
}

#[test]
fn a_folder_in_format_2_opens_whole_and_its_recovery_of_0_is_not_ranked() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-2");
    let (old, copy) = (read_finished(&fixture).unwrap(), tempdir().unwrap());
    save_finished(&old, copy.path(), false, report).unwrap();
    assert_eq!(read_finished(copy.path()).unwrap().summaries(), old.summaries());

    let [before, after] =
        [&*fixture, copy.path()].map(|folder| fs::read_to_string(folder.join("runs.csv")).unwrap());
    for name in before.lines().next().unwrap().split(',') {
        let is_retired = ["recovery_ms", "availability"].contains(&name);
        let new_name = if is_retired { format!("format_2_{name}") } else { name.to_owned() };
        assert_eq!(column(&after, &new_name), column(&before, name), "{name}");
    }
    let redlock = &old.summaries()[0];
    assert_eq!(redlock.value(Metric::Format2Recovery), Some(0.0));
    assert!(redlock.gave_up() && redlock.get(Metric::Availability).is_none());
    assert!(old.sweeps()[0].comparisons[0].recovering().is_empty());
}
