//! A time of day, with whatever date and zone stand round it.

use jiff::civil::Time;
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use mutexlab_harness::{BadInput, bad_input, refuse};

use super::date::{Dates, Dating};
use super::{DAY, HOUR, SECOND};

/// The abbreviations that stand for one offset all over the world, in hours. `CST`, `IST` and `BST`
/// do not.
const ZONES: [(&str, i128); 18] = [
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("JST", 9),
    ("KST", 9),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

/// How much a time says of its day and its zone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Style {
    pub dating: Dating,
    /// `None` if the offset is known. Otherwise what the zone is called, which may be nothing.
    local_zone: Option<String>,
}

impl Style {
    pub fn is_absolute(&self) -> bool {
        self.dating == Dating::Full && self.local_zone.is_none()
    }
}

/// What stands before and after a time of day. It is the same in most rows, so it is read once.
struct Surroundings {
    before: String,
    after: String,
    midnight: i128,
    /// On a clock of twelve hours, whether it is after noon.
    is_pm: Option<bool>,
    style: Style,
}

#[derive(Default)]
pub(super) struct Calendar {
    dates: Dates,
    latest: Option<Surroundings>,
    /// A bit for each hour that has come without AM or PM.
    bare_hours: u32,
}

impl Calendar {
    /// Whether the hours are those of a clock of twelve hours that has passed one o'clock.
    pub fn may_have_twelve_hours(&self) -> bool {
        const ONE_TO_TWELVE: u32 = (1 << 13) - 2;
        let has = |hours: u32| self.bare_hours & hours == hours;
        has(1 << 12 | 1 << 1) && !has(ONE_TO_TWELVE) && self.bare_hours & !ONE_TO_TWELVE == 0
    }

    /// The nanoseconds that `text` gives, unless it holds no time of day.
    pub fn read(&mut self, text: &str) -> Result<Option<(i128, Style)>, BadInput> {
        let Some((before, clock, after)) = split(text) else {
            // ISO 8601 also has a form without colons: 20310304T100000Z.
            let pieces = text.contains('T').then(|| Pieces::parse(text).ok()).flatten();
            let spelled = pieces.map(|pieces| pieces.to_string()).filter(|it| split(it).is_some());
            return spelled.map_or(Ok(None), |spelled| self.read(&spelled));
        };
        let unreadable = |error: BadInput| {
            bad_input!(
                "`{text}` is not a time, since {error}; write one such as 2031-03-04T10:00:00.123Z"
            )
        };
        // Go adds the reading of a second clock.
        let after = after.split_once(" m=").map_or(after, |(zone, _)| zone);
        let latest = self.latest.take().filter(|it| it.before == before && it.after == after);
        let around = latest.map_or_else(|| self.surroundings(before, after), Ok);
        let around = self.latest.insert(around.map_err(unreadable)?);
        let time =
            time_of_day(clock).ok_or_else(|| unreadable(bad_input!("no day has {clock}")))?;
        self.bare_hours |= u32::from(around.is_pm.is_none()) << time.hour();
        let hour = i128::from(time.hour());
        let hour = around.is_pm.map_or(hour, |is_pm| hour % 12 + 12 * i128::from(is_pm));
        let seconds = i128::from(time.minute()) * 60 + i128::from(time.second());
        let nanos = hour * HOUR + seconds * SECOND + i128::from(time.subsec_nanosecond());
        Ok(Some((around.midnight + nanos, around.style.clone())))
    }

    fn surroundings(&mut self, before: &str, after: &str) -> Result<Surroundings, BadInput> {
        let (mut date, mut is_pm, mut offset, mut zone) = (before.to_owned(), None, None, "");
        for word in after.split([' ', '\u{202f}', '[', ']', '(', ')']).filter(|it| !it.is_empty()) {
            if word.eq_ignore_ascii_case("am") || word.eq_ignore_ascii_case("pm") {
                is_pm = Some(word.eq_ignore_ascii_case("pm"));
            } else if word.len() == 4 && word.bytes().all(|byte| byte.is_ascii_digit()) {
                date = format!("{date} {word}");
            } else if let Some(nanos) = zone_offset(word) {
                offset.get_or_insert(nanos);
            } else if word.starts_with(char::is_alphabetic) {
                zone = word;
            } else {
                refuse!("`{word}` is no zone");
            }
        }
        let (day, dating) = self.dates.read(&date)?;
        Ok(Surroundings {
            before: before.to_owned(),
            after: after.to_owned(),
            midnight: i128::from(day) * DAY - offset.unwrap_or(0),
            is_pm,
            style: Style { dating, local_zone: offset.is_none().then(|| zone.to_owned()) },
        })
    }
}

/// The first `h:mm:ss` in `text` with its fraction, and what stands before and after it.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let bytes = text.as_bytes();
    let digits_at =
        |from: usize| bytes.iter().skip(from).take_while(|it| it.is_ascii_digit()).count();
    text.match_indices(':').find_map(|(colon, _)| {
        let hour = bytes[..colon].iter().rev().take_while(|it| it.is_ascii_digit()).count();
        let is_clock = (1..=2).contains(&hour)
            && digits_at(colon + 1) == 2
            && bytes.get(colon + 3) == Some(&b':')
            && digits_at(colon + 4) == 2;
        let fraction = match (bytes.get(colon + 6), digits_at(colon + 7)) {
            (Some(b'.' | b','), digits @ 1..) | (Some(b':'), digits @ (3 | 6 | 9)) => 1 + digits,
            _ => 0,
        };
        let (start, end) = (colon - hour, colon + 6 + fraction);
        is_clock.then(|| (&text[..start], &text[start..end], &text[end..]))
    })
}

fn time_of_day(clock: &str) -> Option<Time> {
    clock.parse().ok().or_else(|| {
        // jiff wants two digits for the hour, a point before the fraction, and nine digits at most.
        let (whole, fraction) = clock.split_at(clock.find(':')? + 6);
        format!("{whole:0>8}.{:0<1.9}", fraction.get(1..).unwrap_or_default()).parse().ok()
    })
}

/// The nanoseconds by which `+01:00`, `-0500`, `GMT+2` or `CET` is ahead of UTC.
fn zone_offset(word: &str) -> Option<i128> {
    if let Some((_, hours)) = ZONES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
        return Some(hours * HOUR);
    }
    let offset = word.trim_start_matches("UTC").trim_start_matches("GMT");
    let (sign, digits) = offset.split_at_checked(1)?;
    let (hours, minutes) = digits.split_once(':').unwrap_or((digits, ""));
    let compact = format!("{sign}{:0<4}", format!("{hours:0>2}{minutes}"));
    let seconds =
        strtime::parse("%z", compact).ok().filter(|_| !hours.is_empty())?.offset()?.seconds();
    Some(i128::from(seconds) * SECOND)
}
