//! Units of time, as headings and cells spell them.

const UNITS: [(&[&str], u32); 4] = [
    (&["s", "sec", "secs", "second", "seconds"], 1_000_000_000),
    (&["ms", "msec", "msecs", "milli", "millis", "milliseconds"], 1_000_000),
    (&["us", "µs", "μs", "usec", "usecs", "micro", "micros", "microseconds"], 1_000),
    (&["ns", "nsec", "nsecs", "nano", "nanos", "nanoseconds"], 1),
];

/// How many nanoseconds the unit has that `word` names, in lower case.
pub fn nanos_in(word: &str) -> Option<u32> {
    UNITS.iter().find(|(words, _)| words.contains(&word)).map(|&(_, nanos)| nanos)
}

/// `12.5 ms` as `12.5` and the nanoseconds in its unit.
pub fn split_unit(text: &str) -> (&str, Option<u32>) {
    let number = text.trim_end_matches(char::is_alphabetic);
    match nanos_in(&text[number.len()..]).filter(|_| !number.is_empty()) {
        Some(unit) => (number.trim_end(), Some(unit)),
        None => (text, None),
    }
}

/// `Time (ms)` as `timems`.
pub fn squeezed(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The words of a heading in lower case: `startTime (ms)` has `start`, `time` and `ms`.
pub fn words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in heading.chars() {
        if c.is_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_is_split_at_punctuation_and_capitals() {
        assert_eq!(words("startTime (µs)"), ["start", "time", "µs"]);
        assert_eq!(words("RTT_MS"), ["rtt", "ms"]);
    }
}
