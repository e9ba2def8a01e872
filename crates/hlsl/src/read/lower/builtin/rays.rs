//! Ray tracing: the intrinsics of its stages, and ray queries.

use rustc_hash::FxHashMap;
use shadewright_ir::{Builtin, Global, GlobalId, Op, RayProperty, Space, Type, Value};

use super::{Call, Values};
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Arg, Operand};
use crate::read::lower::types::{Base, Num, Object, Shape, Ty};
use crate::read::words::TypeWord;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Ray {
    Trace,
    Call,
    Report,
    End(Op),
    Input(Builtin),
    Transposed(Builtin),
}

/// The variables through which each type is handed to other shaders.
pub(crate) type Payloads = FxHashMap<(Ty, Space), GlobalId>;

pub(super) fn constant(name: &str) -> Option<u32> {
    Some(match name {
        "RAY_FLAG_NONE" | "COMMITTED_NOTHING" | "CANDIDATE_NON_OPAQUE_TRIANGLE" => 0,
        "RAY_FLAG_FORCE_OPAQUE" | "COMMITTED_TRIANGLE_HIT" | "CANDIDATE_PROCEDURAL_PRIMITIVE" => 1,
        "RAY_FLAG_FORCE_NON_OPAQUE" | "COMMITTED_PROCEDURAL_PRIMITIVE_HIT" => 2,
        "RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH" => 0x4,
        "RAY_FLAG_SKIP_CLOSEST_HIT_SHADER" => 0x8,
        "RAY_FLAG_CULL_BACK_FACING_TRIANGLES" => 0x10,
        "RAY_FLAG_CULL_FRONT_FACING_TRIANGLES" => 0x20,
        "RAY_FLAG_CULL_OPAQUE" => 0x40,
        "RAY_FLAG_CULL_NON_OPAQUE" => 0x80,
        "RAY_FLAG_SKIP_TRIANGLES" => 0x100,
        "RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES" => 0x200,
        "HIT_KIND_TRIANGLE_FRONT_FACE" => 254,
        "HIT_KIND_TRIANGLE_BACK_FACE" => 255,
        _ => return None,
    })
}

const FLOAT3: Ty = Ty::vector(Base::F32, 3);
const TRANSFORM: Ty = Ty::Num(Num { base: Base::F32, shape: Shape::Matrix(4, 3) });

/// What a query's method asks for, and whether of the committed intersection.
fn property(name: &str) -> Option<(RayProperty, Ty, Option<bool>)> {
    use RayProperty::*;
    let (is_committed, rest) = match name {
        "RayFlags" => return Some((Flags, Ty::UINT, None)),
        "RayTMin" => return Some((TMin, Ty::FLOAT, None)),
        "WorldRayOrigin" => return Some((WorldOrigin, FLOAT3, None)),
        "WorldRayDirection" => return Some((WorldDirection, FLOAT3, None)),
        "CandidateProceduralPrimitiveNonOpaque" => return Some((CandidateIsOpaque, Ty::BOOL, None)),
        _ => name
            .strip_prefix("Committed")
            .map(|rest| (true, rest))
            .or(name.strip_prefix("Candidate").map(|rest| (false, rest)))?,
    };
    let (property, ty) = match (rest, is_committed) {
        ("Status", true) | ("Type", false) => (Kind, Ty::UINT),
        ("RayT", true) | ("TriangleRayT", false) => (T, Ty::FLOAT),
        ("InstanceIndex", _) => (InstanceId, Ty::UINT),
        ("InstanceID", _) => (InstanceCustomIndex, Ty::UINT),
        ("InstanceContributionToHitGroupIndex", _) => (RecordOffset, Ty::UINT),
        ("GeometryIndex", _) => (GeometryIndex, Ty::UINT),
        ("PrimitiveIndex", _) => (PrimitiveIndex, Ty::UINT),
        ("ObjectRayOrigin", _) => (ObjectOrigin, FLOAT3),
        ("ObjectRayDirection", _) => (ObjectDirection, FLOAT3),
        ("ObjectToWorld3x4" | "ObjectToWorld4x3", _) => (ObjectToWorld, TRANSFORM),
        ("WorldToObject3x4" | "WorldToObject4x3", _) => (WorldToObject, TRANSFORM),
        ("TriangleBarycentrics", _) => (Barycentrics, Ty::vector(Base::F32, 2)),
        ("TriangleFrontFace", _) => (FrontFace, Ty::BOOL),
        _ => return None,
    };
    Some((property, ty, Some(is_committed)))
}

