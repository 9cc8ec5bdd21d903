//! Saving, resuming, joining and reading back.

use std::fs;
use std::path::{Path, PathBuf};

use mutexlab_harness::rows::{Measurement, Metric, Part, Timeline};
use mutexlab_harness::{Error, Verdict};
use mutexlab_results::{Folder, Plan, join_shards, read_finished, save_finished};
use tempfile::tempdir;

use crate::made_up::{Experiment, failed, metrics, row, run, runs};
use crate::saved::{column, files, report, save, save_all};

const LABELS: [&str; 3] = ["=SUM(1,2)", "'quoted' \"twice\"", " <b>&\nline"];

/// Three algorithms with awkward labels, and something for every file.
fn full_study() -> Experiment {
    let measure = |wait: f64| {
        let part = |name: &str, region: &str| Part {
            name: name.to_owned(),
            region: region.to_owned(),
            metrics: metrics(&[(Metric::Entries, 500.0), (Metric::WaitP99, wait / 3.0)]),
        };
        let throughput_per_s = vec![100.0, 0.0, wait];
        Measurement {
            messages_by_kind: vec![("reply".to_owned(), 1000), ("request".to_owned(), 2000)],
            messages_per_entry_by_kind: vec![
                ("reply".to_owned(), 1.0),
                ("request".to_owned(), 2.0),
            ],
            by_node: vec![part("0", "@east"), part("1", "west")],
            by_region: vec![part("@east", ""), part("west", "")],
            by_resource: vec![part("-a", "")],
            wait_quantiles_ms: (0..17).map(|place| wait + f64::from(place)).collect(),
            timeline: Some(Timeline { slice_ms: 0.1, throughput_per_s, faults_at_ms: vec![0.15] }),
            ..run(&[(Metric::WaitMean, wait)])
        }
    };
    let mut study = Experiment::new([
        (row(LABELS[0]), vec![measure(10.0), measure(12.0)]),
        (row(LABELS[1]), vec![measure(20.0), measure(22.1)]),
        (row(LABELS[2]), vec![measure(0.1), failed(Verdict::Stuck, measure(1.0 / 3.0))]),
    ]);
    study.plan.baseline = Some(LABELS[0].to_owned());
    study
}

/// Three algorithms with one figure each.
fn bare_study() -> Experiment {
    Experiment::new(["a", "b", "c"].map(|label| (row(label), runs(Metric::Messages, &[1.0, 2.0]))))
}

fn save_shard(root: &Path, study: &Experiment, shard: &str) -> PathBuf {
    let path = root.join(shard.replace('/', "-of-"));
    let plan = Plan { shard: Some(shard.parse().unwrap()), ..study.plan.clone() };
    let own = study.records.iter().filter(|record| plan.shard.unwrap().holds(record.setting));
    save(&path, &plan, own).finish(report).unwrap();
    path
}

fn refusal(path: &Path, plan: &Plan, overwrite: bool) -> String {
    Folder::open(path, plan, overwrite).unwrap_err().to_string()
}

#[test]
fn unbroken_resumed_and_joined_runs_give_the_same_bytes() {
    let (root, study) = (tempdir().unwrap(), full_study());
    let [unbroken, resumed, joined] = ["a", "b", "c"].map(|name| root.path().join(name));
    save_all(&unbroken, &study);

    drop(save(&resumed, &study.plan, study.records.iter().rev().take(4)));
    assert_eq!(column(&fs::read_to_string(resumed.join("runs.csv")).unwrap(), "run").len(), 4);
    let journal = fs::read(resumed.join("mutexlab.journal")).unwrap();
    fs::write(resumed.join("mutexlab.journal"), &journal[..journal.len() - 9]).unwrap();
    let folder = Folder::open(&resumed, &study.plan, false).unwrap();
    let kept: Vec<bool> = study.records.iter().map(|r| folder.has(r.setting, r.run)).collect();
    assert_eq!(kept, [false, false, false, true, true, true], "the torn run is to be done again");
    drop(folder);
    save_all(&resumed, &study);

    let shards = ["3/4", "1/4", "4/4", "2/4"].map(|shard| save_shard(root.path(), &study, shard));
    save_finished(&join_shards(&shards).unwrap(), &joined, false, report).unwrap();

    assert!(files(&unbroken) == files(&resumed));
    assert!(files(&unbroken) == files(&joined));
    assert!(!files(&unbroken).contains_key("mutexlab.journal"));
}

