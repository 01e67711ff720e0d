//! The `execute` check: runs a shader on both engines, with launches made up for it.
//!
//! Only the reference engine takes part in choosing the launches and their tolerances, so nothing
//! that Vulkan does can change what it is held to.

mod blocks;
mod changes;
mod inputs;
mod plan;
mod search;
mod trial;

use super::{Outcome, Verdict};
use crate::launch::job::Job;
use crate::read::Detail;
use crate::reference::Expected;
use crate::vulkan::Device;
use crate::{Entry, Error, Library, Options, Result, Shader, Stage};

/// Checks one function. A mismatch comes with the job that shows it.
pub fn check(
    library: &Library<'_>,
    entry: &Entry,
    options: &Options,
    device: &Device,
) -> Result<(Verdict, Option<Job>)> {
    let shader = library.translate_entry(entry, options)?;
    if entry.stage != Stage::Kernel {
        return Ok((Verdict::new(Outcome::Inconclusive, "only kernels are executed"), None));
    }
    check_kernel(library, entry, options, device, shader)
}

fn check_kernel(
    library: &Library<'_>,
    entry: &Entry,
    options: &Options,
    device: &Device,
    mut shader: Shader,
) -> Result<(Verdict, Option<Job>)> {
    let (module, listed) = library.load(entry, Detail::Lean)?;
    let described = listed.read(&module)?;
    let kernel =
        trial::Kernel::new(&module, &described, options, &shader.reflection, device.limits())?;
    let found = match search::search(&kernel) {
        Ok(found) => found,
        Err(cause) => return Ok((Verdict::new(Outcome::Inconclusive, cause), None)),
    };
    if found.options.constants != options.constants {
        shader = library.translate_entry(entry, &found.options)?;
    }
    for launch in &found.launches {
        let expected =
            Expected::new(&module, &described, &found.options, launch).map_err(|error| {
                Error::internal(format!(
                    "a launch that was found does not run again: {}",
                    error.message()
                ))
            })?;
        let mut after = launch.clone();
        device.run(&shader, &mut after)?;
        if let differences @ [first, ..] = &expected.differences(&after)[..] {
            let reason =
                format!("the engines differ in {} values, first at {first}", differences.len());
            let job = Job::of(&described.name, &found.options.constants, launch);
            return Ok((Verdict::new(Outcome::Mismatch, reason), Some(job)));
        }
    }
    let mut verdict = Verdict::new(Outcome::Pass, "");
    (verdict.coverage, verdict.launch_coverage) =
        (Some(found.coverage), Some(found.launch_coverage));
    Ok((verdict, None))
}
