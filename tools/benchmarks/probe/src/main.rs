//! The measurements of `tools/bench` that have to be made inside a process. Each result is one line
//! of JSON.
//!
//! | Arguments | Measures |
//! |---|---|
//! | `translate FILE...` | Seconds from bytes to words, without validation |
//! | `race` | Seconds on the local driver, for each kernel of ours and its WGSL form |
//! | `native JOB.json` | Seconds on the local driver, for a shader that was written for Vulkan |
//! | `record` | Seconds to record a dispatch, through the runtime and on plain `ash` |
//! | `launch` | Seconds for a small launch through the runtime, until it has run |
//! | `twins OURS.spv TWIN.spv...` | What the local driver makes of each, with `OURS.json` beside it |

mod device;
mod interface;
mod launch;
mod native;
mod pipeline;
mod plain;
mod race;
mod record;
mod wgsl;

use anyhow::{Context, Result, bail};
use interface::Module;
use metal2vulkan::{Options, Reflection, Validator};
use plain::Plainest;
use serde_json::json;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        Some(("translate", files)) => files.iter().try_for_each(|file| translate(file)),
        Some(("race", [])) => race::run(),
        Some(("native", [job])) => native::run(job),
        Some(("launch", [])) => launch::run(),
        Some(("record", [])) => record::run(),
        Some(("twins", files)) => {
            let driver = pipeline::Driver::open()?;
            files.as_chunks().0.iter().try_for_each(|[ours, twin]| {
                twins(&driver, ours.as_ref(), twin.as_ref()).with_context(|| ours.clone())
            })
        }
        _ => {
            bail!(
                "expected `translate FILE...`, `race`, `native JOB.json`, `record`, `launch` or `twins OURS.spv TWIN.spv...`"
            )
        }
    }
}

fn translate(file: &str) -> Result<()> {
    let (bytes, mut options) = (fs::read(file)?, Options::default());
    options.validator = Validator::Off;
    let start = Instant::now();
    if metal2vulkan::translate(&bytes, &options).is_ok() {
        println!("{}", json!({ "file": file, "seconds": start.elapsed().as_secs_f64() }));
    }
    Ok(())
}

/// Both get the twin's workgroup size, and the default of every other constant.
fn twins(driver: &pipeline::Driver, ours: &Path, twin: &Path) -> Result<()> {
    let reflection = Reflection::from_json(&fs::read_to_string(ours.with_extension("json"))?)?;
    let (mut ours, twin) = (Module::read(ours)?, Module::read(twin)?);
    if let Some(size) = twin.workgroup_size {
        let plan = reflection.plan(size, size, &Plainest, &Default::default())?;
        ours.specialization.extend(plan[0].specialization.iter().copied());
    }
    let (ours, twin) = (driver.measure(&ours)?, driver.measure(&twin)?);
    println!("{}", json!({ "entry": reflection.entry, "ours": ours, "twin": twin }));
    Ok(())
}
