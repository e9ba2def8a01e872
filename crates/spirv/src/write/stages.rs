//! Operations that belong to one stage or extension: fragments, geometry, meshes, rays, and aids to debugging.

use shadewright_ir::{Effect, Inst, Op, RayProperty, Scalar, Type, Value};
use spirv::{Capability, GlslStd450Op as Std, NonsemanticDebugprintfOp, Op as Spv, Word};

use super::Writer;
use super::features::NEVER;
use crate::spelling::ray_property_opcode;

impl Writer<'_> {
    pub(super) fn stage_operation(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        match inst.op {
            Op::InterpolateAtCentroid => return self.interpolate(Std::InterpolateAtCentroid, inst.ty, operands),
            Op::InterpolateAtSample => return self.interpolate(Std::InterpolateAtSample, inst.ty, operands),
            Op::InterpolateAtOffset => return self.interpolate(Std::InterpolateAtOffset, inst.ty, operands),
            Op::RayQueryGet => return self.ray_query_get(inst, operands),
            Op::DebugPrintf => return self.debug_printf(inst, operands),
            Op::Verbatim => return self.verbatim(inst, operands),
            Op::EmitVertex | Op::EndPrimitive if inst.immediate != 0 => {
                self.require(Capability::GeometryStreams);
                let opcode = if inst.op == Op::EmitVertex { Spv::EmitStreamVertex } else { Spv::EndStreamPrimitive };
                let stream = self.i32(inst.immediate as i32);
                self.body.push(opcode, &[stream]);
                return 0;
            }
            Op::Terminate => self.require_extension("SPV_KHR_terminate_invocation", 6),
            // SPIR-V 1.6 took in the rest of the extension, but not this.
            Op::IsHelperInvocation => self.require_extension("SPV_EXT_demote_to_helper_invocation", NEVER),
            Op::BeginInterlock | Op::EndInterlock => self.entry.has_interlock = true,
            _ => {}
        }
        let Some((opcode, capability)) = direct_opcode(inst.op) else {
            return self.refuse(format!("`{}` cannot stand in a function", inst.op.name()));
        };
        self.require(capability);
        if inst.op.effect() == Effect::Terminates {
            self.terminate_direct(opcode, operands);
            return 0;
        }
        self.emit_direct(opcode, inst.ty, operands)
    }

    /// Allows acceleration structures, which serve ray tracing and ray queries alike.
    pub(super) fn require_rays(&mut self) {
        let is_tracing = self.entry.stage.is_ray_tracing();
        self.require(if is_tracing { Capability::RayTracingKHR } else { Capability::RayQueryKHR });
    }

    fn interpolate(&mut self, function: Std, ty: Type, operands: &[Value]) -> Word {
        self.require(Capability::InterpolationFunction);
        match ty.component() {
            Some(Scalar::F16) => self.require_extension("SPV_AMD_gpu_shader_half_float", NEVER),
            Some(Scalar::F64) => return self.refuse("64-bit floats are not interpolated"),
            _ => {}
        }
        self.standard(function, ty, operands)
    }

    fn ray_query_get(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let property = RayProperty::ALL[inst.immediate as usize];
        if property == RayProperty::TriangleVertexPositions {
            self.require(Capability::RayQueryPositionFetchKHR);
        }
        let (ty, mark) = (self.ty(inst.ty), self.gather(&operands[..1]));
        if let Some(is_committed) = operands.get(1).and_then(|&which| self.module.as_number(which)) {
            let intersection = self.i32(is_committed.bits as i32);
            self.operands.push(intersection);
        }
        self.emit_gathered(ray_property_opcode(property), ty, mark)
    }

    fn debug_printf(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let format = &self.module.names[inst.text()];
        if format.contains('\0') {
            return self.refuse("a string in SPIR-V cannot hold a zero byte");
        }
        self.require_extension("SPV_KHR_non_semantic_info", 6);
        let (set, string) = (self.import("NonSemantic.DebugPrintf"), self.fresh());
        self.strings.push_text(Spv::String, &[string], format, &[]);
        let (void, mark) = (self.ty(Type::VOID), self.operands.len());
        self.operands.extend([set, NonsemanticDebugprintfOp::DebugPrintf as Word, string]);
        self.gather(operands);
        self.emit_gathered(Spv::ExtInst, void, mark)
    }
}

/// The instruction that takes an operation's own operands.
fn direct_opcode(op: Op) -> Option<(Spv, Capability)> {
    use Capability::*;
    Some(match op {
        Op::Terminate => (Spv::TerminateInvocation, Shader),
        Op::Demote => (Spv::DemoteToHelperInvocation, DemoteToHelperInvocation),
        Op::IsHelperInvocation => (Spv::IsHelperInvocationEXT, DemoteToHelperInvocation),
        Op::Ddx => (Spv::DPdx, Shader),
        Op::Ddy => (Spv::DPdy, Shader),
        Op::Fwidth => (Spv::Fwidth, Shader),
        Op::DdxFine => (Spv::DPdxFine, DerivativeControl),
        Op::DdyFine => (Spv::DPdyFine, DerivativeControl),
        Op::FwidthFine => (Spv::FwidthFine, DerivativeControl),
        Op::DdxCoarse => (Spv::DPdxCoarse, DerivativeControl),
        Op::DdyCoarse => (Spv::DPdyCoarse, DerivativeControl),
        Op::FwidthCoarse => (Spv::FwidthCoarse, DerivativeControl),
        Op::BeginInterlock => (Spv::BeginInvocationInterlockEXT, Shader),
        Op::EndInterlock => (Spv::EndInvocationInterlockEXT, Shader),
        Op::TexelsResident => (Spv::ImageSparseTexelsResident, SparseResidency),
        Op::EmitVertex => (Spv::EmitVertex, Geometry),
        Op::EndPrimitive => (Spv::EndPrimitive, Geometry),
        Op::SetMeshOutputs => (Spv::SetMeshOutputsEXT, MeshShadingEXT),
        Op::EmitMeshTasks => (Spv::EmitMeshTasksEXT, MeshShadingEXT),
        Op::TraceRay => (Spv::TraceRayKHR, RayTracingKHR),
        Op::ExecuteCallable => (Spv::ExecuteCallableKHR, RayTracingKHR),
        Op::ReportIntersection => (Spv::ReportIntersectionKHR, RayTracingKHR),
        Op::IgnoreIntersection => (Spv::IgnoreIntersectionKHR, RayTracingKHR),
        Op::TerminateRay => (Spv::TerminateRayKHR, RayTracingKHR),
        Op::SceneAt => (Spv::ConvertUToAccelerationStructureKHR, Shader),
        Op::RayQueryInitialize => (Spv::RayQueryInitializeKHR, RayQueryKHR),
        Op::RayQueryProceed => (Spv::RayQueryProceedKHR, RayQueryKHR),
        Op::RayQueryTerminate => (Spv::RayQueryTerminateKHR, RayQueryKHR),
        Op::RayQueryGenerate => (Spv::RayQueryGenerateIntersectionKHR, RayQueryKHR),
        Op::RayQueryConfirm => (Spv::RayQueryConfirmIntersectionKHR, RayQueryKHR),
        Op::ReadClock => (Spv::ReadClockKHR, ShaderClockKHR),
        Op::Assume => (Spv::AssumeTrueKHR, ExpectAssumeKHR),
        Op::Expect => (Spv::ExpectKHR, ExpectAssumeKHR),
        _ => return None,
    })
}
