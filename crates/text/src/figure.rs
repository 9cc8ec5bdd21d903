//! Numbers and names as people read them.

/// `value` with a fixed number of decimals, and commas between the thousands.
pub fn grouped(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let mut place = text.find('.').unwrap_or(text.len());
    while place > 3 {
        place -= 3;
        text.insert(place, ',');
    }
    if value < 0.0 && !is_zero(&text) { format!("−{text}") } else { text }
}

/// Whether a printed number has rounded to nothing.
pub fn is_zero(printed: &str) -> bool {
    !printed.contains(|digit| ('1'..='9').contains(&digit))
}

/// `value`, rounded to `digits` significant digits.
pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().expect("a printed number reads back")
}

/// The power of ten of the first digit of `value`, once rounded to `digits` digits.
pub fn magnitude(value: f64, digits: usize) -> i32 {
    let printed = format!("{value:.*e}", digits - 1);
    printed.split_once('e').and_then(|(_, power)| power.parse().ok()).unwrap_or(0)
}

/// How many decimals show `digits` significant digits of `value`.
pub fn decimals_for(value: f64, digits: usize) -> usize {
    usize::try_from(digits as i32 - 1 - magnitude(value, digits)).unwrap_or(0).min(9)
}

/// `value` with at most `decimals` decimals, and no zeros at the end of them.
pub fn trimmed(value: f64, decimals: usize) -> String {
    let text = grouped(value, decimals);
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// `value` to three significant digits, as it would stand in a sentence.
pub fn rough(value: f64) -> String {
    trimmed(value, decimals_for(value, 3))
}

/// A count with its noun: "1 run", "5 runs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as f64, 0), if count == 1 { "" } else { "s" })
}

/// Users' text on one line, without the characters that steer a terminal or break XML.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// `text` with a capital first letter, unless it starts with something typed, such as `loss:1%`.
pub fn capitalized(text: &str) -> String {
    if text.split(' ').next().is_some_and(|word| word.contains(':')) {
        return text.to_owned();
    }
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!(grouped(1_234_567.891, 1), "1,234,567.9");
        assert_eq!(grouped(999.96, 1), "1,000.0");
        assert_eq!(grouped(-0.0001, 2), "0.00");
        assert_eq!(trimmed(-1500.0, 2), "−1,500");
        assert_eq!(trimmed(100.0, 0), "100");
        assert_eq!([0.0123, 0.99999, 14.0, 4000.0].map(|x| decimals_for(x, 3)), [4, 2, 1, 0]);
    }

    #[test]
    fn words_fit_into_a_sentence() {
        assert_eq!([1, 1200].map(|count| counted(count, "run")), ["1 run", "1,200 runs"]);
        assert_eq!(["light load", "loss:1%"].map(capitalized), ["Light load", "loss:1%"]);
        assert_eq!(printable("a\n\u{1b}[2J"), "a  [2J");
    }
}
