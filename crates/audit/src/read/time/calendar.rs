//! A time of day, with whatever date and zone stand round it.

use jiff::civil::date;
use jiff::fmt::strtime::BrokenDownTime;
use mutexlab_harness::{BadInput, bad_input, refuse};

pub(super) const SECOND: i128 = 1_000_000_000;
pub(super) const HOUR: i128 = 3_600 * SECOND;
pub(super) const DAY: i128 = 24 * HOUR;

/// A format has one part from each row. A space stands for any number of spaces, or none.
#[rustfmt::skip]
const FORMATS: [&[&str]; 5] = [
    &["", "%a ", "%a, ", "%A ", "%A, "],
    &[
        "", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y_%m_%d", "%Y %m %d", "%Y年%m月%d日", "%Y-%b-%d",
        "%Y %b %d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d/%b/%Y", "%d-%b-%y", "%d %b %y",
        "%b %d %Y", "%B %d %Y", "%b %d, %Y", "%B %d, %Y", "%b-%d-%Y",
        "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y",
        "%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y-%m-%d", "%d-%m-%y", "%m-%d-%y", "%d.%m.%y",
        "%b %d", "%B %d", "%d %b", "%m-%d", "%d-%m", "%m/%d", "%d/%m", "%d.%m.", "%m%d",
    ],
    &[" ", "T", "t", ", ", " at ", " @ ", " - ", "_", ":", "|", "]["],
    &["%T%.f", "%T,%f", "%T:%f", "T%H%M%S%.f"],
    &["", " %p", "\u{202f}%p"],
];
/// A date without a year is tried in a common year and in a leap year, which have this many days.
const YEARS: [(i16, i128); 2] = [(2001, 365), (2004, 366)];
/// Taking the day for the month puts neighbouring days a month apart, and leaves them in order.
const NEAR: i128 = 7 * DAY;

/// How much a time says of its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dating {
    None,
    /// It can be placed only beside other times of its format.
    Open,
    Full,
}

/// How much a time says of its day and its zone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Style {
    pub dating: Dating,
    /// `None` if the offset is known. Otherwise what the zone is called, which may be nothing.
    pub local_zone: Option<String>,
}

/// One way to read the times of a log.
struct Way {
    format: String,
    year: (i16, i128),
    /// What it makes of the first time.
    first: i128,
}

/// What one [`Way`] makes of a time.
struct Moment {
    nanos: i128,
    /// After how long the same text comes again, if the format lacks the year or the half of the day.
    period: Option<i128>,
    style: Style,
    /// The hour, unless it comes with AM or PM.
    bare_hour: Option<i8>,
    /// How much of the text the format takes.
    length: usize,
}

#[derive(Default)]
pub(super) struct Calendar {
    /// What `--time-format` says.
    given: Option<String>,
    /// The ways that fit all times since the format last changed.
    ways: Vec<Way>,
    /// The value of the first of those times.
    origin: i128,
    /// Whether the ways differ on it, or it lacks a part.
    is_open: bool,
    /// Whether a way was chosen because it keeps the log short.
    pub has_chosen: bool,
    /// A bit for each hour that has come without AM or PM.
    bare_hours: u32,
}

impl Calendar {
    pub fn new(given: Option<String>) -> Self {
        Self { given, ..Self::default() }
    }

    /// The format of the latest time, as `--time-format` would give it.
    pub fn format(&self) -> String {
        self.ways.first().map_or(String::new(), |way| way.format.trim().replace("%T", "%H:%M:%S"))
    }

    /// Whether the log would be shorter if its clock had twelve hours.
    pub fn may_have_twelve_hours(&self) -> bool {
        let hours = Vec::from_iter((0..24).filter(|hour| self.bare_hours >> hour & 1 == 1));
        let [first @ 1..=12, .., last @ 1..=12] = hours[..] else { return false };
        self.given.is_none() && hours.windows(2).any(|it| it[1] - it[0] >= first + 12 - last)
    }

    /// The nanoseconds that `text` gives, unless it holds no time of day.
    pub fn read(&mut self, text: &str) -> Result<Option<(i128, Style)>, BadInput> {
        if self.given.is_none() && !text.contains([':', 'T']) {
            return Ok(None);
        }
        let mut readings = self.readings(text);
        if readings.is_empty() {
            self.find_ways(text)?;
            readings = self.readings(text);
        }
        let distances = || readings.iter().map(|&(_, distance, _)| distance);
        let nearest = distances().min_by_key(|it| it.abs()).expect("a way fits");
        let is_choice = distances().any(|distance| distance != nearest);
        if is_choice && nearest.abs() > NEAR {
            refuse!(
                "`{text}` leaves the order of day, month and year open; give it, as in \
                 --time-format '{}'",
                self.format()
            );
        }
        readings.retain(|&(_, distance, _)| distance == nearest);
        let mut places = 0..;
        self.ways.retain(|_| places.next().is_some_and(|at| readings.iter().any(|it| it.0 == at)));
        self.has_chosen |= is_choice;
        let (.., Moment { mut style, bare_hour, .. }) = readings.swap_remove(0);
        self.bare_hours |= bare_hour.map_or(0, |hour| 1 << hour);
        if self.is_open {
            style.dating = Dating::Open;
        }
        Ok(Some((self.origin + nearest, style)))
    }

    /// For each way that fits `text`: its position, and the distance from the first time.
    fn readings(&self, text: &str) -> Vec<(usize, i128, Moment)> {
        let reading = |(place, way): (usize, &Way)| {
            let moment = Moment::parse(&way.format, way.year, text)?;
            let distance = moment.nanos - way.first;
            Some((place, moment.period.map_or(distance, |it| nearest(distance, it)), moment))
        };
        self.ways.iter().enumerate().filter_map(reading).collect()
    }

