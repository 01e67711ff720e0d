//! The executing census: real kernels on both engines, and what a mismatch leaves behind.

mod geometry;
mod variations;

use crate::support::*;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

fn records(outcome: &Outcome) -> Vec<Value> {
    outcome.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn all_pass(census: &mut Command, count: usize) -> Outcome {
    let outcome = census.words("--jobs 1 --timeout 600 --json -").run();
    let records = records(&outcome);
    assert_eq!((outcome.status, records.len()), (Some(0), count), "{outcome}");
    records.iter().for_each(|record| assert_eq!(record["status"], "pass", "{record}"));
    outcome
}

/// Every kernel of a sample must execute and match, with most of its blocks reached.
fn all_match(census: &mut Command, options: &str, sources: &[&str], sample: usize) {
    census.words("census --check execute --stage kernel").words(options);
    census.args(["--sample", &sample.to_string()]).args(sources.iter().map(|name| corpus(name)));
    let outcome = all_pass(census.env("GALLIVM_PERF", "nopt"), sample * sources.len());
    let records = records(&outcome);
    let reached = records.iter().filter(|record| record["launch_coverage"].as_f64() >= Some(0.6));
    assert!(2 * reached.count() > records.len(), "{outcome}");
}

/// No kernel of a sample may fail on the wide lavapipe, and few may be left without a launch.
fn none_differs_with_the_default_target(lanes: u32, binding: &str, sample: usize) {
    let sources = ["gpt4all", "metal-graph", "metalcore", "ministark", "mlx-0.0.11", "msplat"];
    let mut census = command();
    use_lavapipe(&mut census, lanes).env("GALLIVM_PERF", "nopt");
    census.words("census --check execute --stage kernel --target desktop --timeout 600 --json -");
    census.args(["--binding", binding, "--sample", &sample.to_string()]);
    let outcome = census.args(sources.map(corpus)).run();
    let count = |status| records(&outcome).iter().filter(|it| it["status"] == status).count();
    let (all, passed) = (sample * sources.len(), count("pass"));
    assert_eq!((outcome.status, passed + count("inconclusive")), (Some(0), all), "{outcome}");
    assert!(5 * passed >= 4 * all, "{outcome}");
}

#[test]
fn a_sample_of_kernels_matches() {
    if is_wide_run() {
        let [usual, widest] = WIDE_LANES;
        none_differs_with_the_default_target(usual, "descriptors", 4);
        none_differs_with_the_default_target(usual, "table", 3);
        return none_differs_with_the_default_target(widest, "descriptors", 2);
    }
    let sources = ["metal-graph", "metalcore", "mlx-0.0.11", "msplat"];
    all_match(&mut command(), "", &sources, 2);
    all_match(&mut command(), "--binding table", &sources, 2);
}

#[test]
fn corpus_kernels_match_without_narrow_types_on_four_lanes() {
    all_match(use_lavapipe(&mut command(), 4), "--target portable", &["mlx-0.0.11"], 5);
}

#[test]
fn corpus_kernels_match_as_raw_bytes() {
    all_match(command().env("METAL2VULKAN_POINTERS", "bytes"), "", &["gpt4all", "ministark"], 2);
}

/// A folder for reproductions.
struct Kept(tempfile::TempDir);

impl Kept {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, words: &str) -> Command {
        let mut command = command();
        command.env("METAL2VULKAN_REPRO_DIR", self.0.path()).words(words);
        command
    }

    fn folders(&self) -> Vec<PathBuf> {
        self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    fn only(&self) -> PathBuf {
        let [only] = self.folders().try_into().unwrap();
        only
    }

    fn job(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.only().join("job.json")).unwrap()).unwrap()
    }

    fn replay(&self) -> Command {
        let program = Path::new(env!("CARGO_BIN_EXE_metal2vulkan"));
        let path = [program, &tool("spirv-val"), Path::new("/usr/bin/sh")]
            .map(|it| it.parent().unwrap().to_owned());
        let mut shell = Command::new("/bin/sh");
        shell.arg(self.only().join("replay.sh")).env("PATH", std::env::join_paths(&path).unwrap());
        use_lavapipe(&mut shell, LANES);
        shell
    }
}

#[test]
fn a_mismatch_leaves_a_command_that_shows_it() {
    let census = "census --check execute --json - examples/shares.ll";
    let run = "run examples/shares.ll --grid 32 --threadgroup 32 --buffer weights=i32:-16..16 \
        --buffer out=zeros:128 --engine both";
    // In a folder with another function of its name, the kernel is `shares#2`.
    let folder = tempfile::tempdir().unwrap();
    let text = std::fs::read_to_string(repository("examples/shares.ll")).unwrap();
    std::fs::write(folder.path().join("a.ll"), text.replace("weights", "others")).unwrap();
    std::fs::write(folder.path().join("b.ll"), text).unwrap();
    let second = format!("{} --entry shares#2", folder.path().display());
    for words in [census, run, &run.replace("examples/shares.ll", &second)] {
        let kept = Kept::new();
        kept.command(words).run().success();
        assert_eq!(kept.folders(), [] as [PathBuf; 0]);

        let outcome = with_faulty_driver(&mut kept.command(words)).run();
        assert_eq!(outcome.status, Some(1), "{outcome}");
        assert!(outcome.to_string().contains(kept.only().to_str().unwrap()), "{outcome}");
        assert_eq!(kept.job()["version"], 1);
        let shown = with_faulty_driver(&mut kept.replay()).run();
        assert_eq!(shown.status, Some(1), "{shown}");
        assert!(shown.text().contains("of buffer 1 (`out`): Vulkan has "), "{shown}");
        assert_eq!(kept.replay().run().success(), "the engines agree\n");
    }
}

#[test]
fn a_crash_in_a_draw_leaves_its_job() {
    for (stage, library) in
        [("fragment", repository("examples/dusk.ll")), ("vertex", corpus("gfx-hal"))]
    {
        let kept = Kept::new();
        let words = format!("census --check execute --json - --sample 1 --stage {stage}");
        let outcome = with_faulty_driver(&mut kept.command(&words)).arg(library).run();
        let record = &records(&outcome)[0];
        assert_eq!(record["status"], "crash");
        assert!(record["reason"].as_str().unwrap().ends_with("replay.sh"), "{record}");
        assert_eq!(kept.job()["draw"]["size"], serde_json::json!([8, 6]));
        let crashed = with_faulty_driver(&mut kept.replay()).run();
        assert_eq!(crashed.status.filter(|&status| status < 128), None, "{crashed}");
        assert_eq!(kept.replay().run().success(), "the engines agree\n");
    }
}

#[test]
fn invalid_output_leaves_all_the_files_that_its_command_reads() {
    for words in [
        "census tests/cases/run/addresses.ll",
        "run tests/cases/run/addresses.ll --job=tests/formats/job-1.json",
    ] {
        let kept = Kept::new();
        let outcome = kept.command(words).env("METAL2VULKAN_SPIRV_VAL", "false").run();
        assert!(outcome.to_string().contains("spirv-val rejects the output"), "{outcome}");
        kept.replay().run().failure(3, "spirv-val rejects the output");
    }
}
