//! Doing one job with the library.

use shadewright::{Api, Diagnostic, Error, Files, Language, Module, Output, Source, Stage};

use crate::bindings::Context;
use crate::request::{Job, Request, Step};
use crate::{Compiled, Tool};

pub(crate) fn compile(request: &Request, job: &Job, path: &str, code: &[u8], files: &dyn Files) -> Compiled {
    let source = source(request, job, Source::new(path, code).files(files));
    let (mut output, mut diagnostics) = (None, Vec::new());
    match run_step(request, job, &source, &mut diagnostics) {
        Ok(result) => output = result,
        Err(error) => diagnostics.extend_from_slice(error.diagnostics()),
    }
    let words = output.as_ref().and_then(Output::words).unwrap_or_default();
    for extension in forbidden_extensions(words, &request.permitted_extensions) {
        let mut error = Diagnostic::error(format!("the shader needs `{extension}`, which is not permitted"));
        (error.input, error.help) = (Some(path.into()), Some(format!("add `-fspv-extension={extension}`")));
        diagnostics.push(error);
    }
    let is_sound = request.messages.select(request.tool, &mut diagnostics);
    Compiled { output: output.filter(|_| is_sound), diagnostics }
}

fn source<'a>(request: &Request, job: &Job, source: Source<'a>) -> Source<'a> {
    let mut source = source.language(job.language).api(request.api).hlsl(request.hlsl.clone());
    source = job.stage.into_iter().fold(source, Source::stage);
    source = job.entry.iter().fold(source, Source::entry);
    source = request.include_folders.iter().fold(source, Source::include_folder);
    source = request.preamble.iter().fold(source, |source, lines| source.glsl_preamble(lines));
    source = request.defines.iter().fold(source, |source, (name, value)| source.define(name, value));
    if request.api == Api::OpenGl && request.tool != Tool::Dxc {
        source = job.stage.and_then(stage_macro).into_iter().fold(source, |source, name| source.define(name, "1"));
    }
    let lacks_version = |_: &_| {
        let preprocessed = shadewright::preprocess(&source, &request.target);
        preprocessed.is_ok_and(|output| !output.text().unwrap_or_default().starts_with("#version"))
    };
    let version = request.glsl_version.or_else(|| request.default_glsl_version.filter(lacks_version));
    version.into_iter().fold(source, Source::glsl_version)
}

/// glslang defines these under OpenGL's rules too, where drivers and the library do not.
fn stage_macro(stage: Stage) -> Option<&'static str> {
    Some(match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        _ => return None,
    })
}

fn run_step(
    request: &Request,
    job: &Job,
    source: &Source<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Output>, Error> {
    let target = &request.target;
    let output = match request.step {
        Step::Check => return shadewright::check(source).map(|found| warnings.extend(found)).map(|()| None),
        Step::CheckWhole => {
            return Module::read(source).map(|it| warnings.extend_from_slice(it.warnings())).map(|()| None);
        }
        Step::Preprocess => shadewright::preprocess(source, target)?,
        Step::Compile if request.bindings.is_plain() && job.entry_name.is_none() => {
            shadewright::compile(source, target)?
        }
        Step::Compile => {
            let mut module = Module::read_for(source, target)?;
            warnings.extend_from_slice(module.warnings());
            if let (Some(name), [entry]) = (&job.entry_name, &module.entry_points()[..]) {
                module.set_name(entry.id, Some(name))?;
            }
            if !request.bindings.is_plain() {
                let (is_hlsl, is_opengl) = (job.language == Language::Hlsl, request.api == Api::OpenGl);
                request.bindings.apply(&mut module, &Context { target, is_hlsl, is_opengl })?;
            }
            module.write(target)?
        }
    };
    warnings.extend_from_slice(output.warnings());
    Ok(Some(output))
}

/// The extensions that a module declares, and that a list of permitted ones leaves out. `KHR` stands for all of Khronos's.
fn forbidden_extensions(module: &[u32], permitted: &[String]) -> Vec<String> {
    const HEADER_WORDS: usize = 5;
    const EXTENSION: u32 = 10;
    const CAPABILITY: u32 = 17;
    let is_permitted =
        |name: &str| permitted.iter().any(|it| it == name || it == "KHR" && name.starts_with("SPV_KHR_"));
    let mut rest = module.get(HEADER_WORDS..).filter(|_| !permitted.is_empty()).unwrap_or_default();
    let mut forbidden = Vec::new();
    while let Some(&first) = rest.first().filter(|&first| matches!(first & 0xffff, EXTENSION | CAPABILITY)) {
        let instruction;
        (instruction, rest) = rest.split_at(first as usize >> 16);
        let bytes = instruction[1..].iter().flat_map(|word| word.to_le_bytes());
        let name: String = bytes.take_while(|&byte| byte != 0).map(char::from).collect();
        if first & 0xffff == EXTENSION && !is_permitted(&name) {
            forbidden.push(name);
        }
    }
    forbidden
}
