//! Finds the columns of a log by their headings and their first values.

use mutexlab_harness::names::in_words;
use mutexlab_harness::{BadInput, bad_input, refuse};
use mutexlab_text::table::Row;

use super::columns::{Columns, Layout, Sections, Stamp, Times};
use super::headings::{self, is_clock_of, unit_under};
use crate::read::time::Unit;
use crate::read::words::{Meaning, squeezed};
use crate::vector::VectorClock;

impl Columns {
    /// `sample` are the first rows. If `is_one_of_several`, the file may be one node's.
    pub fn of(header: &Row, sample: &[Row], is_one_of_several: bool) -> Result<Self, BadInput> {
        let table = Top { header, sample };
        let mut node = table.node()?;
        if node.is_empty() && !is_one_of_several {
            node.push(table.find(headings::PERHAPS_NODE)?.ok_or_else(|| table.missing("node"))?);
        }
        let resource = table.find(headings::RESOURCE)?;
        let perhaps_resource =
            if resource.is_none() { table.find(headings::PERHAPS_RESOURCE)? } else { None };
        let layout = table.layout()?;
        let is_day = |&column: &usize| table.values(column).all(|day| !day.contains(':'));
        let date = table.find(headings::DATE)?.filter(is_day);
        let outcome = table.find(&[headings::SUCCESS, headings::OUTCOME].concat())?;
        let columns = Self { node, resource, perhaps_resource, date, outcome, layout };
        if let Layout::Events { stamp, .. } = columns.layout
            && !stamp.exists()
        {
            table.require_no_times(&columns)?;
        }
        Ok(columns)
    }
}

/// The header of a table, and its first rows.
struct Top<'a> {
    header: &'a Row,
    sample: &'a [Row],
}

