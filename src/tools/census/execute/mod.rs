//! The `execute` check: runs a shader on both engines, with launches that are made up for it.
//!
//! A shader comes without inputs, so a seeded search looks for some, as a coverage-guided fuzzer
//! does. Only the reference engine takes part in choosing the launches and their tolerances, so
//! nothing that Vulkan does can change what it is held to.
//!
//! | Term | Meaning |
//! |---|---|
//! | Plan | A grid, how the slots are bound, and a rule that generates the values of each input |
//! | Trial | One run of a plan on the reference engine |
//! | Flaw | Why a trial cannot be used to compare the engines, such as a race |
//! | Taint | The set of inputs that a value was computed from, a bit for each |
//! | Frontier | A branch that a trial reached and did not take every way |
//! | Parameter | An input that is likely a size, a stride or a switch, and so has a rule of its own |
//! | Variation | A way in which a host's launch differs from the plainest, such as an empty slot |
//! | Tight | An output whose error bound is so small that a wrong translation would hardly meet it |

mod alone;
mod blocks;
mod changes;
mod companions;
mod images;
mod inputs;
mod plan;
mod rays;
mod search;
mod stages;
mod subject;
mod trial;
mod variations;

pub use alone::draw_alone;

use super::{Outcome, Verdict};
use crate::air::Stage;
use crate::api::pipeline::Function;
use crate::engines::launch::job::Job;
use crate::engines::reference::{Expected, StepLimit};
use crate::engines::vulkan::Device;
use crate::read::Detail;
use crate::{Entry, Error, Library, Options, Result};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The result of some work, and how long that took.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

/// Checks one function. `before_launch` gets each job before Vulkan has any part in it.
pub fn check(
    library: &Library<'_>,
    entry: &Entry,
    options: &Options,
    device: &Device,
    mut before_launch: impl FnMut(&Job),
) -> Result<Verdict> {
    let mut options = options.clone();
    let (module, listed) = library.load(entry, Detail::Lean, &options)?;
    let described =
        listed.read(&module).map_err(|it| library.locate_linked(entry, &options, it))?;
    options.tuning.capture_outputs = described.stage == Stage::Vertex;
    let options = &options;
    let (mut shader, mut translation) = timed(|| library.translate_entry(entry, options))?;
    let subject =
        subject::Subject::new(&module, &described, options, &shader.reflection, device.limits())?;
    let mut found = match search::search(&subject) {
        Ok(found) => found,
        Err(cause) => return Ok(Verdict::new(Outcome::Inconclusive, cause)),
    };
    if found.options.constants != options.constants {
        (shader, translation) = timed(|| library.translate_entry(entry, &found.options))?;
    }
    let has_null_textures = device.description().features.contains("nullDescriptor");
    let varied = variations::vary(
        &mut found.runner,
        &found.trials[0],
        &shader.reflection,
        has_null_textures,
    );
    let plain = found.trials.iter().map(|trial| (trial, false));
    let (mut launches, mut counts, mut first_launch) = (0, BTreeMap::new(), None);
    for (trial, is_varied) in plain.chain(varied.as_ref().map(|trial| (trial, true))) {
        let (mut launch, draw) = trial.launch(&shader.reflection, &found.runner.inputs.functions);
        before_launch(&Job::of(&described.name, &found.options, &launch, draw.as_ref()));
        let expected = Expected::of(
            &module,
            &described,
            &found.options,
            &launch,
            draw.as_ref(),
            StepLimit::default(),
        );
        // This tries more orders of the threads than a trial does, and may find one that shows a
        // variation to be undefined after all.
        if is_varied && !expected.as_ref().is_ok_and(|it| !it.order_matters()) {
            continue;
        }
        let expected = expected.map_err(|error| {
            Error::internal(format!(
                "a launch that was found does not run again: {}",
                error.message()
            ))
        })?;
        if expected.order_matters() {
            return Ok(Verdict::new(Outcome::Inconclusive, Expected::ORDER_MATTERS));
        }
        match draw {
            Some(draw) => {
                let tested = (Function::new(library, &entry.name), &described, &shader);
                launch = draw_alone(device, tested, &found.options, &expected, draw, &launch)?
            }
            None => {
                let ((), taken) = timed(|| device.run(&shader, &mut launch))?;
                first_launch.get_or_insert(translation + taken);
            }
        }
        let used = variations::names(trial);
        if let differences @ [first, ..] = &expected.differences(&launch)[..] {
            let mut reason =
                format!("the engines differ in {} values, first at {first}", differences.len());
            if is_varied {
                reason += &format!("\nOnly the varied launch differs. It has {}", used.join(", "));
            }
            return Ok(Verdict::new(Outcome::Mismatch, reason));
        }
        launches += 1;
        used.into_iter().for_each(|name| *counts.entry(name.to_owned()).or_default() += 1);
    }
    Ok(Verdict {
        coverage: Some(found.coverage),
        launch_coverage: Some(found.launch_coverage),
        compared: Some(found.compared),
        launches: Some(launches),
        variations: counts,
        first_launch_milliseconds: first_launch.map(|it| it.as_micros() as f64 / 1e3),
        ..Verdict::new(Outcome::Pass, "")
    })
}
