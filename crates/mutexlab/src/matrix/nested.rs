//! A matrix as nested JSON objects: `{"east": {"west": 60}}`.

use std::collections::HashSet;

use indexmap::IndexMap;
use mutexlab_harness::names::{in_words, normalize};
use mutexlab_harness::{BadInput, bad_input, refuse};
use serde_json::{Map, Value};

use super::cells::number_in;
use super::latencies::{LatencyMatrix, add};
use super::unique_keys::UniqueKeys;
use mutexlab_text::number::Notation;

type Object = Map<String, Value>;

pub(super) fn parse(text: &str) -> Result<LatencyMatrix, BadInput> {
    let invalid = |error| bad_input!("not valid JSON: {error}");
    let root: Object = serde_json::from_str(text).map_err(invalid)?;
    serde_json::from_str::<UniqueKeys>(text).map_err(|error| bad_input!("{error}"))?;
    match matrices_in(&root, "").as_slice() {
        [(_, rows)] => from_rows(rows),
        [] => refuse!(
            r#"holds no matrix; write one such as {{"east": {{"west": 60}}, "west": {{"east": 62}}}}"#
        ),
        several => {
            let places = in_words(several.iter().map(|(path, _)| format!("`{path}`")));
            refuse!("holds a matrix at each of {places}; keep one of them")
        }
    }
}

/// The objects at or below `object` whose keys come up again one level down, with their paths.
fn matrices_in<'a>(object: &'a Object, path: &str) -> Vec<(String, &'a Object)> {
    let names: HashSet<String> = object.keys().map(|key| normalize(key)).collect();
    let mut cells = children(object).flat_map(|(_, row)| row);
    if cells.any(|(to, value)| !value.is_object() && names.contains(&normalize(to))) {
        return vec![(path.to_owned(), object)];
    }
    children(object).flat_map(|(key, child)| matrices_in(child, &format!("{path}.{key}"))).collect()
}

fn children(object: &Object) -> impl Iterator<Item = (&String, &Object)> {
    object.iter().filter_map(|(key, value)| Some((key, value.as_object()?)))
}

fn from_rows(rows: &Object) -> Result<LatencyMatrix, BadInput> {
    let texts = children(rows).flat_map(|(_, row)| row.values()).filter_map(Value::as_str);
    let quoted_numbers: Vec<&str> = texts.filter_map(number_in).collect();
    let quoted = Notation::of(quoted_numbers.iter().copied(), b',');

    let mut matrix = LatencyMatrix::default();
    for (from, cells) in children(rows) {
        let row = add(&mut matrix.rows, "row", from)?;
        let mut seen = IndexMap::new();
        for (to, value) in cells {
            add(&mut seen, "column", to).map_err(|error| error.within(format!("from `{from}`")))?;
            let (column, _) = matrix.columns.insert_full(normalize(to), to.clone());
            let stored = match value {
                Value::String(text) => matrix.set((row, column), text.trim(), quoted),
                other => matrix.set((row, column), &other.to_string(), Notation::POINT),
            };
            stored.map_err(|error| error.within(format!("from `{from}` to `{to}`")))?;
        }
    }
    let is_lost = |name: &str| matrix.columns.contains_key(&normalize(name));
    if let Some((from, _)) = rows.iter().find(|(from, row)| !row.is_object() && is_lost(from)) {
        refuse!(r#"the row of `{from}` is no object; write it as {{"west": 60}}, or remove it"#);
    }
    Ok(matrix)
}
