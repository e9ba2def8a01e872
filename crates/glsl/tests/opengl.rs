//! Reading under OpenGL's rules: each version's verdicts, and how the rules are worked out.

use shadewright_base::{Diagnostics, MemoryFiles, Severity};
use shadewright_glsl::{Api, Input, Options, read};
use shadewright_ir::{Builtin, Module, Op, Stage};

fn read_with(text: &str, options: Options<'_>) -> (Module, Diagnostics) {
    let input = Input { path: "shader", text, defines: &[], include_folders: &[], files: &MemoryFiles::default() };
    let (mut module, mut diagnostics) = Default::default();
    read(&input, &options, &mut module, &mut diagnostics, None);
    (module, diagnostics)
}

/// The errors that `glCompileShader` would have.
fn errors(stage: Stage, text: &str) -> Vec<String> {
    let options = Options { stage: Some(stage), api: Some(Api::OpenGl), is_unlinked: true, ..Options::default() };
    let said = read_with(text, options).1.into_vec().into_iter();
    said.filter(|said| said.severity == Severity::Error).map(|said| said.message).collect()
}

#[track_caller]
fn refuses(stage: Stage, text: &str, message: &str) {
    assert_eq!(errors(stage, text), [message], "{text}");
}

#[test]
fn each_feature_comes_with_its_version() {
    let features = [
        ("110", "120", "float x = 1;"),
        ("120", "130", "int x = 5 % 2;"),
        ("100", "300 es", "void f() { int a[2], b[2]; a = b; }"),
        ("330", "400", "uint x = 1;"),
        ("410", "420", "void f(const int a) { const int b = a; }"),
        ("420", "430", "float a[2][2];"),
        ("420 core", "420 compatibility", "attribute vec4 a;"),
        ("150", "150 compatibility", "void f() { gl_FrontColor = ftransform() * gl_LightSource[1].diffuse; }"),
        ("100", "300 es", "void f(); void f();"),
        ("300 es", "100", "uniform sampler2D s; void f() { texture2DLod(s, vec2(0), 1.0); }"),
        ("300 es", "130", "float a[]; void f() { a[1] = 0.0; }"),
        ("300 es", "130", "#if UNDEFINED\n#endif"),
        ("300 es", "130", "#ifdef A B\n#endif"),
    ];
    for (lacking, having, text) in features {
        assert_eq!(errors(Stage::Vertex, &format!("#version {having}\n{text}")), [""; 0], "{text}");
        assert!(!errors(Stage::Vertex, &format!("#version {lacking}\n{text}")).is_empty(), "{text}");
    }
}

#[test]
fn an_extension_stands_in_for_a_version() {
    let text = "precision mediump float; void f() { dFdx(1.0); }";
    refuses(Stage::Fragment, &format!("#version 100\n{text}"), "`dFdx` is not available in GLSL 100");
    let enabled = format!("#version 100\n#extension GL_OES_standard_derivatives : enable\n{text}");
    assert_eq!(errors(Stage::Fragment, &enabled), [""; 0]);
}

#[test]
fn what_only_a_linker_would_refuse_is_accepted() {
    assert_eq!(errors(Stage::Geometry, "#version 150\nin vec4 c[]; void f(); void g() { f(); }"), [""; 0]);
}

#[test]
fn restrictions_name_their_cause() {
    let (vertex, fragment) = (Stage::Vertex, Stage::Fragment);
    refuses(fragment, "#version 100\nfloat x;", "`float` has no default precision here");
    refuses(vertex, "#version 400\nsubroutine void f();", "subroutines are not supported");
    refuses(vertex, "#version 120\nvarying vec4 gl_TexCoord[9];", "this array has at most 8 elements");
    refuses(vertex, "#version 140\nuniform B { int x; }; void B() {}", "`B` is declared twice");
    let offset = "#version 440\nuniform B { layout(offset = 4) int x; };";
    refuses(vertex, offset, "`offset` and `align` need a block that is `std140` or `std430`");
    let convention = "#version 150\nin vec4 gl_FragCoord; layout(origin_upper_left) in vec4 gl_FragCoord;";
    refuses(fragment, convention, "this differs from an earlier redeclaration");
    let counters = "#version 420\nlayout(binding = 0) uniform atomic_uint a[2];
                    layout(binding = 0, offset = 4) uniform atomic_uint b;";
    refuses(fragment, counters, "two atomic counters overlap");
}

