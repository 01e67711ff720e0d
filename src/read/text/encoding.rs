//! Text as people save it, and places in it as people count them.

use crate::error::{Error, Place};
use std::borrow::Cow;
use std::fmt::Write;

/// The text of a file in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark.
///
/// A byte that is not UTF-8 becomes its `\XX` escape, which means nothing in a comment and that
/// same byte in a string.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match *bytes {
        [0xEF, 0xBB, 0xBF, ..] => escape_invalid(&bytes[3..]),
        [0xFF, 0xFE, 0, 0, ..] | [1..=255, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, 1..=255, ..] => utf32(bytes, u32::from_be_bytes),
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => escape_invalid(bytes),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'_, str> {
    collect(char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)).map(Result::ok))
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Cow<'_, str> {
    collect(bytes.as_chunks().0.iter().copied().map(unit).map(char::from_u32))
}

fn collect(chars: impl Iterator<Item = Option<char>>) -> Cow<'static, str> {
    let chars = chars.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
    chars.skip_while(|&c| c == '\u{FEFF}').collect()
}

fn escape_invalid(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\{byte:02X}");
        }
    }
    text.into()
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
