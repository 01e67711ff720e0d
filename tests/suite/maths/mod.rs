//! Sweeps the maths library and the numeric types on lavapipe, against libm in `f64` and 128-bit
//! integers.
//!
//! `SWEEP_SAMPLES` sets the operands tried for each function; from 65536 on, they include every
//! 16-bit float. With `--nocapture`, the float sweeps print their worst errors.

mod floats;
mod formats;
mod integers;

use crate::support::{options, with_device};
use metal2vulkan::Target;
use metal2vulkan::engine::{Device, Launch};
use std::collections::BTreeSet;
use std::fmt::Write;

/// The bits of one lane of each operand, or of each result.
type Bits = [u64; 4];

/// Judges results, given their operands. Gives their error in ulp, or what was expected.
type Check = Box<dyn Fn(Bits, Bits) -> Result<f64, String>>;

/// One operation, and the operands to try it on.
struct Case {
    /// The scalar types of `%a`, `%b`, `%c` and `%d`, and of `%w`, `%x`, `%y` and `%z`.
    operands: Vec<String>,
    results: Vec<String>,
    /// How many samples a thread takes, as vectors if more than one.
    lanes: usize,
    /// Instructions that compute the results from the operands.
    code: String,
    samples: Vec<Bits>,
    check: Check,
}

impl Case {
    /// In `code`, `$0` to `$3` are the operands' types and `$w` and `$x` the results'. After a dot,
    /// they are spelled as in the name of an intrinsic.
    fn new(
        (operands, results, lanes): (&[&str], &[&str], usize),
        code: &str,
        mut sample: impl FnMut(usize, &mut fastrand::Rng) -> Bits,
        check: impl Fn(Bits, Bits) -> Result<f64, String> + 'static,
    ) -> Self {
        let mut code = code.to_owned();
        for (key, ty) in "0123".chars().zip(operands).chain("wx".chars().zip(results)) {
            code = code.replace(&format!(".${key}"), &format!(".{}", mangled(ty, lanes)));
            code = code.replace(&format!("${key}"), &shaped(ty, lanes));
        }
        let mut rng = fastrand::Rng::with_seed(1);
        let samples = (0..samples().next_multiple_of(lanes)).map(|i| sample(i, &mut rng)).collect();
        let [operands, results] =
            [operands, results].map(|types| types.iter().map(|ty| ty.to_string()).collect());
        Self { operands, results, lanes, code, samples, check: Box::new(check) }
    }
}

fn samples() -> usize {
    std::env::var("SWEEP_SAMPLES").map_or(2048, |count| count.parse().expect("a count"))
}

fn width(ty: &str) -> u32 {
    match ty {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        _ => ty[1..].parse().expect("an integer type"),
    }
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn shaped(ty: &str, lanes: usize) -> String {
    if lanes == 1 { ty.into() } else { format!("<{lanes} x {ty}>") }
}

fn mangled(ty: &str, lanes: usize) -> String {
    let kind = match ty {
        "bfloat" => "bf",
        _ if ty.starts_with('i') => "i",
        _ => "f",
    };
    let vector = if lanes == 1 { String::new() } else { format!("v{lanes}") };
    format!("{vector}{kind}{}", width(ty))
}

/// The first operands as a call's arguments.
fn arguments(count: usize) -> String {
    ["$0 %a", "$1 %b", "$2 %c", "$3 %d"][..count].join(", ")
}

fn expect_bits(found: u64, expected: u64) -> Result<f64, String> {
    if found == expected { Ok(0.0) } else { Err(format!("{expected:#x}")) }
}

/// A function that runs a case on the slots at `%at`: for each operand or result, a 64-bit word a
/// lane.
fn function(index: usize, case: &Case) -> String {
    let mut text = format!("define void @case{index}(ptr addrspace(1) %at) {{\n");
    let types = |ty: &str| {
        let word = if width(ty) > 32 { "i64" } else { "i32" };
        [ty, &format!("i{}", width(ty)), word].map(|ty| shaped(ty, case.lanes))
    };
    let slot = |name: char, slot: usize| {
        format!("%{name}.at = getelementptr i64, ptr addrspace(1) %at, i32 {}", slot * case.lanes)
    };
    for (index, (name, ty)) in "abcd".chars().zip(&case.operands).enumerate() {
        let [ty, int, word] = types(ty);
        let resize = if int == word { "bitcast" } else { "trunc" };
        let address = slot(name, index);
        writeln!(
            text,
            "{address}
             %{name}.word = load {word}, ptr addrspace(1) %{name}.at, align 8
             %{name}.int = {resize} {word} %{name}.word to {int}
             %{name} = bitcast {int} %{name}.int to {ty}"
        )
        .unwrap();
    }
    writeln!(text, "{}", case.code).unwrap();
    for (index, (name, ty)) in "wxyz".chars().zip(&case.results).enumerate() {
        let [ty, int, word] = types(ty);
        let resize = if int == word { "bitcast" } else { "zext" };
        let address = slot(name, index);
        writeln!(
            text,
            "{address}
             %{name}.int = bitcast {ty} %{name} to {int}
             %{name}.word = {resize} {int} %{name}.int to {word}
             store {word} %{name}.word, ptr addrspace(1) %{name}.at, align 8"
        )
        .unwrap();
    }
    text + "ret void\n}\n"
}

/// Declares the function that a line calls.
fn declaration(line: &str) -> Option<String> {
    let call = line.split_once("call ")?.1.trim_start_matches("fast ");
    let (head, arguments) = call.strip_suffix(')')?.split_once('(')?;
    let types: Option<Vec<_>> =
        arguments.split(", ").map(|argument| Some(argument.rsplit_once(' ')?.0)).collect();
    Some(format!("declare {head}({})\n", types?.join(", ")))
}

/// A kernel in which each thread runs every case, all of the same number of lanes.
fn kernel(cases: &[Case]) -> String {
    let mut text = String::from("target triple = \"air64-apple-macosx14.0.0\"\n");
    let lines = cases.iter().flat_map(|case| case.code.lines());
    text.extend(lines.filter_map(declaration).collect::<BTreeSet<_>>());
    text.extend(cases.iter().enumerate().map(|(index, case)| function(index, case)));
    let slots = format!("[{} x [{} x i64]]", cases.len(), 4 * cases[0].lanes);
    text += "define void @sweep(ptr addrspace(1) %data, i32 %thread) {\n";
    for index in 0..cases.len() {
        writeln!(
            text,
            "%at{index} = getelementptr {slots}, ptr addrspace(1) %data, i32 %thread, i32 {index}
             call void @case{index}(ptr addrspace(1) %at{index})"
        )
        .unwrap();
    }
    text + r#"ret void
        }
        !air.kernel = !{!0}
        !0 = !{ptr @sweep, !{}, !{!1, !2}}
        !1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
        !2 = !{i32 1, !"air.thread_position_in_grid"}"#
}