#[test]
fn an_array_declared_again_takes_its_size_from_an_initializer() {
    let text = "#version 120\nfloat a[]; float a[] = float[](1.0, 2.0, 3.0); void main() {}";
    let (module, _) = read_with(text, Options { stage: Some(Stage::Vertex), ..Options::default() });
    assert_eq!(module.types.part_count(module.globals.first().unwrap().ty), Some(3));
    assert!(module.globals.first().unwrap().initializer.is_some());
}

#[test]
fn a_counter_follows_the_last_of_its_binding() {
    let text = "#version 420
        layout(binding = 1, offset = 8) uniform atomic_uint;
        layout(binding = 1) uniform atomic_uint a[3];
        layout(binding = 0) uniform atomic_uint b;
        layout(binding = 1) uniform atomic_uint c;
        void main() {}";
    let (module, _) = read_with(text, Options { stage: Some(Stage::Fragment), ..Options::default() });
    let offsets: Vec<_> = module.globals.iter().map(|global| global.offset).collect();
    assert_eq!(offsets, [Some(8), Some(0), Some(20)]);
}

#[test]
fn the_rules_are_worked_out_from_the_source() {
    let is_opengl = |prefers_opengl, text: &str| {
        let options = Options { stage: Some(Stage::Vertex), prefers_opengl, ..Options::default() };
        let (module, diagnostics) = read_with(&format!("#version 450\n{text}"), options);
        (!diagnostics.has_errors()).then_some(module.api_is_opengl)
    };
    assert_eq!(is_opengl(false, "void main() {}"), Some(false));
    assert_eq!(is_opengl(true, "void main() {}"), Some(true));
    assert_eq!(is_opengl(false, "uniform mat4 m; void main() {}"), Some(true));
    assert_eq!(is_opengl(true, "void main() { gl_VertexIndex; }"), Some(false));
    assert_eq!(is_opengl(false, "uniform mat4 m; void main() { gl_VertexIndex; }"), None);
}

#[test]
fn legacy_built_ins_are_themselves() {
    let text = "void main() { gl_FragColor = gl_Color * gl_Fog.color; }";
    let (module, _) = read_with(text, Options { stage: Some(Stage::Fragment), ..Options::default() });
    let globals = module.globals.iter().map(|global| (&module.names[global.name.unwrap()], global.io.builtin.unwrap()));
    let expected = [("gl_FragColor", Builtin::FragColor), ("gl_Color", Builtin::Legacy), ("gl_Fog", Builtin::Legacy)];
    assert_eq!(globals.collect::<Vec<_>>(), expected);
}

#[test]
fn a_float_literal_in_a_double_is_pointed_out() {
    let options = Options { stage: Some(Stage::Vertex), ..Options::default() };
    let (_, diagnostics) = read_with("#version 450\ndouble a = 0.1, b = 3.14159265358979; void main() {}", options);
    let fixes: Vec<_> = diagnostics.as_slice().iter().map(|said| &*said.fix.as_ref().unwrap().replacement).collect();
    assert_eq!(fixes, ["lf"]);
}

#[test]
fn the_component_that_a_subscript_of_a_swizzle_picks_has_a_name() {
    let text = "uniform int i; void main() { gl_Position.wxy[i] = 1.0; }";
    let (module, _) = read_with(text, Options { stage: Some(Stage::Vertex), ..Options::default() });
    let body = module.functions[module.entry_points[0].function].body;
    let access = module.walk(body).find(|&id| module[id].op == Op::Access).unwrap();
    let index = module.operands_of(access).last().unwrap().as_inst().unwrap();
    assert_eq!(&module.names[module.origins[index].name.unwrap()], "component");
}
