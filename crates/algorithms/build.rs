//! Takes a checksum of the algorithms' source, which is the same on every platform.

use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    add(Path::new("src"), &mut checksum)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SOURCE_CHECKSUM={:08x}", checksum.finalize());
    Ok(())
}

fn add(folder: &Path, checksum: &mut crc32fast::Hasher) -> io::Result<()> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<PathBuf>>>()?;
    paths.sort();
    for path in paths {
        // Editors keep files of their own beside the source.
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.');
        if path.is_dir() {
            add(&path, checksum)?;
        } else if !is_hidden && path.extension().is_some_and(|kind| kind == "rs") {
            checksum.update(fs::read_to_string(path)?.replace("\r\n", "\n").as_bytes());
        }
    }
    Ok(())
}
