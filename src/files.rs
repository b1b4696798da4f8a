//! Telling files apart, and writing one so that it is never left half written.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Whether a path ends in `.glb` or `.gltf`, in any case. Reading such a file needs the `gltf` feature.
pub fn is_gltf(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("glb") || extension.eq_ignore_ascii_case("gltf")
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming would put a plain file in the place of a link, a device or a pipe.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    let permissions = old.map(|old| old.permissions());
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "it is read-only",
        ));
    }
    // A rename is atomic only within one file system, so the temporary file goes in the same folder.
    let folder = path.parent().unwrap_or(path);
    // Unlike tempfile's default, this gives the new file the usual permissions.
    let create = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new()
        .suffix(".part")
        .make_in(folder, create)?;
    let file = draft.as_file_mut();
    // Some file systems have no permissions to set.
    let _ = permissions.map(|it| file.set_permissions(it));
    file.write_all(bytes)?;
    file.sync_all()?;
    // Unlike `persist`, this takes long paths on Windows.
    fs::rename(draft.into_temp_path(), path)
}
