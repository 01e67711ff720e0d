//! The command as people and scripts use it.

mod arrays;
mod environment;
mod formats;
mod habits;
mod meshes;
mod mishaps;
mod output;
mod patches;
mod run;
mod stats;
mod structures;
mod tensors;

use crate::support::command;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

const SAXPY: &str = include_str!("../../../examples/saxpy.ll");
/// A launch of [`SAXPY`] that leaves 12, 24 and 36 in `y`.
const LAUNCH: &str =
    "--grid 3 --threadgroup 2 --buffer a=f32:2 --buffer x=f32:1,2,3 --buffer y=f32:10,20,30";
const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

/// A folder to work in. It starts with `saxpy.ll`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("saxpy.ll", SAXPY);
        folder
    }

    /// The command with these arguments, in this folder.
    fn command(&self, arguments: &str) -> Command {
        let mut command = command();
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// The names in a folder under this one, hidden ones too.
    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