/// Runs the cases in one kernel, and gives each one's results.
fn run(device: &Device, target: &Target, cases: &[Case]) -> Vec<Vec<Bits>> {
    let (lanes, count) = (cases[0].lanes, cases[0].samples.len());
    let mut options = options(device);
    options.target = target.clone();
    let text = kernel(cases);
    let shader = metal2vulkan::translate(text.as_bytes(), &options);
    let shader = shader.unwrap_or_else(|error| panic!("{error}, in\n{text}"));
    let place = |case: usize, sample: usize, slot: usize, ty: &str| {
        let bytes = if width(ty) > 32 { 8 } else { 4 };
        let slot = (sample / lanes * cases.len() + case) * 4 + slot;
        let start = slot * lanes * 8 + sample % lanes * bytes;
        start..start + bytes
    };
    let mut data = vec![0; count * cases.len() * 32];
    for (index, case) in cases.iter().enumerate() {
        for (sample, bits) in case.samples.iter().enumerate() {
            for (slot, ty) in case.operands.iter().enumerate() {
                let place = place(index, sample, slot, ty);
                data[place.clone()].copy_from_slice(&bits[slot].to_le_bytes()[..place.len()]);
            }
        }
    }
    let mut launch = Launch::new([(count / lanes) as u32, 1, 1], [64, 1, 1]);
    launch.buffers.insert(0, data);
    device.run(&shader, &mut launch).unwrap();
    let data = &launch.buffers[&0];
    let read = |case: usize, sample| {
        std::array::from_fn(|slot| {
            let place = cases[case].results.get(slot).map(|ty| place(case, sample, slot, ty));
            data[place.unwrap_or(0..0)].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
        })
    };
    (0..cases.len()).map(|case| (0..count).map(|sample| read(case, sample)).collect()).collect()
}

#[derive(Clone, Copy)]
enum On {
    Device,
    Desktop,
    Portable,
}

/// Runs and checks the cases, and reports every one that fails.
fn sweep(on: On, cases: impl Fn() -> Vec<Case>) {
    with_device(|device| {
        let mut target = match on {
            On::Device => options(device).target,
            On::Desktop => Target::desktop(),
            On::Portable => Target::portable(),
        };
        target.subgroup_size = options(device).target.subgroup_size;
        let mut cases = cases();
        cases.sort_by_key(|case| case.lanes);
        let together = ((1 << 21) / samples()).clamp(1, 24);
        let groups = cases.chunk_by(|a, b| a.lanes == b.lanes);
        let mut failures = String::new();
        for cases in groups.flat_map(|group| group.chunks(together)) {
            for (case, results) in cases.iter().zip(run(device, &target, cases)) {
                failures.extend(judge(case, &results).err());
            }
        }
        assert!(failures.is_empty(), "{failures}");
    });
}

fn judge(case: &Case, results: &[Bits]) -> Result<(), String> {
    let (mut worst, mut wrong) = (0f64, Vec::new());
    for (&operands, &found) in case.samples.iter().zip(results) {
        match (case.check)(operands, found) {
            Ok(error) => worst = worst.max(error),
            Err(expected) => {
                let (operands, found) =
                    (&operands[..case.operands.len()], &found[..case.results.len()]);
                wrong.push(format!("    {operands:x?} gave {found:x?}, not {expected}\n"));
            }
        }
    }
    let name = case.code.lines().find(|line| line.contains("call")).unwrap_or(&case.code).trim();
    if worst > 0.0 {
        println!("{worst:10.2} ulp  {name}");
    }
    match wrong.len() {
        0 => Ok(()),
        count => Err(format!("{name}: {count} wrong\n{}", wrong[..count.min(3)].concat())),
    }
}