impl Lowering<'_> {
    pub(super) fn ray_intrinsic(&mut self, which: Ray, call: Call<'_>) -> Option<Operand> {
        match (which, call.arguments) {
            (Ray::Trace, &[scene, ref numbers @ .., ray, payload]) => {
                let mut operands = Values::from_slice(&[self.scene(scene)?]);
                operands.extend(self.typed(numbers, [Ty::UINT; 5])?);
                operands.extend(self.ray(ray)?);
                self.exchange(Op::TraceRay, operands, payload, Space::RayPayload)
            }
            (Ray::Call, &[index, data]) => {
                let operands = Values::from_slice(&[self.argument(index, Ty::UINT)?]);
                self.exchange(Op::ExecuteCallable, operands, data, Space::CallableData)
            }
            (Ray::Report, &[ref numbers @ .., attributes]) => {
                let operands = self.typed(numbers, [Ty::FLOAT, Ty::UINT])?;
                self.hand_over(attributes, Space::HitAttribute)?;
                Some(Operand::value(Ty::BOOL, self.b.emit(Op::ReportIntersection, Type::BOOL, &operands)))
            }
            (Ray::End(op), []) => {
                self.b.push(op, Type::VOID, &[], 0);
                Some(self.void())
            }
            (Ray::Input(builtin), []) => {
                let value = self.builtin_input(builtin);
                let ty = self.b.type_of(value);
                let base = if ty.component()?.is_float() { Base::F32 } else { Base::U32 };
                Some(Operand::value(
                    if ty.is_matrix() { TRANSFORM } else { Ty::vector(base, ty.lanes()) },
                    self.b.convert(value, base.scalar()),
                ))
            }
            (Ray::Transposed(builtin), []) => {
                let value = self.builtin_input(builtin);
                Some(self.transposed(value))
            }
            _ => None,
        }
    }

    fn transposed(&mut self, transform: Value) -> Operand {
        let num = Num { base: Base::F32, shape: Shape::Matrix(3, 4) };
        Operand::value(num, self.b.emit(Op::Transpose, num.ir(), &[transform]))
    }

    fn scene(&mut self, argument: Arg) -> Option<Value> {
        let ty = self.types.add_object(Object::Scene);
        self.conversion_cost(argument.operand.ty, ty)?;
        let operand = self.cast_operand(argument.operand, ty, self.b.span);
        let pointer = self.resource(operand);
        Some(self.b.load(pointer))
    }

    fn ray(&mut self, argument: Arg) -> Option<[Value; 4]> {
        let ty = self.builtin_record(TypeWord::RayDesc);
        let ray = self.argument(argument, ty)?;
        Some([0, 1, 2, 3].map(|index| self.b.extract(ray, index)))
    }

    /// Copies a struct to where another shader will see it.
    fn hand_over(&mut self, argument: Arg, space: Space) -> Option<Value> {
        let operand = self.contents(argument.operand);
        let facts = self.types.facts(operand.ty);
        (matches!(operand.ty, Ty::Struct(_)) && !facts.has_resources && !facts.has_queries).then_some(())?;
        let (ty, name, value) = (self.ir(operand.ty), Some(self.intern(space.name())), self.read(operand));
        let global = *self
            .entries
            .payloads
            .entry((operand.ty, space))
            .or_insert_with(|| self.b.module.globals.push(Global::new(name, argument.span, ty, space)));
        self.b.store(global.into(), value);
        Some(global.into())
    }

    fn exchange(&mut self, op: Op, mut operands: Values, argument: Arg, space: Space) -> Option<Operand> {
        let global = self.hand_over(argument, space)?;
        operands.push(global);
        self.b.push(op, Type::VOID, &operands, 0);
        let result = Operand::value(argument.operand.ty, self.b.load(global));
        self.write_back(argument, result);
        Some(self.void())
    }

    pub(super) fn query_method(&mut self, object: Operand, flags: u32, name: &str, call: Call<'_>) -> Option<Operand> {
        let mut operands = Values::from_slice(&[self.resource(object)]);
        let op = match (name, call.arguments) {
            ("TraceRayInline", &[scene, ref numbers @ .., ray]) => {
                let ([more, mask], flags) = (self.typed(numbers, [Ty::UINT; 2])?, self.b.u32(flags));
                operands.extend([self.scene(scene)?, self.apply(Op::BitOr, &[more, flags]), mask]);
                operands.extend(self.ray(ray)?);
                Op::RayQueryInitialize
            }
            ("CommitProceduralPrimitiveHit", arguments) => {
                operands.extend(self.typed(arguments, [Ty::FLOAT])?);
                Op::RayQueryGenerate
            }
            ("Proceed", []) => {
                return Some(Operand::value(Ty::BOOL, self.b.emit(Op::RayQueryProceed, Type::BOOL, &operands)));
            }
            ("Abort", []) => Op::RayQueryTerminate,
            ("CommitNonOpaqueTriangleHit", []) => Op::RayQueryConfirm,
            ("TraceRayInline" | "Proceed" | "Abort" | "CommitNonOpaqueTriangleHit", _) => return None,
            _ => {
                let Some((property, ty, is_committed)) = property(name) else {
                    return Some(self.no_member(object.ty, call.segment.name));
                };
                operands.extend(call.exactly::<0>().map(|_| is_committed.map(|it| self.b.bool(it)))?);
                let value = self.b.emit_with(Op::RayQueryGet, ty.num()?.ir(), &operands, property as u32);
                return Some(match property {
                    RayProperty::CandidateIsOpaque => Operand::value(ty, self.apply(Op::Not, &[value])),
                    _ if name.ends_with("3x4") => self.transposed(value),
                    _ => Operand::value(ty, value),
                });
            }
        };
        self.b.push(op, Type::VOID, &operands, 0);
        Some(self.void())
    }
}
