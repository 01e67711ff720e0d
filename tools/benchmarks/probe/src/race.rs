//! Runs each algorithm as we translate it from AIR and as `naga` compiles it from WGSL, in turns.

use crate::wgsl;
use anyhow::{Result, ensure};
use metal2vulkan::Options;
use metal2vulkan::engine::{Device, Launch};
use serde_json::json;

const TURNS: usize = 5;
const RUNS_PER_TURN: usize = 3;

/// The two sources of an algorithm.
macro_rules! sources {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../kernels/", $name, ".ll")),
            include_str!(concat!("../../kernels/", $name, ".wgsl")),
        )
    };
}

/// Small whole numbers, so that sums are exact in any order.
fn floats(count: u32) -> Vec<u8> {
    (0..count).flat_map(|i| ((i.wrapping_mul(0x9e37_79b9) >> 27) as f32).to_le_bytes()).collect()
}

fn launch(grid: [u32; 2], group: [u32; 2], number: u32, buffers: &[u32]) -> Launch {
    let mut launch = Launch::new([grid[0], grid[1], 1], [group[0], group[1], 1]);
    launch.buffers.insert(0, number.to_le_bytes().to_vec());
    launch.buffers.extend((1..).zip(buffers.iter().map(|&count| floats(count))));
    launch
}

pub fn run() -> Result<()> {
    const N: u32 = 1 << 22;
    let device = Device::open()?;
    let mut options = Options::default();
    options.target = device.target();
    for ((name, air, wgsl), launch) in [
        (sources!("elementwise"), launch([N, 1], [256, 1], 2f32.to_bits(), &[N, N])),
        (sources!("reduction"), launch([N / 16, 1], [256, 1], N, &[N, 1024])),
        (sources!("matrix"), launch([256; 2], [16; 2], 256, &[1 << 16; 3])),
        (sources!("sort"), launch([1 << 17, 1], [256, 1], 256, &[1 << 17; 2])),
        (sources!("filter"), launch([768; 2], [16; 2], 768, &[768 * 768; 2])),
    ] {
        let ours = metal2vulkan::translate(air.as_bytes(), &options)?;
        // Both use the same bindings, so one reflection serves.
        let mut theirs = ours.clone();
        theirs.words = wgsl::compile(wgsl)?;
        let mut seconds = [Vec::new(), Vec::new()];
        for _ in 0..TURNS {
            let mut results = [launch.clone(), launch.clone()];
            for (side, shader) in [&ours, &theirs].into_iter().enumerate() {
                let times = device.time(shader, &mut results[side], 1 + RUNS_PER_TURN)?;
                seconds[side].extend(times[1..].iter().min().map(|time| time.as_secs_f64()));
            }
            ensure!(results[0] != launch, "`{name}` wrote nothing");
            ensure!(results[0] == results[1], "the two forms of `{name}` give different results");
        }
        println!("{}", json!({ "name": name, "ours": seconds[0], "theirs": seconds[1] }));
    }
    Ok(())
}
