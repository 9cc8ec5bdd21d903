//! Turns the files of a folder back into results.

use std::collections::BTreeMap;
use std::path::Path;

use mutexlab_harness::BadInput;
use mutexlab_harness::rows::{Metric, Metrics, SettingRow, WAIT_QUANTILES};

use super::source::{Line, Source};
use super::{interval_column, quantile_column, read_text};
use crate::manifest::Manifest;
use crate::summary::{Details, Kind, PartSummary, Run, Slice};
use crate::{Estimate, Results, Summary, files};

type Summaries = BTreeMap<usize, Summary>;
type AddDetail = fn(&mut Details, Line) -> Result<(), BadInput>;

const DETAILS: [(&str, AddDetail); 6] = [
    (files::MESSAGES, |details, line| kind(line).map(|kind| details.kinds.push(kind))),
    (files::NODES, |details, line| node(line).map(|node| details.nodes.push(node))),
    (files::REGIONS, |details, line| part(line, "region").map(|part| details.regions.push(part))),
    (files::RESOURCES, |details, line| part(line, "resource").map(|p| details.resources.push(p))),
    (files::WAITS, |details, line| waits(line).map(|waits| details.waits_ms = waits)),
    (files::TIMELINE, |details, line| slice(line).map(|slice| details.timeline.push(slice))),
];

/// Reads the runs and their details. The summary is always worked out afresh.
pub(crate) fn read(folder: &Path) -> Result<Results, BadInput> {
    let manifest = Manifest::read(folder)?;
    let source = |name: &str| {
        manifest.rows.get(name).map(|&rows| Source::read(&folder.join(name), rows)).transpose()
    };
    let mut summaries = source(files::RUNS)?.as_ref().map(runs).transpose()?.unwrap_or_default();
    for (name, add) in DETAILS {
        for line in source(name)?.iter().flat_map(Source::lines) {
            let summary = summaries.get_mut(&line.parsed("setting")?);
            let summary = summary.ok_or_else(|| line.damaged("its setting has no runs"))?;
            add(&mut summary.details, line)?;
        }
    }
    let mut summaries: Vec<Summary> = summaries.into_values().collect();
    for Summary { runs, details, .. } in &mut summaries {
        if manifest.is_format_1() {
            runs.iter_mut().for_each(|run| retire(&mut run.metrics));
        }
        details.kinds.sort_by(|a, b| a.name.cmp(&b.name));
        details.timeline.sort_by(|a, b| a.from_ms.total_cmp(&b.from_ms));
    }
    let definition = read_text(&folder.join(files::EXPERIMENT))?;
    Ok(Results { manifest, definition, summaries })
}

/// Moves the figures whose meaning has changed since format 1 to columns of their own.
fn retire(metrics: &mut Metrics) {
    for (retired, current) in Metric::RETIRED {
        metrics[retired] = metrics[current].take().or(metrics[retired]);
    }
}

fn runs(source: &Source) -> Result<Summaries, BadInput> {
    let mut lines = Vec::new();
    for line in source.lines() {
        lines.push((line.parsed::<usize>("setting")?, line.parsed::<usize>("run")?, line));
    }
    lines.sort_by_key(|&(setting, place, _)| (setting, place));
    let mut summaries = Summaries::new();
    for (setting, place, line) in lines {
        let row: SettingRow = line.fields()?;
        let summary = summaries.entry(setting).or_insert_with(|| Summary {
            setting,
            row: row.clone(),
            runs: Vec::new(),
            details: Details::default(),
        });
        if place != summary.runs.len() {
            return Err(line.damaged(format!("a run of setting {setting} is missing or repeated")));
        }
        if row != summary.row {
            return Err(line.damaged(format!("it differs from run 0 of setting {setting}")));
        }
        summary.runs.push(run(line)?);
    }
    Ok(summaries)
}

fn run(line: Line) -> Result<Run, BadInput> {
    let mut metrics = Metrics::default();
    for &metric in Metric::ALL {
        metrics[metric] = line.figure(metric.column())?;
    }
    Ok(Run {
        seed: line.parsed("seed")?,
        verdict: line.parsed("verdict")?,
        finding: line.text("finding")?.to_owned(),
        metrics,
    })
}

fn kind(line: Line) -> Result<Kind, BadInput> {
    Ok(Kind {
        name: line.text("kind")?.to_owned(),
        messages: line.number(Metric::Messages.column())?,
        per_entry: line.figure(Metric::MessagesPerEntry.column())?,
    })
}

fn node(line: Line) -> Result<PartSummary, BadInput> {
    Ok(PartSummary { region: line.text("region")?.to_owned(), ..part(line, "node")? })
}

fn part(line: Line, name_column: &str) -> Result<PartSummary, BadInput> {
    let mut figures = Vec::new();
    for &metric in Metric::OF_PARTS {
        let ci95 = line.figure(&interval_column(metric.column()))?;
        figures
            .extend(line.figure(metric.column())?.map(|value| (metric, Estimate { value, ci95 })));
    }
    Ok(PartSummary { name: line.text(name_column)?.to_owned(), region: String::new(), figures })
}

fn waits(line: Line) -> Result<Vec<f64>, BadInput> {
    WAIT_QUANTILES.iter().map(|&quantile| line.number(&quantile_column(quantile))).collect()
}

fn slice(line: Line) -> Result<Slice, BadInput> {
    Ok(Slice {
        from_ms: line.number("from_ms")?,
        to_ms: line.number("to_ms")?,
        throughput_per_s: line.number(Metric::Throughput.column())?,
        fault_at_ms: line.figure("fault_at_ms")?,
    })
}
