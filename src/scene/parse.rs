//! From a file's bytes to its unchecked contents.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};
use ron::error::SpannedError;
use ron::extensions::Extensions;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::{SceneError, nearest};
use super::fault::Key;
use super::format::{Scene, VERSION};
use super::locate::{locate, options};

/// Reads UTF-8 or UTF-16, with or without a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<String, SceneError> {
    // Format 1 allows UTF-16 with no byte-order mark. The first character is ASCII, so one of its two bytes is zero.
    let unmarked = match bytes {
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let mut decoder = unmarked.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or_default());
    let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    if outcome == DecoderResult::InputEmpty {
        return Ok(text);
    }
    let cause = format!(
        "this is not {} text; save the file as UTF-8",
        decoder.encoding().name()
    );
    Err(SceneError::new(place_after(&tidy(&text)), cause))
}

fn place_after(before: &str) -> (usize, usize) {
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    (
        1 + before.matches('\n').count(),
        1 + last_line.chars().count(),
    )
}

/// Strips any byte-order mark, and converts line endings to line feeds, which RON's comments need.
pub fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

pub fn parse(text: &str) -> Result<Scene, SceneError> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    if text.trim().is_empty() {
        return Err(SceneError::new(
            (1, 1),
            "the file is empty; a scene with no bodies is `()`",
        ));
    }
    let scene = read::<Scene>(text);
    if let (Err(_), Some(index)) = (&scene, text.find("\u{1b}[")) {
        let cause = "this is a terminal's colour code; save the text without colours";
        return Err(SceneError::new(place_after(&text[..index]), cause));
    }
    // A newer file may well fail to parse. Its version is then the error to report.
    let version = match &scene {
        Ok(scene) => scene.version,
        Err(_) => read::<Header>(text).map_or(VERSION, |header| header.version),
    };
    let cause = match version {
        0 => "versions start at 1".to_owned(),
        1..=VERSION => return scene.map_err(explain),
        _ => format!(
            "version {version} is newer than this bevy_impetus reads, which is {VERSION}; update it"
        ),
    };
    Err(SceneError::new(
        locate(text, &[Key::Field("version")]),
        cause,
    ))
}

/// Reads a struct, ignoring any name before its opening bracket.
fn read<T: DeserializeOwned>(text: &str) -> Result<T, SpannedError> {
    let options = options().with_default_extension(Extensions::IMPLICIT_SOME);
    let ahead = ron::Deserializer::from_str(text)?.remainder();
    let name_length = ahead
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(0);
    if name_length == 0 || !ahead[name_length..].trim_start().starts_with('(') {
        return options.from_str(text);
    }
    // Spaces in the name's place keep every column as it was.
    let start = text.len() - ahead.len();
    let mut unnamed = text.to_owned();
    unnamed.replace_range(
        start..start + name_length,
        &" ".repeat(ahead[..name_length].chars().count()),
    );
    options.from_str(&unnamed)
}

fn explain(SpannedError { code, span }: SpannedError) -> SceneError {
    let end = (span.end.line, span.end.col);
    // After an unknown word, the parser's position is at the end of that word.
    let start_of = |word: &str| (end.0, end.1.saturating_sub(word.chars().count()).max(1));
    match code {
        ron::Error::NoSuchStructField {
            expected, found, ..
        } => SceneError::new(start_of(&found), unknown("field", &found, expected)),
        ron::Error::NoSuchEnumVariant {
            expected,
            found,
            outer,
        } => {
            let what = outer.map_or("word".to_owned(), |name| name.to_lowercase());
            SceneError::new(start_of(&found), unknown(&what, &found, expected))
        }
        ron::Error::DuplicateStructField { field, .. } => {
            SceneError::new(start_of(field), format!("`{field}` is given twice"))
        }
        ron::Error::MissingStructField { field, .. } => {
            SceneError::new(end, format!("`{field}` is missing"))
        }
        ron::Error::ExpectedBoolean => SceneError::new(end, "expected `true` or `false`"),
        ron::Error::ExpectedFloat => SceneError::new(end, "expected a number"),
        ron::Error::ExceededRecursionLimit => SceneError::new(end, "this is nested too deeply"),
        other => {
            let message = other.to_string();
            let mut characters = message.chars();
            let first = characters.next().map(|first| first.to_ascii_lowercase());
            SceneError::new(end, first.into_iter().chain(characters).collect::<String>())
        }
    }
}

fn unknown(what: &str, found: &str, expected: &[&str]) -> String {
    match nearest(found, expected.iter().copied()) {
        Some(word) => format!("unknown {what} `{found}`; did you mean `{word}`?"),
        None => format!(
            "unknown {what} `{found}`; expected one of `{}`",
            expected.join("`, `")
        ),
    }
}
