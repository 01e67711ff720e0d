//! Generated programs: their translations against the reference engine, and that against `lli`.
//!
//! `GENERATED_PROGRAMS` sets how many programs each test runs, and `GENERATED_SEED` which.

mod arithmetic;
mod detours;
mod graphs;
mod integers;
mod machine;
mod oddities;
mod program;
mod statements;
mod types;

use crate::support::{Run, hex, tool, with_quick_compiles};
use fastrand::Rng;
use metal2vulkan::cli::{with_module_checker, with_pointer_rules};
use metal2vulkan::engine::{Launch, Pointer};
use metal2vulkan::{Library, Options, Shader, Target, Validator};
use program::{OUT_SLICES, PARAMETERS, Recipe, SLICE, THREADS, recipes};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A value of `METAL2VULKAN_POINTERS`, and a target.
type Setting = (&'static str, &'static str);

const SETTINGS: [Setting; 7] = [
    ("", "desktop"),
    ("words", "desktop"),
    ("bytes", "desktop"),
    ("no-whole-part", "desktop"),
    ("no-reinterpret", "desktop"),
    ("", "portable"),
    ("", "portable without int64"),
];

/// The buffers of a program, in the order of its parameters. `held` points to `far`.
const BUFFERS: [(&str, u32); 6] = [
    ("out", THREADS * SLICE * OUT_SLICES),
    ("a", THREADS * SLICE),
    ("b", THREADS * SLICE),
    ("c", THREADS * SLICE),
    ("held", 8),
    ("far", THREADS * SLICE),
];
const HELD: u32 = 4;

type Engine<'a> = &'a dyn Fn(&Shader, &mut Launch) -> Result<(), String>;

