//! The `execute` check: runs a shader on both engines, with launches made up for it.
//!
//! Only the reference engine takes part in choosing the launches and their tolerances, so nothing
//! that Vulkan does can change what it is held to.

mod blocks;
mod changes;
mod images;
mod inputs;
mod plan;
mod search;
mod stages;
mod trial;

use super::{Outcome, Verdict};
use crate::launch::job::Job;
use crate::read::Detail;
use crate::reference::Expected;
use crate::vulkan::Device;
use crate::{Entry, Error, Library, Options, Result, Stage};

/// Checks one function. A mismatch of a kernel comes with the job that shows it.
pub fn check(
    library: &Library<'_>,
    entry: &Entry,
    options: &Options,
    device: &Device,
) -> Result<(Verdict, Option<Job>)> {
    let mut options = options.clone();
    options.tuning.capture_outputs = entry.stage == Stage::Vertex;
    let options = &options;
    let mut shader = library.translate_entry(entry, options)?;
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
    for (mut launch, draw) in found.launches {
        images::clear_unread_handles(&mut launch, &shader.reflection);
        let expected = Expected::of(&module, &described, &found.options, &launch, draw.as_ref())
            .map_err(|error| {
                Error::internal(format!(
                    "a launch that was found does not run again: {}",
                    error.message()
                ))
            })?;
        let mut after = launch.clone();
        match draw {
            Some(draw) => {
                after = stages::run(device, &shader, &described, options, &expected, draw, &launch)?
            }
            None => device.run(&shader, &mut after)?,
        }
        if let differences @ [first, ..] = &expected.differences(&after)[..] {
            let reason =
                format!("the engines differ in {} values, first at {first}", differences.len());
            let job = || Job::of(&described.name, &found.options.constants, &launch);
            return Ok((
                Verdict::new(Outcome::Mismatch, reason),
                (entry.stage == Stage::Kernel).then(job),
            ));
        }
    }
    let mut verdict = Verdict::new(Outcome::Pass, "");
    (verdict.coverage, verdict.launch_coverage) =
        (Some(found.coverage), Some(found.launch_coverage));
    Ok((verdict, None))
}
