//! Constants, each of exactly its type and value, with their constructors and declarations.

use shadewright_base::limits;
use shadewright_ir::{Const, ConstKind, Length, Number, Op, Type, Value, ValueKind};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Form, Printer, put};

use super::Writer;
use crate::language::{Feature, Sites};

/// An array with more scalars than this takes several lines.
const SCALARS_IN_A_LINE: u64 = 8;

impl Writer<'_> {
    pub(super) fn constant(&mut self, constant: Const) -> Precedence {
        let (constants, ty) = (&self.module.constants, self.module.constants.ty(constant));
        match constants.kind(constant) {
            ConstKind::Scalar(number) => return self.number(number),
            ConstKind::Composite(parts) => match self.filling(constant).or_else(|| self.diagonal(constant)) {
                Some(number) if ty.is_vector() || self.diagonal(constant).is_some() => {
                    self.wrap(ty, |this| _ = this.number(number))
                }
                _ => self.construct(ty, parts.len(), &mut |this, at| _ = this.constant(parts[at])),
            },
            ConstKind::Zero | ConstKind::Undefined if self.module.types.scalar_count(ty) > limits::VALUE_SCALARS => {
                self.error(format!("a constant is limited to {} scalars", limits::VALUE_SCALARS))
            }
            ConstKind::Zero | ConstKind::Undefined => self.zero(ty),
        }
        Precedence::Postfix
    }

    /// The number on the diagonal of a matrix that is otherwise zero.
    fn diagonal(&self, matrix: Const) -> Option<Number> {
        let constants = &self.module.constants;
        let parts =
            |constant| if let ConstKind::Composite(parts) = constants.kind(constant) { Some(parts) } else { None };
        let columns = parts(matrix).filter(|_| constants.ty(matrix).is_matrix())?;
        let corner = parts(columns[0])?[0];
        for (column, &vector) in columns.iter().enumerate() {
            let fits =
                |(row, &lane): (usize, &Const)| if row == column { lane == corner } else { constants.is_zero(lane) };
            parts(vector)?.iter().enumerate().all(fits).then_some(())?;
        }
        constants.as_number(corner)
    }

    pub(super) fn zero(&mut self, ty: Type) {
        let types = &self.module.types;
        match (ty.component(), types.part_count(ty)) {
            (Some(scalar), _) if ty.is_scalar() => _ = self.number(Number::whole(scalar, 0)),
            (Some(_), _) => self.wrap(ty, |this| this.zero(ty.with_size(1))),
            (_, Some(count)) => self.construct(ty, count as usize, &mut |this, at| {
                this.zero(types.part(ty, at as u32).unwrap_or(Type::ERROR))
            }),
            _ if types.as_reference(ty).is_some() => self.wrap(ty, |this| this.zero(Type::U64)),
            _ => self.error("GLSL cannot say a zero of this type"),
        }
    }

    /// Writes a constructor, and has `print` write each of its `count` arguments.
    pub(super) fn construct(&mut self, ty: Type, count: usize, print: &mut dyn FnMut(&mut Self, usize)) {
        if count > limits::ELEMENTS {
            return self.error(format!("a list is limited to {} elements", limits::ELEMENTS));
        }
        let types = &self.module.types;
        self.type_name(ty);
        self.put("(");
        match types.as_array(ty).filter(|_| types.scalar_count(ty) > SCALARS_IN_A_LINE) {
            Some((element, _)) => {
                let in_a_line = if element.is_scalar() { SCALARS_IN_A_LINE as usize } else { 1 };
                self.long_list(0..count, in_a_line, print);
            }
            None if types.part_count(ty) == Some(0) => self.put("0"),
            None => self.list(0..count, print),
        }
        self.put(")");
    }

    /// Writes a constructor whose arguments are these values.
    pub(super) fn construct_from(&mut self, ty: Type, parts: &[Value]) {
        self.construct(ty, parts.len(), &mut |this, at| this.argument(parts[at]));
    }

    /// Writes a constructor around what `print` writes.
    pub(super) fn wrap(&mut self, ty: Type, print: impl Fn(&mut Self)) {
        self.construct(ty, 1, &mut |this, _| print(this));
    }

    /// The first value of a variable, which can be `{}` where no constructor would do.
    pub(super) fn initializer(&mut self, value: Value) {
        let (types, ty) = (&self.module.types, self.module.type_of(value));
        let is_zero = matches!(value.kind(), ValueKind::Const(id) if self.module.constants.kind(id) == ConstKind::Zero);
        let is_unwieldy =
            || types.scalar_count(ty) > 256 || matches!(types.as_array(ty), Some((_, Length::Specialized(_))));
        if is_zero && self.dialect.is_vulkan() && is_unwieldy() {
            self.require(Feature::NullInitializers);
            self.put("{}");
        } else {
            self.value(value, Precedence::Conditional);
        }
    }

    /// Declares the specialization constants and the named constants.
    pub(super) fn prelude(&mut self) {
        let (module, plan) = (self.module, self.plan);
        for &id in module.prelude().iter().filter(|&&id| plan.form(id) == Form::Statement) {
            if self.workgroup_axis(id).is_some() {
                continue;
            }
            self.at(module.origins[id].span);
            let name = self.own_name(self.text_or(module.origins[id].name, "constant"));
            self.page.values[id] = Some(name);
            self.declare(|this| {
                if module[id].op == Op::SpecConstant {
                    let mut layout = this.layout_at(Sites::CONSTANT);
                    this.add_number(&mut layout, "constant_id", Some(module[id].immediate));
                    this.put_layout(layout);
                }
                this.put("const ");
                this.named_declarator(module[id].ty, module[id].flags, name);
                this.put(" = ");
                match (module[id].op, module.operands_of(id)) {
                    (Op::SpecConstant | Op::Let, &[value]) => this.initializer(value),
                    _ => _ = this.operation(id),
                }
                this.put(";\n");
            });
        }
    }

    pub(super) fn float(&mut self, number: Number) -> Precedence {
        let (value, suffix) = (number.float(), Self::suffix(number.scalar));
        if !value.is_finite() {
            let dividend = if value.is_nan() { 0.0 } else { value.signum() };
            put!(self, "{dividend:?}{suffix} / 0.0{suffix}");
            return Precedence::Product;
        }
        self.digits(number);
        self.put(suffix);
        if value.is_sign_negative() { Precedence::Prefix } else { Precedence::Postfix }
    }
}