/// Makes a kernel of a function whose parameters are buffers, and last its position in the grid.
fn kernel(text: &str, name: &str, parameters: &str) -> String {
    let describe = |(index, parameter): (usize, &str)| {
        let access = if parameter.contains("(2)") { "air.read" } else { "air.read_write" };
        let role = match parameter.starts_with("ptr") {
            true => format!(r#"buffer", !"air.location_index", i32 {index}, i32 1, !"{access}"#),
            false => "thread_position_in_grid".into(),
        };
        let name = parameter.split_once('%').unwrap().1;
        format!(r#"!{{i32 {index}, !"air.{role}", !"air.arg_name", !"{name}"}}"#)
    };
    let arguments: Vec<_> = parameters.split(", ").enumerate().map(describe).collect();
    let arguments = arguments.join(",\n  ");
    format!("{text}!air.kernel = !{{!0}}\n!0 = !{{ptr @{name}, !{{}}, !{{{arguments}}}}}\n")
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

fn runner(cases: u64) -> TestRunner {
    TestRunner::new(Config {
        cases: setting("GENERATED_PROGRAMS").unwrap_or(cases) as u32,
        rng_seed: RngSeed::Fixed(setting("GENERATED_SEED").unwrap_or(0)),
        max_shrink_iters: 200,
        failure_persistence: None,
        ..Config::default()
    })
}

impl Recipe {
    fn module(&self, for_gpu: bool) -> String {
        let text = self.write("program", for_gpu) + &statements::declarations();
        kernel(&text, "program", PARAMETERS)
    }

    fn launch(&self) -> Launch {
        let (mut launch, mut dice) =
            (Launch::new([THREADS, 1, 1], [THREADS, 1, 1]), Rng::with_seed(self.theme));
        for (index, (_, bytes)) in (0..).zip(BUFFERS) {
            launch.buffers.insert(index, (0..bytes).map(|_| dice.u8(..)).collect());
        }
        launch.pointers.push(Pointer::new(HELD, 0, HELD + 1, 0));
        launch.threadgroup_memory.insert(5, THREADS * SLICE);
        launch
    }

    /// The launch after the reference engine has run it.
    fn expected(&self, library: &Library<'_>) -> Result<Launch, String> {
        let mut launch = self.launch();
        let warnings = library.interpret("program", &Options::default(), &mut launch);
        match &warnings.map_err(|error| format!("reference engine: {error}"))?[..] {
            [] => Ok(launch),
            [warning, ..] => Err(format!("reference engine: {warning}")),
        }
    }

    /// Runs the program's translation under each setting. Equal translations are validated and run
    /// once.
    fn check(&self, settings: &[Setting], on: &Target, engine: Engine<'_>) -> Result<(), String> {
        let text = self.module(true);
        let library = Library::open(text.as_bytes()).map_err(|error| error.to_string())?;
        let (expected, mut seen) = (self.expected(&library)?, Vec::new());
        for &(rules, target) in settings {
            let mut options = with_module_checker(with_pointer_rules(rules).unwrap());
            options.validator = Validator::Off;
            options.target =
                if target == "desktop" { Target::desktop() } else { Target::portable() };
            options.target.subgroup_size = on.subgroup_size;
            options.target.int64 = !target.ends_with("int64");
            let mut run = || {
                let shader = match library.translate("program", &options) {
                    // A device address has 64 bits.
                    Err(it)
                        if !options.target.int64
                            && it.message().starts_with("device addresses") =>
                    {
                        return Ok(());
                    }
                    result => result.map_err(|error| error.to_string())?,
                };
                if seen.contains(&shader.words) {
                    return Ok(());
                }
                validate(&shader)?;
                let mut launch = self.launch();
                engine(&shader, &mut launch)?;
                seen.push(shader.words);
                compare(&expected, &launch)
            };
            run().map_err(|why| format!("pointers `{rules}`, target {target}: {why}"))?;
        }
        Ok(())
    }

    fn stem(&self) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{:016x}", self.theme))
    }

    /// Writes the program and a job file for it, and says where.
    fn save(&self, for_gpu: bool) -> String {
        let stem = self.stem();
        let buffers = BUFFERS.iter().zip(self.launch().buffers.into_values());
        let buffers = buffers.map(|(it, bytes)| (it.0.into(), hex(&bytes).into()));
        let job = serde_json::json!({
            "version": 1, "grid": [THREADS, 1, 1], "threadgroup": [THREADS, 1, 1],
            "buffers": buffers.collect::<serde_json::Map<_, _>>(),
            "threadgroup_memory": { "given": THREADS * SLICE }, "pointers": { "held+0": "far" },
        });
        std::fs::write(stem.with_extension("ll"), self.module(for_gpu)).unwrap();
        std::fs::write(stem.with_extension("json"), job.to_string()).unwrap();
        format!("metal2vulkan run {0}.ll --job {0}.json --trace all", stem.display())
    }
}

fn validate(shader: &Shader) -> Result<(), String> {
    let mut validator = Command::new(tool("spirv-val"));
    let outcome = validator.words("--target-env vulkan1.3 -").feed(&shader.to_bytes());
    if outcome.status == Some(0) { Ok(()) } else { Err(format!("spirv-val: {outcome}")) }
}

fn compare(expected: &Launch, found: &Launch) -> Result<(), String> {
    for (index, (name, _)) in (0..).zip(BUFFERS).filter(|&(index, _)| index != HELD) {
        let pairs = expected.buffers[&index].iter().zip(&found.buffers[&index]);
        if let Some((offset, (want, got))) = pairs.enumerate().find(|(_, (a, b))| a != b) {
            return Err(format!("byte {offset} of `{name}` is {got:#x}, not {want:#x}"));
        }
    }
    Ok(())
}

/// Fails with the smallest program found that does not pass.
fn check_programs(count: u64, check: impl Fn(&Recipe) -> Result<(), String>) {
    let result =
        runner(count).run(&recipes(), |recipe| check(&recipe).map_err(TestCaseError::fail));
    if let Err(TestError::Fail(why, recipe)) = &result {
        panic!("{why}\n{}", recipe.save(true));
    }
    result.unwrap();
}

#[test]
fn translations_compute_what_the_reference_engine_does_under_every_setting() {
    check_programs(150, |recipe| recipe.check(&SETTINGS, &Target::desktop(), &machine::run));
}

/// Lavapipe takes long to compile a program, so each runs under one of the settings.
#[test]
fn vulkan_computes_what_the_reference_engine_does() {
    with_quick_compiles(|device| {
        let target = device.target();
        let run =
            |shader: &_, launch: &mut _| device.run(shader, launch).map_err(|it| it.to_string());
        check_programs(56, |recipe| {
            // The files stay if the driver crashes.
            recipe.save(true);
            let outcome = recipe.check(&[SETTINGS[(recipe.theme % 7) as usize]], &target, &run);
            for extension in ["ll", "json"] {
                std::fs::remove_file(recipe.stem().with_extension(extension)).unwrap();
            }
            outcome
        });
    });
}

/// A C `main` that runs each thread of each program, and writes the buffers to standard output.
fn host_program(recipes: &[Recipe]) -> String {
    let (mut text, mut main) = (statements::declarations(), String::new());
    for (n, recipe) in recipes.iter().enumerate() {
        text += &recipe.write(&format!("p{n}"), false);
        let mut writes = String::new();
        for ((name, length), bytes) in BUFFERS.iter().zip(recipe.launch().buffers.values()) {
            let bytes: String = bytes.iter().map(|byte| format!("\\{byte:02X}")).collect();
            text += &format!("@{name}{n} = global [{length} x i8] c\"{bytes}\", align 64\n");
            writes += &format!("  call i64 @write(i32 1, ptr @{name}{n}, i64 {length})\n");
        }
        text +=
            &format!("@given{n} = global [{} x i8] zeroinitializer, align 64\n", THREADS * SLICE);
        let pointer = |(name, space)| {
            format!(
                "ptr addrspace({space}) addrspacecast (ptr @{name}{n} to ptr addrspace({space}))"
            )
        };
        let buffers = [("out", 1), ("a", 1), ("b", 1), ("c", 2), ("held", 2), ("given", 3)];
        main += &format!("  store ptr @far{n}, ptr @held{n}\n");
        for id in 0..THREADS {
            main += &format!("  call void @p{n}({}, i32 {id})\n", buffers.map(pointer).join(", "));
        }
        main += &writes;
    }
    format!(
        "{text}declare i64 @write(i32, ptr, i64)\ndefine i32 @main() {{\n{main}  ret i32 0\n}}\n"
    )
}

#[test]
fn the_reference_engine_computes_what_lli_does() {
    let mut runner = runner(120);
    let recipes: Vec<_> = (0..runner.config().cases)
        .map(|_| recipes().new_tree(&mut runner).unwrap().current())
        .collect();
    for batch in recipes.chunks(40) {
        let output = Command::new(tool("lli")).arg("-O0").feed(host_program(batch).as_bytes());
        assert_eq!(output.status, Some(0), "{}", output.stderr);
        let mut written = &output.stdout[..];
        for recipe in batch {
            let mut found = recipe.launch();
            for bytes in found.buffers.values_mut() {
                *bytes = written.split_off(..bytes.len()).unwrap().to_vec();
            }
            let text = recipe.module(false);
            let expected = recipe.expected(&Library::open(text.as_bytes()).unwrap());
            if let Err(why) = expected.and_then(|expected| compare(&expected, &found)) {
                panic!("{why}\n{}", recipe.save(false));
            }
        }
    }
}
