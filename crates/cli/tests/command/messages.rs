//! What goes to standard error.

use serde_json::Value;

use crate::{BAD, Folder, GOOD};

#[test]
fn each_format_names_the_place() {
    let folder = Folder::with(&[("a.comp", BAD)]);
    let human = folder.run("check a.comp").stderr;
    assert!(human.starts_with("error: ") && human.contains("--> a.comp:2:15\n"), "{human}");

    let short = folder.run("check a.comp --message-format short").stderr;
    assert!(short.starts_with("a.comp:2:15: error: ") && short.lines().count() == 1, "{short}");

    let json: Value = serde_json::from_str(&folder.run("check a.comp --message-format json").stderr).unwrap();
    assert_eq!((&json["version"], &json["severity"]), (&1.into(), &"error".into()));
    let place = serde_json::json!({
        "path": "a.comp", "line": 2, "column": 15, "end_line": 2, "end_column": 22,
        "file": "a.comp", "start": 27, "end": 34,
    });
    assert_eq!(json["location"], place);
    assert_eq!(json["rendered"], human.trim_end());
}

#[test]
fn every_line_of_json_is_an_object_with_no_control_character() {
    let folder = Folder::with(&[("a.comp", "#version 450\n#error \u{9b}2J\x7f\nvoid main() {}")]);
    let said = folder.run("check a.comp absent.comp --message-format json").stderr;
    assert_eq!(said.lines().count(), 2);
    for line in said.lines() {
        assert!(serde_json::from_str::<Value>(line).unwrap().is_object() && !line.contains(char::is_control), "{line}");
    }
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let folder = Folder::with(&[("a.comp", BAD)]);
    let is_colored = |flags| folder.run(&format!("check a.comp {flags}")).stderr.contains('\x1b');
    assert!(is_colored("--color always") && !is_colored("") && !is_colored("--color never"));
}

#[test]
fn a_warning_fails_the_run_only_with_werror() {
    let folder = Folder::with(&[("a.comp", "#version 450\n// C:\\\n\nvoid main() {}")]);
    folder.fails("compile a.comp -Werror", 1, "warnings are treated as errors");
    assert_eq!(folder.names(), ["a.comp"]);
    let ran = folder.run("compile a.comp");
    assert!(ran.status == 0 && ran.stderr.starts_with("warning: "), "{}", ran.stderr);
    folder.spirv("a.comp.spv");
}

#[test]
fn several_inputs_report_in_their_order_and_the_good_ones_are_written() {
    let folder = Folder::with(&[("good.comp", GOOD)]);
    let names: Vec<String> = (0..12).map(|n| format!("{n}.comp")).collect();
    for (n, name) in names.iter().enumerate() {
        // The earlier inputs take longer.
        folder.write(name, &format!("{BAD}{}", "#pragma nothing\n".repeat(2000 * (12 - n))));
    }
    for jobs in [1, 4] {
        let ran = folder
            .run(&format!("compile {} good.comp -o out{jobs} --jobs {jobs} --message-format short", names.join(" ")));
        assert_eq!(ran.status, 1);
        assert_eq!(ran.stderr.lines().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>(), names);
        folder.spirv(&format!("out{jobs}/good.comp.spv"));
    }
}
