//! What a search of an archive or a folder has found so far, and what it may still spend.

use super::clues::Clues;
use super::kind::is_named_as_shaders;
use crate::error::{Error, Result};
use crate::limits::{HELD_BYTES, INFLATED_BYTES};
use crate::read::contents::Contents;
use std::sync::Arc;

pub struct Member {
    /// Its path from the top of the archive or folder, with `/` between the parts.
    pub name: Arc<str>,
    pub contents: Result<Contents>,
}

#[derive(Default)]
pub struct Search {
    members: Vec<Member>,
    /// The first file that could not be looked at and is not named as a shader, and their number.
    /// They share one error, since an encrypted archive may have thousands.
    unsearched: Option<(Error, usize)>,
    pub(super) clues: Clues,
    held: u64,
    inflated: u64,
}

/// The result of a search.
pub struct Found {
    /// In the order of their names.
    pub members: Vec<Member>,
    /// Stands for the files that may or may not be members.
    pub unsearched: Option<Error>,
    /// The error to give if there is nothing else to say.
    pub if_none: Error,
}

impl Search {
    pub(super) fn add(&mut self, name: &str, contents: Result<Contents>) {
        self.members.push(Member { name: name.into(), contents });
    }

    /// Adds a file whose first bytes could not be read.
    pub(super) fn add_unreadable(&mut self, name: &str, error: Error) {
        if is_named_as_shaders(name) {
            self.add(name, Err(error));
        } else {
            self.unsearched.get_or_insert_with(|| (error.in_member(Some(name.into())), 0)).1 += 1;
        }
    }

    /// Asks to keep this many more bytes in memory.
    pub(super) fn hold(&mut self, bytes: u64) -> Result<()> {
        spend(&mut self.held, bytes, HELD_BYTES, "shaders that are kept in memory")
    }

    /// Asks to inflate this many more bytes.
    pub(super) fn inflate(&mut self, bytes: u64) -> Result<()> {
        spend(&mut self.inflated, bytes, INFLATED_BYTES, "what is unpacked in search of shaders")
    }

    /// `whole` is what was searched: an archive or a folder.
    pub(super) fn finish(mut self, whole: &str) -> Found {
        self.members.sort_by(|one, other| one.name.split('/').cmp(other.name.split('/')));
        let unsearched = self.unsearched.map(|(first, count)| and_more(first, count - 1));
        Found { members: self.members, unsearched, if_none: self.clues.refusal(whole) }
    }
}

fn spend(spent: &mut u64, bytes: u64, limit: u64, what: &str) -> Result<()> {
    if bytes > limit - *spent {
        let message = format!("its {bytes} bytes would pass the limit of {limit} bytes on {what}");
        return Err(Error::limit(message));
    }
    *spent += bytes;
    Ok(())
}

/// One file's error, standing also for those of `more` others.
pub fn and_more(error: Error, more: usize) -> Error {
    match more {
        0 => error,
        1 => error.with_suffix(" (and 1 more file cannot be read)"),
        _ => error.with_suffix(&format!(" (and {more} more files cannot be read)")),
    }
}

/// A name as messages show it, on one line.
pub(super) fn shown(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(char::is_control, "\u{fffd}")
}
