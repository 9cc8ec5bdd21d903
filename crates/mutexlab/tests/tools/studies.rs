//! The published studies are what today's code gives, and the README quotes them.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mutexlab_text::figure::grouped;

const REMEDY: &str = "if you intended this change, run results/regenerate";

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn summary_of(study: &str) -> String {
    fs::read_to_string(repository().join(format!("results/{study}/summary.csv"))).unwrap()
}

fn rows_of(study: &str) -> Vec<HashMap<String, String>> {
    let summary = summary_of(study);
    csv::Reader::from_reader(summary.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The figure in `column` of the first row of `study` that has all of these `cells`.
fn figure(study: &str, cells: &[&str], column: &str) -> f64 {
    let has_cells = |row: &&HashMap<_, String>| {
        cells.iter().all(|cell| row.values().any(|value| value == cell))
    };
    rows_of(study).iter().find(has_cells).unwrap()[column].parse().unwrap()
}

#[test]
fn the_figures_in_the_text_of_the_studies_are_those_of_their_csv() {
    let wait = |algorithm| figure("scaling", &[algorithm, "1024", "light"], "wait_mean_ms");
    let largest = |algorithm, column| {
        let rows = rows_of("bottleneck");
        let row = rows.iter().find(|row| row["label"] == algorithm && row["nodes"] == "128");
        row.unwrap()[column].parse::<f64>().unwrap()
    };
    let throughput = |algorithm, step: f64| {
        let rounded = ((largest(algorithm, "throughput_per_s") / step).round() * step) as u64;
        format!("{},{:03}", rounded / 1000, rounded % 1000)
    };
    let p99 = |region| figure("regions", &["central", "poisson:0.5/s", region], "wait_p99_ms");
    let crash = |algorithm, detector, column| {
        figure("failures", &[algorithm, "crash:holder@500ms", detector], column)
    };
    let recovery = |algorithm| crash(algorithm, "perfect", "recovery_ms");
    let timer = |algorithm| crash(algorithm, "perfect", "timeout_ms");
    let paused = figure("failures", &["central", "pause:holder@500ms..1500ms"], "availability");
    let quotes = [
        format!("{:.0} ms for `raymond` and {:.1} ms", wait("raymond"), wait("naimi-trehel")),
        format!("maximum of about {} entries", throughput("central", 10.0)),
        format!("`naimi-trehel` reaches {} entries", throughput("naimi-trehel", 100.0)),
        format!("`maekawa` reaches {},", throughput("maekawa", 100.0)),
        format!("sends {:.0} messages", largest("maekawa", "messages_per_entry")),
        format!("{:.0} ms with the server in america-west", p99("america-west")),
        format!("{:.0} ms with the server in europe", p99("europe")),
        format!(
            "take at most {:.1} to {:.1} ms with the perfect",
            recovery("ricart-agrawala-group"),
            recovery("token-ring-recovering")
        ),
        format!("about {:.0} ms", crash("central-failover", "timeout:200ms", "recovery_ms")),
        format!(
            "take {:.0} and {:.0} ms",
            recovery("central-lease"),
            recovery("ricart-agrawala-ack")
        ),
        format!("of {:.0} and {:.0} ms", timer("central-lease"), timer("ricart-agrawala-ack")),
        format!("availability falls to {paused:.2}"),
    ];
    let page = fs::read_to_string(repository().join("results/README.md")).unwrap();
    for quote in quotes {
        assert!(page.replace('\n', " ").contains(&quote), "results/README.md should say: {quote}");
    }
}

#[test]
fn the_table_of_the_clusters_study_is_that_of_its_csv() {
    let rows = rows_of("clusters");
    let mut table =
        "| time inside | think time | mean wait, ms | messages per entry between clusters | \
                     all messages per entry |\n|--:|--:|--:|--:|--:|\n"
            .to_owned();
    for (cs, load) in
        ["2ms", "20ms", "200ms"].into_iter().flat_map(|cs| [(cs, "10ms"), (cs, "100s")])
    {
        let is_there = |row: &&HashMap<_, String>| {
            row["cs"] == format!("exp:{cs}") && row["load"] == format!("exp:{load}")
        };
        write!(
            table,
            "| {} | {} |",
            cs.replace("ms", " ms"),
            load.replace("0m", "0 m").replace("0s", "0 s")
        )
        .unwrap();
        for (column, decimals) in
            [("wait_mean_ms", 0), ("remote_messages_per_entry", 2), ("messages_per_entry", 2)]
        {
            let figures = rows.iter().filter(is_there).map(|row| row[column].parse().unwrap());
            let figures: Vec<String> = figures.map(|it| grouped(it, decimals)).collect();
            write!(table, " {} |", figures.join(" → ")).unwrap();
        }
        table.push('\n');
    }
    assert_shows("results/clusters.md", &[table]);
    let findings = fs::read_to_string(repository().join("results/clusters/summary.md")).unwrap();
    let claims = "clusters or regions (60 of 60), mean wait (60 of 60), p99 wait (53 of 60)";
    assert!(findings.contains(claims), "the counts in results/clusters.md are out of date");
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
    let rows = rows_of("textbook");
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
            let [mean, interval] =
                [column, &format!("{column}_ci95")].map(|it| row[it].parse::<f64>().unwrap());
            let interval = (interval > mean / 100.0).then(|| format!(" ±{interval:.2}"));
            write!(table, " {mean:.2}{} |", interval.unwrap_or_default()).unwrap();
        }
        table.push('\n');
    }

    assert_shows("README.md", &[table]);
}

