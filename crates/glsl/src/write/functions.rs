//! Functions, and the declarations of their variables and named values.

use rustc_hash::FxHashSet;
use shadewright_ir::{Flags, FunctionId, InstId, Module, Op, Param, Passing, RayProperty, Type, TypeKind};
use shadewright_print::c::{Expressions, Statements};
use shadewright_print::{Form, Name, Printer, Statement};

use super::Writer;
use crate::language::{ENTRY_ATTRIBUTES, Sites, type_name};

fn returns(module: &Module, id: FunctionId) -> bool {
    module.walk(module.functions[id].body).any(|id| module[id].op == Op::Return)
}

impl Writer<'_> {
    pub(super) fn functions(&mut self) {
        let (module, plan, main) = (self.module, self.plan, self.entry.function);
        // The first values of globals are set at the top of `main`, unless that code returns early.
        let merged = module.setup.filter(|&setup| !returns(module, setup));
        let mut signatures = FxHashSet::default();
        for &(id, _) in plan.functions.iter().filter(|function| Some(function.0) != merged) {
            let name = if id == main { self.page.names.exact("main") } else { self.function_name(id, &mut signatures) };
            self.names.functions.insert(id, name);
        }
        let setup = plan.functions.iter().find(|function| Some(function.0) == merged).map_or(&[][..], |setup| &setup.1);
        let (last, others): (Vec<_>, Vec<_>) = plan.functions.iter().partition(|function| function.0 == main);
        for (id, body) in others.into_iter().chain(last).filter(|function| Some(function.0) != merged) {
            self.blank_line();
            let (start, errors) = (self.page.out.len(), self.diagnostics.error_count());
            loop {
                self.function(*id, if *id == main { setup } else { &[] }, body);
                if !self.page.names.take_clash() || self.diagnostics.error_count() > errors {
                    break;
                }
                self.page.out.truncate(start);
            }
        }
    }

    /// Overloads share a name for as long as their parameters tell them apart.
    fn function_name(&mut self, id: FunctionId, signatures: &mut FxHashSet<(String, Option<String>)>) -> Name {
        let (module, function) = (self.module, &self.module.functions[id]);
        let wanted = match self.text_or(function.name, "function") {
            // HLSL's own entry function is called by one that has taken its name.
            "main" => "main_body",
            name => name,
        };
        let types: Vec<String> = function
            .params
            .iter()
            .map(|param| type_name(module, self.written_type(module[param.inst].ty.pointee())))
            .collect();
        let is_new = signatures.insert((wanted.into(), Some(types.join(","))));
        if is_new && signatures.contains(&(wanted.into(), None)) {
            return self.page.names.exact(wanted);
        }
        let name = self.own_name(wanted);
        if self.page.names.text(name) == wanted {
            signatures.insert((wanted.into(), None));
        }
        name
    }

    fn function(&mut self, id: FunctionId, setup: &[Statement], body: &[Statement]) {
        let function = &self.module.functions[id];
        self.at(function.span);
        self.value_qualifiers(function.flags);
        self.precision(function.result, function.flags);
        self.type_name(function.result);
        self.put(" ");
        self.put_name(self.names.functions[&id]);
        self.put("(");
        self.page.names.enter();
        self.list(&function.params, Self::parameter);
        self.put(")");
        if id == self.entry.function {
            self.entry_attributes();
        }
        self.put(" {\n");
        self.page.indent = 1;
        if let Some(&name) =
            self.module.setup.filter(|_| id == self.entry.function).and_then(|id| self.names.functions.get(&id))
        {
            self.start_line();
            self.put_global_name(name);
            self.put("();\n");
        }
        setup.iter().chain(body).for_each(|statement| self.statement(statement));
        // GLSL wants one `return`, even in a function that always discards.
        if function.result != Type::VOID && !returns(self.module, id) {
            self.line(|this| {
                this.put("return ");
                this.zero(function.result);
            });
        }
        self.page.indent = 0;
        self.page.names.leave();
        self.put("}\n");
    }

    fn entry_attributes(&mut self) {
        let rows: Vec<_> = ENTRY_ATTRIBUTES.into_iter().filter(|row| self.entry.modes.contains(row.2)).collect();
        if !rows.is_empty() {
            self.put(" [[");
            self.list(rows, |this, (word, feature, _)| {
                this.require(feature);
                this.put(word);
            });
            self.put("]]");
        }
    }

    fn parameter(&mut self, param: &Param) {
        let (module, inst) = (self.module, &self.module[param.inst]);
        let ty = inst.ty.pointee();
        self.at(module.origins[param.inst].span);
        if let Some(format) = module.types.as_image(module.types.innermost(ty)).and_then(|image| image.format) {
            let mut layout = self.layout_at(Sites::PARAMETER);
            self.add_word(&mut layout, format.name());
            self.put_layout(layout);
        }
        self.value_qualifiers(inst.flags);
        self.put(match param.passing {
            Passing::Out => "out ",
            Passing::InOut => "inout ",
            Passing::Pointer if !module.types.is_opaque(ty) => "inout ",
            _ => "",
        });
        self.memory_qualifiers(param.memory);
        let name = self.name_local(param.inst, "parameter");
        self.named_declarator(ty, inst.flags, name);
    }

    pub(super) fn name_local(&mut self, id: InstId, otherwise: &'static str) -> Name {
        let name = self.page.names.local(self.text_or(self.module.origins[id].name, otherwise));
        self.page.values[id] = Some(name);
        name
    }

    /// Writes the declaration of a variable or result, without a value.
    pub(super) fn local(&mut self, id: InstId, ty: Type) {
        let name = self.name_local(id, "temp");
        self.value_qualifiers(self.module[id].flags);
        self.named_declarator(ty, self.module[id].flags, name);
    }

    pub(super) fn reserve_second(&mut self, id: InstId, ty: Type) {
        let name = self.page.names.local(match self.module[id].op {
            Op::Modf => "whole",
            Op::Frexp => "exponent",
            Op::AddCarry => "carry",
            Op::SubBorrow => "borrow",
            Op::MulExtended => "high",
            _ => "texel",
        });
        self.page.seconds.insert(id, name);
        self.start_line();
        self.named_declarator(ty, self.module[id].flags, name);
        self.put(";\n");
    }

    /// Writes the lines that give an instruction's result its name.
    pub(super) fn define(&mut self, id: InstId) {
        let (module, inst, operands) = (self.module, &self.module[id], self.module.operands_of(id));
        let is_declared = self.plan.form(id) == Form::Hoisted;
        let has_only_outputs = inst.op == Op::MulExtended
            || inst.op == Op::RayQueryGet && inst.immediate == RayProperty::TriangleVertexPositions as u32;
        let mut ty = inst.ty;
        match module.types.kind(ty) {
            _ if is_declared => {}
            _ if has_only_outputs => self.reserve(id),
            TypeKind::Pair(first, second) => {
                self.reserve_second(id, second);
                ty = first;
            }
            _ => self.require_array_values(ty),
        }
        self.start_line();
        let start = self.page.out.len();
        if !has_only_outputs {
            if is_declared {
                self.argument(id.into());
            } else {
                self.put(if module.as_const(id.into()).is_some() { "const " } else { "" });
                self.local(id, ty);
            }
            self.put(" = ");
        }
        self.is_non_uniform = false;
        match inst.op {
            Op::Insert => self.argument(operands[0]),
            _ => _ = self.operation(id),
        }
        self.put(";\n");
        if self.is_non_uniform && !is_declared && !has_only_outputs && self.dialect.is_vulkan() {
            self.non_uniform.insert(id);
            if !inst.flags.contains(Flags::NON_UNIFORM) {
                self.require_word("nonuniformEXT");
                self.page.out.insert_str(start, "nonuniformEXT ");
            }
        }
        if inst.op == Op::Insert {
            self.start_line();
            self.argument(id.into());
            self.fixed_step(ty, inst.immediate);
            self.put(" = ");
            self.argument(operands[1]);
            self.put(";\n");
        }
    }
}
