//! A setting as the columns of a file, and back.

use mutexlab_harness::{BadInput, Time};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::csv_file::CsvRow;
use crate::keys::{Factor, SettingRow, read_row};

/// The columns that stand before the label. Every version has written them, and none is ever empty.
const BASIC: [Factor; 6] =
    [Factor::Engine, Factor::Nodes, Factor::Load, Factor::Cs, Factor::Latency, Factor::Network];
const MEAN_LATENCY: &str = "latency_mean_ms";

fn cells(row: &SettingRow) -> Vec<(&'static str, Value)> {
    let cell = |factor: Factor| (factor.column(), factor.cell(row));
    let mut cells = vec![("algorithm", row.algorithm.as_str().into())];
    cells.extend(BASIC.map(cell));
    cells.extend([("label", row.label.as_str().into()), ("sweep", row.sweep.as_str().into())]);
    cells.extend(Factor::all().filter(|factor| !BASIC.contains(factor)).map(cell));
    // The times again as plain numbers, for those who plot the file.
    cells.extend([
        ("think_mean_ms", row.load.mean_think_time().map(Time::millis).into()),
        ("cs_mean_ms", row.cs.mean().millis().into()),
        (MEAN_LATENCY, row.mean_latency.millis().into()),
        ("arrivals_per_s", row.load.rate().into()),
        ("send_cost_ms", row.send_cost.millis().into()),
        ("handle_cost_ms", row.handle_cost.millis().into()),
        ("far_latency_mean_ms", row.far_latency.as_ref().map(|far| far.mean().millis()).into()),
    ]);
    cells
}

/// A map from column to cell.
impl Serialize for SettingRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(cells(self))
    }
}

/// Rows are equal if their cells are, so a row equals what is read back from its file.
impl PartialEq for SettingRow {
    fn eq(&self, other: &Self) -> bool {
        cells(self) == cells(other)
    }
}

pub(super) fn read(record: CsvRow) -> Result<SettingRow, BadInput> {
    for factor in BASIC {
        record.text(factor.column())?;
    }
    let cell = |factor: Factor| record.text(factor.column()).unwrap_or_default();
    let long_duration = long_duration(cell(Factor::Duration));
    let text_of = |factor: Factor| match cell(factor) {
        _ if factor == Factor::Duration && long_duration.is_some() => "",
        // The feature was not in use, or the file is older than its key.
        "" if !BASIC.contains(&factor) => {
            let key = factor.key();
            key.about().default.filter(|default| !key.is_auto(default)).unwrap_or_default()
        }
        text => text,
    };
    let row = read_row(text_of).map_err(|(factor, error)| {
        record.damaged(format!("under `{}`: {error}", factor.column()))
    })?;
    Ok(SettingRow {
        algorithm: record.text("algorithm")?.to_owned(),
        label: record.text("label")?.to_owned(),
        sweep: record.text("sweep")?.to_owned(),
        mean_latency: Time::from_millis_f64(record.number(MEAN_LATENCY)?),
        duration: long_duration.or(row.duration),
        ..row
    })
}

/// A duration that mutexlab chose can be longer than any time that a user may type. It is then
/// written in whole seconds.
fn long_duration(cell: &str) -> Option<Time> {
    Some(Time::from_millis(1000) * cell.strip_suffix('s')?.parse().ok()?)
}
