//! What is wrong with a scene file, and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why a scene file was rejected. It prints as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The file's path. Text that was parsed from memory has none.
    pub file: Option<PathBuf>,
    /// The line of the error, counted from 1.
    pub line: usize,
    /// The column of the error in characters, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub cause: String,
}

impl SceneError {
    pub(super) fn new((line, column): (usize, usize), cause: impl Into<String>) -> Self {
        Self {
            file: None,
            line,
            column,
            // Replace control characters, since the cause may quote the file and is printed to a terminal.
            cause: cause.into().replace(char::is_control, "\u{fffd}"),
        }
    }

    /// Names the file that the text came from.
    pub(super) fn in_file(self, file: &Path) -> Self {
        Self {
            file: Some(file.into()),
            ..self
        }
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(formatter, "{}:", file.display())?;
        }
        write!(formatter, "{}:{}: {}", self.line, self.column, self.cause)
    }
}

impl std::error::Error for SceneError {}

/// Why a scene could not be loaded from a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadSceneError {
    /// The file at this path could not be read.
    #[error("{path}: {1}", path = .0.display())]
    Io(PathBuf, io::Error),
    /// The file's contents are invalid.
    #[error(transparent)]
    Invalid(#[from] SceneError),
}

/// The word that `found` is most likely a misspelling of, if any is close.
pub(super) fn nearest<'a>(found: &str, words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Only the start of a word is compared, so that the cost does not grow with its length.
    let folded = |word: &str| word.chars().take(64).collect::<String>().to_lowercase();
    let found = folded(found);
    words
        .map(|word| {
            (
                strsim::normalized_damerau_levenshtein(&found, &folded(word)),
                word,
            )
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}
