//! The checks that a census can make, one function's result, and its line of JSON.

use crate::read::text::{decode, encoding_error};
use crate::{Error, ErrorKind, Stage};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The version of the format. Fields may be added within one version.
pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    Unsupported,
    Malformed,
    Invalid,
    Mismatch,
    Inconclusive,
    Crash,
    Timeout,
}

impl Outcome {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether the compiler or the driver is to blame.
    pub fn is_fault(self) -> bool {
        self.severity() == Self::Crash.severity()
    }

    /// Ranks outcomes from best to worst. A change to a greater severity is a regression.
    pub fn severity(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::Inconclusive => 1,
            Self::Unsupported | Self::Malformed => 2,
            Self::Invalid | Self::Mismatch | Self::Crash | Self::Timeout => 3,
        }
    }
}

/// What a check found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Outcome,
    /// Empty for a pass.
    #[serde(default)]
    pub reason: String,
    /// The share of the kernel's live blocks that executing it reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    /// The share that the best single launch reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch_coverage: Option<f64>,
    /// The share of the scalars which that launch wrote that were held to a tight bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compared: Option<f64>,
    /// How many launches ran on both engines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launches: Option<u32>,
    /// How many of those had each variation, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variations: BTreeMap<String, u32>,
    /// The size of the SPIR-V module, after a check that runs nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spirv_bytes: Option<usize>,
    /// How many instructions the functions of that module have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spirv_instructions: Option<usize>,
    /// What an executed kernel took to translate, to become a pipeline and to run for the first time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_launch_milliseconds: Option<f64>,
    /// The function turned out to be a visible one that is `[[stitchable]]`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stitchable: bool,
}

impl Verdict {
    pub fn new(status: Outcome, reason: impl Into<String>) -> Self {
        Self {
            status,
            reason: reason.into(),
            coverage: None,
            launch_coverage: None,
            compared: None,
            launches: None,
            variations: BTreeMap::new(),
            spirv_bytes: None,
            spirv_instructions: None,
            first_launch_milliseconds: None,
            stitchable: false,
        }
    }

    /// A pass, with the size of the module that has these words.
    pub fn of_module(words: &[u32]) -> Self {
        const HEADER_WORDS: usize = 5;
        let next = |&at: &usize| Some(at + (words.get(at)? >> 16).max(1) as usize);
        let opcodes = std::iter::successors(Some(HEADER_WORDS), next)
            .map_while(|at| Some(words.get(at)? & 0xffff));
        let of_functions = opcodes.skip_while(|&opcode| opcode != spirv::Op::Function as u32);
        Self {
            spirv_bytes: Some(size_of_val(words)),
            spirv_instructions: Some(of_functions.count()),
            ..Self::new(Outcome::Pass, "")
        }
    }
}

impl From<Error> for Verdict {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Malformed => return Self::new(Outcome::Malformed, error.to_string()),
            ErrorKind::Unsupported | ErrorKind::Limit | ErrorKind::Usage => Outcome::Unsupported,
            ErrorKind::Cancelled => Outcome::Timeout,
            ErrorKind::Invalid => Outcome::Invalid,
            ErrorKind::Internal => Outcome::Crash,
        };
        Self::new(status, error.message())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    /// The name of the library's folder.
    #[serde(default)]
    pub source: String,
    /// The file, as the command line reached it.
    pub library: String,
    /// Empty, as the stage is null, for a file whose functions could not be listed.
    pub entry: String,
    pub stage: Option<Stage>,
    #[serde(flatten)]
    pub verdict: Verdict,
    #[serde(default)]
    pub check: Option<Check>,
    /// The size of the function's module.
    #[serde(default)]
    pub bytes: u64,
    #[serde(default)]
    pub milliseconds: f64,
    /// The command that repeats a failure.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
}

/// A source and a file's name: what stays the same when a corpus moves.
pub type FileKey<'r> = (&'r str, &'r str);

impl Record {
    pub fn passed(&self) -> bool {
        self.verdict.status == Outcome::Pass
    }

    pub fn file(&self) -> FileKey<'_> {
        (&self.source, self.library.rsplit(['/', '\\']).next().unwrap_or_default())
    }

    pub fn key(&self) -> (FileKey<'_>, &str, Option<Stage>) {
        (self.file(), &self.entry, self.stage)
    }

    /// The function, for people.
    pub fn title(&self) -> String {
        format!("{} {}", self.library, self.entry).trim_end().to_owned()
    }

    pub fn line(&self) -> String {
        serde_json::to_string(self).expect("a record has only strings and numbers") + "\n"
    }
}

/// Reads the lines that `--json` wrote. `file` names them in errors.
pub fn parse(file: &str, bytes: &[u8]) -> Result<Vec<Record>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let record = |line: &str| {
        let Versioned { version } = serde_json::from_str(line)?;
        ensure!(version == VERSION, "it has version {version}, and this program reads {VERSION}");
        let mut record: Record = serde_json::from_str(line)?;
        if record.source.is_empty() {
            record.source = record.library.rsplit(['/', '\\']).nth(1).unwrap_or(".").to_owned();
        }
        Ok(record)
    };
    let text = decode(bytes);
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let context =
        |number| format!("{file}:{number}: cannot read this as a line of `census --json`");
    let explain = |error| encoding_error(&text).map_or(error, anyhow::Error::new);
    lines
        .map(|(number, line)| record(line).map_err(explain).with_context(|| context(number)))
        .collect()
}

/// Sorts records by source, file and name. Of two for one function, the later stays.
pub fn merge(records: &[Record]) -> Vec<Record> {
    let by_key: BTreeMap<_, _> = records.iter().map(|record| (record.key(), record)).collect();
    by_key.into_values().cloned().collect()
}

/// What a function must do to pass.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The function translates
    Translate,
    /// The function translates to WGSL
    #[cfg(feature = "wgsl")]
    Wgsl,
    /// spirv-val accepts the result
    Validate,
    /// The local driver makes a pipeline of it
    Driver,
    /// The local driver computes what the reference engine does
    Execute,
}

impl Check {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The file that `-o` writes to repeat a check that needs no device.
    pub fn output(self) -> &'static str {
        match self {
            #[cfg(feature = "wgsl")]
            Self::Wgsl => "shader.wgsl",
            _ => "shader.spv",
        }
    }

    pub fn needs_device(self) -> bool {
        self >= Self::Driver
    }
}
