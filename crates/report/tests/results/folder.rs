//! Saving, resuming, joining and reading back.

use std::fs;
use std::path::{Path, PathBuf};

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Measurement, Metric, Part, SettingRow, Timeline};
use mutexlab_report::{Folder, Plan, Results, RunRecord};
use tempfile::tempdir;

use crate::made_up::{Experiment, column, failed, files, metrics, row, run, runs};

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

/// An experiment with nothing to draw, which is quick to save.
fn bare_study() -> Experiment {
    Experiment::new(["a", "b", "c"].map(|label| (row(label), runs(Metric::Messages, &[1.0, 2.0]))))
}

fn save<'a>(path: &Path, plan: &Plan, records: impl Iterator<Item = &'a RunRecord>) -> Folder {
    let mut folder = Folder::open(path, plan, false).unwrap();
    records.for_each(|record| folder.save(record.clone()).unwrap());
    folder
}

fn save_all(path: &Path, study: &Experiment) -> Results {
    save(path, &study.plan, study.records.iter()).finish().unwrap()
}

fn save_shard(root: &Path, study: &Experiment, shard: &str) -> PathBuf {
    let path = root.join(shard.replace('/', "-of-"));
    let plan = Plan { shard: Some(shard.parse().unwrap()), ..study.plan.clone() };
    let own = study.records.iter().filter(|record| plan.shard.unwrap().holds(record.setting));
    save(&path, &plan, own).finish().unwrap();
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
    Results::join(&shards).unwrap().save(&joined, false).unwrap();

    assert!(files(&unbroken) == files(&resumed));
    assert!(files(&unbroken) == files(&joined));
    assert!(!files(&unbroken).contains_key("mutexlab.journal"));
}

