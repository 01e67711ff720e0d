//! Turns a file's bytes into text, and an offset in that text into a line and a column.

use crate::error::{Error, Place};
use std::borrow::Cow;

/// The text of any file that a user gives: UTF-8, or UTF-16 if it starts with a byte-order mark.
///
/// An invalid sequence becomes U+FFFD, so a comment may be in any encoding.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A better error for a text that could not be read, if its encoding is the likely cause. Each of
/// our formats starts with an ASCII character, which the wider encodings pad with zeros.
pub fn encoding_error(text: &str) -> Option<Error> {
    text.chars().take(2).any(|c| c == '\0').then(|| {
        Error::malformed(
            "the file has zero bytes at its start, as binary data, UTF-32, and UTF-16 without a \
             byte-order mark do; if it is text, save it as UTF-8",
        )
    })
}

/// A character as a message shows it: input never sends control codes to a terminal.
pub(super) fn printable(c: char) -> char {
    if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c }
}

/// Turns the place of an error about this text into a line and column.
pub fn locate(bytes: &[u8], error: Error) -> Error {
    error.map_place(|place| {
        let Place::Byte(offset) = place else { return place };
        let text = decode(bytes);
        let (before, after) = text.split_at(text.floor_char_boundary(offset as usize));
        let ends = ['\n', '\r'];
        let breaks = before.matches(ends).count() - before.matches("\r\n").count();
        let left = before.rsplit(ends).next().unwrap_or_default();
        let right = after.split(ends).next().unwrap_or_default();
        Place::Text {
            line: breaks as u32 + 1,
            column: left.chars().count() as u32 + 1,
            source: left.chars().chain(right.chars()).map(printable).collect(),
        }
    })
}
