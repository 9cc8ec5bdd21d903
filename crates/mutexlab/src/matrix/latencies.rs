//! A latency matrix, and the latencies between some of its regions.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use mutexlab_harness::names::{self, normalize};
use mutexlab_harness::{BadInput, bad_input, refuse};
use mutexlab_text::number::Notation;
use mutexlab_text::unit::split_unit;
use rust_decimal::prelude::ToPrimitive;

use super::cells::number_in;

/// One day, the longest time that a user may write anywhere.
const LONGEST_MS: f64 = 86_400_000.0;
pub(super) const NANOS_IN_MILLI: u32 = 1_000_000;

/// Milliseconds from each row's region to each column's, as a file gives them.
///
/// 0 and -1 count as no value, since published tables use them for "not measured". A 0 with its unit,
/// such as `0ms`, says that two regions are one site.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LatencyMatrix {
    /// The file, for messages.
    source: String,
    /// Both map a normalized name to the name as written.
    pub(super) rows: IndexMap<String, String>,
    pub(super) columns: IndexMap<String, String>,
    /// By position in `rows` and in `columns`.
    pub(super) millis: HashMap<(usize, usize), f64>,
    /// The normalized names of the pairs that are one site.
    same_site: HashSet<[String; 2]>,
}

impl LatencyMatrix {
    /// The same matrix, whose errors name the file `source`.
    pub(super) fn named(self, source: String) -> Self {
        Self { source, ..self }
    }

    /// The names of the rows, in the order of the file.
    pub fn regions(&self) -> Vec<String> {
        self.rows.values().cloned().collect()
    }

    /// Milliseconds from each of `regions` to each, in the order asked. Only the latency within one
    /// site can be `None`; another pair without a value is refused.
    pub fn select(&self, regions: &[impl AsRef<str>]) -> Result<Vec<Vec<Option<f64>>>, BadInput> {
        let known = self.names();
        let spelling = |region: &str| Ok(known[names::find("region", region, &known)?].as_str());
        let select = || {
            let names = regions.iter().map(|region| spelling(region.as_ref()));
            let names = names.collect::<Result<Vec<_>, BadInput>>()?;
            let row = |from| names.iter().map(|to| self.between(from, to)).collect();
            names.iter().copied().map(row).collect::<Result<_, BadInput>>()
        };
        select().map_err(|error| error.within(&self.source))
    }

    /// Every region that has a row or a column.
    pub(crate) fn names(&self) -> Vec<String> {
        let only_columns = self.columns.iter().filter(|(key, _)| !self.rows.contains_key(*key));
        self.rows.iter().chain(only_columns).map(|(_, name)| name.clone()).collect()
    }

    fn between(&self, from: &str, to: &str) -> Result<Option<f64>, BadInput> {
        let row = self.rows.get_index_of(&normalize(from));
        let column = self.columns.get_index_of(&normalize(to));
        let millis = row.zip(column).and_then(|cell| self.millis.get(&cell)).copied();
        if millis.is_some() || from == to {
            return Ok(millis);
        }
        if self.same_site.contains(&pair(normalize(from), normalize(to))) {
            return self.between(from, from);
        }
        let cause = match (row, column) {
            (None, _) => format!("`{from}` has no row"),
            (_, None) => format!("`{to}` has no column"),
            _ => "its cell is empty or 0 (for one site, write `0ms`)".to_owned(),
        };
        refuse!("no latency from `{from}` to `{to}`: {cause}; add it, or choose other regions")
    }

    /// The position of a region in a matrix whose rows and columns are alike. A new one is added.
    pub(super) fn region(&mut self, name: &str) -> usize {
        position(&mut self.columns, name);
        position(&mut self.rows, name)
    }

    /// Adds the latencies of `other`, unless it has a pair that this has with another value.
    pub(super) fn join(&mut self, other: &Self) -> bool {
        let rows: Vec<_> = other.rows.values().map(|it| position(&mut self.rows, it)).collect();
        let columns: Vec<_> =
            other.columns.values().map(|it| position(&mut self.columns, it)).collect();
        self.same_site.extend(other.same_site.iter().cloned());
        other.millis.iter().all(|(&(row, column), &ms)| {
            *self.millis.entry((rows[row], columns[column])).or_insert(ms) == ms
        })
    }

    /// A table that has no pair in both directions, such as a triangle, means each value for both.
    pub(super) fn mirrored_if_half(mut self) -> Self {
        let has_way_back = |&(from, to): &(usize, usize)| {
            let row = self.columns.get_index(to).and_then(|(to, _)| self.rows.get_index_of(to));
            let column = self.rows.get_index(from).and_then(|it| self.columns.get_index_of(it.0));
            row.zip(column)
                .is_some_and(|back| back != (from, to) && self.millis.contains_key(&back))
        };
        if !self.millis.keys().any(has_way_back) {
            self.join(&Self {
                rows: self.columns.clone(),
                columns: self.rows.clone(),
                millis: self.millis.iter().map(|(&(from, to), &ms)| ((to, from), ms)).collect(),
                ..Self::default()
            });
        }
        self
    }

    /// Stores the value that a cell's `text` gives, if it gives one.
    pub(super) fn set(
        &mut self,
        cell: (usize, usize),
        text: &str,
        style: Notation,
    ) -> Result<(), BadInput> {
        self.set_scaled(cell, text, style, NANOS_IN_MILLI)
    }

    /// The same for a value in a unit of `unit` nanoseconds, unless it names its own.
    pub(super) fn set_scaled(
        &mut self,
        cell: (usize, usize),
        text: &str,
        style: Notation,
        unit: u32,
    ) -> Result<(), BadInput> {
        let Some(number) = number_in(text) else { return Ok(()) };
        let unit = f64::from(split_unit(text).1.unwrap_or(unit)) / f64::from(NANOS_IN_MILLI);
        let value = style.parse(number)?.to_f64();
        let millis = value.map(|value| if value == -1.0 { 0.0 } else { value * unit });
        let millis = millis.filter(|ms| (0.0..=LONGEST_MS).contains(ms));
        let millis = millis.ok_or_else(|| {
            bad_input!("`{text}` is no latency; write milliseconds, from 0 up to one day")
        })?;
        if millis > 0.0 {
            self.millis.insert(cell, millis);
        } else if number != text && value == Some(0.0) {
            let name = |side: &IndexMap<_, String>, place: usize| normalize(&side[place]);
            self.same_site.insert(pair(name(&self.rows, cell.0), name(&self.columns, cell.1)));
        }
        Ok(())
    }
}

fn pair(one: String, other: String) -> [String; 2] {
    if one < other { [one, other] } else { [other, one] }
}

fn position(side: &mut IndexMap<String, String>, name: &str) -> usize {
    let entry = side.entry(normalize(name));
    let position = entry.index();
    entry.or_insert_with(|| name.to_owned());
    position
}

/// Adds a region to the rows or the columns, and gives its position there.
pub fn add(side: &mut IndexMap<String, String>, what: &str, name: &str) -> Result<usize, BadInput> {
    if name.trim().is_empty() {
        refuse!("a {what} has values but no name; give it that of its region");
    }
    match side.insert_full(normalize(name), name.to_owned()) {
        (position, None) => Ok(position),
        _ => refuse!("`{name}` has a second {what}; keep one of them"),
    }
}
