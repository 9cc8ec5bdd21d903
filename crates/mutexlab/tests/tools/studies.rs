//! The published studies are what today's code gives, and the README quotes them.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const REMEDY: &str = "if the change is meant, run results/regenerate";

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn summary_of(study: &str) -> String {
    fs::read_to_string(repository().join(format!("results/{study}/summary.csv"))).unwrap()
}

#[test]
fn the_quick_simulated_studies_match_their_committed_csv() {
    for study in ["textbook", "failures"] {
        let mut compare = Command::new(env!("CARGO_BIN_EXE_mutexlab"));
        compare.args(["compare", &format!("results/{study}.toml"), "--no-save", "--format", "csv"]);
        let measured =
            String::from_utf8(compare.current_dir(repository()).output().unwrap().stdout).unwrap();
        let committed = summary_of(study);
        assert_eq!(measured.lines().count(), committed.lines().count(), "{study}: {REMEDY}");
        for (measured, committed) in measured.lines().zip(committed.lines()) {
            assert_eq!(measured, committed, "{study}: {REMEDY}");
        }
    }
}

#[test]
fn git_keeps_exactly_the_charts_that_the_pages_show() {
    let read = |name| fs::read_to_string(repository().join(name)).unwrap();
    let (pages, ignored) = (read("README.md") + &read("results/README.md"), read(".gitignore"));
    let is_chart = |path: &&str| path.contains("/charts/") && path.ends_with(".svg");
    let links = pages.split(['(', ')']).filter(is_chart);
    let shown: BTreeSet<&str> = links.map(|link| link.trim_start_matches("results/")).collect();
    let kept = ignored.lines().filter_map(|line| line.strip_prefix("!/results/")).filter(is_chart);
    assert_eq!(shown, kept.collect(), "list in .gitignore each chart that a page shows");
    for chart in shown {
        assert!(repository().join("results").join(chart).exists(), "{chart}: {REMEDY}");
    }
}

#[test]
fn the_table_in_the_readme_is_that_of_the_textbook_study() {
    let rows: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(summary_of("textbook").as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect();
    let at = |load: &'static str| rows.iter().filter(move |row| row["load"] == load);
    let mut table = String::from(
        "| algorithm | light: messages | light: wait, ms | saturated: messages | saturated: sync delay, ms |\n\
         |---|--:|--:|--:|--:|\n",
    );
    for (light, saturated) in at("light").zip(at("saturated")) {
        write!(table, "| `{}` |", light["algorithm"]).unwrap();
        for (row, column) in [
            (light, "messages_per_entry"),
            (light, "wait_mean_ms"),
            (saturated, "messages_per_entry"),
            (saturated, "sync_delay_mean_ms"),
        ] {
            write!(table, " {:.2} |", row[column].parse::<f64>().unwrap()).unwrap();
        }
        table.push('\n');
    }

    let path = repository().join("README.md");
    let readme = fs::read_to_string(&path).unwrap();
    let (begin, end) = ("<!-- results/regenerate writes this table -->\n", "<!-- up to here -->");
    let (before, rest) = readme.split_once(begin).unwrap();
    let (shown, after) = rest.split_once(end).unwrap();
    if std::env::var_os("MUTEXLAB_BLESS").is_some() {
        fs::write(path, [before, begin, &table, end, after].concat()).unwrap();
    } else {
        assert_eq!(shown, table, "{REMEDY}");
    }
}
