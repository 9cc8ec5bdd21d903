//! The text of a file that a user brings.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use mutexlab_harness::{BadInput, Error, bad_input, refuse};

/// The text of the file at `path`, or of standard input for `-`, with `\n` ending every line.
/// Errors do not name the file. A path that leads to no file is bad input, since it is a typo.
pub fn read_text(path: &Path, most_megabytes: u64) -> Result<String, Error> {
    let unreadable = |error: io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::IsADirectory => {
            bad_input!("cannot be read: {error}").into()
        }
        _ => Error::io("be read", error, ""),
    };
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(unreadable)?)
    };
    let limit = most_megabytes * 1_000_000;
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        refuse!("is larger than the limit of {most_megabytes} MB; give a part of it");
    }
    // A log can be large, so plain UTF-8 is never copied.
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        bytes = decode(&bytes)?.into_bytes();
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        not_utf8().within(format_args!("line {line}"))
    })?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn not_utf8() -> BadInput {
    bad_input!("is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")")
}

/// The text in `bytes`, which are UTF-8 unless a byte-order mark says UTF-16.
pub fn decode(bytes: &[u8]) -> Result<String, BadInput> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed { Err(not_utf8()) } else { Ok(text.into_owned()) }
}

/// Where each line of `text` starts.
pub fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1))
}

/// The first `count` lines of `text`, without the end of the last.
pub fn first_lines(text: &str, count: usize) -> &str {
    line_starts(text).nth(count).map_or(text, |start| &text[..start - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_text(file.path(), 1)
    }

    #[test]
    fn byte_order_marks_and_line_ends_make_no_difference() {
        assert_eq!(read(b"\xef\xbb\xbfa\r\nb\rc\n").unwrap(), "a\nb\nc\n");
        assert_eq!(read(b"\xff\xfea\0\r\0\n\0").unwrap(), "a\n");
    }

    #[test]
    fn other_encodings_and_huge_files_are_refused() {
        let error = read(b"Oslo\nS\xe3o Paulo").unwrap_err().to_string();
        assert!(error.contains("line 2: is not UTF-8"), "{error}");
        assert!(read(&vec![b'a'; 1_000_001]).unwrap_err().to_string().contains("limit of 1 MB"));
    }
}
