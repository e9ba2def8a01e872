//! Texture and image functions. A parameter's role says which operand it is, so one lowering serves them all.

use shadewright_base::Span;
use shadewright_ir::{Dim, Image, ImageOperands, Memory, Op, Scalar, Swizzle, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};

use super::functions::Call;
use crate::language::{Feature, IMAGE_ROLES, Role};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Operand;

impl Lowering<'_> {
    pub(super) fn image_call(&mut self, op: Op, is_projective: bool, call: &Call<'_>) -> Value {
        let handle = call.values[0];
        let Some(image) = self.b.module.types.as_image(self.b.type_of(handle)) else { return self.error };
        if image.storage && image.dim != Dim::Subpass {
            self.check_image_access(call, image, op == Op::ImageRead, op == Op::ImageWrite);
        }
        let mut plain = call.values_of(Role::In).skip(1);
        let given = plain.next().unwrap_or_else(|| self.b.filled(Type::vector(Scalar::I32, 2), 0));
        let mut operands: SmallVec<[Value; 8]> = smallvec![handle, self.coordinate(given, image, is_projective)];
        operands.extend(plain);

        let mut flags = if is_projective { ImageOperands::PROJECT } else { ImageOperands::empty() };
        let is_comparison = image.depth && op == Op::Sample;
        if is_comparison && call.positions(Role::Compare).next().is_none() {
            flags |= ImageOperands::COMPARE;
            operands.push(self.part(given, image.coordinates().max(2)));
        }
        for (role, flag) in IMAGE_ROLES.into_iter().filter(|_| call.values.len() > 2 || image.dim == Dim::Subpass) {
            for position in call.positions(role) {
                self.check_operand(op, role, call.values[position], self.span_of(call.arguments[position].expr));
                flags |= flag;
                operands.push(call.values[position]);
            }
        }
        if op == Op::Gather && !flags.intersects(ImageOperands::COMPARE | ImageOperands::COMPONENT) {
            flags |= ImageOperands::COMPONENT;
            operands.insert(2, self.b.i32(0));
        }

        let out = call.positions(Role::Out).next();
        let texel =
            if out.is_some() { Type::vector(image.texel, if is_comparison { 1 } else { 4 }) } else { call.result };
        flags.set(ImageOperands::SPARSE, out.is_some());
        let ty = if out.is_some() { self.b.module.types.intern(TypeKind::Pair(Type::I32, texel)) } else { texel };
        self.b.span = call.span;
        let result = self.b.emit_with(op, ty, &operands, flags.bits());
        let Some(out) = out else { return self.inherit(result, &[handle]) };
        let texel = self.b.extract(result, 1);
        self.write_back(&call.arguments[out], texel);
        self.b.extract(result, 0)
    }

    /// The coordinate, without a depth to compare with or a component that is not used.
    fn coordinate(&mut self, given: Value, image: Image, is_projective: bool) -> Value {
        let size = self.b.type_of(given).rows();
        let components: Swizzle = (0..image.coordinates()).collect();
        let components = if is_projective { components.with(size - 1) } else { components };
        if components.len() == size { given } else { self.swizzle_value(given, components) }
    }

    fn check_operand(&mut self, op: Op, role: Role, value: Value, span: Span) {
        match role {
            Role::Bias => self.check_derivatives(span),
            Role::Offset if self.b.module.is_specializable(value) => {}
            Role::Offset if op == Op::Gather => _ = self.require(Feature::DynamicGatherOffsets, span),
            Role::Offset => _ = self.fail(span, "the offset must be constant"),
            _ => {}
        }
    }

    pub(super) fn check_image_access(&mut self, call: &Call<'_>, image: Image, reads: bool, writes: bool) {
        let argument = &call.arguments[0];
        let Operand::Place(place) = argument.operand else { return };
        let (span, is_global) = (self.span_of(argument.expr), place.root.as_global().is_some());
        let is_atomic = call.positions(Role::Place).next().is_some();
        if reads && place.memory.contains(Memory::WRITE_ONLY) {
            self.fail(span, "this image is `writeonly`, and cannot be read");
        } else if writes && place.memory.contains(Memory::READ_ONLY) {
            self.fail(span, "this image is `readonly`, and cannot be written");
        } else if is_atomic && is_global && !image.suits_atomics() {
            self.fail(span, "an atomic operation needs an image whose format is one component of 32 or 64 bits");
        }
    }
}
