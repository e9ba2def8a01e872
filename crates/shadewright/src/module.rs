//! A shader between reading and writing.

use std::borrow::Cow;
use std::fmt;

use shadewright_base::Diagnostics;
use shadewright_driver as driver;
use shadewright_ir as ir;

use crate::diagnostic::resolve;
use crate::reflect::{self, Reflection};
use crate::source::Purpose;
use crate::{Diagnostic, Error, Output, Severity, Source, Target};

/// A shader that was read without error. Its interface can be listed and changed, and it can be written many times.
///
/// ```
/// # use shadewright::{Environment, Module, Source, Target};
/// let text = "#version 450\nbuffer Counter { uint count; };\nvoid main() { count++; }";
/// let mut module = Module::read(&Source::new("count.comp", text))?;
/// for (binding, resource) in (4..).zip(module.resources()) {
///     module.set_descriptor_set(resource.id, Some(1))?;
///     module.set_binding(resource.id, Some(binding))?;
/// }
/// let old = module.write(&Target::spirv().environment(Environment::Vulkan1_0))?;
/// let new = module.write(&Target::spirv().environment(Environment::Vulkan1_3))?;
/// assert_ne!(old.words(), new.words());
/// # Ok::<(), shadewright::Error>(())
/// ```
#[derive(Clone)]
pub struct Module {
    pub(crate) ir: ir::Module,
    pub(crate) path: String,
    /// Whether locations have changed since reading checked them.
    pub(crate) has_new_locations: bool,
    pub(crate) warnings_as_errors: bool,
    warnings: Vec<Diagnostic>,
    pub(crate) dependencies: Vec<String>,
}

impl Module {
    /// Reads and checks a shader.
    ///
    /// # Errors
    ///
    /// If the shader is in error.
    pub fn read(source: &Source<'_>) -> Result<Self, Error> {
        Self::read_with(source, Purpose::Module)
    }

    /// Reads a shader as [`compile`](crate::compile) would for a target, which settles the rules for GLSL that suits
    /// both APIs, and the version of SPIR-V that HLSL's macros tell of. The module can still be written for any.
    ///
    /// # Errors
    ///
    /// If the shader is in error.
    pub fn read_for(source: &Source<'_>, target: &Target) -> Result<Self, Error> {
        Self::read_with(source, Purpose::Compile(&target.inner()))
    }

    fn read_with(source: &Source<'_>, purpose: Purpose<'_>) -> Result<Self, Error> {
        let mut diagnostics = Diagnostics::default();
        let ir = source.read(purpose, &mut diagnostics);
        let warnings = settle(diagnostics, &ir, source.path, source.warnings_as_errors)?;
        Ok(Self {
            dependencies: source.dependencies(&ir),
            ir,
            path: source.path.into(),
            has_new_locations: false,
            warnings_as_errors: source.warnings_as_errors,
            warnings,
        })
    }

    /// Writes the module, which stays as it is. Except in GLSL for OpenGL, what has no binding or location gets one, in
    /// order of declaration and around the explicit ones. The output has only the warnings of this step.
    ///
    /// # Errors
    ///
    /// If the target cannot express the shader, or locations were changed so that they overlap.
    pub fn write(&self, target: &Target) -> Result<Output, Error> {
        let mut diagnostics = self.check_changes();
        let code = driver::write(&mut Cow::Borrowed(&self.ir), &target.inner(), &mut diagnostics);
        let warnings = settle(diagnostics, &self.ir, &self.path, self.warnings_as_errors)?;
        Ok(Output { code: code.expect(FAILURE_IS_REPORTED), warnings, dependencies: self.dependencies.clone() })
    }

    /// Describes what a host sees of the module as it is written for a target.
    ///
    /// ```
    /// # use shadewright::{Module, Source, Target};
    /// let text = "#version 450\nlayout(binding = 2) buffer Counter { vec3 origin; uint count; };\nvoid main() { count++; }";
    /// let reflection = Module::read(&Source::new("count.comp", text))?.reflect(&Target::spirv())?;
    /// let counter = &reflection.resources[0];
    /// assert_eq!(counter.binding, Some(2));
    /// assert_eq!(reflection.structs[counter.block.unwrap()].members[1].offset, Some(12));
    /// # Ok::<(), shadewright::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`write`](Self::write), whose warnings are left to that.
    pub fn reflect(&self, target: &Target) -> Result<Reflection, Error> {
        let mut diagnostics = self.check_changes();
        let trace = driver::trace(&self.ir, &target.inner(), &mut diagnostics);
        settle(diagnostics, &self.ir, &self.path, false)?;
        Ok(reflect::gather(target.language, [(trace.expect(FAILURE_IS_REPORTED), &*self.path)]))
    }

    /// What is wrong with the caller's changes.
    pub(crate) fn check_changes(&self) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        if self.has_new_locations {
            driver::check_interface(&self.ir, &mut diagnostics);
        }
        diagnostics
    }

    /// The warnings of reading, in source order.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The source's path, and then the paths of the files that it included, sorted.
    pub fn dependencies(&self) -> &[String] {
        &self.dependencies
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("path", &self.path).finish_non_exhaustive()
    }
}

pub(crate) const FAILURE_IS_REPORTED: &str = "a writer that yields nothing reports an error";

/// Reads and writes in one go, which spares the clone that [`Module::write`] needs.
pub(crate) fn compile(source: &Source<'_>, target: &Target) -> Result<Output, Error> {
    let mut diagnostics = Diagnostics::default();
    let target = target.inner();
    let mut ir = Cow::Owned(source.read(Purpose::Compile(&target), &mut diagnostics));
    let code = driver::write(&mut ir, &target, &mut diagnostics);
    let warnings = settle(diagnostics, &ir, source.path, source.warnings_as_errors)?;
    Ok(Output { code: code.expect(FAILURE_IS_REPORTED), warnings, dependencies: source.dependencies(&ir) })
}

pub(crate) fn preprocess(source: &Source<'_>, target: &Target) -> Result<Output, Error> {
    let (mut ir, mut diagnostics) = (ir::Module::default(), Diagnostics::default());
    let text = source
        .as_input(Purpose::Compile(&target.inner()), |input| driver::preprocess(input, &mut ir, &mut diagnostics));
    let warnings = settle(diagnostics, &ir, source.path, source.warnings_as_errors)?;
    Ok(Output { code: driver::Code::Text(text), warnings, dependencies: source.dependencies(&ir) })
}

pub(crate) fn check(source: &Source<'_>) -> Result<Vec<Diagnostic>, Error> {
    let mut diagnostics = Diagnostics::default();
    let ir = source.read(Purpose::Check, &mut diagnostics);
    settle(diagnostics, &ir, source.path, source.warnings_as_errors)
}

/// The warnings of a step or, if it failed, its error.
fn settle(found: Diagnostics, ir: &ir::Module, path: &str, warnings_as_errors: bool) -> Result<Vec<Diagnostic>, Error> {
    if found.as_slice().is_empty() {
        return Ok(Vec::new());
    }
    judge(resolve(found, &ir.sources, &ir.names, path), warnings_as_errors)
}

pub(crate) fn judge(mut diagnostics: Vec<Diagnostic>, warnings_as_errors: bool) -> Result<Vec<Diagnostic>, Error> {
    if warnings_as_errors {
        for warning in diagnostics.iter_mut().filter(|diagnostic| diagnostic.severity == Severity::Warning) {
            warning.severity = Severity::Error;
            warning.notes.push("warnings are treated as errors".into());
        }
    }
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(Error { diagnostics });
    }
    Ok(diagnostics)
}
