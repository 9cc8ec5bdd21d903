//! Times as programs print them: numbers in some unit, times of day, and dates.

mod calendar;
mod number;

use mutexlab_harness::{BadInput, refuse};
use mutexlab_text::number::{Notation, is_number};
use mutexlab_text::unit::split_unit;

use calendar::{Calendar, DAY, Dating, HOUR, SECOND, Style, nearest, not_a_time};
pub(super) use number::to_nanos;

/// Times of day are taken to cross midnight only in a log that is then this short.
const LONGEST_ACROSS_MIDNIGHT: i128 = 6 * HOUR;
/// The years from 2008 to 2049. A number in this range, in some unit, is taken for a Unix time.
const UNIX_SECONDS: std::ops::Range<i128> = 1_200_000_000..2_500_000_000;
/// Numbers with no unit are kept to a millionth.
const UNITLESS: u32 = 1_000_000;

/// What a heading or a pattern says about the numbers under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    /// Each is this many nanoseconds.
    Nanos(u32),
    /// Nothing, and a number that shows no unit itself is refused.
    Required,
    /// Nothing, and such numbers still give an order.
    Optional,
}

/// Times can be compared only if they are of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    /// Numbers with a unit, and dates with a zone, which count from 1970.
    Absolute,
    Unitless,
    Calendar(Style),
}

/// Reads all the times of one run, in nanoseconds from some origin.
#[derive(Default)]
pub(super) struct Clock {
    /// The kind of the first time, with its text and its value.
    first: Option<(Kind, String, i128)>,
    calendar: Calendar,
    /// The unit that was concluded from the size of the first number.
    unix_unit: Option<(u32, &'static str)>,
}

impl Clock {
    /// `format` is that of all times, if the user has given one.
    pub fn new(format: Option<String>) -> Self {
        Self { calendar: Calendar::new(format), ..Self::default() }
    }

    pub fn is_unitless(&self) -> bool {
        matches!(self.first, Some((Kind::Unitless, ..)))
    }

    #[inline]
    pub fn read(&mut self, text: &str, unit: Unit, notation: Notation) -> Result<i128, BadInput> {
        if let (Unit::Nanos(unit), Some((Kind::Absolute, ..))) = (unit, &self.first)
            && let Some(nanos) = number::plain(text, unit, notation)
        {
            return Ok(nanos);
        }
        self.read_any(text, unit, notation)
    }

    fn read_any(&mut self, text: &str, unit: Unit, notation: Notation) -> Result<i128, BadInput> {
        let text = text.strip_prefix('[').map_or(text, |it| it.trim_end_matches(']')).trim();
        if text.is_empty() {
            refuse!("the time is missing; fill it in, or remove the row");
        }
        let (kind, nanos) = match self.calendar.read(text)? {
            Some((nanos, Style { dating: Dating::Full, local_zone: None })) => {
                (Kind::Absolute, nanos)
            }
            Some((nanos, style)) => (Kind::Calendar(style), nanos),
            None => self.number(text, unit, notation)?,
        };
        let (first_kind, first_text, first) =
            self.first.get_or_insert_with(|| (kind.clone(), text.to_owned(), nanos));
        if kind != *first_kind {
            refuse!(
                "`{text}` cannot be compared with `{first_text}`; write all times in one way, and \
                 zones as offsets, such as 2031-03-04T10:00:00.123+01:00"
            );
        }
        Ok(match kind {
            // The day is the one that brings it nearest to the first time.
            Kind::Calendar(Style { dating: Dating::None, .. }) => {
                *first + nearest(nanos - *first, DAY)
            }
            _ => nanos,
        })
    }

    fn number(
        &mut self,
        text: &str,
        unit: Unit,
        style: Notation,
    ) -> Result<(Kind, i128), BadInput> {
        let nanos = match (unit, split_unit(text)) {
            (Unit::Nanos(unit), (number, Some(own))) if own == unit => {
                to_nanos(number, unit, style)
            }
            (Unit::Nanos(unit), _) => to_nanos(text, unit, style),
            (_, (number, Some(own))) => to_nanos(number, own, style)
                .or_else(|error| number::in_several_units(text).ok_or(error)),
            (_, (_, None)) => return self.bare_number(text, unit, style),
        };
        Ok((Kind::Absolute, nanos?))
    }

    fn bare_number(
        &mut self,
        text: &str,
        unit: Unit,
        style: Notation,
    ) -> Result<(Kind, i128), BadInput> {
        if self.first.is_none() {
            if !is_number(text) {
                return Err(not_a_time(text));
            }
            let whole = to_nanos(text, 1, style)?;
            let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "us"), (1, "ns")];
            let fits = |&(unit, _): &(u32, _)| {
                UNIX_SECONDS.contains(&(whole / (SECOND / i128::from(unit))))
            };
            self.unix_unit = units.into_iter().find(fits);
        }
        match (self.unix_unit, unit) {
            (Some((unit, _)), _) => Ok((Kind::Absolute, to_nanos(text, unit, style)?)),
            (None, Unit::Optional) => Ok((Kind::Unitless, to_nanos(text, UNITLESS, style)?)),
            (None, _) => refuse!(
                "`{text}` has no unit; end the name of its column with _s, _ms, _us or _ns, or add \
                 a flag such as --column time_ms=HEADING"
            ),
        }
    }

    /// What was concluded about a log that lasts from `start` to `end`, unless that is in doubt.
    pub fn note(&self, start: i128, end: i128) -> Result<Option<String>, BadInput> {
        if let Some((_, unit)) = self.unix_unit {
            return Ok(Some(format!(
                "The times have no unit, and are read as Unix times in {unit}."
            )));
        }
        if self.calendar.may_have_twelve_hours() {
            refuse!(
                "the log's hours leave it open whether its clock has 12 hours or 24; give its \
                 format, as in --time-format '{}', with %I for a clock of 12 hours and %H for one \
                 of 24",
                self.calendar.format()
            );
        }
        if self.calendar.has_chosen {
            return Ok(Some(format!("The times are read as `{}`.", self.calendar.format())));
        }
        let Some((Kind::Calendar(Style { dating: Dating::None, .. }), ..)) = self.first else {
            return Ok(None);
        };
        let crosses = start.div_euclid(DAY) != end.div_euclid(DAY);
        if end - start > if crosses { LONGEST_ACROSS_MIDNIGHT } else { DAY / 2 } {
            refuse!(
                "the times of day are so far apart that it is ambiguous whether they cross \
                 midnight; log the date too"
            );
        }
        Ok(crosses.then(|| "The times of day are read as crossing midnight.".to_owned()))
    }
}

#[cfg(test)]
mod tests;
