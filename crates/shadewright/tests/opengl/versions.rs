//! OpenGL's GLSL, moved between versions.

use shadewright::GlslVersion::{Es100, Es300, Es310, V110, V120, V150, V330, V450};
use shadewright::{Api, Source, Target};
use shadewright_testing::opengl::{Draw, Uniform};

use crate::{check_draw, opengl, translate};

pub(crate) const OLD: [&str; 2] = [
    "#version 100
    uniform vec4 corner;
    varying vec2 place;
    void main() { place = corner.xy; gl_Position = vec4(0.0, 0.0, 0.0, 1.0); }",
    "#version 100
    precision highp float;
    struct Light { float gain; };
    uniform Light light;
    uniform highp sampler2D map;
    varying vec2 place;
    void main() {
        vec4 sum = vec4(0.0);
        for (int i = 0; i < 3; i++) sum += texture2D(map, place);
        gl_FragColor = sum * light.gain;
    }",
];

pub(crate) const NEW: [&str; 2] = [
    "#version 330
    uniform vec4 corner;
    out vec2 place;
    void main() { place = corner.xy; gl_Position = vec4(0, 0, 0, 1); }",
    "#version 330
    struct Light { float gain; };
    uniform Light light;
    uniform sampler2D map;
    in vec2 place;
    out vec4 color;
    void main() { color = 3 * texture(map, place) * light.gain; }",
];

#[test]
fn a_program_draws_the_same_in_every_version() {
    let uniforms = vec![
        ("corner", Uniform::Vec4(vec![0.875, 0.375, 0.0, 0.0])),
        ("light.gain", Uniform::Float(2.0)),
        ("map", Uniform::Int(1)),
    ];
    let draw = Draw { uniforms, textures: vec![(1, 5.0)], ..Draw::default() };
    for version in [Es100, Es300, Es310, V110, V120, V150, V330, V450] {
        for program in [OLD, NEW] {
            check_draw(program, Api::OpenGl, &opengl(version), &draw, [30.0, 18.0, 6.0, 6.0]);
        }
    }
}

#[test]
fn glsl_keeps_its_version_and_gains_no_numbers() {
    for (text, version) in [(OLD[1], "#version 100\n"), (NEW[1], "#version 330")] {
        let output = translate("test.frag", text, Api::OpenGl, &Target::glsl());
        assert!(output.starts_with(version) && !output.contains("layout"), "{output}");
    }
}

#[test]
fn only_a_check_takes_a_part_of_a_stage() {
    let part = Source::new("part.frag", "#version 330\nfloat far();\nfloat twice() { return 2.0 * far(); }")
        .prefer_opengl(true);
    assert!(shadewright::check(&part).is_ok());
    assert!(shadewright::compile(&part, &Target::glsl()).is_err());
}
