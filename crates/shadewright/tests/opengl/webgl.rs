//! ESSL, before the strictest of its judges.

use shadewright::GlslVersion::{Es100, Es300};
use shadewright::{Api, UniformBlocks};
use shadewright_testing::webgl;

use crate::versions::{NEW, OLD};
use crate::{opengl, translate};

const VULKAN: [&str; 2] = [
    "#version 450
    layout(constant_id = 0) const int BONES = 2;
    layout(set = 0, binding = 0) uniform Camera { mat4 view; layout(row_major) mat4 bones[BONES]; } camera;
    layout(location = 0) in vec3 position;
    layout(location = 0) out vec2 place;
    void main() {
        vec4 sum = vec4(0);
        for (int i = 0; i < BONES; i++) sum += camera.bones[i] * vec4(position, 1);
        place = position.xy;
        gl_Position = camera.view * sum;
    }",
    "#version 450
    layout(push_constant) uniform Push { vec4 tint; float cutoff; } push;
    layout(set = 1, binding = 0) uniform texture2D map;
    layout(set = 1, binding = 1) uniform sampler how;
    layout(location = 0) in vec2 place;
    layout(location = 0) out vec4 color;
    vec4 look(texture2D from) { return texture(sampler2D(from, how), place); }
    void main() {
        color = look(map) * push.tint + fwidth(place.x);
        if (color.a < push.cutoff) discard;
    }",
];

#[test]
fn webgl_compiles_and_links_what_is_written_for_it() {
    let mut programs = Vec::new();
    for version in [Es100, Es300] {
        let (plain, flattened) = (opengl(version), opengl(version).uniform_blocks(UniformBlocks::Flattened));
        for ([vertex, fragment], api, target) in [
            (OLD, Api::OpenGl, &plain),
            (NEW, Api::OpenGl, &plain),
            (VULKAN, Api::Vulkan, &plain),
            (VULKAN, Api::Vulkan, &flattened),
        ] {
            programs.push((translate("test.vert", vertex, api, target), translate("test.frag", fragment, api, target)));
        }
    }
    // The last shows that a failure would be seen.
    programs.push((NEW[0].into(), NEW[1].into()));
    let Some(mut verdicts) = webgl::link(&programs) else { return };
    assert!(verdicts.pop().unwrap().is_err_and(|log| log.contains("ERROR")));
    for (verdict, (vertex, fragment)) in verdicts.iter().zip(&programs) {
        assert_eq!(verdict, &Ok(()), "for\n{vertex}\n{fragment}");
    }
}
