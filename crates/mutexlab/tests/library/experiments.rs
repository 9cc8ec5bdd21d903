//! Experiments that are run from code.

use std::fs;
use std::process::Command;

use mutexlab::setting::Load;
use mutexlab::{Error, Experiment, Lab, Metric, Time};
use tempfile::tempdir;

const STUDY: &str = r#"
algorithms = ["central", "raymond"]
engine = "sim"
load = "exp:20000us"
entries = 500
runs = 3
latency-matrix = "regions.csv"
matrix-is = "rtt"
"#;

#[test]
fn an_experiment_file_gives_the_typed_rows_of_what_compare_prints() -> Result<(), Error> {
    let folder = tempdir().unwrap();
    let path = folder.path().join("study.toml");
    fs::write(&path, STUDY).unwrap();
    fs::write(folder.path().join("regions.csv"), "from,east,west\neast,,8\nwest,8,\n").unwrap();

    let summaries = Experiment::read(&Lab::builtin(), &path)?.run()?;
    let load = &summaries[0].row.load;
    assert!(matches!(**load, Load::Think(think) if think.mean() == Time::from_millis(20)));
    assert_eq!(load.to_string(), "exp:20000us");

    let mut compare = Command::new(env!("CARGO_BIN_EXE_mutexlab"));
    compare.arg("compare").arg(&path).args(["--no-save", "--format", "csv"]);
    let printed = String::from_utf8(compare.output().unwrap().stdout).unwrap();
    assert_eq!(printed.lines().count(), 1 + summaries.len());
    for (summary, line) in summaries.iter().zip(printed.lines().skip(1)) {
        let wait = summary.get(Metric::WaitMean).unwrap();
        assert!(line.contains(&format!(",{},{},", wait.value, wait.ci95.unwrap())), "{line}");
    }
    Ok(())
}
