//! Sums up the simulation's sources, so that a stored state can tell whether this very code wrote it.

use std::path::Path;
use std::{fs, io};

use crc32fast::Hasher;

fn main() -> io::Result<()> {
    let mut hasher = Hasher::new();
    add(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SOURCE_CHECKSUM={:08x}", hasher.finalize());
    Ok(())
}

fn add(path: &Path, hasher: &mut Hasher) -> io::Result<()> {
    if path.is_dir() && !path.ends_with("tests") {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| add(path, hasher));
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        // By lines, since a checkout on Windows ends them otherwise.
        for line in fs::read_to_string(path)?.lines() {
            hasher.update(line.as_bytes());
        }
    }
    Ok(())
}
