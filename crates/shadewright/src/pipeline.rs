//! Linking the stages of a pipeline.

use shadewright_base::Diagnostics;
use shadewright_driver as driver;
use shadewright_interface::link::Finding;
use shadewright_ir as ir;

use crate::diagnostic::{label, resolve};
use crate::module::{FAILURE_IS_REPORTED, judge};
use crate::reflect::{self, Reflection};
use crate::{Diagnostic, Error, Module, Output, Stage, Target};

/// The stages of a pipeline, written so that they agree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pipeline {
    /// In the order in which they run, which is that of the reflection's entry points too.
    pub stages: Vec<LinkedStage>,
    /// What the host sees of all stages together.
    pub reflection: Reflection,
    /// The warnings of linking and writing. Those of reading are each module's.
    pub warnings: Vec<Diagnostic>,
}

/// One stage of a [`Pipeline`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkedStage {
    /// The stage.
    pub stage: Stage,
    /// Its code, with one entry point.
    pub output: Output,
}

/// Links every entry point of some modules into one pipeline, and writes each for a target.
///
/// Outputs are paired with the next stage's inputs, and those that it does not read are removed, unless the target
/// [keeps what is unused](Target::keep_unused). Each resource gets one binding, which no other has. The modules may be in
/// different languages, and come in any order.
///
/// ```
/// # use shadewright::{Module, Source, Target};
/// let vertex = "#version 450\nout vec3 normal;\nout vec2 uv;\nvoid main() { normal = vec3(1); uv = vec2(0); }";
/// let pixel = "float4 main(float2 uv : TEXCOORD) : SV_Target { return uv.xyxy; }";
/// let modules = [Module::read(&Source::new("a.vert", vertex))?, Module::read(&Source::new("a.ps.hlsl", pixel))?];
/// let pipeline = shadewright::link(&modules, &Target::spirv())?;
/// let [vertex, pixel] = &pipeline.reflection.entry_points[..] else { unreachable!() };
/// assert_eq!(vertex.outputs.len(), 1);
/// assert_eq!(vertex.outputs[0].location, pixel.inputs[0].location);
/// # Ok::<(), shadewright::Error>(())
/// ```
///
/// # Errors
///
/// If the stages make no pipeline or disagree, or the target cannot express one.
pub fn link<'a>(modules: impl IntoIterator<Item = &'a Module>, target: &Target) -> Result<Pipeline, Error> {
    let (mut owners, mut stages) = (Vec::<&Module>::new(), Vec::new());
    for module in modules {
        judge(resolve(module.check_changes(), &module.ir.sources, &module.ir.names, &module.path), false)?;
        if module.ir.entry_points.is_empty() {
            return Err(Error {
                diagnostics: vec![Diagnostic::error("there is no entry point to link").about(&module.path)],
            });
        }
        for entry in &module.ir.entry_points {
            let mut alone: ir::Module = module.ir.clone();
            alone.entry_points = vec![entry.clone()];
            stages.push(alone);
            owners.push(module);
        }
    }
    if stages.is_empty() {
        return Err(Error { diagnostics: vec![Diagnostic::error("a pipeline needs a stage")] });
    }
    let linked = driver::link(stages, &target.inner());
    let owners: Vec<&Module> = linked.order.iter().map(|&position| owners[position]).collect();
    let mut diagnostics: Vec<Diagnostic> = linked.findings.into_iter().flat_map(|it| place(it, &owners)).collect();
    for (found, owner) in linked.diagnostics.into_iter().zip(&owners) {
        diagnostics.extend(resolve(found, &owner.ir.sources, &owner.ir.names, &owner.path));
    }
    let warnings = judge(diagnostics, owners.iter().any(|owner| owner.warnings_as_errors))?;
    let traces = linked.traces.expect(FAILURE_IS_REPORTED);
    let stage = |(trace, owner): (&driver::Trace, &&Module)| LinkedStage {
        stage: Stage::from_inner(trace.declared.entry_points[0].stage),
        output: Output { code: trace.code.clone(), warnings: Vec::new(), dependencies: owner.dependencies.clone() },
    };
    let stages = traces.iter().zip(&owners).map(stage).collect();
    let reflection = reflect::gather(target.language, traces.into_iter().zip(owners.iter().map(|owner| &*owner.path)));
    Ok(Pipeline { stages, reflection, warnings })
}

/// A finding as a diagnostic that shows both stages' declarations.
fn place(Finding { stage, diagnostic, other }: Finding, owners: &[&Module]) -> Option<Diagnostic> {
    let (owner, mut found) = (owners[stage], Diagnostics::default());
    found.push(diagnostic);
    let mut diagnostic = resolve(found, &owner.ir.sources, &owner.ir.names, &owner.path).pop()?;
    if let Some((stage, span, message)) = other {
        match label(&owners[stage].ir.sources, span, message.clone()) {
            Some(label) => diagnostic.labels.push(label),
            None => diagnostic.notes.push(format!("in `{}`: {message}", owners[stage].path)),
        }
    }
    Some(diagnostic)
}
