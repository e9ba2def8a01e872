//! The conversions between OpenGL and Vulkan, run on OpenGL's driver against values that were worked out.

mod blocks;
mod clip_space;
mod from_others;
mod from_vulkan;
mod linked;
mod spirv;
mod to_vulkan;
mod versions;
mod webgl;

use shadewright::{Api, Environment, GlslVersion, Output, Source, Target};
use shadewright_testing::opengl::{self, Draw};

/// A vertex shader for fragment shaders that need nothing of it.
const POINT: &str = "#version 450\nvoid main() { gl_Position = vec4(0, 0, 0, 1); }";

#[track_caller]
fn compile(path: &str, text: &str, api: Api, target: &Target) -> Output {
    shadewright::compile(&Source::new(path, text).api(api), target).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn translate(path: &str, text: &str, api: Api, target: &Target) -> String {
    compile(path, text, api, target).text().unwrap().into()
}

/// The line and message of the first error.
#[track_caller]
fn refusal(path: &str, text: &str, api: Api, target: &Target) -> (u32, String) {
    let error = shadewright::compile(&Source::new(path, text).api(api), target).expect_err("it is refused");
    let first = &error.diagnostics()[0];
    (first.location.as_ref().map_or(0, |location| location.line), first.message.clone())
}

fn opengl(version: GlslVersion) -> Target {
    Target::glsl().environment(Environment::OpenGl).glsl_version(version)
}

/// Translates both shaders, draws with them, and checks the colour.
#[track_caller]
fn check_draw([vertex, fragment]: [&str; 2], api: Api, target: &Target, draw: &Draw, expected: [f32; 4]) {
    let (vertex, fragment) =
        (translate("test.vert", vertex, api, target), translate("test.frag", fragment, api, target));
    if let Some(color) = opengl::run(&vertex, &fragment, draw) {
        assert_eq!(color, expected, "from\n{vertex}\n{fragment}");
    }
}

/// The same for the declarations and `main` of a fragment shader for Vulkan, which writes `color`.
#[track_caller]
fn check_fragment(code: &str, target: &Target, draw: &Draw, expected: [f32; 4]) {
    check_draw([POINT, &fragment(code)], Api::Vulkan, target, draw, expected);
}

fn fragment(code: &str) -> String {
    format!("#version 450\nlayout(location = 0) out vec4 color;\n#line 1\n{code}")
}
