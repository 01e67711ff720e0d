//! Launches a small kernel as a program in Rust would. `tools/benchmarks/from_python.py` does the same in Python.

use anyhow::{Result, ensure};
use metal2vulkan::{Options, engine::Device, runtime::Bound};
use serde_json::json;
use std::time::Instant;

const LAUNCHES: u32 = 2000;
const THREADS: u32 = 64;

pub fn run() -> Result<()> {
    let (runtime, mut options) = (Device::open()?.runtime()?, Options::default());
    options.target = runtime.target();
    let shader =
        metal2vulkan::translate(include_bytes!("../../../../examples/saxpy.ll"), &options)?;
    let kernel = runtime.kernel(&shader)?;
    let x = runtime.buffer_with(&1_f32.to_le_bytes().repeat(THREADS as usize))?;
    let (y, mut bound) = (runtime.buffer(x.len())?, Bound::new());
    let mut turn = || {
        let (start, mut commands) = (Instant::now(), runtime.commands()?);
        for _ in 0..LAUNCHES {
            bound.bytes(0, &2_f32.to_le_bytes()).buffer(1, &x).buffer(2, &y);
            commands.dispatch(&kernel, &bound, [THREADS, 1, 1], [THREADS, 1, 1])?;
        }
        commands.submit()?.wait()?;
        anyhow::Ok(start.elapsed().as_secs_f64() / f64::from(LAUNCHES))
    };
    // The first turn builds the pipeline.
    let (_, finished) = (turn()?, turn()?);
    ensure!(y.read()?[..4] == (4.0 * LAUNCHES as f32).to_le_bytes(), "the sum is wrong");
    println!("{}", json!({ "finished": finished }));
    Ok(())
}
