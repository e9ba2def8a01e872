//! The macro and the library's helper for build scripts, in a package that Cargo builds.

use std::fs;
use std::path::Path;
use std::process::Command;

use shadewright_macros::include_shader;

#[test]
fn another_macro_can_pass_the_arguments_on() {
    macro_rules! fill {
        ($($flag:expr),*) => { include_shader!(r"tests/shaders/fill.comp", $($flag,)*) };
    }
    let words = fill!("-D", "VALUE=\x31234", "--env=vulkan1.1");
    shadewright_testing::validate(words, "vulkan1.1");
    assert!(words.contains(&1234));
}

const SCRIPT: &str = r#"fn main() -> Result<(), shadewright::Error> {
    let target = shadewright::Target::glsl();
    shadewright::build::compile("a.comp", "out/a.glsl", &target, |source| source.include_folder("script")).map(drop)
}"#;
const PROGRAM: &str = r#"fn main() {
    print!("{}", include_str!(concat!(env!("OUT_DIR"), "/out/a.glsl")));
    print!("{}", shadewright_macros::include_shader!("a.comp", "-Imacro", "--to=glsl"));
}"#;
const SHADER: &str = "#version 450\nbuffer B { uint b; };\nvoid main() {\n#include <body.glsl>\n}";

#[test]
fn a_package_follows_its_shaders_and_shows_their_mistakes() {
    let (folder, crates) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    };
    let (library, macros) = (crates.join("shadewright"), crates.join("macros"));
    let manifest = format!(
        "package = {{ name = \"game\", edition = \"2024\" }}\ndependencies.shadewright-macros.path = {macros:?}
        build-dependencies.shadewright.path = {library:?}"
    );
    let lock = fs::read_to_string(crates.join("../Cargo.lock")).unwrap();
    for (name, text) in
        [("Cargo.toml", &*manifest), ("Cargo.lock", &lock), ("build.rs", SCRIPT), ("src/main.rs", PROGRAM)]
    {
        write(name, text);
    }
    write("a.comp", SHADER);
    let run = |script: &str, included: &str| {
        for (name, text) in [("script/body.glsl", script), ("macro/body.glsl", included)] {
            if fs::read_to_string(folder.path().join(name)).ok().as_deref() != Some(text) {
                write(name, text);
            }
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--offline", "--target-dir"]).arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        let output = cargo.current_dir(folder.path()).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    for (script, included, succeeds, parts) in [
        ("b = 11;", "b = 22;", true, &["b = 11u", "b = 22u"][..]),
        (
            "b = 11;",
            "b = 33;\n#warning mind the gap",
            true,
            &["b = 33u", "macro/body.glsl:2:1: warning: #warning mind the gap"],
        ),
        (
            "b = 44;\n#warning slow",
            "b = 33;\n#warning mind the gap",
            true,
            &["b = 44u", "script/body.glsl:2:1: warning"],
        ),
        (
            "b = 44;\n#warning slow",
            "\nb = missing;",
            false,
            &["--> macro/body.glsl:2:5", "2 | b = missing;", "src/main.rs:3"],
        ),
        ("b = absent;", "b = 22;", false, &["--> script/body.glsl:1:5"]),
    ] {
        let (succeeded, said) = run(script, included);
        assert!(succeeded == succeeds && parts.iter().all(|part| said.contains(part)), "{parts:?} in:\n{said}");
    }
    run("b = 11;", "b = 22;");
    assert!(!run("b = 11;", "b = 22;").1.contains("Compiling"));
}
