//! The operations whose rows give their types as patterns, and what their comments add.

use super::Site;
use crate::verify::Check;
use crate::{Class, Immediate, Op, Pattern, Scalar, Scan, Space, Type, TypeKind};

impl Site<'_> {
    pub(super) fn typed(&self, class: Class, operands: &[Pattern], result: Pattern) -> Check {
        let op = self.inst.op;
        let is_clustered = op.row().immediate == Immediate::Scan && self.inst.immediate == Scan::Clustered as u32;
        require!(!(is_clustered && op == Op::SubgroupBallotCount), "a ballot is not counted in clusters");
        self.count(operands.len() + usize::from(is_clustered))?;
        let source = operands.iter().position(|pattern| matches!(pattern, Pattern::T | Pattern::PointerToT));
        let t = source.map_or(self.inst.ty, |index| self.operand_type(index).pointee());
        if !class.is_empty() && !class.admits(t) {
            return match source {
                Some(index) => self.operand_must(index, false, &describe(class)),
                None => self.result_must(false, &describe(class)),
            };
        }
        for (index, &pattern) in operands.iter().chain(is_clustered.then_some(&Pattern::Fixed)).enumerate() {
            self.fit(pattern, t, self.operand_type(index)).map_err(|wanted| self.wrong_operand(index, &wanted))?;
            match pattern {
                Pattern::Fixed => self.operand_is_fixed(index)?,
                Pattern::Pointer | Pattern::PointerToT => self.pointer_suits(index)?,
                _ => {}
            }
        }
        self.fit(result, t, self.inst.ty).or_else(|wanted| self.result_must(false, &wanted))?;
        match op {
            Op::Cross => self.operand_is(0, t.with_size(3)),
            Op::SceneAt | Op::ReadClock => {
                let is_wide = t == Type::U64 || t == Type::vector(Scalar::U32, 2);
                require!(is_wide, "`{}` works with a `u64` or a `vec2<u32>`", op.name());
                Ok(())
            }
            _ if is_clustered || op == Op::SubgroupClusteredRotate => {
                let size = self.operands.last().and_then(|&size| self.module.as_u32(size));
                require!(size.is_none_or(u32::is_power_of_two), "the size of a cluster is a power of two");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Whether a type fits a pattern. The error says what would.
    fn fit(&self, pattern: Pattern, t: Type, ty: Type) -> Check {
        let exact = match pattern {
            Pattern::T => t,
            Pattern::Lane => t.with_size(1),
            Pattern::Bools => t.with_component(Scalar::Bool),
            Pattern::I32s => t.with_component(Scalar::I32),
            Pattern::Fixed => Type::U32,
            Pattern::Is(exact) => exact,
            Pattern::Twice | Pattern::WithExponent => {
                let second = if pattern == Pattern::Twice { t } else { t.with_component(Scalar::I32) };
                let fits = self.types.kind(ty) == TypeKind::Pair(t, second);
                require!(fits, "a pair of {} and {}", self.quoted(t), self.quoted(second));
                return Ok(());
            }
            Pattern::Integers => {
                let scalar = ty.component().filter(|scalar| scalar.is_integer());
                require!(
                    scalar.is_some_and(|it| t.with_component(it) == ty),
                    "integers in the shape of {}",
                    self.quoted(t)
                );
                return Ok(());
            }
            Pattern::Integer => return if ty.is_integer_scalar() { Ok(()) } else { Err("an integer".into()) },
            Pattern::Pointer | Pattern::PointerToT => return ty.space().map(drop).ok_or_else(|| "a pointer".into()),
        };
        if ty == exact { Ok(()) } else { Err(self.quoted(exact)) }
    }

    fn pointer_suits(&self, index: usize) -> Check {
        use Op::*;
        use Space::*;
        let (ty, is_global) = (self.operand_type(index), self.operands[index].as_global().is_some());
        let is_in = |spaces: &[Space]| ty.space().is_some_and(|space| spaces.contains(&space));
        let (suits, wanted) = match self.inst.op {
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                (is_in(&[Input]), "a pointer to an input")
            }
            TraceRay => (is_global && is_in(&[RayPayload, IncomingRayPayload]), "a global that is a ray's payload"),
            ExecuteCallable => (is_global && is_in(&[CallableData, IncomingCallableData]), "a global of callable data"),
            RayQueryInitialize | RayQueryProceed | RayQueryTerminate | RayQueryGenerate | RayQueryConfirm => {
                return self.operand_is_query(index);
            }
            // The rest are atomics.
            _ if ty.pointee().component().is_some_and(|scalar| scalar.is_integer() && scalar.bits() < 32) => {
                (false, "a pointer to a float or to an integer of 32 or 64 bits")
            }
            _ => (
                is_in(&[Storage, Physical, Workgroup, TaskPayload, Texel]),
                "a pointer to memory that invocations share",
            ),
        };
        self.operand_must(index, suits, wanted)
    }
}

/// As in "a scalar or vector of floats".
fn describe(class: Class) -> String {
    let words = |all: &[(Class, &'static str)]| {
        all.iter().filter(|(part, _)| class.contains(*part)).map(|(_, word)| *word).collect::<Vec<_>>().join(" or ")
    };
    let integers = match (class.contains(Class::SIGNED), class.contains(Class::UNSIGNED)) {
        (true, false) => (Class::SIGNED, "signed integers"),
        (false, true) => (Class::UNSIGNED, "unsigned integers"),
        _ => (Class::SIGNED, "integers"),
    };
    let shapes = words(&[(Class::SCALAR, "scalar"), (Class::VECTOR, "vector"), (Class::MATRIX, "matrix")]);
    format!("a {shapes} of {}", words(&[(Class::BOOL, "booleans"), integers, (Class::FLOAT, "floats")]))
}