/// Compares the marked tables of `page` with these, or writes them there.
fn assert_shows(page: &str, tables: &[String]) {
    let path = repository().join(page);
    let (begin, end) = ("<!-- results/regenerate writes this table -->\n", "<!-- up to here -->");
    let shown = fs::read_to_string(&path).unwrap();
    let mut parts = shown.split(begin);
    let mut right = parts.next().unwrap().to_owned();
    for table in tables {
        let (_, after) = parts.next().and_then(|part| part.split_once(end)).unwrap();
        right += &[begin, table, end, after].concat();
    }
    if std::env::var_os("MUTEXLAB_BLESS").is_some() {
        fs::write(path, right).unwrap();
    } else {
        assert_eq!(shown, right, "{REMEDY}");
    }
}

/// What a table of the study of real locks says of one of its rows.
fn outcome(row: &HashMap<String, String>) -> String {
    let number = |column: &str| row[column].parse::<f64>().unwrap();
    if row["faults"].is_empty() {
        return format!("{:.0} ms", number("wait_mean_ms"));
    }
    let mut cell = format!("`{}`", row["verdict"]);
    if (1.0..number("runs")).contains(&number("failed_runs")) {
        cell += &format!(" in {} of {} runs", row["failed_runs"], row["runs"]);
    }
    if number("overlaps") > 0.0 {
        cell += if number("overlaps_unfenced") == 0.0 { ", fenced" } else { ", not fenced" };
    }
    // Under long sections, the lock is never idle.
    if number("cs_mean_ms") < 1_000.0 && !row["recovery_ms"].is_empty() {
        let under = if row["recovery_is_bound"] == "1" { "under " } else { "" };
        cell += &format!(", {under}{:.1} s", number("recovery_ms") / 1_000.0);
    }
    cell
}

