//! What the target calls each part of the interface, beside what the source called it.

use std::collections::{HashMap, HashSet};

use shadewright_base::Symbol;
use shadewright_driver::Trace;
use shadewright_interface::{Host, Named};
use shadewright_ir::{self as ir, Ancestry, Global, GlobalId, Space, StructId};

use super::text;
use crate::reflect::{NameKind, Renaming};

pub(super) struct Names<'a> {
    trace: &'a Trace,
    chosen: HashMap<Named, &'a str>,
    /// The id that each variable had when it was written. Passes renumber variables, but leave these alone.
    written: HashMap<(Ancestry, Option<Symbol>, Option<u32>), GlobalId>,
}

fn key(global: &Global) -> (Ancestry, Option<Symbol>, Option<u32>) {
    (global.ancestry, global.name, global.binding)
}

pub(super) fn block_of(module: &ir::Module, global: &Global) -> Option<StructId> {
    let id = module.types.as_struct(module.types.innermost(global.ty))?;
    (module.types.structs[id].is_block || global.space.is_buffer()).then_some(id)
}

pub(super) fn block_name(module: &ir::Module, global: &Global) -> Option<String> {
    text(module, module.types.structs[block_of(module, global)?].name)
}

impl<'a> Names<'a> {
    pub(super) fn of(trace: &'a Trace) -> Self {
        let chosen = trace.choices.names.iter().map(|(item, name)| (*item, &**name)).collect();
        Self { trace, chosen, written: trace.written.globals.entries().map(|(id, it)| (key(it), id)).collect() }
    }

    /// The id that a settled variable had when it was written.
    pub(super) fn written(&self, global: &Global) -> Option<GlobalId> {
        self.written.get(&key(global)).copied()
    }

    fn chosen(&self, item: Option<Named>) -> Option<String> {
        self.chosen.get(&item?).map(|&name| name.into())
    }

    pub(super) fn entry_point(&self, index: usize) -> String {
        let module = &self.trace.settled;
        self.chosen(Some(Named::EntryPoint(index)))
            .unwrap_or_else(|| module.names[module.entry_points[index].name].into())
    }

    pub(super) fn variable(&self, global: &Global) -> Option<String> {
        self.chosen(self.written(global).map(Named::Variable)).or_else(|| text(&self.trace.settled, global.name))
    }

    pub(super) fn block(&self, global: &Global) -> Option<String> {
        self.chosen(self.written(global).map(Named::Block)).or_else(|| block_name(&self.trace.settled, global))
    }

    /// The source's declaration, if the variable is that and not a part of it.
    fn original(&self, global: &Global) -> Option<&'a Global> {
        let Ancestry { global: Some(id), part: None, sampler: None } = global.ancestry else { return None };
        let (declared, written) = (&self.trace.declared, &self.trace.written);
        let is_sampler = |module: &ir::Module, it: &Global| {
            matches!(module.types.innermost(it.ty), ir::Type::SAMPLER | ir::Type::COMPARISON_SAMPLER)
        };
        Some(&declared.globals[id]).filter(|original| is_sampler(declared, original) == is_sampler(written, global))
    }

    pub(super) fn renamings(&self, entry_point: Option<usize>) -> Vec<Renaming> {
        let Trace { declared, written: module, host, .. } = self.trace;
        let mut renamings = Vec::new();
        let mut note = |kind, owner: Option<String>, from: Option<String>, item, settled: Option<String>| {
            if let Some(to) = self.chosen(Some(item)).or(settled).filter(|to| from.as_ref() != Some(to)) {
                renamings.push(Renaming { kind, entry_point, owner, from, to });
            }
        };
        for (index, entry) in module.entry_points.iter().enumerate() {
            note(NameKind::EntryPoint, None, text(module, Some(entry.name)), Named::EntryPoint(index), None);
        }
        for &id in module.prelude().iter().filter(|&&id| module[id].op == ir::Op::SpecConstant) {
            note(NameKind::Constant, None, text(module, module.origins[id].name), Named::Constant(id), None);
        }
        // Only OpenGL looks stage variables up.
        let entries = module.entry_points.iter().filter(|_| *host == Host::OpenGl);
        let staged: HashSet<GlobalId> = entries.flat_map(|entry| entry.variables.iter().copied()).collect();
        let (mut pending, mut seen) = (Vec::new(), HashSet::new());
        for (id, global) in module.globals.entries().filter(|(_, global)| global.io.builtin.is_none()) {
            if global.space.is_resource() || global.space == Space::PushConstant || staged.contains(&id) {
                let (from, original) = self.original(global).map_or((module, global), |original| (declared, original));
                note(
                    NameKind::Variable,
                    None,
                    text(from, original.name),
                    Named::Variable(id),
                    text(module, global.name),
                );
                if block_of(module, global).is_some() {
                    note(
                        NameKind::Block,
                        None,
                        block_name(from, original),
                        Named::Block(id),
                        block_name(module, global),
                    );
                }
                pending.push(global.ty);
            }
        }
        pending.reverse();
        while let Some(ty) = pending.pop() {
            let Some(id) = module.types.as_struct(module.types.innermost(ty)).filter(|&id| seen.insert(id)) else {
                continue;
            };
            let (definition, owner) = (&module.types.structs[id], text(module, module.types.structs[id].name));
            note(NameKind::Struct, None, owner.clone(), Named::Struct(id), None);
            for (index, member) in definition.members.iter().enumerate() {
                note(NameKind::Member, owner.clone(), text(module, member.name), Named::Member(id, index), None);
            }
            pending.extend(definition.members.iter().rev().map(|member| member.ty));
        }
        renamings
    }
}
