//! Preprocessing alone, and the options that come before a source's own directives.

use expect_test::expect;
use shadewright::{GlslVersion, MemoryFiles, Module, Source, Target};

fn preprocessed(source: &Source<'_>) -> String {
    shadewright::preprocess(source, &Target::spirv()).unwrap().text().unwrap().into()
}

#[test]
fn tokens_keep_their_lines_and_stay_apart() {
    let files = MemoryFiles::new().with("lib.glsl", "#pragma once\n#define NEGATE(x) -x\n\tint f(); // one\n");
    let text = "// A comment.\n#version 450\n#include \"lib.glsl\"\n#pragma optimize(off)\nint a = -NEGATE(\n  -1);\n\n  int b;";
    expect![[r#"
        #version 450
        #extension GL_GOOGLE_cpp_style_line_directive : enable
        #line 3 "lib.glsl"
        	int f();
        #line 4 "a.comp"
        #pragma optimize(off)
        int a = - -
          -1;

          int b;
    "#]]
    .assert_eq(&preprocessed(&Source::new("a.comp", text).files(&files)));
}

#[test]
fn the_text_compiles_as_its_source_does() {
    let files = MemoryFiles::new().with("scene.glsl", include_str!("../../../../examples/scene.glsl"));
    let source =
        Source::new("lit.frag", include_str!("../../../../examples/lit.frag")).define("ALPHA_TEST", "1").files(&files);
    let text = preprocessed(&source);
    let [first, second] =
        [source, Source::new("lit.frag", &text)].map(|it| shadewright::compile(&it, &Target::spirv()));
    assert_eq!(first.unwrap().words(), second.unwrap().words());
}

#[test]
fn an_error_in_the_text_is_at_the_sources_line() {
    for version in ["150", "450"] {
        let text = format!("#version {version}\n#if 0{}\n#endif\nint x = missing;", "\n".repeat(100));
        let text = preprocessed(&Source::new("a.vert", &text));
        let error = Module::read(&Source::new("a.vert", &text)).unwrap_err();
        assert_eq!(error.diagnostics()[0].location.as_ref().unwrap().to_string(), "a.vert:104:9");
    }
}

#[test]
fn a_preamble_follows_the_version() {
    for (text, expected) in [("#version 310 es\nV", "#version 310 es\n310\n"), ("V", "460\n")] {
        let source = Source::new("a.comp", text).glsl_preamble("#if defined(GL_ES)\n#define V 310\n#else");
        let source = source.glsl_preamble("#define V __VERSION__\n#endif");
        let source = if text == "V" { source.glsl_version(GlslVersion::V460) } else { source };
        assert_eq!(preprocessed(&source), expected);
    }
}

#[test]
fn vulkan_has_a_macro_for_the_stage() {
    let text = "#version 450\nGL_FRAGMENT_SHADER GL_VERTEX_SHADER";
    assert_eq!(preprocessed(&Source::new("a.frag", text)), "#version 450\n1 GL_VERTEX_SHADER\n");
}

#[test]
fn wgsl_has_no_preprocessor() {
    let error = shadewright::preprocess(&Source::new("a.wgsl", ""), &Target::spirv()).unwrap_err();
    assert_eq!(error.diagnostics()[0].message, "WGSL has no preprocessor");
}
