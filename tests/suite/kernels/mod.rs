//! Runs kernels of the corpus with the `run` command, on the reference engine and on lavapipe, and
//! compares what they write with results that the test computes.

mod cpu;
mod general;
mod learning;
mod tensors;

use crate::support::{
    ALL_LANES, LANES, Run, WIDE_LANES, bytes, command, corpus, is_wide_run, use_lavapipe, values,
};
use fastrand::Rng;
use half::f16;
use std::collections::BTreeMap;
use std::fmt::{Debug, Write};
use std::fs;
use zerocopy::{FromBytes, Immutable, IntoBytes};

const MLX: &str = "mlx-0.32/mlx.metallib";
const OLD_MLX: &str = "mlx-0.0.11/mlx.metallib";
const GPT4ALL: &str = "gpt4all/default.metallib";

/// Fills an output before the kernel runs, and follows it, where the kernel must leave it.
const GUARD: [u8; 64] = [0xa5; 64];

/// Describes the first wrong element of a buffer.
type Judge = Box<dyn Fn(&[u8]) -> Option<String>>;

/// A launch, with its buffers under their names in Metal, and what it must write.
struct Kernel {
    library: String,
    arguments: String,
    buffers: BTreeMap<String, Vec<u8>>,
    outputs: Vec<(String, Judge)>,
}

fn commas(sides: &[usize]) -> String {
    sides.iter().map(usize::to_string).collect::<Vec<_>>().join(",")
}

impl Kernel {
    fn new(library: &str, entry: &str) -> Self {
        let arguments = format!("--entry {entry}");
        Self { library: library.into(), arguments, buffers: BTreeMap::new(), outputs: vec![] }
    }

    fn with(mut self, arguments: String) -> Self {
        write!(self.arguments, " {arguments}").unwrap();
        self
    }

    fn grid(self, threads: &[usize], threadgroup: &[usize]) -> Self {
        self.with(format!("--grid {} --threadgroup {}", commas(threads), commas(threadgroup)))
    }

    fn groups(self, groups: &[usize], threadgroup: &[usize]) -> Self {
        self.with(format!("--groups {} --threadgroup {}", commas(groups), commas(threadgroup)))
    }

    fn threadgroup_memory(self, bytes: usize) -> Self {
        self.with(format!("--threadgroup-memory 0={bytes}"))
    }

    fn constants(self, constants: &[(&str, usize)]) -> Self {
        self.with(
            constants.iter().map(|(name, value)| format!(" --constant {name}={value}")).collect(),
        )
    }

    fn input<T: IntoBytes + Immutable>(mut self, name: &str, values: &[T]) -> Self {
        self.buffers.insert(name.into(), bytes(values));
        self
    }

    /// Buffers of one 32-bit integer each.
    fn ints(self, values: &[(&str, usize)]) -> Self {
        values.iter().fold(self, |kernel, &(name, value)| kernel.input(name, &[value as u32]))
    }

    /// Buffers of one 64-bit integer each.
    fn longs(self, values: &[(&str, usize)]) -> Self {
        values.iter().fold(self, |kernel, &(name, value)| kernel.input(name, &[value as u64]))
    }

    /// Points a member of an argument buffer at a buffer of its own.
    fn pointer<T: IntoBytes + Immutable>(self, member: &str, values: &[T]) -> Self {
        let name = format!("pointee{}", self.buffers.len());
        self.input(&name, values).with(format!("--pointer {member}={name}"))
    }

