//! Finds the functions that a census selects, and has the workers check them. A *source* is a
//! folder of libraries or an archive, which the reports count as one group.

use super::record::VERSION;
use super::worker::{Reply, Request};
use super::{Check, Outcome, Pool, Record, Verdict};
use crate::Stage;
use crate::api::patterns::Pattern;
use crate::read::container::EXTENSIONS;
use crate::read::members::kind::is_named_as_archive;
use anyhow::{Context, Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fs, io};

/// One share of a census. It takes every `count`th function, so that shards cost about the same.
#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

/// `I/N`. Shard 0 is shard N, so schedulers may count from either 0 or 1.
impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..))) if index <= count => Ok(Self { index, count }),
            _ => bail!("expected I/N, such as 2/4, with I at most N"),
        }
    }
}

/// Which functions to check. Each narrows what those before it leave.
pub struct Selection {
    /// Empty for all, as `entries` is.
    pub stages: Vec<Stage>,
    pub entries: Vec<String>,
    /// This many evenly spaced functions of each source.
    pub sample: Option<usize>,
    pub shard: Option<Shard>,
}

struct File {
    path: PathBuf,
    /// The real path of its folder, or of the file itself if that is named as an archive.
    folder: PathBuf,
    /// Whether it is named on the command line, or has a shader's extension. Such a file is
    /// reported even if it holds no shader.
    expected: bool,
    /// If this is a folder that cannot be read, the reason. It stands for all that it holds.
    unreadable: Option<String>,
}

/// A record, and the request that will give it its verdict unless it has one already.
type Task = (Record, Option<Request>);

pub struct Survey {
    tasks: Vec<Task>,
    /// The files that hold shaders.
    pub files: Vec<PathBuf>,
}

impl Survey {
    pub fn new(
        paths: &[PathBuf],
        selection: &Selection,
        check: Check,
        pool: &Pool,
    ) -> Result<Self> {
        let files = find_files(paths)?;
        let (folders, files): (Vec<_>, Vec<_>) =
            files.iter().partition(|it| it.unreadable.is_some());
        let requests: Vec<_> = files
            .iter()
            .map(|file| Request { file: file.path.clone().into(), entry: None })
            .collect();
        let mut replies = BTreeMap::new();
        pool.ask(&requests, |index, reply| {
            replies.insert(index, reply);
            Ok(())
        })?;
        let is_shader =
            |(file, reply): &(&File, Reply)| file.expected || !matches!(reply, Reply::Foreign(_));
        let failure = |folder: &File| {
            Reply::Foreign(Verdict::new(
                Outcome::Malformed,
                folder.unreadable.clone().unwrap_or_default(),
            ))
        };
        let shaders = files.iter().copied().zip(replies.into_values()).filter(is_shader);
        let shaders: Vec<_> =
            shaders.chain(folders.into_iter().map(|it| (it, failure(it)))).collect();
        let paths = shaders.iter().map(|(file, _)| file.path.clone()).collect();
        let names = source_names(&shaders.iter().map(|(file, _)| &*file.folder).collect());
        let mut sources = BTreeMap::<&str, Vec<Task>>::new();
        for (file, reply) in shaders {
            let source = &names[&*file.folder];
            sources.entry(source).or_default().extend(tasks_of(file, source, check, reply));
        }
        let patterns = selection.patterns(sources.values().flatten().map(|task| &task.0))?;
        for tasks in sources.values_mut() {
            tasks.retain(|task| selection.wants(&task.0, &patterns));
        }
        let sampled = sources.into_values().flat_map(|tasks| sample(tasks, selection.sample));
        let mut sampled = (1..).zip(sampled).peekable();
        ensure!(sampled.peek().is_some(), "found no functions to check in {} files", files.len());
        let Shard { index, count } = selection.shard.unwrap_or(Shard { index: 0, count: 1 });
        let tasks = sampled.filter(|(position, _)| position % count == index % count);
        Ok(Self { tasks: tasks.map(|(_, task)| task).collect(), files: paths })
    }

    pub fn len(&self) -> usize {
        self.tasks.len()
    }

    /// Gives `finish` each function's record, as its check ends.
    pub fn run(self, pool: &Pool, mut finish: impl FnMut(Record) -> Result<()>) -> Result<()> {
        let (mut records, mut requests) = (Vec::new(), Vec::new());
        for (record, request) in self.tasks {
            match request {
                Some(request) => {
                    records.push(record);
                    requests.push(request);
                }
                None => finish(record)?,
            }
        }
        pool.ask(&requests, |index, reply| match reply {
            Reply::Checked(verdict, milliseconds) => {
                finish(Record { verdict, milliseconds, ..records[index].clone() })
            }
            _ => bail!("a worker answered the wrong question"),
        })
    }
}

impl Selection {
    /// What those of `entries` mean that match a function. It is an error if none does, unless a
    /// file could not be listed.
    fn patterns<'r>(&self, all: impl Iterator<Item = &'r Record> + Clone) -> Result<Vec<Pattern>> {
        let names = all.clone().filter(|it| it.stage.is_some()).map(|it| it.entry.as_str());
        let among = |text: &String| Pattern::among(text, names.clone());
        let patterns: Vec<_> = self.entries.iter().flat_map(among).collect();
        let all_listed = names.clone().next().is_some() && all.clone().all(|it| it.stage.is_some());
        if let Some(first) = self.entries.first().filter(|_| patterns.is_empty() && all_listed) {
            among(first)?;
        }
        Ok(patterns)
    }

    /// A file that could not be listed may hold anything, so it is always wanted.
    fn wants(&self, record: &Record, patterns: &[Pattern]) -> bool {
        record.stage.is_none_or(|stage| {
            (self.stages.is_empty() || self.stages.contains(&stage))
                && (self.entries.is_empty() || patterns.iter().any(|it| it.matches(&record.entry)))
        })
    }
}

