//! The cost of each step, in process, on the example shaders and on one large generated shader.

use std::fmt::Write;

use divan::Bencher;
use divan::counter::BytesCount;
use shadewright::{Language, MemoryFiles, Module, Source, Target};

const SHADERS: &[&str] =
    &["empty.comp", "lit.vert", "lit.frag", "scan.comp", "disc.mesh", "camera.rgen", "blur.wgsl", "large.comp"];

fn main() {
    divan::main();
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"))).expect("it is an example")
}

/// A thousand functions, each with a loop, a branch and calls of built-ins.
fn large() -> String {
    let mut text = String::from("#version 450\nlayout(binding = 0) buffer Data { vec4 data[]; };\n");
    let mut calls = String::new();
    for n in 0..1000 {
        let _ = writeln!(
            text,
            "vec4 step{n}(vec4 value, int count) {{
    for (int i = 0; i < count; i++) {{
        vec3 axis = normalize(data[i + {n}].xyz);
        if (dot(axis, value.xyz) > 0.{n}) {{ value.xy += axis.zx * 2.0; }} else {{ value = mix(value, data[i], 0.5); }}
    }}
    return clamp(value, -1.0, 1.0);
}}"
        );
        let _ = writeln!(calls, "    value = step{n}(value, {});", n % 7);
    }
    text + "void main() {\n    vec4 value = data[0];\n" + &calls + "    data[0] = value;\n}\n"
}

/// Hands `bench` a shader whose include is in memory, so that no file is read while it is timed.
fn with_source(bencher: Bencher<'_, '_>, name: &str, bench: impl FnOnce(Bencher<'_, '_>, &Source<'_>)) {
    let text = match name {
        "empty.comp" => "#version 450\nvoid main() {}\n".into(),
        "large.comp" => large(),
        _ => example(name),
    };
    let header = example("scene.glsl");
    let bytes = text.len() + if text.contains("scene.glsl") { header.len() } else { 0 };
    let files = MemoryFiles::new().with("scene.glsl", header);
    bench(bencher.counter(BytesCount::new(bytes)), &Source::new(name, &text).files(&files));
}

#[divan::bench(args = SHADERS)]
fn compile(bencher: Bencher<'_, '_>, name: &str) {
    with_source(bencher, name, |bencher, source| {
        bencher.bench(|| shadewright::compile(source, &Target::spirv()).unwrap());
    });
}

#[divan::bench(args = SHADERS)]
fn read(bencher: Bencher<'_, '_>, name: &str) {
    with_source(bencher, name, |bencher, source| bencher.bench(|| Module::read(source).unwrap()));
}

/// This includes the clone of the module.
#[divan::bench(args = SHADERS)]
fn write_spirv(bencher: Bencher<'_, '_>, name: &str) {
    with_source(bencher, name, |bencher, source| {
        let module = Module::read(source).unwrap();
        bencher.bench(|| module.write(&Target::spirv()).unwrap());
    });
}

#[divan::bench(args = SHADERS)]
fn read_ir(bencher: Bencher<'_, '_>, name: &str) {
    with_source(bencher, name, |bencher, source| {
        let ir = shadewright::compile(source, &Target::new(Language::Ir)).unwrap().to_bytes();
        bencher.counter(BytesCount::of_slice(&ir)).bench(|| Module::read(&Source::new("a.swir", &ir)).unwrap());
    });
}
