//! 1,000 permutations of a shader of 500 lines: one `build`, beside a process of glslang for each.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::Outcome;

const PROJECT: &str = "version = 1
[shaders.'layers.frag'.matrix]
LIGHTS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
QUALITY = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
MATERIAL = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
";
const PERMUTATIONS: u32 = 1000;
/// glslang is timed on one permutation in this many.
const STEP: u32 = 37;

/// Every permutation has its own output, and nearly all lines count in each.
fn shader() -> String {
    let mut text = String::from(
        "#version 450
layout(binding = 0) uniform Scene { vec4 lights[10]; vec4 tints[32]; vec3 eye; } scene;
layout(binding = 1) uniform sampler2D maps[10];
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;
",
    );
    let mut calls = String::new();
    for layer in 0..35 {
        _ = writeln!(
            text,
            "vec3 layer{layer}(vec3 below) {{
    vec3 albedo = texture(maps[MATERIAL], uv * {layer}.5).rgb * scene.tints[{layer} % 32].rgb;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < LIGHTS; i++) {{
        vec3 toLight = normalize(scene.lights[i].xyz - position);
        sum += albedo * max(dot(normal, toLight), 0.0);
#if QUALITY > {layer} % 9
        sum += pow(max(dot(normal, normalize(toLight + scene.eye)), 0.0), {layer}.25);
#endif
    }}
    return mix(below, sum, scene.tints[QUALITY].a);
}}
"
        );
        _ = writeln!(calls, "    lit = layer{layer}(lit);");
    }
    text + "void main() {\n    vec3 lit = vec3(0.0);\n" + &calls + "    color = vec4(lit, 1.0);\n}\n"
}

fn time(command: &mut Command) -> Outcome<Duration> {
    let start = Instant::now();
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(
            format!("{command:?}: {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat())).into()
        );
    }
    Ok(start.elapsed())
}

pub(crate) fn run(shadewright: &Path) -> Outcome {
    let (folder, shader) = (tempfile::tempdir()?, shader());
    fs::write(folder.path().join("shadewright.toml"), PROJECT)?;
    fs::write(folder.path().join("layers.frag"), &shader)?;
    // glslang's processes run one after another, so the build gets one thread too.
    let build = || time(Command::new(shadewright).args(["build", "--jobs=1"]).arg(folder.path()));
    let (first, second) = (build()?, build()?);

    let glslang = |number: u32| {
        let defines = [("LIGHTS", 100), ("QUALITY", 10), ("MATERIAL", 1)];
        let defines = defines.map(|(name, place)| format!("-D{name}={}", number / place % 10));
        time(Command::new("glslang").args(["-V", "layers.frag"]).args(defines).current_dir(&folder))
    };
    let sample: Vec<Duration> = (0..PERMUTATIONS).step_by(STEP as usize).map(glslang).collect::<Outcome<_>>()?;
    let all = sample.iter().sum::<Duration>() * PERMUTATIONS / sample.len() as u32;
    println!("{PERMUTATIONS} permutations of {} lines", shader.lines().count());
    println!("Shadewright {first:.2?}, and {second:.1?} with nothing to do");
    println!("glslang {all:.0?}, from {} of them: {:.0} times as fast", sample.len(), all.div_duration_f64(first));
    Ok(())
}