fn tasks_of(file: &File, source: &str, check: Check, reply: Reply) -> Vec<Task> {
    let record = |verdict| Record {
        version: VERSION,
        source: source.to_owned(),
        library: file.path.to_string_lossy().into_owned(),
        entry: String::new(),
        stage: None,
        verdict,
        check: Some(check),
        bytes: 0,
        milliseconds: 0.0,
        command: String::new(),
    };
    match reply {
        Reply::Listed(listings, skipped) => {
            let task = |(index, listing): (usize, super::worker::Listing)| {
                let blank = record(Verdict::new(Outcome::Pass, ""));
                let (entry, stage, bytes) = (listing.name, Some(listing.stage), listing.bytes);
                let request = Request { file: file.path.clone().into(), entry: Some(index) };
                (Record { entry, stage, bytes, ..blank }, Some(request))
            };
            let skipped = skipped.map(|verdict| (record(verdict), None));
            listings.into_iter().enumerate().map(task).chain(skipped).collect()
        }
        Reply::Foreign(verdict) | Reply::Checked(verdict, _) => vec![(record(verdict), None)],
        Reply::Fatal(_) => Vec::new(),
    }
}

/// The items at `i * length / count`, for each `i` below `count`.
fn sample<T>(items: Vec<T>, count: Option<usize>) -> impl Iterator<Item = T> {
    let length = items.len();
    let count = count.unwrap_or(length).min(length);
    let mut wanted = (0..count).map(move |i| i * length / count).peekable();
    (0..).zip(items).filter_map(move |(index, item)| wanted.next_if_eq(&index).map(|_| item))
}

/// Every file that the paths name or hold, once, in the order of folder and name. Hidden files and
/// folders count only if named.
fn find_files(paths: &[PathBuf]) -> Result<Vec<File>> {
    let (mut files, mut visited) = (BTreeMap::new(), BTreeSet::new());
    let mut pending: Vec<_> = paths.iter().rev().map(|path| (path.clone(), true)).collect();
    while let Some((path, named)) = pending.pop() {
        let cannot_read = || format!("cannot read {}", path.display());
        if path.is_dir() {
            let folder = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
            match visited.insert(folder.clone()).then(|| contents(&path)) {
                Some(Ok(inside)) => pending.extend(inside.into_iter().rev().map(|it| (it, false))),
                Some(Err(error)) => {
                    let unreadable = Some(format!("cannot read the folder: {error}"));
                    let file = File { path: path.join(""), folder, expected: true, unreadable };
                    files.insert((file.folder.clone(), None), file);
                }
                None => {}
            }
        } else if path.is_file() {
            let folder = fs::canonicalize(Path::new(".").join(&path).with_file_name(""));
            let mut folder = folder.with_context(cannot_read)?;
            folder.extend(path.file_name().filter(|it| is_named_as_archive(&it.to_string_lossy())));
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            let expected = named || EXTENSIONS.iter().any(|&it| extension == it);
            let key = (folder.clone(), path.file_name().map(ToOwned::to_owned));
            let file = File { path, folder, expected, unreadable: None };
            files.entry(key).or_insert(file).expected |= expected;
        } else if named {
            fs::metadata(&path).with_context(cannot_read)?;
            bail!("{} is neither a file nor a folder", path.display());
        }
    }
    Ok(files.into_values().collect())
}

/// What a folder holds that is not hidden, in order.
fn contents(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        // A folder that may be read but not searched lists its entries, yet none can be opened.
        match fs::symlink_metadata(entry.path()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => paths.push(entry.path()),
        }
    }
    paths.sort();
    Ok(paths)
}

/// The name of each folder, with as many of its parents as tell it from the others.
fn source_names<'p>(folders: &BTreeSet<&'p Path>) -> BTreeMap<&'p Path, String> {
    let suffixes = |folder: &Path| {
        let parts: Vec<_> = folder.iter().map(|part| part.to_string_lossy().into_owned()).collect();
        (0..parts.len()).rev().map(move |start| parts[start..].join("/"))
    };
    let mut counts = BTreeMap::<String, usize>::new();
    for suffix in folders.iter().flat_map(|folder| suffixes(folder)) {
        *counts.entry(suffix).or_default() += 1;
    }
    let name = |folder| suffixes(folder).find(|suffix| counts[suffix] == 1).unwrap_or_default();
    folders.iter().map(|&folder| (folder, name(folder))).collect()
}

#[test]
fn samples_are_evenly_spaced() {
    let of = |length, count| sample((0..length).collect(), Some(count)).collect::<Vec<u32>>();
    assert_eq!(of(10, 4), [0, 2, 5, 7]);
    assert_eq!(of(3, 5), [0, 1, 2]);
    assert!(of(0, 5).is_empty());
}

#[test]
fn folders_of_one_name_are_different_sources() {
    let folders = ["/x/game/shaders", "/x/tool/shaders", "/x/other"].map(Path::new);
    let names: Vec<_> = source_names(&folders.into()).into_values().collect();
    assert_eq!(names, ["game/shaders", "other", "tool/shaders"]);
}
