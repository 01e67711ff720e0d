//! Runs one block of a Llama-style transformer on Vulkan, from the kernels that MLX ships compiled
//! for Metal, and compares it with plain loops on the CPU.
//!
//! ```sh
//! cargo run --example transformer -- .cache/corpus/mlx-0.32/mlx.metallib
//! ```

pub(crate) mod cpu;
mod mlx;

use cpu::{Quantised, widen};
use metal2vulkan::Result;
use metal2vulkan::engine::Device;
use mlx::Mlx;
use std::error::Error;

const TOKENS: usize = 37;
/// The width of one head.
const HEAD: usize = 64;
const HEADS: usize = 4;
/// The heads of keys and of values. Neighbouring query heads share one.
const KEY_HEADS: usize = 2;
const WIDTH: usize = HEADS * HEAD;
/// The width inside the feed-forward network.
const HIDDEN: usize = 352;
const EPSILON: f32 = 1e-5;
const ROPE_BASE: f32 = 10_000.0;

/// How far an output may lie from the CPU's. Outputs are of the order of 1.
pub const TOLERANCE: f64 = 1e-4;

struct Block {
    attention_gains: Vec<f32>,
    query: Quantised,
    key: Quantised,
    value: Quantised,
    output: Quantised,
    feed_forward_gains: Vec<f32>,
    gate: Quantised,
    up: Quantised,
    down: Quantised,
}

impl Block {
    /// Weights that keep each layer's outputs about as large as its inputs.
    fn random(rng: &mut fastrand::Rng) -> Self {
        let [attention_gains, feed_forward_gains] =
            [(); 2].map(|()| (0..WIDTH).map(|_| 0.5 + rng.f32()).collect());
        let mut matrix = |rows: usize, width: usize| {
            Quantised::new(&noise(rng, rows * width, (3.0 / width as f32).sqrt()))
        };
        Self {
            attention_gains,
            query: matrix(WIDTH, WIDTH),
            key: matrix(KEY_HEADS * HEAD, WIDTH),
            value: matrix(KEY_HEADS * HEAD, WIDTH),
            output: matrix(WIDTH, WIDTH),
            feed_forward_gains,
            gate: matrix(HIDDEN, WIDTH),
            up: matrix(HIDDEN, WIDTH),
            down: matrix(WIDTH, HIDDEN),
        }
    }

    fn on_vulkan(&self, mlx: &mut Mlx<'_>, x: &[f32]) -> Result<Vec<f32>> {
        let normed = mlx.rms_norm(x, &self.attention_gains)?;
        let q = mlx.project(&normed, &self.query, WIDTH)?;
        let k = mlx.project(&normed, &self.key, WIDTH)?;
        let v = mlx.project(&normed, &self.value, WIDTH)?;
        let (q, k) = (mlx.rotate(&q, HEADS)?, mlx.rotate(&k, KEY_HEADS)?);
        let attended = mlx.attend([&q, &k, &v], HEADS)?;
        let change = mlx.project(&attended, &self.output, WIDTH)?;
        let x = mlx.add(x, &change)?;

        let normed = mlx.rms_norm(&x, &self.feed_forward_gains)?;
        let gate = mlx.project(&normed, &self.gate, WIDTH)?;
        let up = mlx.project(&normed, &self.up, WIDTH)?;
        let sigmoid = mlx.sigmoid(&gate)?;
        let gate = mlx.multiply(&gate, &sigmoid)?;
        let hidden = mlx.multiply(&gate, &up)?;
        let change = mlx.project(&hidden, &self.down, HIDDEN)?;
        mlx.add(&x, &change)
    }

    fn on_cpu(&self, x: &[f64]) -> Vec<f64> {
        let add = |a: &[f64], b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a + b).collect::<Vec<_>>();
        let normed = cpu::rms_norm(x, &widen(&self.attention_gains), EPSILON.into());
        let [q, k, v] = [&self.query, &self.key, &self.value]
            .map(|it| cpu::project(&normed, &it.weights(), WIDTH));
        let attend = |head: usize| {
            let of = |x: &[f64], heads: usize| -> Vec<f64> {
                x.chunks(HEAD)
                    .skip(head * heads / HEADS)
                    .step_by(heads)
                    .flatten()
                    .copied()
                    .collect()
            };
            let [q, k] =
                [of(&q, HEADS), of(&k, KEY_HEADS)].map(|x| cpu::rotate(&x, HEAD, ROPE_BASE.into()));
            cpu::attend([&q, &k, &of(&v, KEY_HEADS)], HEAD, true)
        };
        let heads: Vec<_> = (0..HEADS).map(attend).collect();
        let rows =
            (0..TOKENS).flat_map(|token| heads.iter().map(move |it| &it[token * HEAD..][..HEAD]));
        let attended: Vec<f64> = rows.flatten().copied().collect();
        let x = add(x, cpu::project(&attended, &self.output.weights(), WIDTH));

        let normed = cpu::rms_norm(&x, &widen(&self.feed_forward_gains), EPSILON.into());
        let [gate, up] =
            [&self.gate, &self.up].map(|it| cpu::project(&normed, &it.weights(), WIDTH));
        let hidden: Vec<f64> =
            gate.iter().zip(up).map(|(x, up)| x / (1.0 + (-x).exp()) * up).collect();
        add(&x, cpu::project(&hidden, &self.down.weights(), HIDDEN))
    }
}

/// Numbers from `-size` to `size`.
pub fn noise(rng: &mut fastrand::Rng, count: usize, size: f32) -> Vec<f32> {
    (0..count).map(|_| (2.0 * rng.f32() - 1.0) * size).collect()
}

/// Runs the block both ways, and gives the greatest difference between the outputs.
pub fn compare(metallib: &[u8], device: &Device) -> Result<f64> {
    let mut rng = fastrand::Rng::with_seed(1);
    let (block, x) = (Block::random(&mut rng), noise(&mut rng, TOKENS * WIDTH, 1.0));
    let found = block.on_vulkan(&mut Mlx::new(metallib, device)?, &x)?;
    let differences =
        widen(&found).into_iter().zip(block.on_cpu(&widen(&x))).map(|(a, b)| (a - b).abs());
    // In this order a NaN is the greatest.
    Ok(differences.max_by(f64::total_cmp).unwrap_or(f64::NAN))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: transformer MLX.metallib")?;
    let metallib = std::fs::read(&path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let difference = compare(&metallib, &Device::open()?)?;
    println!("{TOKENS} tokens of {WIDTH}: Vulkan and the CPU differ by at most {difference:.1e}");
    if difference <= TOLERANCE { Ok(()) } else { Err("that is too much".into()) }
}
