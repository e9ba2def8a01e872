//! The functions of the namespace `vk`, most of which reach memory by address.

use shadewright_ir::{Op, Space, Type, scope};

use super::Call;
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Arg, Operand};
use crate::read::lower::types::{Base, Object, Ty};
use crate::read::words::Unsupported;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Vulkan {
    ReadClock,
    Load,
    Store,
    Cast { is_static: bool },
    Inline,
}

const ADDRESS: Ty = Ty::scalar(Base::U64);

impl Lowering<'_> {
    pub(super) fn vulkan_intrinsic(&mut self, which: Vulkan, call: Call<'_>) -> Option<Operand> {
        match (which, call.arguments) {
            (Vulkan::ReadClock, &[reach]) => {
                let reach = self.argument(reach, Ty::UINT)?;
                if !matches!(self.b.module.as_u32(reach), Some(scope::DEVICE | scope::SUBGROUP)) {
                    return self.refuse(call.span, "a clock is that of `vk::DeviceScope` or of `vk::SubgroupScope`");
                }
                Some(Operand::value(ADDRESS, self.b.emit(Op::ReadClock, Type::U64, &[reach])))
            }
            (Vulkan::Load, &[address, ref alignment @ ..]) => {
                let ty = self.type_argument(call, Some(Ty::UINT))?.0;
                let place = self.at_address(address, ty, alignment)?;
                Some(self.loaded(place))
            }
            (Vulkan::Store, &[address, value, ref alignment @ ..]) => {
                let ty = self.type_argument(call, Some(value.operand.ty.concrete()))?.0;
                let operand = self.at_address(address, ty, alignment)?;
                self.write_back(Arg { operand, span: call.span }, value.operand);
                Some(self.void())
            }
            (Vulkan::Cast { is_static }, &[pointer]) => {
                let (Object::Pointer(from, _), (to, align)) =
                    (self.types.object(pointer.operand.ty)?, self.type_argument(call, None)?)
                else {
                    return None;
                };
                if is_static
                    && from != to
                    && !matches!((from, to), (Ty::Struct(from), Ty::Struct(to)) if self.types.derives(from, to))
                {
                    return self.refuse(
                        call.span,
                        format!("`{}` is not a base of `{}`", self.type_name(to), self.type_name(from)),
                    );
                }
                let align = align.map_or(Some(0), |align| self.alignment(align, call.span))?;
                let (address, ty) = (
                    self.cast_operand(pointer.operand, ADDRESS, call.span),
                    self.types.add_object(Object::Pointer(to, align)),
                );
                Some(self.cast_operand(address, ty, call.span))
            }
            (Vulkan::Inline, _) => self
                .refuse(call.segment.name.span, Unsupported::InlineSpirv.message(self.text(call.segment.name.symbol))),
            _ => None,
        }
    }

    fn at_address(&mut self, address: Arg, ty: Ty, alignment: &[Arg]) -> Option<Operand> {
        let align = match *alignment {
            [] => 4,
            [Arg { operand, span }] => {
                self.as_integer(operand, "an alignment", span).and_then(|align| self.alignment(align, span))?
            }
            _ => return None,
        };
        let (bits, pointer) = (self.argument(address, ADDRESS)?, self.types.add_object(Object::Pointer(ty, align)));
        let pointer = self.cast_operand(Operand::value(ADDRESS, bits), pointer, address.span);
        self.pointee(pointer, ty)
    }

    /// The place that a buffer pointer leads to.
    pub(super) fn pointee(&mut self, pointer: Operand, pointee: Ty) -> Option<Operand> {
        let (block, reference) = (self.pointee_block(pointer.ty)?, self.read(pointer));
        let (block, zero) = (self.b.push(Op::Deref, block.pointer(Space::Physical), &[reference], 0), self.b.u32(0));
        let block = self.variable(pointer.ty, block.into(), false);
        Some(self.part(block, pointee, zero))
    }
}
