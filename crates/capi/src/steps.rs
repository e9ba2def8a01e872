//! Compiling, reading, writing, reflecting and linking, with the command's flags.

use shadewright::{Files, Module, Output, Severity};
use shadewright_options::parse;
use shadewright_standin::Tool;

use crate::result::{Failure, Outcome, Status};

pub(crate) struct Input<'a> {
    pub(crate) path: &'a str,
    pub(crate) code: &'a [u8],
    pub(crate) files: &'a dyn Files,
}

pub(crate) fn compile(input: &Input<'_>, flags: &[&str]) -> Result<Outcome, Failure> {
    let (reading, target) = parse(flags)?;
    Ok(written(shadewright::compile(&reading.source(input.path, input.code, input.files), &target)?))
}

pub(crate) fn compile_as(tool: &str, input: &Input<'_>, arguments: &[&str]) -> Result<Outcome, Failure> {
    let tool = Tool::from_name(tool).ok_or_else(|| format!("`{tool}` is not glslc, glslang or dxc"))?;
    let compiled = shadewright_standin::compile(tool, arguments, input.path, input.code, input.files)?;
    if compiled.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(Failure(Status::Refused, compiled.diagnostics));
    }
    let outputs = compiled.output.into_iter().map(|output| (None, output)).collect();
    Ok(Outcome { diagnostics: compiled.diagnostics, outputs, reflection: None })
}

pub(crate) fn read(input: &Input<'_>, flags: &[&str]) -> Result<(Module, Outcome), Failure> {
    let (reading, target) = parse(flags)?;
    let module = Module::read_for(&reading.source(input.path, input.code, input.files), &target)?;
    let outcome = Outcome { diagnostics: module.warnings().to_vec(), ..Outcome::default() };
    Ok((module, outcome))
}

pub(crate) fn write(module: &Module, flags: &[&str]) -> Result<Outcome, Failure> {
    Ok(written(module.write(&parse(flags)?.1)?))
}

pub(crate) fn reflect(module: &Module, flags: &[&str]) -> Result<Outcome, Failure> {
    Ok(Outcome { reflection: Some(module.reflect(&parse(flags)?.1)?), ..Outcome::default() })
}

pub(crate) fn link(modules: Vec<&Module>, flags: &[&str]) -> Result<Outcome, Failure> {
    let pipeline = shadewright::link(modules, &parse(flags)?.1)?;
    let outputs = pipeline.stages.into_iter().map(|it| (Some(it.stage), it.output)).collect();
    Ok(Outcome { diagnostics: pipeline.warnings, outputs, reflection: Some(pipeline.reflection) })
}

fn written(output: Output) -> Outcome {
    Outcome { diagnostics: output.warnings().to_vec(), outputs: vec![(None, output)], reflection: None }
}
