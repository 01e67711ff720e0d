//! The checks, as a worker runs them on one function.

use super::{Outcome, Verdict, execute};
use crate::launch::job::Job;
use crate::vulkan::Device;
use crate::{Entry, Error, Library, Options, Result, Validator};
use serde::{Deserialize, Serialize};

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

/// Saves a module and the job that shows its mismatch, and tells the user how to replay it.
pub type Keeper = Box<dyn Fn(&[u8], &Job) -> String>;

pub struct Checker {
    check: Check,
    options: Options,
    /// Present if the check needs one.
    device: Option<Device>,
    keeper: Keeper,
}

impl Checker {
    pub fn new(check: Check, mut options: Options, device: Option<Device>, keeper: Keeper) -> Self {
        if check == Check::Translate {
            options.validator = Validator::Off;
        }
        Self { check, options, device, keeper }
    }

    fn device(&self) -> Result<&Device> {
        self.device.as_ref().ok_or_else(|| Error::internal("this check was given no device"))
    }

    pub fn run(&self, library: &Library<'_>, entry: &Entry) -> Result<Verdict> {
        let translate = || library.translate_entry(entry, &self.options);
        match self.check {
            Check::Translate | Check::Validate => drop(translate()?),
            #[cfg(feature = "wgsl")]
            Check::Wgsl => drop(library.entry_to_wgsl(entry, &self.options)?),
            Check::Driver => self.device()?.create_pipeline(&translate()?)?,
            Check::Execute => {
                let (mut verdict, job) =
                    execute::check(library, entry, &self.options, self.device()?)?;
                if let Some(job) = job {
                    verdict.reason +=
                        &format!("\n{}", (self.keeper)(library.module_bytes(entry), &job));
                }
                return Ok(verdict);
            }
        }
        Ok(Verdict::new(Outcome::Pass, ""))
    }
}
