//! Recordings on disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::files::write_atomically;
use crate::rewind::PhysicsRecording;
use crate::simulation::archive::{DecodeError, Kind};

/// Opening one takes several times its size in memory.
const MAX_FILE_SIZE: u64 = 2 << 30;

/// Why a recording could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingFileError {
    /// The file could not be opened or read.
    #[error("{0}: cannot read it: {1}")]
    Read(PathBuf, #[source] io::Error),
    /// The file is not a recording, or is truncated or damaged.
    #[error("{0}: {1}")]
    Content(PathBuf, #[source] DecodeError),
    /// The file is larger than 2 GiB, and was not read. [`PhysicsRecording::from_bytes`] has no such limit.
    #[error("{0}: it is too large: a recording may hold at most {most} GiB", most = MAX_FILE_SIZE >> 30)]
    TooLarge(PathBuf),
    /// The file could not be written. Any existing file is left as it was.
    #[error("{0}: cannot write it: {1}")]
    Write(PathBuf, #[source] io::Error),
}

impl PhysicsRecording {
    /// Reads and checks a file of up to 2 GiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, RecordingFileError> {
        let path = path.as_ref();
        let unread = |error| RecordingFileError::Read(path.into(), error);
        let (file, mut bytes) = read_start(path).map_err(unread)?;
        // Another kind of file may be of any size.
        if Kind::Recording.begins(&bytes) {
            let size = file.metadata().map_err(unread)?.len();
            if size <= MAX_FILE_SIZE {
                // A pipe reports no size, so limit the read too.
                (file.take(MAX_FILE_SIZE).read_to_end(&mut bytes)).map_err(unread)?;
            }
            if size.max(bytes.len() as u64) > MAX_FILE_SIZE {
                return Err(RecordingFileError::TooLarge(path.into()));
            }
        }
        Self::from_bytes(&bytes).map_err(|error| RecordingFileError::Content(path.into(), error))
    }

    /// Whether the path is a file that starts with a recording's header.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        path.is_file() && read_start(path).is_ok_and(|(_, start)| Kind::Recording.begins(&start))
    }

    /// Writes a file atomically. It only gets its name, and replaces any existing file, once it is completely on disk.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), RecordingFileError> {
        let (path, bytes) = (path.as_ref(), self.to_bytes());
        if bytes.len() as u64 > MAX_FILE_SIZE {
            log::warn!("{}", RecordingFileError::TooLarge(path.into()));
        }
        let written = write_atomically(path, &bytes);
        written.map_err(|error| RecordingFileError::Write(path.into(), error))
    }

    /// Writes `NAME-STEP.impetus` in a folder, which it creates if needed, and returns the file's path. If that name
    /// is taken, it adds a number.
    pub(crate) fn write_new(
        &self,
        folder: impl AsRef<Path>,
        name: &str,
    ) -> Result<PathBuf, RecordingFileError> {
        let (folder, step) = (folder.as_ref(), self.end.steps());
        fs::create_dir_all(folder)
            .map_err(|error| RecordingFileError::Write(folder.into(), error))?;
        let (mut path, mut copy) = (folder.join(format!("{name}-{step}.impetus")), 1);
        while path.exists() {
            copy += 1;
            path = folder.join(format!("{name}-{step}-{copy}.impetus"));
        }
        self.write(&path).map(|()| path)
    }
}

fn read_start(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let (file, mut start) = (File::open(path)?, Vec::new());
    (&file).take(Kind::MARK_BYTES).read_to_end(&mut start)?;
    Ok((file, start))
}
