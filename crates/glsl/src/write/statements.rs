//! What is GLSL's own in statements: its keywords, declarations and hints.

use shadewright_ir::{Hint, InstId, Op, Type, TypeKind};
use shadewright_print::c::{Expressions, Statements};
use shadewright_print::{Form, Printer, put};

use super::Writer;
use crate::language::Feature;

impl<'a> Statements<'a> for Writer<'a> {
    fn instruction(&mut self, id: InstId) {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        self.at(self.module.origins[id].span);
        let word = match inst.op {
            Op::Var if self.plan.form(id) == Form::Hoisted && operands.is_empty() => return,
            Op::Var => return self.line(|this| this.variable(id, true)),
            Op::Return => {
                return self.line(|this| {
                    this.put(if operands.is_empty() { "return" } else { "return " });
                    operands.iter().for_each(|&value| this.argument(value));
                });
            }
            Op::Discard => "discard",
            Op::Terminate => {
                if self.dialect.is_vulkan() {
                    "terminateInvocation"
                } else {
                    "discard"
                }
            }
            Op::Demote => "demote",
            Op::IgnoreIntersection => "ignoreIntersectionEXT",
            Op::TerminateRay => "terminateRayEXT",
            _ if self.plan.is_used(id) || matches!(self.module.types.kind(inst.ty), TypeKind::Pair(..)) => {
                return self.define(id);
            }
            _ => return self.line(|this| this.effect(id)),
        };
        self.require_word(word);
        self.line(|this| this.put(word));
    }

    fn effect(&mut self, id: InstId) {
        self.at(self.module.origins[id].span);
        if self.module[id].op == Op::Store { self.assignment(id) } else { _ = self.operation(id) }
    }

    /// They are only advice, and OpenGL's drivers do not take them.
    fn hints(&mut self, id: InstId) {
        let hints = &self.module.constructs[self.module[id].construct()].hints;
        if hints.is_empty() || !self.dialect.is_vulkan() {
            return;
        }
        self.require(Feature::ControlFlowAttributes);
        self.put("[[");
        self.list(hints, |this, &(hint, count)| {
            if hint > Hint::DependencyLength {
                this.require_extension("GL_EXT_control_flow_attributes2");
            }
            this.put(hint.name());
            if i32::try_from(count).is_err() {
                this.error(format!("GLSL has no `{}` as high as {count}", hint.name()));
            } else if hint.has_count() {
                put!(this, "({count})");
            }
        });
        self.put("]] ");
    }

    fn reserve(&mut self, id: InstId) {
        let inst = &self.module[id];
        let (first, second) = match self.module.types.kind(inst.ty) {
            TypeKind::Pair(first, second) => (first, Some(second)),
            _ => (inst.ty.pointee(), None),
        };
        second.into_iter().for_each(|ty| self.reserve_second(id, ty));
        self.start_line();
        self.local(id, first);
        self.put(";\n");
    }

    fn variable(&mut self, id: InstId, is_first_in_list: bool) {
        if self.plan.form(id) == Form::Hoisted {
            self.argument(id.into());
        } else if is_first_in_list {
            self.local(id, self.module[id].ty.pointee());
        } else {
            let name = self.name_local(id, "temp");
            self.put_name(name);
        }
        if let Some(&value) = self.module.operands_of(id).first() {
            self.require_array_values(self.module.type_of(value));
            self.put(" = ");
            self.initializer(value);
        }
    }

    fn require_switch(&mut self, selector: Type) {
        self.require(Feature::Switch);
        if !matches!(selector, Type::I32 | Type::U32) {
            self.error("GLSL's `switch` takes only 32-bit integers");
        }
    }
}
