//! Sentences say what the tables say.

use mutexlab_harness::rows::Metric;
use mutexlab_results::SettingRow;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::made_up::{row, run};
use crate::rendered::Rendered;

const NAMES: [&str; 4] = ["alder", "birch", "cedar", "larch"];

/// A number as it is printed, and half of its last digit.
fn number(word: &str) -> Option<(f64, f64)> {
    let word = word.trim_matches(['*', '.', ',']).replace(',', "");
    let decimals = word.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    Some((word.parse().ok()?, 0.5 / 10_f64.powi(decimals as i32)))
}

/// The first figure in `text`, and whether it is called a bound.
fn figure(text: &str) -> Option<((f64, f64), bool)> {
    Some((text.split(' ').find_map(number)?, text.contains("under ")))
}

/// A comparison in which only `metric` is measured. Its means are close or far apart, its runs few
/// or many, and steady or wild.
fn study(random: &mut Xoshiro256PlusPlus, metric: Metric) -> Rendered {
    let runs = [2, 5, 5, 20][random.random_range(0..4)];
    let faults = if metric == Metric::Recovery { "crash:holder@50ms" } else { "none" };
    let (apart, wild) = (random.random_bool(0.6), random.random_bool(0.5));
    let count = random.random_range(2..=NAMES.len());
    Rendered::new(NAMES[..count].iter().map(|name| {
        let mean = random.random_range(if apart { 20.0..2000.0 } else { 500.0..504.0 });
        let noise = if wild { 0.95 } else { 0.02 };
        let is_bound = f64::from(random.random_bool(0.3));
        let measured = (0..runs).map(|_| {
            let value = mean * (1.0 + random.random_range(-noise..noise));
            run(&[(metric, value), (Metric::RecoveryIsBound, is_bound)])
        });
        (SettingRow { faults: faults.parse().unwrap(), ..row(name) }, measured.collect())
    }))
}

#[test]
fn every_figure_in_a_sentence_is_the_tables_for_each_name_beside_it() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let metrics = [Metric::WaitMean, Metric::Throughput, Metric::Recovery];
    let (mut all_findings, mut compared) = (String::new(), 0);
    for &metric in metrics.iter().cycle().take(45) {
        let markdown = study(&mut random, metric).0.markdown;
        let (findings, tables) =
            markdown.split_once("\n## Findings\n").unwrap().1.split_once("\n## ").unwrap();
        let in_table = |name: &str| {
            let row = tables.lines().rfind(|line| line.starts_with(&format!("| {name} |")));
            figure(row.unwrap()).unwrap()
        };
        let statements = findings.lines().filter_map(|line| Some(line.split_once(":** ")?.1));
        let clauses = statements.flat_map(|it| it.split(". ")).flat_map(|it| it.split("; "));
        for clause in clauses.flat_map(|it| it.split(", and ")) {
            let Some(((said, said_error), is_bound)) = figure(clause) else { continue };
            for name in NAMES.iter().filter(|&name| clause.contains(name)) {
                let ((shown, shown_error), is_shown_as_bound) = in_table(name);
                let agrees = (said - shown).abs() <= said_error + shown_error;
                assert!(agrees && is_bound == is_shown_as_bound, "{clause}\n{markdown}");
                compared += 1;
            }
        }
        all_findings += findings;
    }
    assert!(compared >= 45, "only {compared} figures were found in the sentences of 45 studies");
    for kind in ["Next comes", "a tie between", "In the lead were", "took under", "±?"] {
        assert!(all_findings.contains(kind), "no study gave “{kind}”");
    }
}
