//! A folder of checksummed files that keeps to a size.
//!
//! An entry is the file `KEY.m2v`. It holds a SHA-256 of its key and its contents, and then the
//! contents. It is written as `KEY.RANDOM.m2v-tmp` and renamed, so nobody needs a lock. Its time of
//! modification is that of its last use.

use crate::api::library::CacheKey;
use sha2::{Digest, Sha256};
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const CHECKSUM_BYTES: usize = 32;
/// No longer contents are kept or read.
const LONGEST: u64 = 256 << 20;
/// A file takes whole blocks of about this size.
const BLOCK_BYTES: u64 = 4096;
/// About how often the folder is listed while a limit's worth of entries is written.
const TRIMS_PER_LIMIT: u64 = 32;
/// A temporary file of this age was left by a process that died.
const STALE: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    pub limit: u64,
}

/// The place of one entry, which may not exist.
pub struct Entry<'s> {
    store: &'s Store,
    key: CacheKey,
}

impl Store {
    pub fn new(folder: PathBuf, limit: u64) -> Self {
        // The cache stays where it is if the process changes its directory.
        let folder = Path::new(".").join(folder);
        Self { folder: std::path::absolute(&folder).unwrap_or(folder), limit }
    }

    /// The entry for all that decides its contents.
    pub fn entry(&self, parts: &[&[u8]]) -> Entry<'_> {
        let hash = parts.iter().fold(Sha256::new(), |hash, part| {
            hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
        });
        Entry { store: self, key: CacheKey(hash.finalize().into()) }
    }

    /// Removes stale temporary files, and the entries that were used longest ago until the rest fit.
    fn trim(&self) {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Some(kind) = file.file_name().to_str().and_then(OwnFile::named) else { continue };
            let Some(about) = file.metadata().ok().filter(|it| it.is_file()) else { continue };
            let used = about.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            match kind {
                OwnFile::Entry => entries.push((used, room_of(about.len()), file.path())),
                OwnFile::Temporary if used.elapsed().is_ok_and(|age| age > STALE) => {
                    _ = fs::remove_file(file.path());
                }
                OwnFile::Temporary => {}
            }
        }
        entries.sort_unstable();
        let mut total = 0_u64;
        for (_, room, path) in entries.into_iter().rev() {
            total = total.saturating_add(room);
            if total > self.limit {
                _ = fs::remove_file(path);
            }
        }
    }
}

impl Entry<'_> {
    /// The contents, if they are there and whole.
    pub fn read(&self) -> Option<Vec<u8>> {
        let path = self.path();
        // Opening a pipe would wait for ever.
        let length = fs::symlink_metadata(&path).ok().filter(|it| it.is_file())?.len();
        length.checked_sub(CHECKSUM_BYTES as u64).filter(|&rest| rest <= LONGEST)?;
        let (mut checksum, mut contents) = ([0; CHECKSUM_BYTES], Vec::new());
        let mut file = File::open(&path).ok()?;
        file.read_exact(&mut checksum).and_then(|()| file.read_to_end(&mut contents)).ok()?;
        (checksum == self.checksum(&contents)).then_some(())?;
        // Windows sets the time only through a file that is open for writing.
        let touch = |file: File| file.set_modified(SystemTime::now());
        _ = touch(file).or_else(|_| OpenOptions::new().write(true).open(path).and_then(touch));
        Some(contents)
    }

    /// Replaces the contents, if it can.
    pub fn write(&self, contents: &[u8]) {
        let room = room_of((CHECKSUM_BYTES + contents.len()) as u64);
        if contents.len() as u64 > LONGEST || room > self.store.limit {
            return;
        }
        let random = RandomState::new().hash_one(std::process::id());
        let temporary = self.store.folder.join(format!("{}.{random:016x}.m2v-tmp", self.key));
        let failed = self.write_through(&temporary, contents).is_err();
        if failed {
            _ = fs::remove_file(temporary);
        }
        // No process knows what the others have written. So each write trims by chance, in
        // proportion to its size.
        if random % (self.store.limit / TRIMS_PER_LIMIT).max(1) < room {
            self.store.trim();
        }
    }

    /// Nothing waits for the disk, since the checksum shows what a power cut has done.
    fn write_through(&self, temporary: &Path, contents: &[u8]) -> io::Result<()> {
        let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        folder.recursive(true).create(&self.store.folder)?;
        let mut file = file.write(true).create_new(true).open(temporary)?;
        file.write_all(&self.checksum(contents))?;
        file.write_all(contents)?;
        // A file system's own clock may be coarser than the one that reads set.
        _ = file.set_modified(SystemTime::now());
        drop(file);
        let path = self.path();
        // An empty folder in the entry's place gives way.
        fs::rename(temporary, &path)
            .or_else(|_| fs::remove_dir(&path).and_then(|()| fs::rename(temporary, &path)))
    }

    fn path(&self) -> PathBuf {
        self.store.folder.join(format!("{}.m2v", self.key))
    }

    fn checksum(&self, contents: &[u8]) -> [u8; CHECKSUM_BYTES] {
        Sha256::new().chain_update(self.key.0).chain_update(contents).finalize().into()
    }
}

fn room_of(length: u64) -> u64 {
    length.max(1).div_ceil(BLOCK_BYTES).saturating_mul(BLOCK_BYTES)
}

/// A file that a store has made. It leaves all others alone.
enum OwnFile {
    Entry,
    Temporary,
}

impl OwnFile {
    fn named(name: &str) -> Option<Self> {
        let is_hex = |text: &str, digits| {
            text.len() == digits && text.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
        };
        match Vec::from_iter(name.split('.'))[..] {
            [key, "m2v"] if is_hex(key, 64) => Some(Self::Entry),
            [key, random, "m2v-tmp"] if is_hex(key, 64) && is_hex(random, 16) => {
                Some(Self::Temporary)
            }
            _ => None,
        }
    }
}
