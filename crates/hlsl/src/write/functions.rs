//! Functions and their parameters.

use shadewright_base::CompactSort;
use shadewright_ir::{Construct, EntryPoint, Flags, FunctionId, Module, Op, Param, Passing, Region, Type};
use shadewright_print::c::Statements;
use shadewright_print::{Printer, Statement};

use super::Writer;

impl<'a> Writer<'a> {
    pub(super) fn functions(&mut self) {
        let entry_of = |id| self.module.entry_points.iter().find(|entry| entry.function == id);
        let mut functions: Vec<_> = self.plan.functions.iter().map(|(id, body)| (*id, entry_of(*id), body)).collect();
        functions.compact_sort_by_key(|(_, entry, _)| entry.is_some());
        for (id, entry, body) in functions {
            self.blank_line();
            let (start, errors) = (self.page.out.len(), self.diagnostics.error_count());
            loop {
                self.function(id, entry, body);
                if !self.page.names.take_clash() || self.diagnostics.error_count() > errors {
                    break;
                }
                self.page.out.truncate(start);
            }
        }
    }

    fn function(&mut self, id: FunctionId, entry: Option<&'a EntryPoint>, body: &[Statement]) {
        let (module, function) = (self.module, &self.module.functions[id]);
        self.at(function.span);
        self.page.names.enter();
        self.names.result = None;
        match entry {
            Some(entry) => self.start_entry(entry),
            None => self.start_function(id),
        }
        body.iter().for_each(|statement| self.statement(statement));
        // HLSL wants a value on every path, even on one that has discarded.
        if self.names.result.is_some() {
            self.bare_return();
        } else if function.result != Type::VOID && !always_returns(module, function.body) {
            self.line(|this| {
                this.put("return ");
                this.zero(function.result);
            });
        }
        self.page.indent = 0;
        self.page.names.leave();
        self.put("}\n");
    }

    fn start_function(&mut self, id: FunctionId) {
        let function = &self.module.functions[id];
        self.put(if function.flags.contains(Flags::PRECISE) { "precise " } else { "" });
        self.type_name(function.result);
        self.put(" ");
        self.put_name(self.names.functions[&id]);
        self.put("(");
        self.list(&function.params, Self::parameter);
        if self.idioms.conduct[id].emits {
            self.put(if function.params.is_empty() { "" } else { ", " });
            self.stream_parameter();
        }
        self.put(") {\n");
        self.page.indent = 1;
    }

    fn parameter(&mut self, param: &Param) {
        let (types, inst) = (&self.module.types, &self.module[param.inst]);
        let ty = inst.ty.pointee();
        self.at(self.module.origins[param.inst].span);
        self.put(match param.passing {
            Passing::Out => "out ",
            Passing::InOut => "inout ",
            Passing::Pointer if !types.is_opaque(ty) || types.innermost(ty) == Type::RAY_QUERY => "inout ",
            _ => "",
        });
        self.coherence(param.memory, ty);
        let name = self.name_local(param.inst, "parameter");
        self.declarator(ty, inst.flags, name);
    }

    /// Writes a `return` that has no operand, which in an entry function gives the outputs.
    pub(super) fn bare_return(&mut self) {
        self.line(|this| {
            this.put("return");
            if let Some(output) = this.names.result {
                this.put(" ");
                this.place(output.into());
            }
        });
    }
}

/// Whether every path through the text of a body plainly ends in `return`.
fn always_returns(module: &Module, body: Region) -> bool {
    let mut open = vec![body];
    while let Some(region) = open.pop() {
        match module.regions[region].last().map(|&last| &module[last]) {
            Some(last) if last.op == Op::Return => {}
            Some(last) if last.op == Op::If => {
                let regions = &module.constructs[last.construct()].regions;
                open.extend([regions[Construct::THEN], regions[Construct::ELSE]]);
            }
            _ => return false,
        }
    }
    true
}