    fn gives<T: FromBytes + Clone + Debug + PartialEq + 'static>(
        self,
        name: &str,
        expected: &[T],
    ) -> Self {
        self.output(name, expected.to_vec(), |found: &T, expected| found == expected)
    }

    /// `tolerance` is a share of each element's magnitude plus the mean magnitude.
    fn gives_near<T: FromBytes + Copy + Debug + Into<f64>>(
        self,
        name: &str,
        expected: &[f64],
        tolerance: f64,
    ) -> Self {
        let mean = expected.iter().map(|x| x.abs()).sum::<f64>() / expected.len() as f64;
        self.output(name, expected.to_vec(), move |&found: &T, expected| {
            (found.into() - expected).abs() <= tolerance * (expected.abs() + mean)
        })
    }

    fn output<T: FromBytes + Debug, E: Debug + 'static>(
        mut self,
        name: &str,
        expected: Vec<E>,
        is_right: impl Fn(&T, &E) -> bool + 'static,
    ) -> Self {
        let length = expected.len() * size_of::<T>();
        self.buffers.entry(name.into()).or_insert_with(|| vec![GUARD[0]; length]).extend(GUARD);
        let judge = move |bytes: &[u8]| {
            let Some(bytes) = bytes.strip_suffix(&GUARD).filter(|bytes| bytes.len() == length)
            else {
                return Some("was written past its end".into());
            };
            let mut pairs = values::<T>(bytes).into_iter().zip(&expected).enumerate();
            let (index, (found, expected)) = pairs.find(|(_, (a, b))| !is_right(a, b))?;
            Some(format!("has {found:?} at {index}, not {expected:?}"))
        };
        self.outputs.push((name.into(), Box::new(judge)));
        self
    }

    fn check(self) {
        if is_wide_run() {
            return self.run("--target desktop", WIDE_LANES[0]);
        }
        self.run("--engine reference", LANES);
        self.run("--target device", LANES);
        self.run("--target portable", LANES);
    }

    fn check_at_each_width(self) {
        if is_wide_run() {
            return WIDE_LANES.into_iter().for_each(|lanes| self.run("--target desktop", lanes));
        }
        self.run("--engine reference", LANES);
        ALL_LANES.into_iter().for_each(|lanes| self.run("--target device", lanes));
    }

    /// For a kernel of matrix products. Lavapipe takes longer to compile one at each wider width,
    /// and `simd::matrices` has the products at all of them.
    fn check_at_the_least_width(self) {
        if is_wide_run() {
            return self.check_at_each_width();
        }
        self.run("--engine reference", LANES);
        self.run("--target device", ALL_LANES[0]);
    }

    /// For a kernel so large that lavapipe takes long over each width, and its code for 64 lanes
    /// overflows a stack of 8 MiB.
    fn check_at_one_width(self) {
        if is_wide_run() {
            return self.check();
        }
        self.check_at_the_least_width();
    }

    /// Anything that the validation layer says fails the command.
    fn run(&self, setting: &str, lanes: u32) {
        let (folder, mut command) = (tempfile::tempdir().unwrap(), command());
        let file = |name: &str| format!("{name}={}", folder.path().join(name).display());
        command.arg("run").arg(corpus(&self.library)).words(&self.arguments).words(setting);
        for (name, bytes) in &self.buffers {
            fs::write(folder.path().join(name), bytes).unwrap();
            command.args(["--buffer", &file(name)]);
        }
        for (name, _) in &self.outputs {
            command.args(["--save", &file(name)]);
        }
        if is_wide_run() {
            // LLVM takes minutes to optimise the larger kernels for vectors this wide.
            command.env("GALLIVM_PERF", "nopt");
        }
        let outcome = use_lavapipe(&mut command, lanes).run();
        assert_eq!(outcome.status, Some(0), "{setting}, {lanes} lanes: {outcome}");
        for (name, judge) in &self.outputs {
            if let Some(fault) = judge(&fs::read(folder.path().join(name)).unwrap()) {
                panic!("{setting}, {lanes} lanes: `{name}` {fault}\n{}", outcome.stderr);
            }
        }
    }
}

fn random<T>(seed: u64, count: usize, value: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| value(&mut rng)).collect()
}

/// Numbers from `-size` to `size`.
fn noise(seed: u64, count: usize, size: f32) -> Vec<f32> {
    random(seed, count, |rng| (2.0 * rng.f32() - 1.0) * size)
}

fn halves(values: &[f32]) -> Vec<f16> {
    values.iter().map(|&value| f16::from_f32(value)).collect()
}

/// Random blocks of ggml's Q4_0, and their weights. A block is a `half` scale and 16 bytes, whose
/// low halves are the first 16 weights' codes. A weight is `scale * (code - 8)`.
fn q4_0(count: usize) -> (Vec<u8>, Vec<f64>) {
    let (mut blocks, mut weights) = (vec![], vec![]);
    let codes = random(7, 16 * count, |rng| rng.u8(..));
    for (scale, codes) in halves(&noise(8, count, 1.0)).into_iter().zip(codes.chunks(16)) {
        blocks.extend(scale.to_le_bytes().iter().chain(codes));
        for shift in [0, 4] {
            weights.extend(
                codes.iter().map(|byte| scale.to_f64() * (f64::from(byte >> shift & 15) - 8.0)),
            );
        }
    }
    (blocks, weights)
}
