//! JSON as the rows of a table: one object on each line, an array of objects, or one of arrays.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use mutexlab_harness::{BadInput, bad_input};
use serde_json::value::RawValue;

use crate::file::line_starts;
use crate::table::{HEADER_SEARCH_ROWS, Row};

/// Logging libraries put the program's own fields in an object under one of these keys.
const GROUPS: [&str; 8] =
    ["fields", "data", "extra", "attributes", "context", "payload", "properties", "mdc"];
const MOST_COLUMNS: usize = 500;

/// Numbers stay as they were written, since an `f64` would blur the last digits of a time.
type Object<'a> = IndexMap<String, &'a RawValue>;

/// Whether some line at the top of `text` opens a JSON object, and its first key follows.
pub fn has_objects(text: &str) -> bool {
    line_starts(text).take(HEADER_SEARCH_ROWS).any(|start| {
        let rest = text[start..].trim_start_matches(['[', ' ', '\t']).strip_prefix('{');
        rest.is_some_and(|rest| rest.trim_start().starts_with('"'))
    })
}

/// The rows of `text`, counted as if each had a line, if it is of the form `[[0, 5], [5, 0]]`.
pub fn arrays(text: &str) -> Option<Vec<Row>> {
    let rows: Vec<Vec<&RawValue>> = serde_json::from_str(text).ok()?;
    Some((1..).zip(rows).map(|(line, row)| Row::new(line, row.into_iter().map(cell))).collect())
}

/// What stands at one place in the text.
pub enum Item<T> {
    /// An object.
    Object(T),
    /// A line that is no JSON, such as a message among the lines of a log.
    Text,
    /// The text ends in the middle of an object, which starts on this line.
    CutOff(usize),
}

/// The objects of a text, with a column for each key.
pub struct JsonTable<'a> {
    objects: Objects<'a>,
    columns: IndexSet<String>,
}

impl<'a> JsonTable<'a> {
    /// Finds the keys. An object that only wraps one array of objects stands for that array.
    pub fn new(text: &'a str) -> Result<Self, BadInput> {
        let objects = Objects::of(text);
        let mut columns = IndexSet::new();
        for item in objects.clone() {
            let Item::Object((line, object)) = item? else { continue };
            columns.extend(object.into_keys());
            if columns.len() > MOST_COLUMNS {
                return Err(bad_input!(
                    "line {line}: the objects have more than {MOST_COLUMNS} different keys; remove \
                     those that are not needed"
                ));
            }
        }
        Ok(Self { objects, columns })
    }

    /// The keys, in the order in which they first appear.
    pub fn header(&self) -> Row {
        Row::new(self.objects.line, &self.columns)
    }

    /// A row for each object. A `null` or a missing key gives an empty cell.
    pub fn items(&self) -> impl Iterator<Item = Item<Row>> {
        self.objects.clone().map(|item| match item.expect("the text was read once already") {
            Item::Object((line, object)) => {
                let value = |key| object.get(key).copied().filter(|value| value.get() != "null");
                let cell = |key| value(key).map_or("".into(), cell);
                Item::Object(Row::new(line, self.columns.iter().map(cell)))
            }
            Item::Text => Item::Text,
            Item::CutOff(line) => Item::CutOff(line),
        })
    }
}

fn cell(value: &RawValue) -> Cow<'_, str> {
    match value.get() {
        text if text.contains('\\') => serde_json::from_str(text).map_or(text.into(), Cow::Owned),
        text => text.trim_matches('"').into(),
    }
}

#[derive(Clone)]
struct Objects<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Objects<'a> {
    fn of(text: &'a str) -> Self {
        let mut objects = Self { rest: text, line: 1 };
        let whole: Object = serde_json::from_str(text).unwrap_or_default();
        let is_list = |value: &&str| {
            value.strip_prefix('[').is_some_and(|items| items.trim_start().starts_with('{'))
        };
        let lists: Vec<&str> = whole.values().map(|value| value.get()).filter(is_list).collect();
        if let [list] = lists[..] {
            objects.skip_bytes(list.as_ptr().addr() - text.as_ptr().addr());
            objects.rest = list;
        }
        objects
    }

    fn skip_bytes(&mut self, count: usize) {
        let (skipped, rest) = self.rest.split_at(count);
        self.line += skipped.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
    }

    fn object(&mut self) -> Result<Item<(usize, Object<'a>)>, BadInput> {
        let line = self.line;
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter::<Object>();
        let mut object = match stream.next().expect("the text goes on") {
            Ok(object) => object,
            Err(error) if error.is_eof() => return Ok(Item::CutOff(line)),
            Err(_) => {
                return Err(bad_input!(
                    "line {line}: this is not valid JSON; mend it, or remove it"
                ));
            }
        };
        self.skip_bytes(stream.byte_offset());
        for group in GROUPS {
            let fields = object.get(group).copied().map(|value| serde_json::from_str(value.get()));
            let fields: Object = fields.and_then(Result::ok).unwrap_or_default();
            for (key, value) in fields {
                object.entry(key).or_insert(value);
            }
        }
        Ok(Item::Object((line, object)))
    }
}

impl<'a> Iterator for Objects<'a> {
    type Item = Result<Item<(usize, Object<'a>)>, BadInput>;

    fn next(&mut self) -> Option<Self::Item> {
        self.skip_bytes(self.rest.find(|c: char| !c.is_whitespace() && !"[],".contains(c))?);
        let item = if self.rest.starts_with('{') {
            self.object()
        } else {
            let line = self.rest.lines().next()?;
            self.skip_bytes(line.len());
            match line.contains("\":") {
                true => Err(bad_input!(
                    "line {}: other text stands before the JSON; remove it",
                    self.line
                )),
                false => Ok(Item::Text),
            }
        };
        if matches!(item, Err(_) | Ok(Item::CutOff(_))) {
            self.rest = "";
        }
        Some(item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let shown = |item| match item {
            Item::Object::<Row>(row) => {
                format!("{}: {}", row.line, Vec::from_iter(row.cells()).join("/"))
            }
            Item::Text => "text".to_owned(),
            Item::CutOff(line) => format!("{line}: cut off"),
        };
        JsonTable::new(text).unwrap().items().map(shown).collect()
    }

    #[test]
    fn objects_keep_their_lines_and_every_digit() {
        let lines = "{\"a\":\"x\\u00e9\"}\nhello\n{\"b\":1767225600.123456789,\"a\":null}\n{\"a\":";
        assert_eq!(read(lines), ["1: xé/", "text", "3: /1767225600.123456789", "4: cut off"]);
        assert_eq!(read("{\"rows\":\n[{\"a\": 1},\n {\n\"a\": [2]}]}"), ["2: 1", "3: [2]"]);
    }

    #[test]
    fn a_damaged_object_is_refused_with_its_line() {
        for text in ["{\"a\":1}\n{\"a\":\n{\"a\":1}x\n", "{\"a\":1}\n12:00 {\"a\":1}\n"] {
            assert!(JsonTable::new(text).err().unwrap().0.starts_with("line 2:"), "{text}");
        }
    }
}