    fn find_ways(&mut self, text: &str) -> Result<(), BadInput> {
        let formats = self.given.clone().map_or_else(|| formats_that_begin(text), |it| vec![it]);
        let mut found = Vec::new();
        for (format, year) in formats.iter().flat_map(|it| YEARS.map(|year| (it, year))) {
            let moment = Moment::parse(format, year, text);
            let is_new = |it: &Moment| year == YEARS[0] || it.period > Some(DAY);
            found.extend(moment.filter(is_new).map(|moment| (format.clone(), year, moment)));
        }
        let Some(longest) = found.iter().map(|(.., moment)| moment.length).max() else {
            return Err(self.unreadable(text));
        };
        found.retain(|(.., moment)| moment.length == longest);
        let origin = found[0].2.nanos;
        let is_open = found.iter().any(|(.., it)| it.nanos != origin || it.period.is_some());
        if !self.ways.is_empty() && (is_open || self.is_open) {
            refuse!(
                "`{text}` has not the format `{}` of the times before it; write all times in one way",
                self.format()
            );
        }
        let way =
            |(format, year, moment): (_, _, Moment)| Way { format, year, first: moment.nanos };
        (self.ways, self.origin, self.is_open) =
            (found.into_iter().map(way).collect(), origin, is_open);
        Ok(())
    }

    fn unreadable(&self, text: &str) -> BadInput {
        let Some(format) = &self.given else { return not_a_time(text) };
        let cause = BrokenDownTime::parse(format, text).and_then(|parts| parts.to_time()).err();
        let cause =
            cause.map_or("it needs an hour and a valid day".to_owned(), |it| it.to_string());
        bad_input!("`{text}` does not fit --time-format `{format}`: {cause}")
    }
}

pub(super) fn not_a_time(text: &str) -> BadInput {
    bad_input!(
        "`{text}` is not a time; write one such as 12.5ms, 10:00:00.123 or \
         2031-03-04T10:00:00.123Z, or give its format, as in --time-format '%d.%m.%Y %H:%M:%S%.f'"
    )
}

/// The one nearest to 0 of the values that differ from `distance` by whole periods.
pub(super) fn nearest(distance: i128, period: i128) -> i128 {
    (distance + period / 2).rem_euclid(period) - period / 2
}

fn formats_that_begin(text: &str) -> Vec<String> {
    FORMATS.iter().fold(vec![String::new()], |starts, parts| {
        let longer =
            starts.iter().flat_map(|start| parts.iter().map(move |it| format!("{start}{it}")));
        longer.filter(|format| BrokenDownTime::parse_prefix(format, text).is_ok()).collect()
    })
}

impl Moment {
    fn parse(format: &str, (year, days): (i16, i128), text: &str) -> Option<Self> {
        let (mut parts, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        // jiff reads nine digits of a fraction.
        let is_surplus = |c: char| c.is_ascii_digit() && parts.subsec_nanosecond().is_some();
        let (offset, name) = zone(text.get(length..)?.trim_start_matches(is_surplus))?;
        let offset = parts.offset().map(|it| it.seconds()).or(offset);
        let local_zone =
            offset.is_none().then(|| parts.iana_time_zone().unwrap_or(name).to_owned());
        let bare_hour = Some(parts.hour()?).filter(|_| parts.meridiem().is_none());

        let has_day = parts.day().is_some() || parts.day_of_year().is_some();
        let mut period = None;
        parts.set_weekday(None);
        if !has_day {
            parts.set_day_of_year(Some(1)).and(parts.set_year(Some(1970))).ok()?;
        } else if parts.year().is_none() {
            parts.set_year(Some(year)).ok()?;
            period = Some(days * DAY);
        }
        if bare_hour.is_some() && (format.contains("%I") || format.contains("%l")) {
            period = Some(12 * HOUR);
        }
        // jiff would take the `03` of `03/04/31` for a whole year.
        let civil = parts.to_datetime().ok().filter(|it| it.year() >= 1_000)?;
        let local = civil.duration_since(date(1970, 1, 1).into()).as_nanos();
        let dating = if has_day { Dating::Full } else { Dating::None };
        let nanos = local - i128::from(offset.unwrap_or(0)) * SECOND;
        Some(Self { nanos, period, style: Style { dating, local_zone }, bare_hour, length })
    }
}

/// The seconds by which the zone after a time is ahead of UTC, or else its name. No name but that of
/// UTC gives an offset: PST is both California and Manila.
fn zone(rest: &str) -> Option<(Option<i32>, &str)> {
    let name = rest.trim_start();
    let after_utc = ["UTC", "GMT", "Z", "z"].iter().find_map(|utc| name.strip_prefix(utc));
    let ends = |rest: &str| rest.is_empty() || rest.starts_with([' ', '[']);
    let signed = after_utc.unwrap_or(name);
    let offset = |format| {
        let (parts, length) = BrokenDownTime::parse_prefix(format, signed).ok()?;
        parts.offset().filter(|_| ends(&signed[length..])).map(|offset| offset.seconds())
    };
    if signed.starts_with(['+', '-'])
        && let Some(seconds) = offset("%:::z").or_else(|| offset("%z"))
    {
        return Some((Some(seconds), ""));
    }
    (ends(rest) || rest.starts_with(char::is_alphabetic) || name != rest)
        .then(|| (after_utc.filter(|it| ends(it)).map(|_| 0), name))
}
