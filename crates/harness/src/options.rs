//! An algorithm as users name it, `raymond:tree=line:greedy=true`, and its options as a value.

use std::fmt;
use std::str::FromStr;

use mutexlab_core::MutexAlgorithm;
use serde_json::{Map, Value};

use crate::{BadInput, bad_input, names, refuse};

/// An algorithm's name with the options that were given for it, still as text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AlgorithmSpec {
    /// The name, normalized.
    pub name: String,
    /// Each option's name and value, in the order given.
    pub options: Vec<(String, String)>,
}

impl AlgorithmSpec {
    /// `A`'s default options with these laid over them.
    pub fn options_for<A: MutexAlgorithm>(&self) -> Result<A::Options, BadInput> {
        let mut options = A::Options::default();
        let mut fields = default_fields::<A>();
        if fields.is_empty() && !self.options.is_empty() {
            refuse!(
                "{} takes no options, which are the fields of its `Options` struct; drop them",
                self.name
            );
        }
        for (name, text) in &self.options {
            options =
                set::<A>(&mut fields, name, text).map_err(|error| error.within(&self.name))?;
        }
        Ok(options)
    }
}

/// Sets one of `fields`, and gives the options that they then make.
fn set<A: MutexAlgorithm>(
    fields: &mut Map<String, Value>,
    name: &str,
    text: &str,
) -> Result<A::Options, BadInput> {
    let known: Vec<String> = fields.keys().cloned().collect();
    let name = &known[names::find("option", name, &known)?];
    let default = fields[name].clone();
    let mut try_value = |value: Value| {
        fields[name] = value;
        serde_json::from_value::<A::Options>(Value::Object(fields.clone()))
    };

    // The text does not say what type it is, so the field takes the first reading that fits.
    let refusal = match try_value(text.into()) {
        Ok(options) => return Ok(options),
        Err(refusal) => refusal,
    };
    if let Some(options) = other_readings(text).into_iter().find_map(|it| try_value(it).ok()) {
        return Ok(options);
    }

    // A type that reads text says best what is wrong with it. A default of `None` shows no type.
    let reads_text = default.is_string() || (default.is_null() && try_value(1.into()).is_err());
    Err(match A::ABOUT.options.iter().find(|(option, _)| option == name) {
        Some((_, help)) if !reads_text => {
            bad_input!("`{text}` does not fit `{name}`, which takes: {help}")
        }
        _ => bad_input!("`{name}={text}`: {refusal}"),
    })
}

/// Each of `A`'s options by name, with its default value.
pub fn default_fields<A: MutexAlgorithm>() -> Map<String, Value> {
    match serde_json::to_value(A::Options::default()) {
        Ok(Value::Object(fields)) => fields,
        _ => Map::new(),
    }
}

/// What `text` could mean besides itself: a number or truth value, a list, or a list of sets.
fn other_readings(text: &str) -> [Value; 4] {
    let scalar = |text: &str| {
        serde_json::from_str(&text.trim().to_lowercase()).unwrap_or_else(|_| Value::from(text))
    };
    let set = |text: &str| text.split('+').map(scalar).collect::<Value>();
    [
        scalar(text),
        text.split('/').map(scalar).collect(),
        set(text),
        text.split('/').map(set).collect(),
    ]
}

impl FromStr for AlgorithmSpec {
    type Err = BadInput;

    fn from_str(text: &str) -> Result<Self, BadInput> {
        let mut parts = text.split(':');
        let name = names::normalize(parts.next().unwrap_or_default());
        let mut options: Vec<(String, String)> = Vec::new();
        for part in parts {
            let Some((option, value)) = part.split_once('=') else {
                refuse!(
                    "{name}: the option `{part}` has no value; write it as {name}:OPTION=VALUE"
                );
            };
            let option = names::normalize(option);
            if options.iter().any(|(earlier, _)| *earlier == option) {
                refuse!("{name}: the option `{option}` is given twice; keep one");
            }
            options.push((option, value.trim().to_owned()));
        }
        Ok(Self { name, options })
    }
}

impl fmt::Display for AlgorithmSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.options.iter().try_for_each(|(option, value)| write!(f, ":{option}={value}"))
    }
}
