//! Ray queries.

use shadewright_ir::{InstId, Op, RayProperty, Scalar, Type, Value};
use shadewright_print::c::Expressions;
use shadewright_print::{Printer, put};

use super::Writer;

impl Writer<'_> {
    pub(super) fn trace_inline(&mut self, operands: &[Value]) {
        let ray = self.page.names.local("ray");
        self.line(|this| {
            put!(this, "RayDesc {} = {{ ", this.page.names.text(ray));
            this.list(operands[4..].iter().copied(), Self::argument);
            this.put(" }");
        });
        self.line(|this| {
            this.argument(operands[0]);
            this.put(".TraceRayInline(");
            this.list(operands[1..4].iter().copied(), Self::argument);
            put!(this, ", {})", this.page.names.text(ray));
        });
    }

    pub(super) fn ray_operation(&mut self, id: InstId) {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        let method = match inst.op {
            Op::RayQueryProceed => "Proceed",
            Op::RayQueryTerminate => "Abort",
            Op::RayQueryGenerate => "CommitProceduralPrimitiveHit",
            Op::RayQueryConfirm => "CommitNonOpaqueTriangleHit",
            _ => return self.ray_property(RayProperty::ALL[inst.immediate as usize], inst.ty, operands),
        };
        self.argument(operands[0]);
        put!(self, ".{method}(");
        self.list(operands[1..].iter().copied(), Self::argument);
        self.put(")");
    }

    fn ray_property(&mut self, property: RayProperty, ty: Type, operands: &[Value]) {
        use RayProperty::*;
        let is_committed = operands.get(1).and_then(|&it| self.module.as_number(it)).is_some_and(|it| it.bits != 0);
        let method = match property {
            TMin => "RayTMin",
            Flags => "RayFlags",
            WorldOrigin => "WorldRayOrigin",
            WorldDirection => "WorldRayDirection",
            CandidateIsOpaque => "CandidateProceduralPrimitiveNonOpaque",
            Kind if is_committed => "Status",
            Kind => "Type",
            T if is_committed => "RayT",
            T => "TriangleRayT",
            InstanceCustomIndex => "InstanceID",
            InstanceId => "InstanceIndex",
            RecordOffset => "InstanceContributionToHitGroupIndex",
            GeometryIndex => "GeometryIndex",
            PrimitiveIndex => "PrimitiveIndex",
            Barycentrics => "TriangleBarycentrics",
            FrontFace => "TriangleFrontFace",
            ObjectOrigin => "ObjectRayOrigin",
            ObjectDirection => "ObjectRayDirection",
            ObjectToWorld => "ObjectToWorld4x3",
            WorldToObject => "WorldToObject4x3",
            TriangleVertexPositions => {
                return self.error("HLSL cannot fetch the positions of a triangle that a ray hits");
            }
        };
        let subject = match property.is_of_intersection() {
            true if is_committed => "Committed",
            true => "Candidate",
            false => "",
        };
        let own = if ty == Type::I32 { ty.with_component(Scalar::U32) } else { ty };
        self.put(if property == CandidateIsOpaque { "(!" } else { "" });
        self.converted(own, ty, |this| {
            this.argument(operands[0]);
            put!(this, ".{subject}{method}()");
        });
        self.put(if property == CandidateIsOpaque { ")" } else { "" });
    }
}
