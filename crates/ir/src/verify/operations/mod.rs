//! Checks one instruction against its row in the table of operations. The types of its result and operands are known to
//! be sound by now; where it may stand is checked elsewhere.

mod composites;
mod images;
mod memory;
mod typed;

use super::Check;
use super::terms::{is_data, is_handle};
use crate::text::type_name;
use crate::{
    CounterOp, Effect, ImageOperands, Immediate, Inst, InstId, Module, Op, RayProperty, Rule, Scalar, Scan, Swizzle,
    Type, Types, Value, ValueKind,
};

/// An instruction that is being checked.
pub(super) struct Site<'m> {
    module: &'m Module,
    types: &'m Types,
    pub inst: Inst,
    operands: &'m [Value],
}

impl<'m> Site<'m> {
    pub(super) fn new(module: &'m Module, id: InstId) -> Self {
        Self { module, types: &module.types, inst: module[id], operands: module.operands_of(id) }
    }

    pub(super) fn check(&self) -> Check {
        use Op::*;
        let row = self.inst.op.row();
        require!(self.has_sound_immediate(row.immediate), "the immediate of this `{}` is out of range", row.name);
        if let Rule::Typed { class, operands, result } = row.rule {
            return self.typed(class, operands, result);
        }
        match self.inst.op {
            Param => Err("a parameter is in no region".into()),
            SpecConstant => Err("a specialization constant stands only in the prelude".into()),
            Let => self.named_value(),
            Var => self.variable(),
            Access => self.access(),
            Load => self.load(),
            Store => self.store(),
            Deref => self.dereference(),
            Alias => self.alias(),
            BufferCounter => self.buffer_counter(),
            View => Err("no finished module has a `view`".into()),
            ArrayLength => self.array_length(),
            Call => self.call(),
            Counter => self.counter(),
            EmitMeshTasks => self.emit_mesh_tasks(),
            RayQueryGet => self.ray_query_get(),
            Construct => self.construct(),
            Splat => self.splat(),
            Extract | Insert | Index => self.part(),
            Swizzle => self.swizzle(),
            Convert => self.convert(),
            Bitcast => self.bitcast(),
            Select => self.select(),
            Same | Different => self.same(),
            MatrixProduct | OuterProduct => self.product(),
            Transpose | Determinant | Inverse => self.of_matrix(),
            Combine => self.combine(),
            Sample | Gather | Fetch | ImageRead | ImageWrite => self.texels(),
            TexelPointer => self.texel_pointer(),
            ImageSize | ImageLevels | ImageSamples | ImageLod => self.image_query(),
            DebugPrintf => self.printf(),
            IntegerDot | IntegerDotAdd => self.integer_dot(),
            Verbatim => self.verbatim(),
            // The walk knows what these need.
            _ if row.effect == Effect::Controls => Ok(()),
            Yield | Break | Continue | Return => self.result_is(Type::VOID),
            _ => Err(format!("the verifier has no rule for `{}`", row.name)),
        }
    }

    fn has_sound_immediate(&self, kind: Immediate) -> bool {
        let (bits, index, swizzle) = (self.inst.immediate, self.inst.immediate as usize, self.inst.swizzle());
        match kind {
            Immediate::None => bits == 0,
            Immediate::Number => self.inst.op != Op::QuadSwap || bits <= 2,
            Immediate::Swizzle => swizzle.len() <= 4 && swizzle.components().collect::<Swizzle>() == swizzle,
            Immediate::Function => index < self.module.functions.len(),
            Immediate::Construct => index < self.module.constructs.len(),
            Immediate::ImageOperands => ImageOperands::from_bits(bits).is_some(),
            Immediate::Scan => index < Scan::ALL.len(),
            Immediate::RayProperty => index < RayProperty::ALL.len(),
            Immediate::CounterOp => index < CounterOp::ALL.len(),
            Immediate::Text => index < self.module.names.count(),
        }
    }

    pub(super) fn spec_constant(&self) -> Check {
        self.count(1)?;
        let is_number =
            matches!(self.operands[0].kind(), ValueKind::Const(it) if self.module.constants.as_number(it).is_some());
        self.operand_must(0, is_number, "a constant scalar")?;
        self.result_is(self.operand_type(0))
    }

    fn named_value(&self) -> Check {
        self.count(1)?;
        let (operand, ty) = (self.operands[0], self.operand_type(0));
        self.operand_must(0, is_data(self.types, ty) || is_handle(self.types, ty), "plain data or a handle")?;
        let is_named = operand.as_inst().is_some() && self.module.as_const(operand).is_some();
        require!(!is_named, "`let` takes a constant itself, not another name for it");
        self.result_is(ty)
    }

