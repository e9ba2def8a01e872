//! Debug information: asking a SPIR-V module about it, and preparing a module's own for a writer.

use shadewright_base::IdVec;
#[cfg(not(feature = "spv-in"))]
use shadewright_base::{Diagnostics, Interner, Sources, Span};
use shadewright_ir::{Module, Op, Space};

#[cfg(feature = "spv-in")]
pub use shadewright_spirv::{locate, sources};

#[cfg(not(feature = "spv-in"))]
pub fn locate(_: &[u8], _: u32, _: &mut Sources, _: &mut Interner, diagnostics: &mut Diagnostics) -> Option<Span> {
    diagnostics.error(Span::NONE, crate::read::NEEDS_SPIRV);
    None
}

#[cfg(not(feature = "spv-in"))]
pub fn sources(_: &[u8], diagnostics: &mut Diagnostics) -> Vec<(String, Vec<u8>)> {
    diagnostics.error(Span::NONE, crate::read::NEEDS_SPIRV);
    Vec::new()
}

/// Gives each source the path that the last matching pair makes of its own, and returns the old paths.
pub(crate) fn remap_paths(module: &mut Module, pairs: &[(String, String)]) -> Vec<String> {
    let remap = |path: &str| pairs.iter().rev().find_map(|(from, to)| with_prefix(path, from, to));
    let files = module.sources.files.iter_mut();
    files
        .map(|file| remap(&file.path).map_or(file.path.clone(), |new| std::mem::replace(&mut file.path, new)))
        .collect()
}

/// A prefix matches whole names. An empty one matches every relative path.
fn with_prefix(path: &str, from: &str, to: &str) -> Option<String> {
    let is_separator = |it: char| matches!(it, '/' | '\\');
    let rest = path.strip_prefix(from).filter(|_| !path.starts_with('<'))?;
    let is_whole = match from.chars().next_back() {
        None => !rest.starts_with(is_separator),
        Some(last) => is_separator(last) || rest.is_empty() || rest.starts_with(is_separator),
    };
    let rest = rest.trim_start_matches(is_separator);
    let separator = if to.is_empty() || rest.is_empty() || to.ends_with(is_separator) { "" } else { "/" };
    is_whole.then(|| format!("{to}{separator}{rest}"))
}

/// Takes out every name that no host looks up, for the targets that are text.
pub(crate) fn strip_names(module: &mut Module) {
    for id in module.insts.ids().filter(|&id| module.insts[id].op != Op::SpecConstant) {
        module.origins[id].name = None;
    }
    module.functions.iter_mut().for_each(|function| function.name = None);
    let mut pending = Vec::new();
    for global in module.globals.iter_mut() {
        match global.space {
            Space::Private | Space::Workgroup => global.name = None,
            _ => pending.push(global.ty),
        }
    }
    pending.extend(module.types.references.iter().map(|reference| reference.pointee));
    let mut is_seen = IdVec::filled(false, module.types.structs.len());
    while let Some(ty) = pending.pop() {
        if let Some(id) = module.types.as_struct(module.types.innermost(ty)).filter(|&id| !is_seen[id]) {
            is_seen[id] = true;
            pending.extend(module.types.structs[id].members.iter().map(|member| member.ty));
        }
    }
    for id in is_seen.ids().filter(|&id| !is_seen[id]) {
        module.types.structs[id].name = None;
        module.types.structs[id].members.iter_mut().for_each(|member| member.name = None);
    }
}
