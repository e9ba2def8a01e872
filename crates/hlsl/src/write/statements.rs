//! What is HLSL's own in statements: declarations, the lines that some operations need first, and attributes.

use shadewright_ir::{Flags, Hint, InstId, Op, Scalar, Type, TypeKind};
use shadewright_print::c::{Expressions, Statements};
use shadewright_print::{Form, Name, Printer, put};

use super::Writer;
use super::atomics::is_atomic;

impl<'a> Statements<'a> for Writer<'a> {
    /// They do before HLSL 2021.
    const LOOP_VARIABLES_LAST: bool = true;

    fn instruction(&mut self, id: InstId) {
        let (module, operands) = (self.module, self.module.operands_of(id));
        self.at(module.origins[id].span);
        let is_hoisted = self.plan.form(id) == Form::Hoisted;
        match (module[id].op, operands) {
            (Op::Var, []) if is_hoisted => {}
            (Op::Var | Op::Let, &[value]) if value.as_inst().and_then(|atomic| self.receiver(atomic)) == Some(id) => {}
            (Op::Var | Op::Let, &[value]) if is_hoisted && self.needs_declaration(value) => {
                self.assign_through_copy(id, |this| this.initializer(value))
            }
            (Op::Var, _) => self.line(|this| this.variable(id, true)),
            (Op::Return, &[value]) => self.line(|this| {
                this.put("return ");
                this.argument(value);
            }),
            (Op::Return, _) => self.bare_return(),
            (Op::Discard | Op::Terminate | Op::Demote, _) => self.line(|this| this.put("discard")),
            // The resources themselves are declared as ordered.
            (Op::Assume | Op::BeginInterlock | Op::EndInterlock, _) => {}
            (Op::ControlBarrier | Op::MemoryBarrier, _) => self.barrier(id),
            (Op::RayQueryInitialize, _) => self.trace_inline(operands),
            (op, _) if is_atomic(op) => self.atomic_statement(id),
            _ if self.plan.is_used(id) => self.define(id),
            _ => self.line(|this| this.effect(id)),
        }
    }

    fn effect(&mut self, id: InstId) {
        self.operation(id);
    }

    fn reserve(&mut self, id: InstId) {
        let mut ty = self.module[id].ty.pointee();
        if let TypeKind::Pair(_, texel) = self.module.types.kind(ty) {
            let name = self.scratch_variable(texel, "texel");
            self.page.seconds.insert(id, name);
            ty = Type::U32;
        }
        self.line(|this| this.local(id, ty));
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
            self.put(" = ");
            if self.plan.form(id) == Form::Hoisted { self.argument(value) } else { self.initializer(value) }
        }
    }

    fn hints(&mut self, id: InstId) {
        let inst = &self.module[id];
        for &(hint, _) in &self.module.constructs[inst.construct()].hints {
            self.put(match hint {
                Hint::Flatten => "[flatten] ",
                Hint::DontFlatten => "[branch] ",
                // To HLSL this is an order, which fails where the count is not known.
                Hint::Unroll if matches!(self.module.language, shadewright_ir::Language::Hlsl(_)) => "[unroll] ",
                Hint::DontUnroll => "[loop] ",
                _ => "",
            });
        }
    }
}

impl Writer<'_> {
    /// Writes the declaration of a variable or result, without a value.
    fn local(&mut self, id: InstId, ty: Type) {
        let inst = &self.module[id];
        let otherwise = match inst.op {
            Op::ImageSize => "size",
            Op::ArrayLength => "count",
            _ if self.page.seconds.contains_key(&id) => "status",
            op if is_atomic(op) => "original",
            _ => "temp",
        };
        let name = self.name_local(id, otherwise);
        self.declarator(ty, inst.flags, name);
    }

    /// Declares a variable of the text's own, on a line by itself.
    pub(super) fn scratch_variable(&mut self, ty: Type, wanted: &str) -> Name {
        let name = self.page.names.local(wanted);
        self.line(|this| this.declarator(ty, Flags::empty(), name));
        name
    }

    /// Declares the names of a result that an `out` parameter is to give, unless that was hoisted.
    pub(super) fn reserve_once(&mut self, id: InstId) {
        if self.plan.form(id) != Form::Hoisted {
            self.reserve(id);
        }
    }

    /// Gives a name that is declared already a value that only a declaration can have.
    fn assign_through_copy(&mut self, id: InstId, initializer: impl FnOnce(&mut Self)) {
        let copy = self.page.names.local("temp");
        self.line(|this| {
            this.declarator(this.module[id].ty.pointee(), Flags::empty(), copy);
            this.put(" = ");
            initializer(this);
        });
        self.line(|this| {
            this.argument(id.into());
            put!(this, " = {}", this.page.names.text(copy));
        });
    }

    /// Writes the lines that give an instruction's result its name.
    fn define(&mut self, id: InstId) {
        let (module, inst, operands) = (self.module, &self.module[id], self.module.operands_of(id));
        let (is_declared, is_braced) =
            (self.plan.form(id) == Form::Hoisted, inst.op == Op::Construct && !inst.ty.is_numeric());
        let braces = |this: &mut Self| this.braces(inst.ty, operands.iter().copied());
        if is_braced && is_declared {
            return self.assign_through_copy(id, braces);
        } else if self.idioms.splits_double(id) {
            return self.split_double(id);
        } else if let TypeKind::Pair(..) = module.types.kind(inst.ty) {
            return self.define_sparse(id);
        }
        let is_constant = module.as_const(id.into()).is_some();
        self.line(|this| {
            if is_declared {
                this.argument(id.into());
            } else {
                this.put(if is_constant { "const " } else { "" });
                this.local(id, inst.ty);
            }
            this.put(" = ");
            match inst.op {
                Op::Insert | Op::Let if !is_declared => this.initializer(operands[0]),
                Op::Insert => this.argument(operands[0]),
                _ if is_braced => braces(this),
                _ => _ = this.operation(id),
            }
        });
        if inst.op == Op::Insert {
            self.line(|this| {
                this.argument(id.into());
                this.fixed_step(inst.ty, inst.immediate);
                this.put(" = ");
                this.argument(operands[1]);
            });
        }
    }

    fn define_sparse(&mut self, id: InstId) {
        self.reserve_once(id);
        self.line(|this| {
            this.put_name(this.page.seconds[&id]);
            this.put(" = ");
            this.operation(id);
        });
    }

    fn split_double(&mut self, id: InstId) {
        self.reserve_once(id);
        let words = self.capture(|this| this.argument(id.into()));
        self.require_type(Type::scalar(Scalar::F64));
        self.line(|this| {
            this.put_intrinsic("asuint");
            this.put("(");
            this.argument(this.module.operands_of(id)[0]);
            put!(this, ", {words}.x, {words}.y)");
        });
    }
}
