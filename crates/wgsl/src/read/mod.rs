//! Reads WGSL: parses it (`syntax`), sorts its declarations (`order`), checks and lowers each in one walk (`lower`),
//! and proves that control flow is uniform where it must be (`uniformity`).

mod lower;
mod order;
mod syntax;
mod types;
mod uniformity;

use shadewright_base::{Diagnostics, Index, Span};
use shadewright_ir::{Language, Module, Op, Value};
use shadewright_passes as passes;

/// A shader, and the values that are fixed for it.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// Each names an `override`, by its name or its `@id`, and gives it a literal.
    pub overrides: &'a [(String, String)],
}

/// Reads a shader into an empty module, which is sound only if no error is reported.
pub fn read(input: &Input<'_>, module: &mut Module, diagnostics: &mut Diagnostics, index: Option<&mut Index>) {
    module.language = Language::Wgsl;
    let Some(file) = module.sources.add_file(input.path.into(), input.text.into(), Span::NONE) else {
        return diagnostics.error(Span::NONE, "the source is too large");
    };
    let tree = syntax::parse(input.text, module.sources.files[file].start, module, diagnostics);
    let order = order::sort(&tree, &module.names, diagnostics);
    let collectives = lower::lower(&tree, &order, input.overrides, module, diagnostics, index);
    drop(tree);
    if !diagnostics.has_errors() {
        uniformity::check(module, &collectives, diagnostics);
    }
    // The analysis needs each function as it was written, so only now do pointers take the forms that the IR allows.
    if !diagnostics.has_errors()
        && let Err(too_large) = passes::bind_pointer_parameters(module).and_then(|()| passes::resolve_views(module))
    {
        diagnostics.push(too_large.into());
    }
}

/// The variable or parameter that a pointer comes from. Unlike [`Module::root_of`], it looks through views.
#[inline]
fn root_of(module: &Module, mut pointer: Value) -> Value {
    while let Some(id) = pointer.as_inst().filter(|&id| matches!(module[id].op, Op::Access | Op::View)) {
        pointer = module.operands_of(id)[0];
    }
    pointer
}