#[test]
fn the_tables_of_deployed_locks_are_those_of_their_csv() {
    let rows = rows_of("real-locks");
    // A column is a heading, and the cell that picks a lock's row for it.
    let table = |locks: &[&str], columns: &[(&str, &str)]| {
        let headings: Vec<&str> = columns.iter().map(|column| column.0).collect();
        let mut table =
            format!("| lock | {} |\n|---|{}\n", headings.join(" | "), "---|".repeat(columns.len()));
        for lock in locks {
            let row_with = |cell: &str| {
                let mut own = rows.iter().filter(|row| row["label"] == lock.trim_matches('`'));
                own.find(|row| row.values().any(|value| value == cell)).unwrap()
            };
            let cells: Vec<String> = columns.iter().map(|it| outcome(row_with(it.1))).collect();
            writeln!(table, "| {lock} | {} |", cells.join(" | ")).unwrap();
        }
        table
    };
    let clusters = table(
        &["etcd", "ZooKeeper", "`raft-lock`", "pottery", "`redlock`"],
        &[
            ("mean wait", "light"),
            ("the leader is killed", "crash:server@1s"),
            ("the leader is cut off for 6 s", "partition:server@1s..7s"),
            ("the holder pauses for 4 s", "pause:holder@1s..5s"),
            ("the holder is cut off", "partition:holder@0..4500ms"),
        ],
    );
    let one_server = table(
        &["PostgreSQL", "Redis", "`redlock:stores=1`"],
        &[("5 ms inside", "5ms"), ("1,500 ms inside", "1500ms")],
    );
    let [plain, faulty] = tables_of_twelve_nodes();
    assert_shows("results/deployed.md", &[clusters, one_server, plain, faulty]);
}

/// Those without faults and with them.
fn tables_of_twelve_nodes() -> [String; 2] {
    let mut plain =
        "| algorithm | messages per entry | mean wait, ms | p99 wait, ms |\n|---|--:|--:|--:|\n"
            .to_owned();
    let mut faulty = "| algorithm | the holder is cut off for good | the holder is cut off for 30 s | 1% of messages are \
                      lost | a server is down for 10 s | the holder pauses for 10 s |\n|---|---|---|---|---|---|\n"
        .to_owned();
    let rows = rows_of("deployed");
    for row in rows.iter().filter(|row| row["faults"].is_empty()) {
        let cell = |column: &str, decimals| grouped(row[column].parse().unwrap(), decimals);
        let cells =
            [cell("messages_per_entry", 1), cell("wait_mean_ms", 0), cell("wait_p99_ms", 0)];
        writeln!(plain, "| `{}` | {} |", row["label"], cells.join(" | ")).unwrap();
        let own = rows.iter().filter(|it| it["label"] == row["label"] && !it["faults"].is_empty());
        let cells = own.map(|it| match it["availability"].parse::<f64>() {
            Ok(availability) => format!("`{}`, {availability:.3}", it["verdict"]),
            Err(_) => "no server".to_owned(),
        });
        writeln!(faulty, "| `{}` | {} |", row["label"], Vec::from_iter(cells).join(" | ")).unwrap();
    }
    [plain, faulty]
}

#[test]
fn the_table_of_the_readers_study_is_that_of_its_csv() {
    let rows = rows_of("readers");
    let mut table = "| popularity | `central-shared` pays from | its gain at 90% reads | \
                     `ricart-agrawala-shared` pays from | its gain at 90% reads |\n|---|--:|--:|--:|--:|\n"
        .to_owned();
    for skew in ["uniform", "zipf:0.8", "zipf:0.99", "zipf:1.5"] {
        let throughput = |label: &str, reads: usize| {
            // A feature that is not in use has an empty cell.
            let reads = if reads == 0 { String::new() } else { format!("{reads}%") };
            let wanted = [label, &reads, skew.trim_start_matches("uniform")];
            let row = rows
                .iter()
                .find(|it| ["label", "reads", "popularity"].map(|key| &*it[key]) == wanted);
            row.unwrap()["throughput_per_s"].parse::<f64>().unwrap()
        };
        write!(table, "| `{skew}` |").unwrap();
        for label in ["central-shared", "ricart-agrawala-shared"] {
            let plain = |reads| throughput("central", reads).max(throughput("naimi-trehel", reads));
            let gain = |reads| 100.0 * (throughput(label, reads) / plain(reads) - 1.0);
            let pays = (0..=100).step_by(10).find(|&reads| gain(reads) >= 10.0);
            let pays = pays.map_or("never".to_owned(), |reads| format!("{reads}% reads"));
            write!(table, " {pays} | {:+.0}% |", gain(90)).unwrap();
        }
        table.push('\n');
    }
    assert_shows("results/README.md", &[table]);
}
