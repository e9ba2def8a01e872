//! Constants, each of exactly its type and value, and the braces that arrays and structs are made with.

use shadewright_ir::{Const, ConstKind, Flags, InstId, Number, Op, Scalar, Type, Value, ValueKind};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Name, Printer, put};

use super::Writer;

/// A list with more scalars than this takes several lines.
const SCALARS_IN_A_LINE: u64 = 8;

impl Writer<'_> {
    pub(super) fn constant(&mut self, constant: Const) -> Precedence {
        let (constants, ty) = (&self.module.constants, self.module.constants.ty(constant));
        match (constants.kind(constant), self.filling(constant)) {
            (ConstKind::Scalar(number), _) => return self.number(number),
            (_, Some(number)) if ty.is_matrix() => return self.cast(ty, |this| this.number(number)),
            (ConstKind::Composite(parts), _) if ty.is_numeric() => {
                self.construct(ty, parts, |this, &part| _ = this.constant(part))
            }
            (ConstKind::Composite(_), _) => self.table(constant),
            _ if self.module.types.as_array(ty).is_some() => self.table(constant),
            _ => return self.zero(ty),
        }
        Precedence::Postfix
    }

    pub(super) fn zero(&mut self, ty: Type) -> Precedence {
        self.cast(ty, |this| this.number(Number::whole(Scalar::I32, 0)))
    }

    /// Braces stand only in declarations, so an array or struct gets one of its own.
    fn table(&mut self, constant: Const) {
        let name = self.names.constants.get(&constant).copied().unwrap_or_else(|| {
            let name = self.static_constant("constant", self.module.constants.ty(constant), |this| {
                this.initializer(constant.into())
            });
            self.names.constants.insert(constant, name);
            name
        });
        self.put_global_name(name);
    }

    fn static_constant(&mut self, wanted: &str, ty: Type, initializer: impl FnOnce(&mut Self)) -> Name {
        let name = self.own_name(wanted);
        self.declare(|this| {
            this.put("static const ");
            this.declarator(ty, Flags::empty(), name);
            this.put(" = ");
            initializer(this);
            this.put(";\n");
        });
        name
    }

    /// Writes a value of the prelude, which is declared when it is first mentioned.
    pub(super) fn named_constant(&mut self, id: InstId) -> Precedence {
        let (module, inst) = (self.module, &self.module[id]);
        let (wanted, default) = (module.origins[id].name, module.default_value(id.into()));
        let name = match (self.page.values[id], wanted, default) {
            (Some(name), ..) => name,
            (_, None, Some(constant)) => return self.constant(constant),
            _ => self.static_constant(self.text_or(wanted, "constant"), inst.ty, |this| match default {
                Some(constant) => this.initializer(constant.into()),
                // What has an undefined part does not fold.
                None if inst.op == Op::Construct && !inst.ty.is_numeric() => {
                    this.braces(inst.ty, module.operands_of(id).iter().copied())
                }
                None => _ = this.operation(id),
            }),
        };
        self.page.values[id] = Some(name);
        self.put_global_name(name);
        Precedence::Postfix
    }

    /// Whether a value, as the first of a variable, is written in braces.
    pub(super) fn needs_declaration(&self, value: Value) -> bool {
        !self.module.type_of(value).is_numeric() && self.plan.inline(value, Op::Construct).is_some()
    }

    /// Writes the first value of a variable.
    pub(super) fn initializer(&mut self, value: Value) {
        let (module, ty) = (self.module, self.module.type_of(value));
        match value.kind() {
            _ if ty.is_numeric() => self.argument(value),
            ValueKind::Const(constant) => match module.constants.kind(constant) {
                ConstKind::Composite(parts) => self.braces(ty, parts.iter().map(|&part| part.into())),
                _ => self.zeros(ty),
            },
            ValueKind::Inst(id) if self.needs_declaration(value) => {
                self.braces(ty, module.operands_of(id).iter().copied())
            }
            _ => self.argument(value),
        }
    }

    /// Not every compiler casts to an array, so a short one lists its elements.
    fn zeros(&mut self, ty: Type) {
        let types = &self.module.types;
        let element = types.as_array(ty).map(|(element, _)| element).filter(|element| element.is_numeric());
        let Some((element, count)) = element.zip(types.part_count(ty).filter(|&count| count <= 4)) else {
            self.zero(ty);
            return;
        };
        self.put("{ ");
        self.list(0..count, |this, _| match element.component().filter(|_| element.is_scalar()) {
            Some(scalar) => _ = this.number(Number::whole(scalar, 0)),
            None => _ = this.zero(element),
        });
        self.put(" }");
    }

    pub(super) fn braces(&mut self, ty: Type, parts: impl Iterator<Item = Value>) {
        let types = &self.module.types;
        if types.scalar_count(ty) <= SCALARS_IN_A_LINE {
            self.put("{ ");
            self.list(parts, Self::initializer);
            return self.put(" }");
        }
        let is_of_scalars = types.as_array(ty).is_some_and(|(element, _)| element.is_scalar());
        self.put("{");
        self.long_list(parts, if is_of_scalars { SCALARS_IN_A_LINE as usize } else { 1 }, Self::initializer);
        self.put("\n");
        self.start_line();
        self.put("}");
    }

    pub(super) fn literal(&mut self, number: Number) -> Precedence {
        let (ty, value, suffix) = (Type::scalar(number.scalar), number.integer(), Self::suffix(number.scalar));
        self.require_type(ty);
        match number.scalar {
            Scalar::Bool => put!(self, "{}", value != 0),
            Scalar::F16 | Scalar::F32 | Scalar::F64 => return self.float(number),
            Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => {
                self.construct(ty, [value], |this, value| put!(this, "{value}"))
            }
            // The literal of the least number would be one too large.
            scalar if value == -1 << (scalar.bits() - 1) => {
                self.construct(ty, [value], |this, value| put!(this, "{}{suffix} - 1", value + 1))
            }
            _ if value < 0 => {
                put!(self, "{value}{suffix}");
                return Precedence::Prefix;
            }
            _ if value > i32::MAX.into() => put!(self, "{value:#X}{suffix}"),
            _ => put!(self, "{value}{suffix}"),
        }
        Precedence::Postfix
    }

    fn float(&mut self, number: Number) -> Precedence {
        let value = number.float();
        if value.is_finite() {
            self.digits(number);
            self.put(Self::suffix(number.scalar));
            return if value.is_sign_negative() { Precedence::Prefix } else { Precedence::Postfix };
        }
        let single = Number::from_float(Scalar::F32, value);
        if number.scalar != Scalar::F32 {
            self.construct(Type::scalar(number.scalar), [single], |this, single| _ = this.float(single));
        } else {
            self.put_intrinsic("asfloat");
            put!(self, "({:#X}u)", number.bits);
        }
        Precedence::Postfix
    }
}
