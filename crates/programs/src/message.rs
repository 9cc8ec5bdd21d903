//! What the nodes of a program send each other.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Mutex;

use serde::de::Error;
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::json::{Json, show_fields};
use crate::numbers;

const MAX_KINDS: usize = 1_000;
const MAX_KIND_BYTES: usize = 64;

/// A JSON object with a `kind`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Message {
    kind: &'static str,
    json: Json,
}

impl Message {
    pub(crate) fn text(&self) -> &str {
        self.json.text()
    }

    /// All but the kind.
    fn fields(&self) -> Map<String, Value> {
        let Value::Object(mut fields) = self.json.value() else { unreachable!("it has a kind") };
        fields.shift_remove("kind");
        fields
    }
}

impl mutexlab_core::Message for Message {
    fn kind(&self) -> &'static str {
        self.kind
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show_fields(self.kind, &self.fields(), f)
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let kind = value["kind"].as_str().ok_or("a message is an object with a string `kind`");
        let kind = kind.and_then(intern).map_err(D::Error::custom)?;
        Ok(Self { kind, json: Json::new(value) })
    }
}

/// Kinds are kept for ever, so there is a limit to them.
fn intern(kind: &str) -> Result<&'static str, &'static str> {
    static KINDS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kinds = KINDS.lock().expect("nothing here panics");
    if let Some(known) = kinds.get(kind) {
        return Ok(known);
    }
    let is_word = kind.starts_with(char::is_alphabetic)
        && kind.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if !is_word || kind.len() > MAX_KIND_BYTES {
        return Err(
            "a `kind` is one short word, such as \"request\"; put the rest in other fields",
        );
    }
    if kinds.len() == MAX_KINDS {
        return Err("there are too many kinds of message; put what varies in other fields");
    }
    let kind = &*String::leak(kind.to_owned());
    kinds.insert(kind);
    Ok(kind)
}

/// Only the size of this is used. It leaves out the names, as the encoding of a Rust message does,
/// so that sizes compare across languages: one byte for the kind, and then the values.
impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (0_u8, Unnamed(&Value::Object(self.fields()))).serialize(serializer)
    }
}

struct Unnamed<'a>(&'a Value);

impl Serialize for Unnamed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_none(),
            Value::Number(number) => numbers::simplest(number).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Unnamed)),
            Value::Object(fields) => {
                let mut values = serializer.serialize_tuple(fields.len())?;
                fields.values().try_for_each(|value| values.serialize_element(&Unnamed(value)))?;
                values.end()
            }
            scalar => scalar.serialize(serializer),
        }
    }
}