#[test]
fn a_journal_torn_at_every_37th_byte_resumes() {
    let (root, study) = (tempdir().unwrap(), bare_study());
    drop(save(root.path(), &study.plan, study.records.iter().take(2)));
    let path = root.path().join("mutexlab.journal");
    let journal = fs::read(&path).unwrap();
    for length in (0..journal.len()).step_by(37) {
        fs::write(&path, &journal[..length]).unwrap();
        drop(save(root.path(), &study.plan, study.records.iter()));
        let folder = Folder::open(root.path(), &study.plan, false).unwrap();
        assert!(study.records.iter().all(|r| folder.has(r.setting, r.run)), "torn at {length}");
    }
}

#[test]
fn a_finished_folder_is_left_alone_unless_it_is_to_be_overwritten() {
    let (root, study) = (tempdir().unwrap(), bare_study());
    let results = save_all(root.path(), &study);
    fs::write(root.path().join("summary.csv"), "my edit").unwrap();
    fs::write(root.path().join("notes.txt"), "mine").unwrap();
    let before = files(root.path());

    let again = Folder::open(root.path(), &study.plan, false).unwrap();
    assert!(again.was_finished() && again.has(2, 1));
    assert_eq!(again.finish(report).unwrap().summaries(), results.summaries());
    let other = Plan { definition: "seed = 2".to_owned(), ..study.plan.clone() };
    assert!(refusal(root.path(), &other, false).contains("a different experiment"));
    let newer = Plan { tool_version: "9.0.0".to_owned(), ..study.plan.clone() };
    assert!(refusal(root.path(), &newer, false).contains("mutexlab 0.1.0, not 9.0.0"));
    assert!(files(root.path()) == before);

    assert!(!Folder::open(root.path(), &other, true).unwrap().has(0, 0));
    let left: Vec<String> = files(root.path()).into_keys().collect();
    assert_eq!(left, ["experiment.toml", "mutexlab.journal", "notes.txt", "runs.csv"]);
}

#[test]
fn folders_that_are_busy_or_foreign_are_refused() {
    let (root, study) = (tempdir().unwrap(), bare_study());
    let (busy, file) = (root.path().join("busy"), root.path().join("runs.csv"));
    let first = save(&busy, &study.plan, study.records.iter().take(1));
    for overwrite in [false, true] {
        assert!(refusal(&busy, &study.plan, overwrite).contains("another mutexlab"));
    }
    assert!(first.finish(report).unwrap_err().to_string().contains("unfinished"));
    let other = Plan { baseline: Some("a".to_owned()), ..study.plan.clone() };
    assert!(refusal(&busy, &other, false).contains("a different experiment"));
    assert!(Folder::open(&busy, &study.plan, false).unwrap().has(0, 0));

    fs::write(&file, "mine").unwrap();
    assert!(refusal(root.path(), &study.plan, true).contains("not a result folder"));

    assert_eq!(fs::read(&file).unwrap(), b"mine");
}

#[test]
fn joining_refuses_gaps_overlaps_unfinished_shards_and_mixed_definitions() {
    let (root, mut study) = (tempdir().unwrap(), bare_study());
    let [one, two, half] = ["1/3", "2/3", "2/2"].map(|s| save_shard(root.path(), &study, s));
    let unfinished = root.path().join("unfinished");
    let plan = Plan { shard: Some("3/3".parse().unwrap()), ..study.plan.clone() };
    drop(Folder::open(&unfinished, &plan, false));
    study.plan.settings[0].seeds[0] = 99;
    let foreign = save_shard(root.path(), &study, "3/3");
    let error = |last: &[PathBuf]| {
        join_shards(&[&[one.clone(), two.clone()], last].concat()).unwrap_err().to_string()
    };
    assert!(error(&[]).contains("has 3 shards and these lack 3;"));
    assert!(error(std::slice::from_ref(&two)).contains("both hold shard 2/3"));
    assert!(error(&[half]).contains("overlap"));
    assert!(error(&[unfinished]).contains("unfinished"));
    assert!(error(&[foreign]).contains("a different experiment"));
}

