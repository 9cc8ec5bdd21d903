//! Names as people type them.

use std::collections::HashSet;

use crate::{BadInput, bad_input, refuse};

/// `name` without the differences that never matter: letter case, outer spaces, and `_` or a space
/// for `-`.
pub fn normalize(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' ', '–'], "-")
}

/// The position of `name` among `known`, or an error that offers the nearest. `what` is the kind of
/// thing looked for, such as "algorithm".
pub fn find(what: &str, name: &str, known: &[impl AsRef<str>]) -> Result<usize, BadInput> {
    let wanted = normalize(name);
    let position = known.iter().position(|known| normalize(known.as_ref()) == wanted);
    position.ok_or_else(|| unknown(what, name, known))
}

/// The error for a `name` that is not among `known`: it offers the nearest, or else lists them.
pub fn unknown(what: &str, name: &str, known: &[impl AsRef<str>]) -> BadInput {
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let wanted = normalize(name);
    let likeness = |known: &str| strsim::jaro_winkler(&wanted, &normalize(known));
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(nearest) if likeness(nearest) >= 0.75 => {
            bad_input!("unknown {what} `{name}`; did you mean `{nearest}`?")
        }
        Some(_) => bad_input!("unknown {what} `{name}`; choose from {}", known.join(", ")),
        None => bad_input!("unknown {what} `{name}`; there is none to choose from"),
    }
}

/// The names in `list`, as typed. The `known` names may hold the `separator` themselves, so a list
/// is split wherever that leaves only known names. A list that is one name is never split.
pub fn split(
    what: &str,
    list: &str,
    separator: char,
    known: &[impl AsRef<str>],
) -> Result<Vec<String>, BadInput> {
    let plain: HashSet<String> = known.iter().map(|name| normalize(name.as_ref())).collect();
    if plain.contains(&normalize(list)) {
        return Ok(vec![list.trim().to_owned()]);
    }
    let parts: Vec<&str> = list.split(separator).collect();
    let most_parts = plain.iter().map(|name| name.split(separator).count()).max().unwrap_or(1);
    let ends = |start: usize| start + 1..=parts.len().min(start + most_parts);
    let joined = |start, end| parts[start..end].join(&separator.to_string()).trim().to_owned();

    // For each count of parts: in how many ways they are names, and where the last of those starts.
    let mut readings = vec![(0_usize, 0); parts.len() + 1];
    readings[0].0 = 1;
    for start in 0..parts.len() {
        let (ways, _) = readings[start];
        for end in ends(start).filter(|_| ways > 0) {
            let name = joined(start, end);
            if name.is_empty() || plain.contains(&normalize(&name)) {
                readings[end] = (readings[end].0.saturating_add(ways), start);
            }
        }
    }
    let mut end = readings.iter().rposition(|&(ways, _)| ways > 0).unwrap_or(0);
    if end < parts.len() {
        return Err(unknown(what, &joined(end, *ends(end).end()), known));
    }
    if readings[end].0 > 1 {
        refuse!("`{list}` can be read in two ways; repeat the flag, with one {what} each time");
    }
    let mut names = Vec::new();
    while end > 0 {
        let (_, start) = readings[end];
        names.push(joined(start, end));
        end = start;
    }
    Ok(names.into_iter().rev().filter(|name| !name.is_empty()).collect())
}

/// A list as it stands in a sentence, cut short if long: "1, 2 and 3".
pub fn in_words(items: impl IntoIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 10;
    let mut items = items.into_iter();
    let mut words: Vec<String> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    match (items.next(), items.count()) {
        (None, _) => {}
        (Some(last), 0) => words.push(last.to_string()),
        (Some(_), others) => words.push(format!("{} more", others + 1)),
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// Defines an enum whose variants each have one spelling, in flags and in files alike.
#[macro_export]
macro_rules! spelled_enum {
    (
        $(#[$meta:meta])*
        pub enum $name:ident as $what:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $spelling:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $spelling)] $variant,)*
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(match self { $(Self::$variant => $spelling,)* })
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::BadInput;

            fn from_str(text: &str) -> ::std::result::Result<Self, $crate::BadInput> {
                Ok([$(Self::$variant),*][$crate::names::find($what, text, &[$($spelling),*])?])
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_however_it_is_typed_and_a_typo_gets_the_nearest() {
        let known = ["token-ring", "raymond"];
        assert_eq!(find("algorithm", " Token_Ring", &known), Ok(0));
        let error = |name| find("algorithm", name, &known).unwrap_err().0;
        assert_eq!(error("raymnod"), "unknown algorithm `raymnod`; did you mean `raymond`?");
        assert_eq!(error("zab"), "unknown algorithm `zab`; choose from token-ring, raymond");
    }

    #[test]
    fn a_list_is_split_where_that_leaves_known_names() {
        let known = ["Europe/Oslo", "America/Lima", "a", "b", "a/b"];
        let read = |list| split("region", list, '/', &known).map_err(|error| error.0);
        assert_eq!(
            read("america/lima / a/Europe/Oslo/").unwrap(),
            ["america/lima", "a", "Europe/Oslo"]
        );
        assert_eq!(read("a/b").unwrap(), ["a/b"]);
        assert!(read("a/b/Europe/Oslo").unwrap_err().contains("two ways"));
        assert!(read("b/Europe/Olso").unwrap_err().contains("`Europe/Olso`; did you mean"));
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(in_words([4]), "4");
        assert_eq!(in_words([1, 2, 3]), "1, 2 and 3");
        assert!(in_words(0..11).ends_with("8, 9 and 10"));
        assert!(in_words(0..12).ends_with("8, 9 and 2 more"));
    }
}