    fn printf(&self) -> Check {
        for index in 0..self.operands.len() {
            let ty = self.operand_type(index);
            self.operand_must(index, ty.is_scalar() || ty.is_vector(), "a scalar or a vector")?;
        }
        self.result_is(Type::VOID)
    }

    fn integer_dot(&self) -> Check {
        let adds = self.inst.op == Op::IntegerDotAdd;
        self.count(if adds { 3 } else { 2 })?;
        let (first, second) = (self.operand_type(0), self.operand_type(1));
        let scalar = first.component().filter(|it| it.is_integer() && (first.is_vector() || it.bits() == 32));
        self.operand_must(0, scalar.is_some() && !first.is_matrix(), "a vector of integers, or one of 32 bits")?;
        let [unsigned, signed] =
            [false, true].map(|is_signed| first.with_component(scalar.unwrap_or(Scalar::U32).to_integer(is_signed)));
        self.operand_must(1, second == unsigned || second == signed, "like the first, but for its sign")?;
        let widest = if scalar.is_some_and(|it| it.bits() == 64) { Scalar::U64 } else { Scalar::U32 };
        self.result_is(Type::vector(widest.to_integer(first == signed || second == signed), 1))?;
        if adds { self.operand_is(2, self.inst.ty) } else { Ok(()) }
    }

    fn verbatim(&self) -> Check {
        let verbatim = crate::Verbatim::parse(&self.module.names[self.inst.text()]);
        let literals = verbatim.ok_or("the text of this `verbatim` describes no instruction")?.literals;
        for position in literals {
            self.at_least(position.saturating_add(1))?;
            let number = self.module.as_number(self.operands[position]);
            self.operand_must(position, number.is_some_and(|it| it.scalar.bits() == 32), "a constant of 32 bits")?;
        }
        (0..self.operands.len())
            .try_for_each(|at| self.operand_must(at, self.operand_type(at).is_numeric(), "numeric"))?;
        self.result_must(self.inst.ty.is_numeric() || self.inst.ty == Type::VOID, "numeric or `void`")
    }

    /// That a terminator hands on one value of this type or, for `void`, none.
    pub(super) fn gives(&self, ty: Type) -> Check {
        self.count(usize::from(ty != Type::VOID))?;
        if ty == Type::VOID { Ok(()) } else { self.operand_is(0, ty) }
    }

    pub(super) fn count(&self, wanted: usize) -> Check {
        let (name, found, plural) = (self.inst.op.name(), self.operands.len(), if wanted == 1 { "" } else { "s" });
        require!(found == wanted, "this `{name}` takes {wanted} operand{plural}, not {found}");
        Ok(())
    }

    fn at_least(&self, wanted: usize) -> Check {
        if self.operands.len() < wanted { self.count(wanted) } else { Ok(()) }
    }

    pub(super) fn operand_type(&self, index: usize) -> Type {
        self.module.type_of(self.operands[index])
    }

    fn wrong_operand(&self, index: usize, wanted: &str) -> String {
        let (name, found) = (self.inst.op.name(), type_name(self.module, self.operand_type(index)));
        format!("operand {} of `{name}` must be {wanted}, but is of type `{found}`", index + 1)
    }

    pub(super) fn operand_must(&self, index: usize, holds: bool, wanted: &str) -> Check {
        if holds { Ok(()) } else { Err(self.wrong_operand(index, wanted)) }
    }

    pub(super) fn operand_is(&self, index: usize, ty: Type) -> Check {
        if self.operand_type(index) == ty { Ok(()) } else { Err(self.wrong_operand(index, &self.quoted(ty))) }
    }

    fn operand_is_integer(&self, index: usize) -> Check {
        self.operand_must(index, self.operand_type(index).is_integer_scalar(), "an integer")
    }

    /// That an operand is known once the pipeline is made.
    fn operand_is_fixed(&self, index: usize) -> Check {
        let is_fixed = self.module.is_specializable(self.operands[index]);
        require!(is_fixed, "operand {} of `{}` must be a constant", index + 1, self.inst.op.name());
        Ok(())
    }

    pub(super) fn result_must(&self, holds: bool, wanted: &str) -> Check {
        require!(holds, "the result of this `{}` is {wanted}, not {}", self.inst.op.name(), self.quoted(self.inst.ty));
        Ok(())
    }

    pub(super) fn result_is(&self, ty: Type) -> Check {
        if self.inst.ty == ty { Ok(()) } else { self.result_must(false, &self.quoted(ty)) }
    }

    fn quoted(&self, ty: Type) -> String {
        format!("`{}`", type_name(self.module, ty))
    }
}
