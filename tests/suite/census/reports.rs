//! Rates, causes, samples, shards, baselines and the page.

use super::*;
use serde_json::json;

/// Three of five pass in `game`, and the one of `tool` does.
fn site() -> Site {
    Site::new(&[
        ("in/game/pair.ll", PAIR.into()),
        ("in/game/a.ll", refused("large") + "; padding\n"),
        ("in/game/b.ll", refused("small")),
        ("in/game/c.ll", storing("fine", 1)),
        ("in/game/notes.txt", "not a shader".into()),
        ("in/tool/d.txt", storing("alone", 1)),
    ])
}

#[test]
fn the_report_has_rates_and_causes_with_a_command_that_repeats_them() {
    let site = site();
    site.write("in/broken/cut.metallib", "MTLB");
    let report = site.census("in --target portable --json out.jsonl").run().success();
    let lines: Vec<_> =
        report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let at = |start: &str| {
        lines
            .iter()
            .position(|line| line.starts_with(start))
            .unwrap_or_else(|| panic!("no `{start}` in {report}"))
    };
    assert!(at("game 3 5 60.0% 2 unsupported") < at("tool 1 1 100.0%"));
    assert!(at("kernel 4 6 66.6%") < at("Slowest"));
    assert!(at("2 unsupported: ") < at("1 malformed: at byte 0: expected a metallib header"));
    at("4 of 7 functions pass (57.1%); the mean of the sources is 53.3%");

    let repeat = &lines[at("2 unsupported: ") + 1];
    assert_eq!(repeat, "metal2vulkan in/game/b.ll --entry small -o shader.spv --target=portable");
    let arguments = repeat.trim_start_matches("metal2vulkan");
    command().current_dir(site.path("")).words(arguments).run().refusal("air.no_such_thing");

    let record = site.records("out.jsonl").pop().unwrap();
    let fields =
        ["version", "library", "entry", "stage", "status", "reason"].map(|name| &record[name]);
    assert_eq!(json!(fields), json!([1, "in/tool/d.txt", "alone", "kernel", "pass", ""]));
}

#[test]
fn a_pass_has_the_size_of_its_module() {
    let site = site();
    site.census("in --json out.jsonl").run().success();
    let records = site.records("out.jsonl");
    let mut translate = command();
    translate.current_dir(site.path("")).words("in/tool/d.txt -o d.spv").run().success();
    let module = fs::read(site.path("d.spv")).unwrap();
    let text = disassemble(&module);
    let instructions = text.lines().skip_while(|line| !line.contains("= OpFunction ")).count();
    let sizes = ["spirv_bytes", "spirv_instructions"].map(|name| &records.last().unwrap()[name]);
    assert_eq!(json!(sizes), json!([module.len(), instructions]));
    assert!(records.iter().all(|it| it["spirv_bytes"].is_u64() == (it["status"] == "pass")));
}

#[test]
fn an_executed_kernel_has_the_time_of_its_first_launch() {
    let printed = command().words("census examples/saxpy.ll --check execute --json -").run();
    let record: Value = serde_json::from_str(&printed.success()).unwrap();
    let [first, all] = ["first_launch_milliseconds", "milliseconds"].map(|it| record[it].as_f64());
    assert!(first.is_some() && first <= all, "{record}");
}

#[test]
fn json_on_standard_output_has_no_other_line() {
    let printed = site().census("in --check translate --json -").run().success();
    let records: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(records.len(), 6);
}

#[test]
fn a_sample_is_evenly_spaced_in_each_source() {
    let site = site();
    site.census("in --check translate --sample 2 --json out.jsonl").run().success();
    assert_eq!(site.statuses("out.jsonl"), "large=unsupported fine=pass alone=pass");
}

#[test]
fn shards_merge_into_the_whole() {
    let site = site();
    site.census("in --check translate --json whole.jsonl").run().success();
    for first in [0, 1] {
        for index in 0..4 {
            let arguments =
                format!("in --check translate --shard {}/4 --json {index}.jsonl", first + index);
            site.census(&arguments).run().success();
        }
        assert_eq!(
            (0..4).map(|index| site.records(&format!("{index}.jsonl")).len()).sum::<usize>(),
            6
        );
        let report = site
            .census("--merge 3.jsonl 1.jsonl 0.jsonl 2.jsonl --json merged.jsonl")
            .run()
            .success();
        assert!(report.contains("4 of 6 functions pass"), "{report}");
        assert_eq!(site.statuses("merged.jsonl"), site.statuses("whole.jsonl"));
    }
    site.census("in --shard 5/4").run().refusal("expected I/N");
    site.census("--merge in/game/c.ll").run().refusal("c.ll:1: cannot read this");
}

#[test]
fn a_baseline_lists_what_changed_and_fails_on_a_regression() {
    let site = site();
    site.census("in --json before.jsonl").run().success();
    fs::rename(site.path("in"), site.path("moved")).unwrap();
    site.write("moved/game/b.ll", storing("small", 1));
    let report = site.census("moved --baseline before.jsonl").run().success();
    assert!(report.contains("fixed: moved/game/b.ll small: unsupported -> pass\n"), "{report}");

    site.write("moved/game/c.ll", refused("fine"));
    site.write("moved/game/pair.ll", "damaged");
    let outcome = site.census("moved --baseline before.jsonl").run();
    assert_eq!(outcome.status, Some(1), "{outcome}");
    for words in
        ["3 regressed, 1 fixed", "c.ll fine: pass -> unsupported", "pair.ll add: pass -> malformed"]
    {
        assert!(outcome.text().contains(words), "no `{words}` in {outcome}");
    }

    site.write("other/x.ll", storing("x", 1));
    site.census("other --baseline before.jsonl")
        .run()
        .refusal("the baseline has none of these files");
    site.write("newer.jsonl", "{\"version\": 2}\n");
    site.census("moved --baseline newer.jsonl").run().refusal("it has version 2");
}

#[test]
fn the_page_stands_alone_and_names_stay_text() {
    let name = "</script><img src=x><!--@DATA@";
    let site = Site::new(&[("a/odd.ll", refused(name))]);
    site.census("a --html page.html").run().success();
    let page = fs::read_to_string(site.path("page.html")).unwrap();
    assert!(
        !page.contains("<img")
            && !page.contains("<!--")
            && !page.contains("http:")
            && !page.contains("https:")
    );
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(
        (&data["rows"][0][2], &data["summary"]["sources"]["a"]["total"]),
        (&json!(name), &json!(1))
    );
}

#[test]
fn bad_paths_are_refused_before_the_work() {
    let site = site();
    site.census("missing").run().refusal("cannot read missing");
    site.census("in --stage vertex").run().refusal("found no functions");
    site.census("in --html no/page.html").run().refusal("no such folder");
    site.census("in --json in/game/c.ll").run().refusal("is an input");
    assert_eq!(fs::read_to_string(site.path("in/game/c.ll")).unwrap(), storing("fine", 1));
}
