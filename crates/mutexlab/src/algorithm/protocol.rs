//! Which of two protocols a program speaks, and how a list of algorithms spells that.

use mutexlab_harness::options::{is_path, split_name};

/// What follows the path of a real lock after `-a`, and in saved experiments.
const MARK: &str = ":protocol=lock";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Protocol {
    /// It takes one step at a time, as an algorithm in Rust does.
    Steps,
    /// It is a whole lock.
    Lock,
}

impl Protocol {
    /// The protocol of what `text` names, and its name with its own options.
    pub fn read(text: &str) -> (Self, String) {
        let (name, rest) = split_name(text);
        match rest.strip_prefix(MARK) {
            Some(options) if is_path(name) && (options.is_empty() || options.starts_with(':')) => {
                (Self::Lock, format!("{name}{options}"))
            }
            _ => (Self::Steps, text.to_owned()),
        }
    }

    /// The text that reads back as this protocol and `spec`.
    pub fn write(self, spec: &str) -> String {
        let (name, options) = split_name(spec);
        match self {
            Self::Steps => spec.to_owned(),
            Self::Lock => format!("{name}{MARK}{options}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_mark_after_a_path_names_a_lock() {
        for (text, protocol, spec) in [
            ("a.py:protocol=lock", Protocol::Lock, "a.py"),
            ("/b/a:protocol=lock:server=s/t", Protocol::Lock, "/b/a:server=s/t"),
            ("a.py:protocol=locks", Protocol::Steps, "a.py:protocol=locks"),
            ("central:protocol=lock", Protocol::Steps, "central:protocol=lock"),
        ] {
            assert_eq!(Protocol::read(text), (protocol, spec.to_owned()));
            assert_eq!(protocol.write(spec), text);
        }
    }
}
