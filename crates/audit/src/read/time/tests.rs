use super::*;

/// The nanoseconds from one time to another in a log that has only these.
fn between(from: &str, to: &str) -> Result<i128, String> {
    let mut clock = Clock::default();
    let mut read = |text| clock.read(text, Unit::Required, Notation::POINT).map_err(|it| it.0);
    let (from, to) = (read(from)?, read(to)?);
    clock.note(from.min(to), from.max(to)).map_err(|error| error.0)?;
    Ok(to - from)
}

#[test]
fn one_instant_is_the_same_in_every_spelling() {
    for text in [
        "2031-03-04T10:00:00.25Z",
        "2031-03-04 11:00:00,250+01:00",
        "2031-03-04T15:30:00.250000000000+0530",
        "2031/03/04 10:00:00:250 UTC",
        "2031-03-04 05:00:00.25-05",
        "2031-03-04 11:00:00.25 +0100 CET m=+0.000012",
        "2031-03-04T11:00:00.25+01:00[Europe/Paris]",
        "20310304T100000.25Z",
        "2031-03-04t10:00:00.25z",
        "[04/Mar/2031:10:00:00.25 +0000]",
        "Tue, 4 Mar 2031 10:00:00.25 GMT",
        "Tue Mar 04 2031 12:00:00.25 GMT+0200 (Eastern European Standard Time)",
        "March 4, 2031 at 1:00:00.25 PM GMT+03",
        "Mar 04, 2031 12:00:00.25 AM -10:00",
        "1930384800.25s",
    ] {
        // 22,342 days and 10 hours after the start of 1970.
        assert_eq!(between("1930384800s", text), Ok(SECOND / 4), "{text}");
    }
}

#[test]
fn days_follow_one_another_without_a_year_a_date_or_a_known_order() {
    for (from, to) in [
        ("23:59:59", "0:00:01"),
        ("11:59:59 PM", "12:00:01 AM"),
        ("12:59:59 PM", "1:00:01 PM"),
        ("12:59:59", "13:00:01"),
        ("Dec 31 23:59:59", "Jan  1 00:00:01"),
        ("Feb 28 23:59:59", "Feb 29 00:00:01"),
        ("0228 23:59:59", "0301 00:00:01"),
        ("03/04/2031 23:59:59", "03/05/2031 00:00:01"),
        ("03.04.2031 23:59:59", "04.04.2031 00:00:01"),
        ("31/12/30 23:59:59", "01/01/31 00:00:01"),
        ("2031-03-04 23:59:59 IST", "2031-03-05 00:00:01 IST"),
        ("Tue Mar  4 23:59:59 CET 2031", "Wed Mar  5 00:00:01 CET 2031"),
        ("1930384800000", "1930384802000"),
        ("59s", "1m1s"),
    ] {
        assert_eq!(between(from, to), Ok(2 * SECOND), "{from}");
        assert_eq!(between(to, from), Ok(-2 * SECOND), "{from}");
    }
}

#[test]
fn times_that_cannot_be_compared_are_refused() {
    for (from, to, cause) in [
        ("2031-03-04 10:00:00", "2031-03-04 10:00:00Z", "cannot be compared"),
        ("2031-03-04 10:00:00 IST", "2031-03-04 10:00:00 CST", "cannot be compared"),
        ("2031-03-04 10:00:00 PST", "2031-03-04 18:00:00 UTC", "zones as offsets"),
        ("2031-03-04 10:00:00 CET", "2031-03-04 11:00:00 CEST", "zones as offsets"),
        ("11:59:59", "02:00:01", "12 hours or 24"),
        ("10:00:00", "5s", "cannot be compared"),
        ("08:00:00", "21:00:00", "ambiguous"),
        ("12:59:59", "01:00:01", "12 hours or 24"),
        ("2031-03-04 12:59:59", "2031-03-04 01:00:01", "12 hours or 24"),
        ("01/02/2031 10:00:00", "05/04/2031 10:00:00", "order of day, month and year"),
        ("10:00:00", "25:00:00", "is not a time"),
        ("10:00", "", "is not a time"),
        ("2031-02-30 10:00:00", "", "is not a time"),
    ] {
        let error = between(from, to).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn any_number_that_a_program_prints_is_read_to_the_nanosecond() {
    for (text, nanos) in [
        ("0.30000000000000004", 300_000),
        ("0.29999999999999993", 300_000),
        ("1.1102230246251565e-16", 0),
        ("1.500000000000000000e+03", 1_500_000_000),
        ("1.7672256001234E12", 1_767_225_600_123_400_000),
        ("+.5", 500_000),
        ("5.", 5_000_000),
        ("-0.0", 0),
        ("0.1000000000000000055511151231257827021181583404541015625", 100_000),
        ("18446744073709551616", 18_446_744_073_709_551_616_000_000),
    ] {
        assert_eq!(to_nanos(text, 1_000_000, Notation::POINT), Ok(nanos), "{text}");
    }
}
