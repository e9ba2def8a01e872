//! Diagnostics as data and as text.

use expect_test::expect;
use shadewright::{Diagnostic, FrameKind, MemoryFiles, Module, Severity, Source, Style, Target, compile};

fn errors_with(text: &str, files: &MemoryFiles) -> Vec<Diagnostic> {
    Module::read(&Source::new("a.frag", text).files(files)).unwrap_err().diagnostics().to_vec()
}

fn errors(text: &str) -> Vec<Diagnostic> {
    errors_with(text, &MemoryFiles::new())
}

/// The first error as a person sees it, less the words of its message, which are the reader's business.
fn picture(mut errors: Vec<Diagnostic>) -> String {
    errors[0].message = "...".into();
    errors[0].render(Style::Human)
}

#[test]
fn a_fix_is_shown_applied() {
    let text = "#version 450\nvoid main() {\n\tfloat normal; /* é */ nromal = 1.0;\n}";
    let errors = errors(text);
    let fix = errors[0].fix.as_ref().unwrap();
    assert_eq!((&text[fix.location.range.clone()], &*fix.replacement), ("nromal", "normal"));
    assert_eq!((fix.location.line, fix.location.column, fix.location.end_column), (3, 24, 30));
    expect![[r#"
        error: ...
         --> a.frag:3:24
          |
        3 |     float normal; /* é */ nromal = 1.0;
          |                           ^^^^^^
          |
        help: did you mean `normal`?
          |
        3 -     float normal; /* é */ nromal = 1.0;
        3 +     float normal; /* é */ normal = 1.0;
          |"#]]
    .assert_eq(&picture(errors));
}

#[test]
fn the_chain_of_macros_and_includes_is_shown() {
    let files = MemoryFiles::new().with("m.glsl", "#define INNER missing\n#define OUTER (1 + INNER)\nint x = OUTER;");
    let errors = errors_with("#version 450\n#include \"m.glsl\"\nvoid main() {}", &files);
    let kinds: Vec<_> = errors[0].chain.iter().map(|frame| frame.kind.clone()).collect();
    assert_eq!(kinds, [FrameKind::Macro("INNER".into()), FrameKind::Macro("OUTER".into()), FrameKind::Include]);
    expect![[r#"
        error: ...
         --> m.glsl:3:9
          |
        3 | int x = OUTER;
          |         ^^^^^
          |
         ::: m.glsl:1:15
          |
        1 | #define INNER missing
          |               ------- in the macro `INNER`
          |
         ::: m.glsl:2:20
          |
        2 | #define OUTER (1 + INNER)
          |                    ----- in the macro `OUTER`
          |
          = note: included from a.frag:2:1"#]]
    .assert_eq(&picture(errors));
}

#[test]
fn a_long_chain_keeps_its_two_ends() {
    let mut files = MemoryFiles::new().with("20", "int x = missing;");
    for depth in 1..20 {
        files.insert(depth.to_string(), format!("#include \"{}\"", depth + 1));
    }
    expect![[r#"
        error: ...
         --> 20:1:9
          |
        1 | int x = missing;
          |         ^^^^^^^
          |
          = note: included from 19:1:1
          = note: included from 18:1:1
          = note: included from 17:1:1
          = note: 14 more macros, includes or calls are not shown
          = note: included from 2:1:1
          = note: included from 1:1:1
          = note: included from a.frag:2:1"#]]
    .assert_eq(&picture(errors_with("#version 450\n#include \"1\"\nvoid main() {}", &files)));
}

#[test]
fn line_directives_are_honoured_and_any_line_end_will_do() {
    for end in ["\n", "\r\n", "\r"] {
        let errors =
            errors(&["#version 450", "#line 70 \"water.graph\"", "int x = missing;", "void main() {}"].join(end));
        assert_eq!(errors[0].location.as_ref().unwrap().file, "a.frag");
        expect![[r#"
            error: ...
              --> water.graph:70:9
               |
            70 | int x = missing;
               |         ^^^^^^^"#]]
        .assert_eq(&picture(errors));
    }
}

#[test]
fn a_long_line_is_shown_through_a_window() {
    let comment = format!("/*{}*/", "é".repeat(50_000));
    let text = picture(errors(&format!("#version 450\n{comment} int x = missing; {comment}\nvoid main() {{}}")));
    expect![[r#"
        error: ...
         --> a.frag:2:50014
          |
         ::: 
        2 | ...éééééééééééééé*/ int x = missing; /*éééééééééééééééééééééééééééééééééé...
          |                             ^^^^^^^"#]]
    .assert_eq(&text);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text = "#version 450\n#error \x1b[2J \u{9b}0m \u{202e} \x07\nvoid main() {}";
    let error = Module::read(&Source::new("a\x1b\n.frag", text)).unwrap_err();
    for style in [Style::Human, Style::Short] {
        let shown = error.diagnostics()[0].render(style);
        assert!(!shown.contains(['\x1b', '\u{9b}', '\u{202e}', '\x07']), "{shown:?}");
        assert!(shown.contains("a␛␊.frag:2:"), "{shown}");
    }
}

#[test]
fn diagnostics_come_in_source_order_whichever_step_found_them() {
    let files = MemoryFiles::new().with("b.glsl", "\n\n\n\n\n\n\nint b = missing;");
    let text = "#version 450
layout(location = 0) in float p;
layout(location = 0) in float q;
#include \"b.glsl\"
void main() { absent = 1; }
#warning last";
    let place = |error: &Diagnostic| error.location.as_ref().map(|at| format!("{}:{}", at.path, at.line)).unwrap();
    let places: Vec<_> = errors_with(text, &files).iter().map(place).collect();
    assert_eq!(places, ["a.frag:3", "b.glsl:8", "a.frag:5", "a.frag:6"]);
}

#[test]
fn word_that_errors_were_left_out_comes_last() {
    let lines: String = (0..200).map(|n| format!("int a{n} = missing{n};\n")).collect();
    let errors = errors(&format!("#version 450\n{lines}void main() {{}}"));
    assert_eq!(errors.len(), 101);
    assert!(errors[100].message.contains("the rest are not shown"));
}

#[test]
fn warnings_come_with_a_success_unless_they_are_errors() {
    let source = Source::new("a.frag", "#version 450\n// C:\\\n\nvoid main() {}");
    let output = compile(&source, &Target::spirv()).unwrap();
    assert_eq!(output.warnings().iter().map(|it| it.severity).collect::<Vec<_>>(), [Severity::Warning]);
    assert_eq!(Module::read(&source).unwrap().warnings(), output.warnings());
    let error = compile(&source.warnings_as_errors(true), &Target::spirv()).unwrap_err();
    assert_eq!(error.diagnostics()[0].severity, Severity::Error);
}
