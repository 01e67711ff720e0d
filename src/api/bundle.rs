//! The members of an archive or a folder, joined into one library.

use super::library::{Library, contain};
use super::part::{Known, Part, Purpose};
use crate::error::{Error, Result};
use crate::read::container::{self, Entry};
use crate::read::contents::Contents;
use crate::read::members::search::{Found, Member, and_more};
use hashbrown::{HashMap, HashSet};
use sha2::{Digest, Sha256};
use std::sync::Arc;

pub struct Bundle {
    members: Vec<Listed>,
    /// Why the other members are left out.
    pub skipped: Vec<Error>,
}

/// A member whose functions are known.
struct Listed {
    name: Arc<str>,
    contents: Contents,
    known: Arc<Known>,
    entries: Vec<Entry>,
}

impl Bundle {
    /// Fails if no member can be read.
    pub fn new(found: Found, purpose: Purpose) -> Result<Self> {
        let (mut members, mut skipped) = (Vec::new(), Vec::new());
        for member in found.members {
            match Listed::new(member, purpose) {
                Ok(listed) => members.push(listed),
                Err(error) => skipped.push(error),
            }
        }
        if members.iter().all(|it| it.entries.is_empty()) && !skipped.is_empty() {
            let others = skipped.len() - 1;
            return Err(and_more(skipped.swap_remove(0), others));
        }
        if members.is_empty() {
            return Err(found.unsearched.unwrap_or(found.if_none));
        }
        skipped.extend(found.unsearched);
        Ok(Self { members: without_copies(members)?, skipped })
    }

    pub fn library(&self) -> Library<'_> {
        let (mut parts, mut entries) = (Vec::new(), Vec::new());
        for (part, member) in self.members.iter().enumerate() {
            parts.push(Part { source: member.contents.source(), known: member.known.clone() });
            let placed =
                |it: &Entry| Entry { part, member: Some(member.name.clone()), ..it.clone() };
            entries.extend(member.entries.iter().map(placed));
        }
        container::number_namesakes(&mut entries);
        Library::of_parts(parts, entries)
    }

    /// Fails if another program has written to a member that is still open.
    #[cfg(feature = "cli")]
    pub fn check_unchanged(&self) -> Result<()> {
        self.members.iter().try_for_each(|it| it.contents.check_unchanged().map_err(it.blame()))
    }
}

impl Listed {
    fn new(Member { name, contents }: Member, purpose: Purpose) -> Result<Self> {
        let list = || {
            let contents = contents?;
            let (Part { known, .. }, entries) = Part::list(contents.source(), purpose)?;
            Ok(Self { name: name.clone(), contents, known, entries })
        };
        contain(list).map_err(|error| error.in_member(Some(name)))
    }

    fn blame(&self) -> impl Fn(Error) -> Error {
        |error| error.in_member(Some(self.name.clone()))
    }

    /// What its table says, which costs nothing to compare.
    fn outline(&self) -> Vec<(&str, &'static str, usize)> {
        self.entries.iter().map(|it| (&*it.name, it.stage.name(), it.module.len())).collect()
    }

    fn digest_of_modules(&self) -> Result<[u8; 32]> {
        let mut digest = Sha256::new();
        for sharing in self.entries.chunk_by(|one, next| one.module == next.module) {
            let module = self.contents.source().read(sharing[0].module.clone());
            digest.update(module.map_err(self.blame())?);
        }
        Ok(digest.finalize().into())
    }
}

/// Keeps the first of the members that have the very same functions, as two copies of a library do,
/// or two programs that embed one. Modules are read only where the tables agree.
fn without_copies(members: Vec<Listed>) -> Result<Vec<Listed>> {
    let mut alike = HashMap::<_, Vec<usize>>::new();
    for (index, member) in members.iter().enumerate() {
        alike.entry(member.outline()).or_default().push(index);
    }
    let mut groups = Vec::from_iter(alike.into_values().filter(|group| group.len() > 1));
    groups.sort();
    let mut is_copy = vec![false; members.len()];
    for group in groups {
        let mut seen = HashSet::new();
        for index in group {
            is_copy[index] = !seen.insert(members[index].digest_of_modules()?);
        }
    }
    Ok(members.into_iter().zip(is_copy).filter(|it| !it.1).map(|it| it.0).collect())
}