#[test]
fn runs_of_other_code_are_neither_shown_nor_resumed_nor_joined() {
    let (root, mut study) = (tempdir().unwrap(), bare_study());
    let [finished, begun] = ["finished", "begun"].map(|name| root.path().join(name));
    study.plan.code = "before".to_owned();
    save_all(&finished, &study);
    drop(save(&begun, &study.plan, study.records.iter().take(1)));
    let first = save_shard(root.path(), &study, "1/2");

    study.plan.machine = "another bench".to_owned();
    let elsewhere = save_shard(&root.path().join("elsewhere"), &study, "2/2");
    assert!(join_shards(&[first.clone(), elsewhere]).is_ok());

    study.plan.code = "after".to_owned();
    let second = save_shard(root.path(), &study, "2/2");
    assert!(join_shards(&[first, second]).unwrap_err().to_string().contains("another build"));
    for path in [finished, begun] {
        assert!(refusal(&path, &study.plan, false).contains("another build"));
        assert!(!Folder::open(&path, &study.plan, true).unwrap().has(0, 0));
    }
}

#[test]
fn text_stays_text_and_everything_reads_back() {
    let (root, study) = (tempdir().unwrap(), full_study());
    let results = save_all(root.path(), &study);
    assert_eq!(read_finished(root.path()).unwrap().summaries(), results.summaries());
    let text = |name| fs::read_to_string(root.path().join(name)).unwrap();
    assert_eq!(column(&text("summary.csv"), "label"), LABELS.map(|label| format!("'{label}")));
    assert_eq!(column(&text("regions.csv"), "region")[..2], ["'@east", "west"]);
    assert_eq!(column(&text("messages.csv"), "messages_per_entry")[..2], ["1", "2"]);
    // The differences are 10 and 10.1, so the half-width is 12.7062 · 0.05. The stuck one has none.
    let differences = ["difference", "difference_ci95", "outcome"];
    let differences = differences.map(|name| column(&text("differences.csv"), name).concat());
    assert_eq!(differences, ["10.05", "0.63531", "not enough runs"]);
}

#[test]
fn redrawing_keeps_the_measurements_and_overwriting_keeps_a_users_chart() {
    let (root, study) = (tempdir().unwrap(), Experiment::new([(row("a"), vec![run(&[])])]));
    save_all(root.path(), &study);
    let path = |name: &str| root.path().join(name);
    let annotated = "My note\n".to_owned() + &fs::read_to_string(path("runs.csv")).unwrap();
    fs::write(path("runs.csv"), annotated).unwrap();
    fs::write(path("charts/mine.svg"), "mine").unwrap();
    let before = files(root.path());
    fs::remove_file(path("charts/ok.png")).unwrap();
    save_finished(&read_finished(root.path()).unwrap(), root.path(), false, report).unwrap();
    assert!(files(root.path()) == before);

    let rerun = Experiment::new([(row("a"), vec![failed(Verdict::Stuck, run(&[]))])]).results();
    let refusal = save_finished(&rerun, root.path(), false, report).unwrap_err();
    assert!(refusal.to_string().contains("other runs of this experiment"));
    save_finished(&rerun, root.path(), true, report).unwrap();
    assert!(path("charts/mine.svg").exists() && !path("charts/ok.svg").exists());
}

#[test]
fn a_folder_whose_report_cannot_be_written_keeps_its_runs_and_finishes_later() {
    let (root, study) = (tempdir().unwrap(), bare_study());
    let [unbroken, broken] = ["a", "b"].map(|name| root.path().join(name));
    save_all(&unbroken, &study);
    let folder = save(&broken, &study.plan, study.records.iter());
    fs::write(broken.join("charts"), "in the way").unwrap();
    assert!(folder.finish(report).is_err());
    assert!(read_finished(&broken).unwrap_err().to_string().contains("unfinished"));

    fs::remove_file(broken.join("charts")).unwrap();
    Folder::open(&broken, &study.plan, false).unwrap().finish(report).unwrap();
    assert!(files(&broken) == files(&unbroken));
}

#[test]
fn a_typo_is_bad_input_and_a_refusal_by_the_system_is_not() {
    let (root, study) = (tempdir().unwrap(), bare_study());
    save_all(root.path(), &study);
    assert!(matches!(read_finished(&root.path().join("tpyo")), Err(Error::Input(_))));

    let open =
        |path: &Path| Folder::open(path, &study.plan, false).unwrap_err().with_remedy("move");
    let runs = root.path().join("runs.csv");
    assert!(matches!(open(&runs.join("below")), Error::Io { .. }));
    assert!(matches!(open(&root.path().join("charts")), Error::Input(_)));

    fs::remove_file(&runs).unwrap();
    assert!(matches!(read_finished(root.path()), Err(Error::Input(_))));
    fs::create_dir(&runs).unwrap();
    assert!(matches!(read_finished(root.path()), Err(Error::Io { .. })));
}
