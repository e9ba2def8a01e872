//! Fills `fuzz/corpus` with seeds: the shaders in the project's examples, tests and manual and a few generated programs, each
//! as it stands and as it is written in every other language.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use proc_macro2::{TokenStream, TokenTree};
use shadewright::{Language, Module, Stage, Target};
use shadewright_hunt::{LANGUAGES, Program, source};

/// A larger seed would slow the fuzzer down.
const BYTES: usize = 4096;

/// Tests leave out what their shaders have in common. These stand in for it, with `@@` for the test's own text.
const FRAMES: [(Language, &str); 13] = [
    (Language::Ir, "@@"),
    (Language::Ir, "swir 1\n@@"),
    (Language::Wgsl, "@@"),
    (Language::Wgsl, "@@\nvar<private> n = 0;\nfn put(x: i32) { n += x; }"),
    (Language::Wgsl, "@compute @workgroup_size(1) fn main() {\n@@\n}"),
    (Language::Glsl, "// STAGE\n@@"),
    (Language::Glsl, "// STAGE\n#version 460\n@@"),
    (Language::Glsl, "// frag\n#version 460\n@@\nvoid main() {}"),
    (Language::Glsl, "// frag\n#version 460\nflat in int zero;\nout int n;\n#define put(x) n += int(x)\n@@"),
    (Language::Hlsl, "@@"),
    (Language::Hlsl, "// STAGE\n@@"),
    (Language::Hlsl, "@@\n[numthreads(1, 1, 1)] void main() {}"),
    (
        Language::Hlsl,
        "RWBuffer<int> given;\nvoid put(int x) { given[0] += x; }\n[numthreads(1, 1, 1)] void main() {\n@@\n}",
    ),
];

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut texts: BTreeSet<String> = (0..40).map(|seed| Program::new(seed).text).collect();
    for path in [files(&root.join("crates"))?, files(&root.join("docs"))?, files(&root.join("examples"))?].concat() {
        match fs::read_to_string(&path) {
            Ok(text) if path.extension().is_some_and(|it| it == "rs") => {
                strings(text.parse().unwrap_or_default(), &mut texts)
            }
            Ok(text) if path.extension().is_some_and(|it| it == "md") => {
                let blocks = text.split("```").skip(1).step_by(2);
                texts.extend(blocks.filter_map(|block| Some(block.split_once('\n')?.1.into())))
            }
            Ok(text) => _ = texts.insert(text),
            Err(_) => {}
        }
    }
    let mut seeds = BTreeSet::new();
    for text in texts.iter().filter(|text| text.len() <= BYTES) {
        if text.contains("#define") || text.contains("#if") {
            seeds.insert(("preprocessor", text.clone().into_bytes()));
        } else if text.contains("[shaders") || text.contains("[pipelines") {
            seeds.insert(("project", text.clone().into_bytes()));
        }
        let Some((language, shader, module)) = frame(text) else { continue };
        seeds.insert((language.extension(), shader.into_bytes()));
        seeds.extend(LANGUAGES.into_iter().filter_map(|it| Some((it.extension(), translate(&module, it)?))));
    }
    for (number, (target, seed)) in seeds.iter().filter(|(_, seed)| seed.len() <= BYTES).enumerate() {
        let folder = root.join("fuzz/corpus").join(target);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("seed-{number}")), seed)?;
    }
    Ok(())
}

fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    Ok(found)
}

/// Gathers the string literals of Rust code, less their indentation.
fn strings(code: TokenStream, found: &mut BTreeSet<String>) {
    for token in code {
        match token {
            TokenTree::Group(group) => strings(group.stream(), found),
            TokenTree::Literal(literal) => found.extend(
                litrs::StringLit::parse(literal.to_string())
                    .map(|text| text.value().trim().lines().flat_map(|line| [line.trim(), "\n"]).collect()),
            ),
            _ => {}
        }
    }
}

/// The first way in which a text makes a shader.
fn frame(text: &str) -> Option<(Language, String, Module)> {
    text.contains([';', '{']).then_some(())?;
    FRAMES.into_iter().find_map(|(language, frame)| {
        let has_stages = frame.contains("STAGE") && text.contains("main");
        Stage::ALL[..if has_stages { Stage::ALL.len() } else { 1 }].iter().find_map(|stage| {
            let shader = frame.replace("STAGE", stage.name()).replace("@@", text);
            let module = Module::read(&source(language, shader.as_bytes())).ok()?;
            Some((language, shader, module))
        })
    })
}

fn translate(module: &Module, language: Language) -> Option<Vec<u8>> {
    let stage = module.entry_points().first()?.stage.name();
    let start =
        if matches!(language, Language::Glsl | Language::Hlsl) { format!("// {stage}\n") } else { String::new() };
    Some([start.into_bytes(), module.write(&Target::new(language)).ok()?.to_bytes()].concat())
}
