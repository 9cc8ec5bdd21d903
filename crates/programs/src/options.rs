//! A program with a value for each of its options.

use std::sync::Arc;

use mutexlab_core::{About, parse_time};
use mutexlab_harness::options::other_readings;
use mutexlab_harness::{BadInput, bad_input, names, refuse};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::about::Description;
use crate::numbers;
use crate::program::Program;

/// The options of a [`Node`](crate::Node), which include its program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Options {
    values: Map<String, Value>,
    /// `None` only in the default, which the trait asks for.
    #[serde(skip)]
    pub(crate) configured: Option<Arc<Configured>>,
}

#[derive(Debug)]
pub(crate) struct Configured {
    pub program: Arc<Program>,
    /// What it says about itself with these options.
    pub description: Description,
    pub about: About,
}

impl Options {
    /// The defaults of `program`, with the options that a user has `given` laid over them.
    pub fn new(program: Arc<Program>, given: &[(String, String)]) -> Result<Self, BadInput> {
        let values = values(program.description(), given)?;
        let description = program.describe(&values)?;
        let about = description.leak()?;
        Ok(Self { values, configured: Some(Arc::new(Configured { program, description, about })) })
    }

    pub(crate) fn values(&self) -> &Map<String, Value> {
        &self.values
    }
}

fn values(
    description: &Description,
    given: &[(String, String)],
) -> Result<Map<String, Value>, BadInput> {
    let Some(defaults) = &description.options else {
        return Ok(given.iter().map(|(name, text)| (name.clone(), guess(text))).collect());
    };
    if defaults.is_empty() && !given.is_empty() {
        refuse!("it takes no options; drop them");
    }
    let known: Vec<&String> = defaults.keys().collect();
    let mut values = defaults.clone();
    for (name, text) in given {
        let name = known[names::find("option", name, &known)?];
        values[name] = read(text, &defaults[name]).map_err(|takes| {
            let help = description.option_help.as_ref().and_then(|help| help.get(name)?.as_str());
            bad_input!("`{text}` does not fit `{name}`, which takes: {}", help.unwrap_or(takes))
        })?;
    }
    Ok(values)
}

/// `text` as a value of the type that `default` has, or else that type in words.
fn read(text: &str, default: &Value) -> Result<Value, &'static str> {
    let [scalar, list, _, list_of_sets] = other_readings(text);
    let (value, takes) = match default {
        Value::Null => return Ok(guess(text)),
        Value::String(_) => return Ok(text.into()),
        Value::Array(items) if text.contains('+') || items.iter().any(Value::is_array) => {
            return Ok(list_of_sets);
        }
        Value::Array(_) => return Ok(list),
        Value::Bool(_) => (scalar.as_bool().map(Value::from), "true or false"),
        Value::Number(number) if number.is_f64() => (scalar.as_f64().map(Value::from), "a number"),
        // JavaScript writes a default of 2.0 as 2.
        Value::Number(_) => (scalar.as_number().map(|it| numbers::simplest(it).into()), "a number"),
        Value::Object(_) => {
            let time = parse_time(text).ok().filter(|time| !time.is_zero());
            (time.map(|time| json!({"seconds": time.as_secs_f64()})), "a time, such as 200ms")
        }
    };
    value.ok_or(takes)
}

/// What `text` most likely means when nothing says what type it has.
fn guess(text: &str) -> Value {
    let [scalar, list, ..] = other_readings(text);
    if text.contains('/') { list } else { scalar }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_takes_the_type_of_its_default() {
        for (text, default, value) in [
            ("3", json!(1), json!(3)),
            ("3.0", json!(1), json!(3)),
            ("1.5", json!(2), json!(1.5)),
            ("3", json!("a"), json!("3")),
            ("3", json!(0.5), json!(3.0)),
            ("3", json!([]), json!([3])),
            ("TRUE", json!(false), json!(true)),
            ("0+1/2", json!([]), json!([[0, 1], [2]])),
            ("1/2", json!(null), json!([1, 2])),
            ("250ms", json!({"delays": 2}), json!({"seconds": 0.25})),
        ] {
            assert_eq!(read(text, &default), Ok(value), "{text}");
        }
        for (text, default) in [("x", json!(1)), ("1", json!(true)), ("5", json!({"delays": 2}))] {
            assert!(read(text, &default).is_err(), "{text}");
        }
    }
}