#[test]
fn a_journal_torn_at_any_byte_resumes() {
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
    assert_eq!(again.finish().unwrap().summaries(), results.summaries());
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
fn folders_that_are_busy_foreign_or_unwritable_are_refused() {
    let (root, study) = (tempdir().unwrap(), bare_study());
    let (busy, file) = (root.path().join("busy"), root.path().join("runs.csv"));
    let first = save(&busy, &study.plan, study.records.iter().take(1));
    for overwrite in [false, true] {
        assert!(refusal(&busy, &study.plan, overwrite).contains("another mutexlab"));
    }
    assert!(first.finish().unwrap_err().to_string().contains("unfinished"));
    let other = Plan { baseline: Some("a".to_owned()), ..study.plan.clone() };
    assert!(refusal(&busy, &other, false).contains("a different experiment"));
    assert!(Folder::open(&busy, &study.plan, false).unwrap().has(0, 0));

    fs::write(&file, "mine").unwrap();
    assert!(refusal(root.path(), &study.plan, true).contains("not a result folder"));
    assert!(refusal(&file.join("below"), &study.plan, false).contains("cannot write"));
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
        Results::join(&[&[one.clone(), two.clone()], last].concat()).unwrap_err().to_string()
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
    assert!(Results::join(&[first.clone(), elsewhere]).is_ok());

    study.plan.code = "after".to_owned();
    let second = save_shard(root.path(), &study, "2/2");
    assert!(Results::join(&[first, second]).unwrap_err().to_string().contains("another build"));
    for path in [finished, begun] {
        assert!(refusal(&path, &study.plan, false).contains("another build"));
        assert!(!Folder::open(&path, &study.plan, true).unwrap().has(0, 0));
    }
}

#[test]
fn the_summary_has_means_with_intervals_the_worst_verdict_and_the_largest_maximum() {
    let measure = |wait| run(&[(Metric::WaitMean, wait), (Metric::WaitMax, 2.0 * wait)]);
    let overloaded = run(&[(Metric::WaitMean, 900.0), (Metric::Overloaded, 1.0)]);
    let study = Experiment::new([
        (row("a"), vec![measure(1.0), failed(Verdict::Unsafe, measure(2.0)), measure(3.0)]),
        (SettingRow { nodes: 2, ..row("b") }, vec![measure(0.00000025)]),
        (row("c"), vec![measure(1.0), overloaded]),
    ]);
    let (results, csv) = (study.results(), study.results().summary_csv());
    assert_eq!(column(&csv, "wait_mean_ms"), ["2", "0.00000025", ""]);
    // 4.302653 · 1 / √3
    assert_eq!(column(&csv, "wait_mean_ms_ci95"), ["2.484138", "", ""]);
    assert_eq!(column(&csv, "wait_max_ms"), ["6", "0.0000005", "2"]);
    assert_eq!(column(&csv, "verdict"), ["unsafe", "ok", "ok"]);
    assert_eq!(column(&csv, "overloaded"), ["", "", "1"]);
    assert_eq!(column(&csv, "cs_mean_ms"), ["5", "5", "5"]);
    let json: serde_json::Value = serde_json::from_str(&results.summary_json()).unwrap();
    assert_eq!((&json[1]["nodes"], &json[2]["wait_mean_ms"]), (&2.into(), &().into()));
    let failures: Vec<_> = results.failures().map(|f| (&*f.row.label, f.seed, f.verdict)).collect();
    assert_eq!(failures, [("a", 2, Verdict::Unsafe)]);
}

#[test]
fn text_stays_text_and_everything_reads_back() {
    let (root, study) = (tempdir().unwrap(), full_study());
    let results = save_all(root.path(), &study);
    assert_eq!(Results::read(root.path()).unwrap().summaries(), results.summaries());
    let text = |name| fs::read_to_string(root.path().join(name)).unwrap();
    assert_eq!(column(&text("summary.csv"), "label"), LABELS.map(|label| format!("'{label}")));
    assert_eq!(column(&text("regions.csv"), "region")[..2], ["'@east", "west"]);
    assert_eq!(column(&text("messages.csv"), "messages_per_entry")[..2], ["1", "2"]);
    // The differences are 10 and 10.1, so the half-width is 12.7062 · 0.05. The stuck one has none.
    let differences = ["difference", "difference_ci95", "outcome"];
    let differences = differences.map(|name| column(&text("differences.csv"), name).concat());
    assert_eq!(differences, ["10.05", "0.63531", "worse"]);
}

#[test]
fn runs_that_went_through_a_spreadsheet_read_the_same_or_name_the_damage() {
    let (root, study) =
        (tempdir().unwrap(), Experiment::new([(row("a"), runs(Metric::Messages, &[1.5, 2.0]))]));
    let results = save_all(root.path(), &study);
    let path = root.path().join("runs.csv");
    let saved = fs::read_to_string(&path).unwrap();
    let [header, first, second] = saved.lines().collect::<Vec<_>>()[..] else { panic!("{saved}") };
    let read = |text: String| {
        fs::write(&path, text).unwrap();
        Results::read(root.path())
    };
    let resaved =
        format!("\u{feff}My runs\r\n\r\n{}\r\n{second}\r\n,,\r\n{first}", header.to_uppercase());
    let european = resaved.replace(',', ";").replace('.', ",").replace("false", "FALSE");
    assert_eq!(read(european).unwrap().summaries(), results.summaries());
    let error = |text| read(text).unwrap_err().to_string();
    assert!(error(format!("{header}\n{first}\n")).contains("has 1 rows but 2 were saved"));
    assert!(error(format!("{header}\n{first}\n{first}\n")).contains("missing or repeated"));
    assert!(error(saved.replace("1.5", "NaN")).contains("line 2: `NaN` under `messages`"));
    assert!(error(saved.replace("1.5", "1,5")).contains("line 2: it has more cells"));
    let twice = format!("{header},messages\n{first},7\n{second},7\n");
    assert!(error(twice).contains("two columns named `messages`"));
    let thousands = saved.replace(',', ";").replace("1.5", "1,5").replace(";2;", ";2.000;");
    assert!(error(thousands).contains("`2.000`"));
    assert!(error(saved.replace(",8,", ",eight,")).contains("line 2: under `nodes`"));
}

#[test]
fn redrawing_keeps_the_measurements_and_overwriting_keeps_a_users_chart() {
    let (root, study) =
        (tempdir().unwrap(), Experiment::new([(row("a"), runs(Metric::WaitMean, &[1.0]))]));
    save_all(root.path(), &study);
    let path = |name: &str| root.path().join(name);
    fs::write(
        path("runs.csv"),
        "My note\n".to_owned() + &fs::read_to_string(path("runs.csv")).unwrap(),
    )
    .unwrap();
    fs::write(path("charts/mine.svg"), "mine").unwrap();
    let before = files(root.path());
    fs::remove_file(path("charts/wait.png")).unwrap();
    Results::read(root.path()).unwrap().save(root.path(), false).unwrap();
    assert!(files(root.path()) == before);

    let rerun = Experiment::new([(row("a"), runs(Metric::Messages, &[2.0]))]).results();
    assert!(
        rerun
            .save(root.path(), false)
            .unwrap_err()
            .to_string()
            .contains("other runs of this experiment")
    );
    rerun.save(root.path(), true).unwrap();
    assert!(path("charts/mine.svg").exists() && !path("charts/wait.svg").exists());
}
