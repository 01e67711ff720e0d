//! The executing census: real kernels on both engines, and what a mismatch leaves behind.

use crate::support::*;
use serde_json::Value;
use std::path::Path;
use std::process::Command;

fn records(outcome: &Outcome) -> Vec<Value> {
    outcome.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Every kernel of a sample must execute and match, with most of its blocks reached.
fn all_match(census: &mut Command, options: &str, sources: &[&str], sample: usize) {
    census
        .words("census --check execute --stage kernel --jobs 1 --timeout 600 --json -")
        .words(options);
    census.args(["--sample", &sample.to_string()]).args(sources.iter().map(|name| corpus(name)));
    let outcome = census.env("GALLIVM_PERF", "nopt").run();
    let records = records(&outcome);
    assert_eq!((outcome.status, records.len()), (Some(0), sample * sources.len()), "{outcome}");
    for record in &records {
        assert_eq!(record["status"], "pass", "{record}");
    }
    let reached = records.iter().filter(|record| record["launch_coverage"].as_f64() >= Some(0.6));
    assert!(2 * reached.count() > records.len(), "{outcome}");
}

#[test]
fn corpus_kernels_match() {
    all_match(&mut command(), "", &["metal-graph", "metalcore", "mlx-0.0.11", "msplat"], 4);
}

#[test]
fn corpus_kernels_match_without_narrow_types_on_four_lanes() {
    all_match(use_lavapipe(&mut command(), 4), "--target portable", &["mlx-0.0.11"], 5);
}

#[test]
fn corpus_kernels_match_as_raw_bytes() {
    all_match(command().env("METAL2VULKAN_POINTERS", "bytes"), "", &["gpt4all", "ministark"], 2);
}

/// With vectors of 1,024 bits lavapipe reports subgroups of 32 and runs 16, which gives a real
/// wrong result to find.
#[test]
fn a_mismatch_leaves_a_command_that_shows_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut census = command();
    use_lavapipe(&mut census, 32).env("METAL2VULKAN_REPRO_DIR", folder.path());
    let outcome = census.words("census --check execute --json - tests/cases/execute/sum.ll").run();
    assert_eq!((outcome.status, &records(&outcome)[0]["status"]), (Some(1), &"mismatch".into()));

    let kept = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let job: Value =
        serde_json::from_slice(&std::fs::read(kept.join("job.json")).unwrap()).unwrap();
    assert_eq!(job["version"], 1);
    let program = Path::new(env!("CARGO_BIN_EXE_metal2vulkan"));
    let path = [program, &tool("spirv-val"), Path::new("/usr/bin/sh")]
        .map(|it| it.parent().unwrap().to_owned());
    let replay = |lanes| {
        let mut shell = Command::new("/bin/sh");
        shell.arg(kept.join("replay.sh")).env("PATH", std::env::join_paths(&path).unwrap());
        use_lavapipe(&mut shell, lanes).run()
    };
    let shown = replay(32);
    assert_eq!(shown.status, Some(1), "{shown}");
    assert!(shown.text().contains("of buffer 1 (`out`): Vulkan has 0x"), "{shown}");
    assert_eq!(replay(LANES).success(), "the engines agree\n");
}