impl Top<'_> {
    fn layout(&self) -> Result<Layout, BadInput> {
        let Some(event) = self.event()? else {
            return self.sections()?.map(Layout::Sections).ok_or_else(|| self.missing("event"));
        };
        let mut stamp = self.stamp(headings::TIME)?;
        if stamp.times.is_none() {
            stamp.times = self.times(headings::PERHAPS_TIME)?;
        }
        // Beside events with times, `from` and `to` are those of a message.
        if stamp.times.is_none()
            && let Some(sections) =
                self.sections()?.filter(|it| self.has_times(it.enter.or(it.request)))
        {
            self.require_one_kind(event)?;
            return Ok(Layout::Sections(sections));
        }
        stamp.vector_clock = self.vector_clock()?.or(stamp.vector_clock);
        Ok(Layout::Events { event, stamp })
    }

    /// Rows with a start and an end may also be waits, or messages.
    fn require_one_kind(&self, column: usize) -> Result<(), BadInput> {
        let mut kinds = self.values(column);
        let first = kinds.next().unwrap_or_default();
        let is_outcome = headings::OUTCOME.contains(&squeezed(self.header.cell(column)).as_str());
        match kinds.find(|&kind| kind != first && !is_outcome) {
            Some(other) => refuse!(
                "the column `{}` has both `{first}` and `{other}`; keep only the rows of critical \
                 sections, or call it `note` if all rows are such",
                self.header.cell(column)
            ),
            None => Ok(()),
        }
    }

    /// Whether `stamp` can only be one of times, and not the sender of a message.
    fn has_times(&self, stamp: Stamp) -> bool {
        stamp.times.is_some_and(|Times { column, unit }| {
            unit != Unit::Required
                || self.values(column).any(|value| value.matches(':').count() > 1)
        })
    }

    fn sections(&self) -> Result<Option<Sections>, BadInput> {
        let (entry, start) = (self.stamp(headings::ENTER)?, self.stamp(headings::START)?);
        let request = self.stamp(headings::REQUEST)?;
        let sections = Sections {
            request: if entry.exists() { request.or(start) } else { request },
            enter: entry.or(start),
            exit: self.stamp(headings::EXIT)?.or(self.stamp(headings::END)?),
            waited: self.times(headings::WAITED)?,
            held: self.times(headings::HELD)?,
        };
        let has_end = sections.exit.exists() || sections.held.is_some();
        let has_wait = sections.request.times.is_some() && sections.waited.is_some();
        if !has_end || !(sections.enter.exists() || has_wait) {
            return Ok(None);
        }
        if let (Some(start), Some(waited)) = (start.times, sections.waited)
            && !(entry.exists() || request.exists())
        {
            let [start, waited] = [start, waited].map(|it| self.header.cell(it.column));
            refuse!(
                "beside `{waited}`, `{start}` could be the start of the wait or of the critical \
                 section; write `request` or `enter` in its name instead"
            );
        }
        self.require_moment_of_entry(sections)?;
        Ok(Some(sections))
    }

    /// Benchmarks log under `acquire_ms` how long that call took. Read as a moment, it shows overlaps.
    fn require_moment_of_entry(&self, sections: Sections) -> Result<(), BadInput> {
        let Some(Times { column, .. }) = sections.enter.times else { return Ok(()) };
        let heading = self.header.cell(column);
        let is_moment = |value: &str| value.contains(':') || digits_before_point(value) >= 10;
        let has_unused_time =
            self.header.cells().any(|it| unit_under(it, headings::TIME).is_some());
        let has_other_moment = sections.request.exists() || sections.exit.exists();
        if unit_under(heading, headings::ACQUIRE).is_some()
            && !self.values(column).any(is_moment)
            && (has_unused_time || !has_other_moment)
        {
            refuse!(
                "`{heading}` could be when a node entered, or how long it waited; write `enter` or \
                 `wait` in its name instead"
            );
        }
        Ok(())
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn headings(&self) -> impl Iterator<Item = (usize, &str)> {
        self.header.cells().enumerate()
    }

    fn find(&self, names: &[&str]) -> Result<Option<usize>, BadInput> {
        for name in names {
            let mut named = self.headings().filter(|(_, cell)| squeezed(cell) == *name);
            match (named.next(), named.next()) {
                (Some(_), Some((_, cell))) => refuse!("two columns are named `{cell}`; rename one"),
                (Some((column, _)), None) => return Ok(Some(column)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// The one of `columns`, all of which hold `what`.
    fn only(&self, columns: &[usize], what: &str) -> Result<Option<usize>, BadInput> {
        if columns.len() > 1 {
            let names = in_words(columns.iter().map(|&it| format!("`{}`", self.header.cell(it))));
            let each = if columns.len() == 2 { "both" } else { "all" };
            refuse!(
                "{names} {each} hold {what}; keep one of these names, and call the rest `note`"
            );
        }
        Ok(columns.first().copied())
    }

    fn node(&self) -> Result<Vec<usize>, BadInput> {
        let Some(best) = self.find(headings::NODE)? else { return Ok(Vec::new()) };
        let parts = headings::PARTS_OF_NODE.iter().filter_map(|&it| self.find(&[it]).transpose());
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        Ok(if parts.contains(&best) { parts } else { vec![best] })
    }

    fn event(&self) -> Result<Option<usize>, BadInput> {
        if let Some(column) = self.find(headings::EVENT)? {
            return Ok(Some(column));
        }
        let has_events = |&(column, heading): &(usize, &str)| {
            let is_usual = |it| matches!(it, Meaning::Did(action, _) if action.is_usual());
            headings::PERHAPS_EVENT.contains(&squeezed(heading).as_str())
                && self.values(column).filter_map(Meaning::of).any(is_usual)
        };
        let columns: Vec<usize> = self.headings().filter(has_events).map(|(it, _)| it).collect();
        self.only(&columns, "events")
    }

    fn has_vectors(&self, column: usize) -> bool {
        self.values(column).any(VectorClock::is_one)
    }

    /// The column of times that is named after one of `stems`. One that names its unit comes first.
    fn times(&self, stems: &[&str]) -> Result<Option<Times>, BadInput> {
        let times = |(column, heading)| Some(Times { column, unit: unit_under(heading, stems)? });
        let mut all: Vec<Times> = self.headings().filter_map(times).collect();
        all.retain(|times| !self.has_vectors(times.column));
        if all.iter().any(|times| times.unit != Unit::Required) {
            all.retain(|times| times.unit != Unit::Required);
        }
        self.only(&Vec::from_iter(all.iter().map(|times| times.column)), "times")?;
        Ok(all.pop())
    }

    fn stamp(&self, stems: &[&str]) -> Result<Stamp, BadInput> {
        let is_clock = |&(column, heading): &(usize, &str)| {
            (is_clock_of(heading, stems) || unit_under(heading, stems).is_some())
                && self.has_vectors(column)
        };
        let clocks: Vec<usize> = self.headings().filter(is_clock).map(|(it, _)| it).collect();
        Ok(Stamp { times: self.times(stems)?, vector_clock: self.only(&clocks, "vector clocks")? })
    }

    fn vector_clock(&self) -> Result<Option<usize>, BadInput> {
        let has_values = |&column: &usize| self.values(column).next().is_some();
        let is_clock = |&(column, heading): &(usize, &str)| {
            let name = squeezed(heading);
            let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
            match has(&["vec", "clock", "clk", "vt", "vc"]) {
                true => self.values(column).any(VectorClock::could_be_one),
                false => has(&["stamp", "time", "logical", "causal"]) && self.has_vectors(column),
            }
        };
        self.require_whole_clocks()?;
        match self.find(headings::VECTOR_CLOCK)?.filter(has_values) {
            Some(column) => Ok(Some(column)),
            None => self.only(
                &Vec::from_iter(self.headings().filter(is_clock).map(|it| it.0)),
                "vector clocks",
            ),
        }
    }

    /// Columns such as `vc0` and `vc1` must not be ignored, which would leave it to the times.
    fn require_whole_clocks(&self) -> Result<(), BadInput> {
        let is_part = |heading: &&str| {
            let name = squeezed(heading);
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            stem != name && headings::VECTOR_CLOCK.contains(&stem)
        };
        let parts = Vec::from_iter(self.header.cells().filter(is_part).map(|it| format!("`{it}`")));
        if parts.len() > 1 {
            refuse!(
                "{} look like one vector clock; write it in one column `vc`, as in \"[1, 0, 2]\"",
                in_words(parts)
            );
        }
        Ok(())
    }

    /// The order of the rows must not pass for the clock while the times are under an unknown name.
    fn require_no_times(&self, columns: &Columns) -> Result<(), BadInput> {
        let is_suspect = |&(column, heading): &(usize, &str)| {
            let is_counter = headings::COUNTERS.contains(&squeezed(heading).as_str());
            let could_be_time = |value: &str| match is_counter {
                true => squeezed(heading) == "clock" && value.contains([':', '.']),
                false => {
                    value.matches(':').count() > 1
                        || value.starts_with(|c: char| c.is_ascii_digit())
                }
            };
            !columns.node.contains(&column)
                && ![columns.resource, columns.perhaps_resource].contains(&Some(column))
                && 2 * self.values(column).filter(|it| could_be_time(it)).count()
                    > self.values(column).count()
        };
        let suspects = self.headings().filter(is_suspect).map(|(_, name)| format!("`{name}`"));
        match in_words(suspects).as_str() {
            "" => Ok(()),
            names => refuse!(
                "no column is called `time`, but {names} may hold times; call the one that does \
                 `time`, or time_s, time_ms, time_us or time_ns, and the others `note`"
            ),
        }
    }

    fn missing(&self, name: &str) -> BadInput {
        let found = in_words(self.header.cells().map(|cell| format!("`{cell}`")));
        bad_input!(
            "no column `{name}` among {found}; a log has the columns node, event and time_ms, or \
             node, start_ms and end_ms"
        )
    }
}

fn digits_before_point(number: &str) -> usize {
    number.bytes().take_while(u8::is_ascii_digit).count()
}
