//! What WGSL cannot say is an error at the source's line, and what it says differently is a warning.

use shadewright::Target;

use crate::translate;

/// The shader's last line is at fault.
#[track_caller]
fn check(path: &str, text: &str, message: &str) {
    let found = match translate(path, text, &Target::wgsl()) {
        Ok(output) => output.warnings().iter().map(ToString::to_string).collect(),
        Err(error) => error.to_string(),
    };
    let line = text.lines().count() + usize::from(!text.starts_with("#version"));
    assert!(found.contains(message) && found.contains(&format!("{path}:{line}:")), "{found}");
}

#[test]
fn stages_and_their_variables() {
    check("a.geom", "layout(points) in; layout(points, max_vertices = 1) out;\nvoid main() {}", "WGSL has no geometry");
    check("a.frag", "layout(early_fragment_tests) in;\nvoid main() {}", "cannot ask for early fragment tests");
    check("a.vert", "void main() {\ngl_PointSize = 2.0; }", "cannot set the size of points");
    check("a.frag", "void main() {\ngl_FragDepth = gl_PointCoord.x; }", "has no `gl_PointCoord`");
    let head = "#extension GL_KHR_shader_subgroup_vote : require\nvoid main() {";
    check("a.vert", &format!("{head}\ngl_Position.x = float(subgroupAny(true)); }}"), "has no subgroups");
    check("a.vert", "#version 330\nvoid main() {\ngl_Position.x = gl_InstanceID; }", "warning: in WGSL, instances");
}

#[test]
fn types_and_resources() {
    let rows = [
        ("\nlayout(constant_id = 1) const int A = 2; layout(local_size_x_id = 1) in; void main() {}", "share an id"),
        ("buffer B { float f;\ndouble d; }; void main() { f = 1.0; }", "no 64-bit floats"),
        ("buffer B { vec4 v; };\nuniform sampler2D t[2]; void main() { v = texture(t[1], v.xy); }", "no arrays of"),
        ("buffer B { vec4 v; };\nuniform samplerBuffer t; void main() { v = texelFetch(t, 0); }", "no texel buffers"),
        ("\nwriteonly uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(0)); }", "must have a format"),
        ("layout(r32i) uniform iimage2D i; void main() {\nimageAtomicAdd(i, ivec2(0), 1); }", "operations on images"),
        (
            "layout(binding = 1) buffer A { int a; };\nlayout(binding = 1) buffer B { int b; }; void main() { a = b; }",
            "cannot share binding 1 of group 0",
        ),
    ];
    rows.into_iter().for_each(|(text, message)| check("a.comp", text, message));
    check("a.vert", "\nbuffer B { int i; }; void main() { i = 1; }", "a vertex shader cannot write");
}

#[test]
fn lookups() {
    let head =
        "uniform sampler2DShadow s; uniform isampler2D i; uniform sampler2D t; in vec3 p; out vec4 c; void main() {";
    let rows = [
        ("c.x = textureLod(s, p, 1.0);", "comparison at a chosen level"),
        ("c = texture(i, p.xy);", "sampling of integer textures"),
        ("c = textureGatherOffset(t, p.xy, ivec2(p));", "constant ones from -8 to 7"),
        ("c.xy = textureQueryLod(t, p.xy);", "query for the level of detail"),
    ];
    rows.into_iter().for_each(|(code, message)| check("a.frag", &format!("{head}\n{code} }}"), message));
}

#[test]
fn barriers() {
    let head =
        "layout(local_size_x = 4) in; coherent buffer B { uint n; }; void main() { uint i = gl_LocalInvocationIndex;";
    let rows = [
        ("if (i > 2u) return; barrier();", "error: in WGSL, no invocation may return before a barrier"),
        ("for (; i < 8u; i += 4u) barrier();", "warning: a barrier depends on this branch"),
        ("if (i == 0u) { memoryBarrierShared(); atomicAdd(n, 1u); }", "only some invocations reach"),
        ("memoryBarrierBuffer(); atomicAdd(n, 1u);", "warning: in WGSL, this orders memory only within"),
    ];
    rows.into_iter().for_each(|(code, message)| check("a.comp", &format!("{head}\n{code} }}"), message));
}

#[test]
fn a_result_does_not_vary_with_an_argument_that_it_ignores() {
    let text = "layout(local_size_x = 4) in; shared uint n;
        bool is_done(uint i) { if (i == 0u) n = 1u; barrier(); return n == 1u; }
        void main() { if (is_done(gl_LocalInvocationIndex)) return; barrier(); }";
    let output = translate("a.comp", text, &Target::wgsl()).unwrap();
    assert!(output.warnings().is_empty() && output.text().unwrap().contains("if agree_on(is_done("));
}
