//! Result files that a spreadsheet has saved again.

use std::fs;

use mutexlab_harness::Time;
use mutexlab_harness::rows::Metric;
use mutexlab_results::{SettingRow, read_finished};
use tempfile::tempdir;

use crate::made_up::{Experiment, row, runs};
use crate::saved::save_all;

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
        read_finished(root.path())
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
fn a_point_is_a_decimal_point_beside_any_separator_and_a_comma_may_be_in_doubt() {
    let root = tempdir().unwrap();
    let study = Experiment::new([(row("1,5"), runs(Metric::Messages, &[1.125]))]);
    let results = save_all(root.path(), &study);
    let path = root.path().join("runs.csv");
    let saved = fs::read_to_string(&path).unwrap();
    let read = |text: String| {
        fs::write(&path, text).unwrap();
        read_finished(root.path())
    };
    for separator in [",", ";", "\t"] {
        let text = saved.replace(',', separator).replace(&format!("1{separator}5\""), "1,5\"");
        assert_eq!(read(text).unwrap().summaries(), results.summaries());
    }
    let error = read(saved.replace("1.125", "\"1,125\"")).unwrap_err().to_string();
    assert!(error.contains("`1,125` under `messages`"), "{error}");
}

#[test]
fn a_setting_reads_back_without_the_column_of_a_later_key_and_with_a_very_long_duration() {
    let root = tempdir().unwrap();
    let duration = Some(Time::from_millis(1000) * 20_000_000);
    let long = SettingRow { duration, planned_entries: None, ..row("a") };
    let results = save_all(root.path(), &Experiment::new([(long, runs(Metric::Messages, &[1.0]))]));
    let path = root.path().join("runs.csv");
    let saved = fs::read_to_string(&path).unwrap();
    fs::write(&path, saved.replace(",multicast,", ",").replace(",false,", ",")).unwrap();
    assert_eq!(read_finished(root.path()).unwrap().summaries(), results.summaries());
}
