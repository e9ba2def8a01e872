//! A shader between reading and writing.

use std::borrow::Cow;
use std::fmt;

use shadewright_base::Diagnostics;
use shadewright_driver as driver;
use shadewright_ir as ir;

use crate::diagnostic::resolve;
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
    warnings_as_errors: bool,
    warnings: Vec<Diagnostic>,
    dependencies: Vec<String>,
}

impl Module {
    /// Reads and checks a shader.
    ///
    /// # Errors
    ///
    /// If the shader is in error.
    pub fn read(source: &Source<'_>) -> Result<Self, Error> {
        let mut diagnostics = Diagnostics::default();
        let ir = source.read(Purpose::Module, &mut diagnostics);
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
        let mut diagnostics = Diagnostics::default();
        if self.has_new_locations {
            driver::check_interface(&self.ir, &mut diagnostics);
        }
        let code = driver::write(&mut Cow::Borrowed(&self.ir), &target.inner(), &mut diagnostics);
        let warnings = settle(diagnostics, &self.ir, &self.path, self.warnings_as_errors)?;
        Ok(Output { code: code.expect(FAILURE_IS_REPORTED), warnings, dependencies: self.dependencies.clone() })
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

const FAILURE_IS_REPORTED: &str = "a writer that yields nothing reports an error";

/// Reads and writes in one go, which spares the clone that [`Module::write`] needs.
pub(crate) fn compile(source: &Source<'_>, target: &Target) -> Result<Output, Error> {
    let mut diagnostics = Diagnostics::default();
    let target = target.inner();
    let mut ir = Cow::Owned(source.read(Purpose::Compile(&target), &mut diagnostics));
    let code = driver::write(&mut ir, &target, &mut diagnostics);
    let warnings = settle(diagnostics, &ir, source.path, source.warnings_as_errors)?;
    Ok(Output { code: code.expect(FAILURE_IS_REPORTED), warnings, dependencies: source.dependencies(&ir) })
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
    let mut diagnostics = resolve(found, &ir.sources, &ir.names, path);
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
