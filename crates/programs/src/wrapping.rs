//! Guesses whether a program has a counter that wraps, without running it until it does.
//!
//! A run that overflows 16 bits takes a program about a minute. So some late questions are asked
//! again with 2¹⁶ added to their counters. The answer of a program whose counters have room grows by
//! as much. No process has reached such a state, so this is only a reason to make the long run.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::protocol::Question;

const SHIFT: u64 = 1 << 16;
/// Ids and counts of nodes stay below this, and a counter passes it in a short run.
const SMALLEST_COUNTER: u64 = 256;
/// A constant does not grow either, but it has only one value.
const VALUES_OF_A_COUNTER: usize = 8;

/// `steps` are questions with their answers. `ask` gives the answer to another question.
pub fn is_suspected(
    steps: &[(Question, String)],
    ask: &mut dyn FnMut(&Question) -> Option<String>,
) -> bool {
    let read = |line: &str| serde_json::from_str::<Value>(line).unwrap_or_default();
    let mut left_behind = BTreeSet::new();
    for (Question { op, line }, answer) in steps {
        let mut question = read(line);
        if shift(&mut question) > 0 {
            let Some(shifted) = ask(&Question { op, line: question.to_string() }) else { break };
            compare(&read(answer), &read(&shifted), &mut left_behind);
        }
    }
    left_behind.len() >= VALUES_OF_A_COUNTER
}

fn counter(value: &Value) -> Option<u64> {
    value.as_u64().filter(|number| (SMALLEST_COUNTER..SHIFT).contains(number))
}

/// Returns how many counters it has moved.
fn shift(value: &mut Value) -> usize {
    match value {
        Value::Array(items) => items.iter_mut().map(shift).sum(),
        Value::Object(fields) => fields.values_mut().map(shift).sum(),
        _ => counter(value).map_or(0, |number| {
            *value = (number + SHIFT).into();
            1
        }),
    }
}

/// Collects the counters of `answer` that are still small in `shifted`.
fn compare(answer: &Value, shifted: &Value, left_behind: &mut BTreeSet<u64>) {
    match answer {
        Value::Array(items) => {
            (0..).zip(items).for_each(|(index, it)| compare(it, &shifted[index], left_behind));
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| compare(it, &shifted[key], left_behind));
        }
        _ if shifted.as_i64().is_some_and(|number| number < SHIFT as i64) => {
            left_behind.extend(counter(answer));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// For a program that turns its clock into `next`, and also keeps a constant.
    fn suspects(next: fn(i64) -> i64) -> bool {
        let mut ask = |question: &Question| {
            let clock = serde_json::from_str::<Value>(&question.line).ok()?["state"][0].as_i64()?;
            Some(json!({"state": [next(clock), 5_000]}).to_string())
        };
        let questions =
            (1_000..1_020).map(|clock| Question::new("start", json!({"state": [clock, 5_000]})));
        let steps: Vec<_> = questions.map(|it| (it.clone(), ask(&it).unwrap())).collect();
        is_suspected(&steps, &mut ask)
    }

    #[test]
    fn only_a_counter_of_at_most_sixteen_bits_is_suspected() {
        assert!(suspects(|clock| (clock + 1) % 65_536));
        assert!(suspects(|clock| (clock + 1) % 10_000));
        assert!(suspects(|clock| i64::from((clock + 1) as i16)));
        assert!(!suspects(|clock| clock + 1));
        assert!(!suspects(|clock| i64::from((clock + 1) as i32)));
    }
}
