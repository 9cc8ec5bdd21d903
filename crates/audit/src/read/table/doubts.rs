//! Where the columns of a log could mean something else. If the other reading is as likely, the log is
//! refused. If it would only explain an overlap, the overlap is reported with it.

use mutexlab_harness::names::in_words;
use mutexlab_harness::{BadInput, refuse};
use mutexlab_text::unit::squeezed;

use super::columns::{Columns, Layout, Sections, Times};
use super::detect::Top;
use super::headings::{self, is_among, unit_under};
use crate::read::choices::{Role, column_flag};
use crate::read::recorder::Recorder;

impl Top<'_> {
    /// The columns that have no role, and of which the user has said nothing.
    fn unread(&self, columns: &Columns) -> impl Iterator<Item = (usize, &str)> {
        let roles = columns.roles();
        self.free().filter(move |&(column, _)| roles.iter().all(|it| it.1 != column))
    }

    pub fn require_no_doubt(&self, columns: &Columns) -> Result<(), BadInput> {
        if columns.resource.is_none() {
            self.require_one_lock(columns)?;
        }
        match columns.layout {
            Layout::Sections(sections) => self.require_moment_of_entry(sections),
            Layout::Events { stamp, .. } if stamp.exists() => self.require_whole_clocks(),
            Layout::Events { .. } => {
                self.require_whole_clocks().and(self.require_no_times(columns))
            }
        }
    }

    fn require_one_lock(&self, columns: &Columns) -> Result<(), BadInput> {
        let may_name_locks = |&(column, heading): &(usize, &str)| {
            is_among(heading, headings::PERHAPS_RESOURCE) && self.two_values(column).is_some()
        };
        let Some((_, heading)) = self.unread(columns).find(may_name_locks) else { return Ok(()) };
        refuse!(
            "the rows differ in `{heading}`; add {} if it names separate locks, or {} if there is \
             one lock",
            column_flag(Role::Resource, heading),
            column_flag(Role::Ignore, heading)
        );
    }

    fn require_moment_of_entry(&self, sections: Sections) -> Result<(), BadInput> {
        let has_unused_time = self.free().any(|(_, it)| unit_under(it, headings::TIME).is_some());
        let has_other_moment = sections.request.exists() || sections.exit.exists();
        let (heading, other, role) = match self.doubtful_entry(sections) {
            Some((heading, Role::Request)) if sections.waited.is_some() => {
                (heading, "when it asked", Role::Request)
            }
            Some((heading, Role::Wait)) if has_unused_time || !has_other_moment => {
                (heading, "how long it waited", Role::Wait)
            }
            _ => return Ok(()),
        };
        refuse!(
            "`{heading}` could be when a node entered, or {other}; add {} or {}",
            column_flag(Role::Enter, heading),
            column_flag(role, heading)
        );
    }

    /// The heading of the entry, if it could have another role. `start` may be the request, and
    /// benchmarks log under `acquire_ms` how long that call took.
    fn doubtful_entry(&self, sections: Sections) -> Option<(&str, Role)> {
        let Times { column, .. } = sections.enter.times?;
        let (_, heading) = self.free().find(|it| it.0 == column)?;
        let is_moment = |value: &str| {
            value.contains(':') || value.bytes().take_while(u8::is_ascii_digit).count() >= 10
        };
        if unit_under(heading, headings::START).is_some() && !sections.request.exists() {
            return Some((heading, Role::Request));
        }
        let may_be_length = unit_under(heading, headings::ACQUIRE).is_some();
        (may_be_length && !self.values(column).any(is_moment)).then_some((heading, Role::Wait))
    }

    /// Columns such as `vc0` and `vc1` must not be ignored, which would leave it to the times.
    fn require_whole_clocks(&self) -> Result<(), BadInput> {
        let is_part = |(_, heading): &(usize, &str)| {
            let name = squeezed(heading);
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            stem != name && headings::VECTOR_CLOCK.contains(&stem)
        };
        let parts = Vec::from_iter(self.free().filter(is_part).map(|(_, it)| format!("`{it}`")));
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
        let may_hold_times = |&(column, heading): &(usize, &str)| match squeezed(heading).as_str() {
            "clock" => self.values(column).any(|value| value.contains([':', '.'])),
            name if [headings::ASIDES, headings::PERHAPS_RESOURCE].concat().contains(&name) => {
                false
            }
            _ => self.has_numbers(column),
        };
        let Some((_, heading)) = self.unread(columns).find(may_hold_times) else { return Ok(()) };
        refuse!(
            "no column is called `time`, but `{heading}` may hold times; add {} with their unit, \
             or {}",
            column_flag("time_ms", heading),
            column_flag(Role::Ignore, heading)
        );
    }

    fn has_numbers(&self, column: usize) -> bool {
        let is_number = |value: &&str| {
            value.matches(':').count() > 1 || value.starts_with(|c: char| c.is_ascii_digit())
        };
        2 * self.values(column).filter(is_number).count() > self.values(column).count()
    }

    /// Records which column was taken for what, and the readings that could explain an overlap.
    pub fn tell(&self, columns: &Columns, recorder: &mut Recorder) {
        for (role, column) in columns.roles() {
            let (heading, name) = (self.heading(column), squeezed(&role.to_string()));
            if !is_among(heading, &[&name]) && unit_under(heading, &[&name]).is_none() {
                recorder.columns.insert(format!("`{heading}` as {role}"));
            }
        }
        let sections = match columns.layout {
            Layout::Sections(sections) => Some(sections),
            Layout::Events { .. } => None,
        };
        for (column, heading) in self.unread(columns) {
            if heading.is_empty()
                || is_among(heading, headings::ASIDES)
                || self.two_values(column).is_none()
            {
                continue;
            }
            let mut suggest = |reading: &str, role| {
                let flag = column_flag(role, heading);
                recorder.other_readings.insert(format!("If `{heading}` {reading}, add {flag}"));
            };
            if sections.is_some_and(|it| !it.request.exists()) && self.has_numbers(column) {
                suggest("is when a node entered", Role::Enter);
            }
            if columns.resource.is_none() {
                suggest("names separate locks", Role::Resource);
            }
        }
        if let Some((heading, role)) = sections.and_then(|it| self.doubtful_entry(it)) {
            let other =
                if role == Role::Wait { "how long a node waited" } else { "when a node asked" };
            let flag = column_flag(role, heading);
            recorder.other_readings.insert(format!(
                "If `{heading}` is {other}, and not when it entered, add {flag} and give the entry too"
            ));
        }
    }
}
