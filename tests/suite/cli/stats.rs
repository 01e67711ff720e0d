//! `stats`, on lavapipe as it is and on a stand-in that gives statistics.

use crate::support::{Outcome, Run, command, with_describing_driver};
use serde_json::{Value, json};

const SAXPY: &str = "stats examples/saxpy.ll --threadgroup 8,2";
/// A kernel with the threadgroup argument `tile`.
const SWAP: &str = "stats tests/cases/run/program-scope-bindings.ll --entry swap";

fn on_lavapipe(arguments: &str) -> Outcome {
    command().words(arguments).run()
}

fn described(options: &str) -> String {
    with_describing_driver(&mut command()).words(SAXPY).words(options).run().success()
}

#[test]
fn statistics_of_every_type_are_printed_and_code_only_on_request() {
    let statistics = "\nmade up, in subgroups of 16\n  Spills        true\n  Slack         -3\n  \
        Instructions  1099511627776\n  Occupancy     0.75\n";
    let plain = described("");
    assert!(plain.starts_with("kernel: saxpy\n") && plain.ends_with(statistics), "{plain}");
    let with_code = described("--code");
    let ending = format!("{statistics}\n== Assembly ==\nload r0\nend\n");
    assert!(with_code.ends_with(&ending), "{with_code}");
}

#[test]
fn the_json_has_the_statistics_and_the_code() {
    let report: Value = serde_json::from_str(&described("--json --code --binding table")).unwrap();
    assert_eq!((&report["version"], &report["entry"]), (&json!(1), &json!("saxpy")));
    let executable = &report["executables"][0];
    assert_eq!(
        executable["statistics"][2],
        json!({"name": "Instructions", "description": "How many", "value": 1_u64 << 40})
    );
    assert_eq!(
        executable["representations"],
        json!([{"name": "Assembly", "description": "", "text": "load r0\nend\n"}])
    );
}

#[test]
fn a_driver_without_statistics_is_named_and_still_builds_the_pipeline() {
    let outcome = on_lavapipe(&format!("{SAXPY} --code"));
    assert_eq!(outcome.status, Some(0), "{outcome}");
    assert!(outcome.stderr.contains("lacks VK_KHR_pipeline_executable_properties"), "{outcome}");
    assert!(outcome.text().contains("pipeline: built in "), "{outcome}");

    let report: Value =
        serde_json::from_slice(&on_lavapipe(&format!("{SAXPY} --json")).stdout).unwrap();
    assert!(report["executables"].is_null(), "{report}");
    assert!(report["pipeline_milliseconds"].is_f64(), "{report}");
    assert!(report["spirv_bytes"].as_u64() > Some(0), "{report}");
}

#[test]
fn threadgroup_memory_is_given_by_name_or_index_and_must_fit() {
    let swap = |options: &str| on_lavapipe(&format!("{SWAP} --threadgroup 4 {options}"));
    for key in ["tile", "0"] {
        let outcome = swap(&format!("--constant on=true --threadgroup-memory {key}=64"));
        assert_eq!(outcome.status, Some(0), "{outcome}");
    }
    swap("--constant on=true").refusal("(`tile`) has no length");
    swap("--constant on=true --threadgroup-memory 0=1000000").refusal("of threadgroup memory");
    swap("--constant on=true --threadgroup-memory tiles=64").refusal("`tiles`");
    swap("--constant off=true").refusal("there is no function constant `off`");
}

#[test]
fn only_a_kernel_with_a_possible_threadgroup_is_built() {
    let saxpy = |options: &str| on_lavapipe(&format!("stats examples/saxpy.ll {options}"));
    saxpy("--threadgroup 64,64").refusal("4096 threads in a threadgroup");
    saxpy("--threadgroup 4,0").refusal("at least one thread");
    assert_eq!(saxpy("").status, Some(2));
    on_lavapipe("stats examples/dusk.ll --threadgroup 1").refusal("kernel");
}
