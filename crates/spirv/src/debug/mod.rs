//! The debug information in a module: the sources that it carries, and the place that each instruction came from.
//!
//! None of this changes what a module computes, so what is damaged here is passed over. It needs nothing else of the
//! module, and so works on those that cannot be translated too.

mod columns;
mod directives;
mod spans;
mod table;

use shadewright_base::{Diagnostics, Interner, Sources, Span};
use spirv::{Op as Spv, Word};

use crate::binary::{Binary, Fault, Instruction, Outcome};
pub(crate) use columns::Columns;
pub(crate) use spans::Spans;

/// The path and the bytes of each file whose text a module carries.
pub fn sources(bytes: &[u8], diagnostics: &mut Diagnostics) -> Vec<(String, Vec<u8>)> {
    let files = Binary::new(bytes).map(|binary| table::Table::new(&binary).files);
    let files = report(files, diagnostics).into_iter().flatten();
    files.filter_map(|file| Some((file.path, file.text?))).collect()
}

/// Where the instruction that defines `id` came from. The module's files and names are added to those given.
pub fn locate(
    bytes: &[u8],
    id: u32,
    sources: &mut Sources,
    names: &mut Interner,
    diagnostics: &mut Diagnostics,
) -> Option<Span> {
    let span = Binary::new(bytes).and_then(|binary| {
        let at = definition(&binary, id)?;
        let spans = Spans::new(&binary, sources, names);
        ensure!(!spans.is_empty(), "the module has no source positions; compile it with debug information");
        ensure!(
            !spans.at(at).is_none(),
            "the module gives no source position for %{id}, which is {}",
            binary.describe(at)
        );
        Ok(spans.at(at))
    });
    report(span, diagnostics)
}

fn report<T>(outcome: Outcome<T>, diagnostics: &mut Diagnostics) -> Option<T> {
    outcome.map_err(|Fault(message)| diagnostics.error(Span::NONE, *message)).ok()
}

/// The position of the instruction that defines an id. A result follows a type, whatever the opcode, so this serves
/// for extensions that are not known too.
fn definition(binary: &Binary, id: Word) -> Outcome<u32> {
    let mut types = rustc_hash::FxHashSet::default();
    let defines = |&Instruction { op, operands, .. }: &Instruction<'_>| {
        let Some(first) = operands.get(0) else { return false };
        match op {
            Spv::Label | Spv::String | Spv::ExtInstImport | Spv::DecorationGroup => first == id,
            _ if op.is_type() => types.insert(first) && first == id,
            _ => !op.is_annotation() && !op.is_debug() && operands.get(1) == Some(id) && types.contains(&first),
        }
    };
    let Some(instruction) = binary.instructions().find(defines) else { fail!("the module does not define %{id}") };
    Ok(instruction.at)
}
