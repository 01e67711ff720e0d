//! Every environment variable that the program reads.

use super::messages::note;
use crate::interface::{Calls, RawModel, Topic, Tuning};
use crate::{Options, Validator};
use anyhow::{Result, anyhow};
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEBUG: &str = "METAL2VULKAN_DEBUG";
const POINTERS: &str = "METAL2VULKAN_POINTERS";
const CALLS: &str = "METAL2VULKAN_CALLS";
const SPIRV_VAL: &str = "METAL2VULKAN_SPIRV_VAL";
pub const REPRO_DIR: &str = "METAL2VULKAN_REPRO_DIR";

/// One word of a comma-separated variable: its spelling, its meaning and its description.
type Word<T> = (&'static str, T, &'static str);

const TOPICS: &[Word<Option<Topic>>] = &[
    ("pointers", Some(Topic::Pointers), "how each memory object is stored, and why"),
    ("cfg", Some(Topic::Cfg), "the control-flow graph"),
    ("ir", Some(Topic::Ir), "the IR after each pass"),
    ("timing", Some(Topic::Timing), "the time that each pass takes"),
    ("verify", Some(Topic::Verify), "check the IR after each pass, and the finished module"),
    ("launches", Some(Topic::Launches), "each launch that the executing census tries"),
    ("help", None, "this list"),
];

const POINTER_RULES: &[Word<fn(&mut Tuning)>] = &[
    ("words", |tuning| tuning.raw = Some(RawModel::Words), "store objects as raw words"),
    ("bytes", |tuning| tuning.raw = Some(RawModel::Bytes), "store objects as raw bytes"),
    ("no-whole-part", |tuning| tuning.no_whole_part = true, "never merge scalars with vectors"),
    ("no-reinterpret", |tuning| tuning.no_reinterpret = true, "never merge floats with integers"),
];

const CALL_RULES: &[Word<Calls>] = &[
    ("keep", Calls::Keep, "inline only the functions that must be"),
    ("inline", Calls::Inline, "inline every function and every operation"),
];

/// What the environment asks for.
pub struct Environment {
    options: Options,
    /// The folder in which an internal error leaves its input and command.
    pub repro_dir: Option<PathBuf>,
    pub wants_help: bool,
}

impl Environment {
    pub fn read() -> Result<Self> {
        let text = |name| variable(name).unwrap_or_default().to_string_lossy().into_owned();
        let mut options = with_pointer_rules(&text(POINTERS))?;
        options.tuning.calls = words(CALLS, &text(CALLS), CALL_RULES)?.last().copied();
        let topics = words(DEBUG, &text(DEBUG), TOPICS)?;
        options.debug.topics = topics.iter().copied().flatten().collect();
        options.debug.sink = Some(Arc::new(|text| note(text.trim_end())));
        let fallback = || (!cfg!(feature = "validate")).then(|| "spirv-val".into());
        if let Some(program) = variable(SPIRV_VAL).or_else(fallback) {
            options.validator = Validator::Program(program.into());
        }
        let repro_dir = variable(REPRO_DIR).map(PathBuf::from);
        Ok(Self { options, repro_dir, wants_help: topics.contains(&None) })
    }

    /// The default options, with the environment's changes.
    pub fn options(&self) -> Options {
        self.options.clone()
    }
}

/// The default options under a value of `METAL2VULKAN_POINTERS`.
pub fn with_pointer_rules(rules: &str) -> Result<Options> {
    let mut options = Options::default();
    words(POINTERS, rules, POINTER_RULES)?.iter().for_each(|apply| apply(&mut options.tuning));
    Ok(options)
}

/// These options, with the module checker on.
pub fn with_module_checker(mut options: Options) -> Options {
    options.debug.topics.push(Topic::Module);
    options
}

/// The variables that can change what a command does, as they are set.
pub fn assignments() -> impl Iterator<Item = (&'static str, OsString)> {
    let anywhere = |program: OsString| match Path::new(&program).components().count() {
        2.. => std::path::absolute(&program).map_or(program, OsString::from),
        _ => program,
    };
    let own = [DEBUG, POINTERS, CALLS].map(|name| (name, variable(name)));
    let all = own.into_iter().chain([(SPIRV_VAL, variable(SPIRV_VAL).map(anywhere))]);
    all.filter_map(|(name, value)| Some((name, value?)))
}

/// The variables that choose or change a Vulkan driver, in order.
pub fn driver_variables() -> BTreeMap<String, String> {
    const PREFIXES: [&str; 6] = ["VK_", "MESA_", "LP_", "GALLIVM_", "RADV_", "ACO_"];
    let text = |it: OsString| it.to_string_lossy().into_owned();
    let all = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
    all.filter(|(name, _)| PREFIXES.iter().any(|prefix| name.starts_with(prefix))).collect()
}

pub fn allows_colour() -> bool {
    variable("NO_COLOR").is_none()
}

pub fn wants_backtrace() -> bool {
    variable("RUST_BACKTRACE").is_some_and(|value| value != "0")
}

/// The words that the variables take.
pub fn help() -> String {
    fn section<T>(name: &str, table: &[Word<T>]) -> String {
        let rows = table.iter().map(|(word, _, effect)| format!("  {word:16}{effect}\n"));
        format!("{name}=a,b\n{}", rows.collect::<String>())
    }
    section(DEBUG, TOPICS) + &section(POINTERS, POINTER_RULES) + &section(CALLS, CALL_RULES)
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn words<T: Copy>(name: &str, value: &str, table: &[Word<T>]) -> Result<Vec<T>> {
    let meaning = |word: &str| {
        table.iter().find(|row| row.0 == word).map(|row| row.1).ok_or_else(|| {
            let known: Vec<_> = table.iter().map(|row| row.0).collect();
            anyhow!("{name} has the unknown word `{word}`; it takes {}", known.join(", "))
        })
    };
    value.split(',').map(str::trim).filter(|word| !word.is_empty()).map(meaning).collect()
}

#[test]
fn the_sample_lists_every_variable_and_word() {
    let sample = include_str!("../../env.sample");
    let listed = sample.lines().filter(|line| !line.starts_with('#'));
    let listed: Vec<_> = listed.filter_map(|line| Some(line.split_once('=')?.0)).collect();
    let quoted = include_str!("environment.rs").split('"');
    let is_name = |text: &&str| text.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    let read: Vec<_> =
        quoted.filter(is_name).filter(|text| text.trim_end_matches('_').contains('_')).collect();
    assert_eq!(listed, read);
    for row in help().lines().filter(|line| line.starts_with(' ')) {
        assert!(sample.contains(row), "env.sample lacks `{row}`");
    }
}
