//! Launches a small kernel as a program in Rust would. `tools/benchmarks/python_launches.py` does the same in Python.

use anyhow::{Result, ensure};
use metal2vulkan::runtime::{Bound, Submission};
use metal2vulkan::{Options, engine::Device};
use serde_json::json;
use std::collections::VecDeque;
use std::time::Instant;

const LAUNCHES: u32 = 2000;
/// It submits as often as the package does. One long recording would be slower.
const BATCH: u32 = 128;
/// Too few for the package to submit them, so only the host's work is timed.
const RECORDED: u32 = 100;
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
        let mut sent = VecDeque::new();
        for count in 1..=LAUNCHES {
            bound.bytes(0, &2_f32.to_le_bytes()).buffer(1, &x).buffer(2, &y);
            commands.dispatch(&kernel, &bound, [THREADS, 1, 1], [THREADS, 1, 1])?;
            if count % BATCH == 0 {
                sent.push_back(commands.submit()?);
                if sent.len() > 4 || sent.front().is_some_and(Submission::is_finished) {
                    sent.pop_front().map(Submission::wait).transpose()?;
                }
                commands = runtime.commands()?;
            }
        }
        commands.submit()?.wait()?;
        anyhow::Ok(start.elapsed().as_secs_f64() / f64::from(LAUNCHES))
    };
    // The first turn builds the pipeline.
    let (_, finished) = (turn()?, turn()?);
    let record = |_| {
        let (start, mut commands) = (Instant::now(), runtime.commands()?);
        for _ in 0..RECORDED {
            bound.bytes(0, &0_f32.to_le_bytes()).buffer(1, &x).buffer(2, &y);
            commands.dispatch(&kernel, &bound, [THREADS, 1, 1], [THREADS, 1, 1])?;
        }
        let each = start.elapsed().as_secs_f64() / f64::from(RECORDED);
        commands.submit()?.wait().map(|_| each)
    };
    let recorded =
        (0..20).map(record).try_fold(f64::MAX, |least, it| it.map(|it| it.min(least)))?;
    ensure!(y.read()?[..4] == (4.0 * LAUNCHES as f32).to_le_bytes(), "the sum is wrong");
    println!("{}", json!({ "finished": finished, "recorded": recorded }));
    Ok(())
}
