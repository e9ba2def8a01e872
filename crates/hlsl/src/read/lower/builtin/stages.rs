//! The intrinsics of pixel, geometry and mesh shaders, and those that only mark or report.

use shadewright_base::Id;
use shadewright_ir::{Flags, Global, Op, Scalar, Space, Type, semantics};

use super::{Call, Domain, Values};
use crate::read::lower::Lowering;
use crate::read::lower::expr::{At, Operand, Place, Root};
use crate::read::lower::types::{Base, Ty};

#[derive(Clone, Copy, Debug)]
pub(crate) enum OfStage {
    Clip,
    IsHelper,
    Print,
    Evaluate(Op),
    NonUniform,
    IsResident,
    SetMeshOutputs,
    DispatchMesh,
}

impl Lowering<'_> {
    pub(super) fn stage_intrinsic(&mut self, which: OfStage, call: Call<'_>) -> Option<Operand> {
        match which {
            OfStage::Clip => {
                let (num, [value]) = self.unified(call, Domain::Float)?;
                let zero = self.b.filled(num.ir(), 0);
                let is_negative = self.compare(Op::Less, value, zero);
                let is_clipped = self.reduce(Op::Any, is_negative);
                self.when(is_clipped, Self::discard);
            }
            OfStage::IsHelper => {
                return call
                    .exactly::<0>()
                    .map(|_| Operand::value(Ty::BOOL, self.b.emit(Op::IsHelperInvocation, Type::BOOL, &[])));
            }
            OfStage::Print => {
                let (format, rest) = call.arguments.split_first()?;
                let format = self.as_string(format.operand, format.span)?;
                let printed = |&argument| {
                    self.unify(&[argument], Domain::Number).filter(|it| !it.0.ir().is_matrix()).map(|it| it.1[0])
                };
                let values: Values = rest.iter().map(printed).collect::<Option<_>>()?;
                self.b.push(Op::DebugPrintf, Type::VOID, &values, format.index() as u32);
            }
            OfStage::Evaluate(op) => return self.evaluate_attribute(op, call),
            OfStage::NonUniform => {
                let (num, [index]) = self.unified(call, Domain::Number)?;
                if self.b.module.as_const(index).is_some() {
                    return Some(Operand::value(num, index));
                }
                let marked = self.b.push(Op::Let, num.ir(), &[index], 0);
                self.b.module.insts[marked].flags |= Flags::NON_UNIFORM;
                return Some(Operand::value(num, marked.into()));
            }
            OfStage::IsResident => {
                let status = self.typed(call.arguments, [Ty::INT])?;
                return Some(Operand::value(Ty::BOOL, self.b.emit(Op::TexelsResident, Type::BOOL, &status)));
            }
            OfStage::SetMeshOutputs => {
                let counts = self.typed(call.arguments, [Ty::UINT; 2])?;
                self.b.push(Op::SetMeshOutputs, Type::VOID, &counts, 0);
            }
            OfStage::DispatchMesh => self.dispatch_mesh(call)?,
        }
        Some(self.void())
    }

    /// Legalization follows the value back to the input that it came from.
    fn evaluate_attribute(&mut self, op: Op, call: Call<'_>) -> Option<Operand> {
        let (&input, rest) = call.arguments.split_first()?;
        let (num, mut operands) =
            self.unify(&[input], if op == Op::InputAtVertex { Domain::Number } else { Domain::Float })?;
        match op {
            Op::InterpolateAtSample | Op::InputAtVertex => operands.extend(self.typed(rest, [Ty::UINT])?),
            Op::InterpolateAtOffset => {
                // Four signed bits count sixteenths of a pixel.
                let [offset] = self.typed(rest, [Ty::vector(Base::I32, 2)])?;
                let raised = self.apply_with(Op::ShiftLeft, offset, 28);
                let sixteenths = self.apply_with(Op::ShiftRight, raised, 28);
                let sixteenths = self.b.convert(sixteenths, Scalar::F32);
                operands.push(self.apply_with(Op::Div, sixteenths, 16));
            }
            _ => _ = self.typed(rest, [])?,
        }
        Some(Operand::value(num, self.apply(op, &operands)))
    }

    /// A whole `groupshared` variable becomes the payload itself. A part of one is copied.
    fn dispatch_mesh(&mut self, call: Call<'_>) -> Option<()> {
        let (&payload, counts) = call.arguments.split_last()?;
        let [x, y, z] = self.typed(counts, [Ty::UINT; 3])?;
        let shared = match payload.operand.at {
            At::Place(Place { root: Root::Pointer(root), .. }) => root.as_global(),
            _ => None,
        };
        let Some(shared) =
            shared.filter(|&id| matches!(self.b.module.globals[id].space, Space::Workgroup | Space::TaskPayload))
        else {
            return self.refuse(payload.span, "the payload of `DispatchMesh` must be `groupshared`");
        };
        self.barrier(semantics::WORKGROUP, true);
        let ty = self.ir(payload.operand.ty);
        let global = if self.b.module.globals[shared].ty == ty {
            self.b.module.globals[shared].space = Space::TaskPayload;
            shared
        } else {
            let (name, value) = (Some(self.intern("payload")), self.read(payload.operand));
            let copy = self.b.module.globals.push(Global::new(name, payload.span, ty, Space::TaskPayload));
            self.b.store(copy.into(), value);
            copy
        };
        self.b.push(Op::EmitMeshTasks, Type::VOID, &[x, y, z, global.into()], 0);
        Some(())
    }

    /// Calls a function that is filled in once the entry point's streams are known.
    pub(super) fn stream_method(
        &mut self,
        stream: Operand,
        element: Ty,
        is_append: bool,
        call: Call<'_>,
    ) -> Option<Operand> {
        let mut operands = Values::from_slice(&[self.read(stream)]);
        match is_append {
            true => operands.extend(self.typed(call.arguments, [element])?),
            false => _ = call.exactly::<0>()?,
        }
        let function = self.stream_function(stream.ty, is_append);
        self.b.push(Op::Call, Type::VOID, &operands, function.index() as u32);
        Some(self.void())
    }
}
