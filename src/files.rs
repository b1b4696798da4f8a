//! Writing a file so that it is never left half written.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use bevy::asset::uuid::Uuid;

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
    let draft = path.with_added_extension(format!("{:08x}.part", Uuid::new_v4().as_fields().0));
    let written = File::create(&draft).and_then(|mut file| {
        // Some file systems have no permissions to set.
        let _ = permissions.map(|it| file.set_permissions(it));
        file.write_all(bytes)?;
        file.sync_all()
    });
    let renamed = written.and_then(|()| fs::rename(&draft, path));
    renamed.inspect_err(|_| _ = fs::remove_file(&draft))
}
