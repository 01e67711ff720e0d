//! Output for a whole library: files of its own for each function, written on all cores.
//!
//! A function's name comes from the input and may be anything. Its file's name never leaves the
//! folder, and is never that of another function, even where the file system ignores case.

use super::files::{self, is_stdio};
use super::input::Input;
use super::messages::note;
use super::status::{self, Status};
use crate::{Entry, Library};
use anyhow::{Context, Result};
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path};

/// Leaves room for a suffix and an extension within the 255 bytes that file systems allow.
const STEM_BYTES: usize = 236;

/// The files of one function: extension and contents.
pub type Products = Vec<(&'static str, Vec<u8>)>;

/// Whether the user means a folder by this path.
pub fn is_folder(path: &Path) -> bool {
    !is_stdio(path) && (path.is_dir() || path.to_string_lossy().ends_with(path::is_separator))
}

/// Makes a folder, unless it exists.
pub fn make(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

/// Writes what `produce` gives for each wanted function, and reports the functions that it refuses,
/// in the library's order. A file that cannot be written ends the run, as a change of the input does.
pub fn fill(
    folder: &Path,
    input: &Input,
    library: &Library<'_>,
    wanted: impl Fn(&Entry) -> bool + Sync,
    produce: impl Fn(&Entry) -> crate::Result<Products> + Sync,
) -> Result<Status> {
    make(folder)?;
    // Every function takes part, so that a file's name does not depend on which are wanted.
    let stems = stems(&library.entries().iter().map(|it| it.name.as_str()).collect::<Vec<_>>());
    let jobs: Vec<_> = library.entries().iter().zip(&stems).filter(|job| wanted(job.0)).collect();
    let write = |&(entry, stem): &(&Entry, &String)| {
        let products = match produce(entry) {
            Ok(products) => products,
            Err(error) => {
                input.check_unchanged()?;
                return Ok(Some(input.blame(error).context(entry.name.clone())));
            }
        };
        let paths: Vec<_> =
            products.iter().map(|it| folder.join(format!("{stem}.{}", it.0))).collect();
        paths.iter().try_for_each(|path| input.protect_from(path))?;
        let files = paths.iter().zip(&products).map(|(path, it)| (path.as_path(), &it.1[..]));
        files::write_all(&files.collect::<Vec<_>>()).map(|()| None)
    };
    // Each thread takes the largest function that is left, so that they all end together.
    let mut queue: Vec<_> = jobs.iter().enumerate().collect();
    queue.sort_by_key(|(_, (entry, _))| Reverse(entry.module.len()));
    let outcomes = queue.into_iter().par_bridge().map(|(place, job)| Ok((place, write(job)?)));
    let outcomes: BTreeMap<_, _> = outcomes.collect::<Result<_>>()?;
    let failures: Vec<_> = outcomes.values().flatten().map(status::report).collect();
    if !failures.is_empty() {
        let written = jobs.len() - failures.len();
        note(&format!("Wrote {written} of {} functions.", jobs.len()));
    }
    Ok(failures.into_iter().max().unwrap_or(Status::Success))
}

/// A file name without its extension for each name. Names that are safe as they are come first, and
/// one that finds its place taken gets `~2`, `~3` and so on.
fn stems(names: &[&str]) -> Vec<String> {
    let mut stems: Vec<_> = names.iter().map(|name| safe(name)).collect();
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by_key(|&index| stems[index] != names[index]);
    let fold = |stem: &str| stem.to_uppercase().to_lowercase();
    let mut taken = HashSet::new();
    order.retain(|&index| !taken.insert(fold(&stems[index])));
    let mut counts = HashMap::new();
    for index in order {
        let count = counts.entry(fold(&stems[index])).or_insert(1);
        stems[index] = loop {
            *count += 1;
            let stem = format!("{}~{count}", stems[index]);
            if taken.insert(fold(&stem)) {
                break stem;
            }
        };
    }
    stems
}

/// A name with `_` for each character that would make it a path, hide it, or be refused.
fn safe(name: &str) -> String {
    let forbidden = if cfg!(windows) { r#"/\<>:"|?*"# } else { r"/\" };
    let is_safe = |c: char| match c {
        ' '..='~' => !forbidden.contains(c),
        _ => c.is_alphanumeric(),
    };
    let name = &name[..name.floor_char_boundary(STEM_BYTES)];
    let stem: String = name.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    let device = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let device = device.trim_end_matches(|c: char| c.is_numeric());
    let is_device = cfg!(windows) && ["con", "prn", "aux", "nul", "com", "lpt"].contains(&device);
    if stem.is_empty() || stem.starts_with('.') || is_device { format!("_{stem}") } else { stem }
}

#[test]
fn names_stay_in_the_folder_and_apart() {
    let names = ["a/b", "../x", "", "Sum", "sum", "sum~2", "a_b", "größe", "GRÖSSE", "a\nb"];
    let expected =
        ["a_b~2", "_.._x", "_", "Sum", "sum~3", "sum~2", "a_b", "größe", "GRÖSSE~2", "a_b~3"];
    assert_eq!(stems(&names), expected);
    let long = "é".repeat(200);
    let kept = "é".repeat(STEM_BYTES / 2);
    assert_eq!(stems(&[&long, &(long.clone() + "x")]), [kept.clone(), kept + "~2"]);
}
