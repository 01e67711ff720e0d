//! Threads and SIMD-groups, against arithmetic done here, in every lowering that lavapipe can run.

mod flow;
mod loads;
mod matrices;
mod operations;
mod tensors;
mod threads;

use crate::support::*;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

/// Where a kernel runs.
#[derive(Clone, Copy, Debug)]
struct Setting {
    /// Lavapipe's subgroup size.
    lanes: u32,
    /// The lanes of a SIMD-group.
    width: usize,
    /// Further arguments of `run`.
    words: &'static str,
}

const NARROWER: Setting = Setting { lanes: 4, width: 32, words: "" };
const NATIVE: Setting = Setting { lanes: 8, width: 8, words: "" };
const WIDER: Setting = Setting { lanes: 16, width: 8, words: "" };
const REFERENCE: Setting = Setting { words: "--engine reference", ..NARROWER };
/// The module that users get by default, on the device that it is meant for.
const DEFAULT: Setting = Setting { lanes: 32, width: 32, words: "--target desktop" };
/// The wider lowering, with two whole SIMD-groups in a subgroup.
const DOUBLE: Setting = Setting { lanes: 64, ..DEFAULT };

/// The settings for this run of the tests: see [`is_wide_run`].
fn settings(usual: &[Setting]) -> Vec<Setting> {
    if is_wide_run() { vec![DEFAULT, DOUBLE] } else { usual.into() }
}

/// Settings in which a SIMD-group has Metal's 32 lanes.
fn full_width() -> Vec<Setting> {
    let narrower = |lanes| Setting { lanes, ..NARROWER };
    settings(&[narrower(4), narrower(8), narrower(16), REFERENCE])
}

fn each_lowering() -> Vec<Setting> {
    settings(&[NARROWER, NATIVE, WIDER, REFERENCE])
}

fn every_setting() -> Vec<Setting> {
    settings(&[full_width(), vec![NATIVE, WIDER]].concat())
}

/// The text of a kernel with the buffers `%in` and `%out`.
#[derive(Default)]
struct Kernel {
    /// Each built-in argument's type and attribute, which is its name too.
    built_ins: Vec<(&'static str, &'static str)>,
    declarations: BTreeSet<String>,
    code: String,
    names: usize,
    max_threads: Option<usize>,
}

impl Kernel {
    fn built_in(&mut self, ty: &'static str, attribute: &'static str) -> String {
        self.built_ins.push((ty, attribute));
        format!("%{attribute}")
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.code, "  {}", line.as_ref()).unwrap();
    }

    /// Adds an instruction, and gives the name of its result.
    fn value(&mut self, instruction: impl AsRef<str>) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {}", instruction.as_ref()));
        name
    }

    fn call(&mut self, result: &str, name: &str, args: &[(&str, &str)]) -> String {
        let types: Vec<_> = args.iter().map(|arg| arg.0).collect();
        self.declarations.insert(format!("declare {result} @air.{name}({})", types.join(", ")));
        let args: Vec<_> = args.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        let call = format!("call {result} @air.{name}({})", args.join(", "));
        if result != "void" {
            return self.value(call);
        }
        self.line(call);
        String::new()
    }

    /// The address of `index` elements of this many bytes, and `offset` more, into a buffer.
    fn address(&mut self, buffer: &str, bytes: usize, index: &str, offset: usize) -> String {
        let step = format!("getelementptr [{bytes} x i8], ptr addrspace(1)");
        let start = self.value(format!("{step} {buffer}, i32 {offset}"));
        format!("ptr addrspace(1) {}", self.value(format!("{step} {start}, i32 {index}")))
    }

    fn text(&self) -> String {
        let mut params = String::from("ptr addrspace(1) %in, ptr addrspace(1) %out");
        let mut nodes = Vec::from([0, 1].map(|slot| {
            format!(r#"i32 {slot}, !"air.buffer", !"air.location_index", i32 {slot}, i32 1"#)
        }));
        for (ty, attribute) in &self.built_ins {
            write!(params, ", {ty} %{attribute}").unwrap();
            nodes.push(format!(r#"i32 {}, !"air.{attribute}""#, nodes.len()));
        }
        let mut text = format!("define void @k({params}) {{\n{}  ret void\n}}\n", self.code);
        text.extend(self.declarations.iter().map(|line| format!("{line}\n")));
        let arguments: Vec<_> = (1..=nodes.len()).map(|number| format!("!{number}")).collect();
        writeln!(text, "!air.kernel = !{{!0}}").unwrap();
        let limit = self
            .max_threads
            .map(|most| format!(r#", !{{!"air.max_work_group_size", i32 {most}}}"#));
        let (arguments, limit) = (arguments.join(", "), limit.unwrap_or_default());
        writeln!(text, "!0 = !{{ptr @k, !{{}}, !{{{arguments}}}{limit}}}").unwrap();
        text.extend((1..).zip(nodes).map(|(number, node)| format!("!{number} = !{{{node}}}\n")));
        text
    }

    /// Runs with `shape` as the launch's arguments, and gives the bytes of `%out`.
    fn run(&self, setting: Setting, shape: &str, input: &[u8], output_bytes: usize) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("k.ll"), self.text()).unwrap();
        fs::write(folder.path().join("in.bin"), input).unwrap();
        let Setting { lanes, width, words } = setting;
        let buffers = format!("--buffer 0=in.bin --buffer 1=zeros:{output_bytes} --save 1=out.bin");
        let mut command = command();
        use_lavapipe(&mut command, lanes).current_dir(folder.path());
        // Compiling takes lavapipe far longer than running these kernels does.
        command.env("GALLIVM_PERF", "nopt");
        command.words(&format!("run k.ll {shape} {buffers} --simd-width {width} {words}"));
        let outcome = command.run();
        assert_eq!(outcome.status, Some(0), "{setting:?}: {outcome}");
        fs::read(folder.path().join("out.bin")).unwrap()
    }
}

/// A scalar type, whose test values are whole numbers that it holds exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Half,
    BFloat,
    Float,
}

impl Scalar {
    fn bytes(self) -> usize {
        match self {
            Self::Signed(bits) | Self::Unsigned(bits) => bits / 8,
            Self::Half | Self::BFloat => 2,
            Self::Float => 4,
        }
    }

    /// The type in LLVM's text, and in an intrinsic's name.
    fn names(self) -> (String, String) {
        match self {
            Self::Signed(bits) | Self::Unsigned(bits) => (format!("i{bits}"), format!("i{bits}")),
            Self::Half => ("half".into(), "f16".into()),
            Self::BFloat => ("bfloat".into(), "bf16".into()),
            Self::Float => ("float".into(), "f32".into()),
        }
    }

    fn encode(self, value: i64) -> Vec<u8> {
        let bits = match self {
            Self::Signed(_) | Self::Unsigned(_) => value as u64,
            Self::Half => half::f16::from_f32(value as f32).to_bits().into(),
            Self::BFloat => half::bf16::from_f32(value as f32).to_bits().into(),
            Self::Float => (value as f32).to_bits().into(),
        };
        bits.to_le_bytes()[..self.bytes()].to_vec()
    }
}
