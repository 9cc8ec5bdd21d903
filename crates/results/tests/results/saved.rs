//! Saves made-up experiments, and looks at the files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mutexlab_results::{ChartFiles, Folder, Plan, ReportFiles, Results, RunRecord};

use crate::made_up::Experiment;

/// Stands in for the report: one chart, named for the verdict of the first run.
pub fn report(results: &Results) -> ReportFiles {
    let name = results.summaries()[0].runs[0].verdict.to_string();
    let chart = ChartFiles { name, svg: "svg".to_owned(), png: b"png".to_vec() };
    ReportFiles { markdown: results.summary_csv(), html: "page".to_owned(), charts: vec![chart] }
}

pub fn save<'a>(path: &Path, plan: &Plan, records: impl Iterator<Item = &'a RunRecord>) -> Folder {
    let mut folder = Folder::open(path, plan, false).unwrap();
    records.for_each(|record| folder.save(record.clone()).unwrap());
    folder
}

pub fn save_all(path: &Path, study: &Experiment) -> Results {
    save(path, &study.plan, study.records.iter()).finish(report).unwrap()
}

/// Every file under `folder`, by its path within it.
pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files(&entry.path()).into_iter();
            found.extend(inner.map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    found
}

/// The cells under `name` in a CSV text.
pub fn column(text: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let place = reader.headers().unwrap().iter().position(|column| column == name).expect(name);
    reader.records().map(|record| record.unwrap()[place].to_owned()).collect()
}
