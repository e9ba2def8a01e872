//! The members of the structs that pass between stages: their order, interpolation and semantics.

use rustc_hash::FxHashSet;
use shadewright_base::CompactSort;
use shadewright_ir::{Builtin, EntryPoint, Flags, Io, IoFlags, Member, Modes, Scalar};
use shadewright_ir::{Language, Space, Stage};
use shadewright_print::{Printer, put};

use super::{ShaderModel, Writer};

/// A built-in variable's semantic, and the shader model that brought it.
pub(crate) fn system_value(stage: Stage, space: Space, builtin: Builtin) -> Option<(&'static str, ShaderModel)> {
    use Builtin::*;
    let (semantic, major, minor) = match builtin {
        Position | FragCoord => ("SV_Position", 4, 0),
        PointSize => ("PSIZE", 4, 0),
        ClipDistance => ("SV_ClipDistance", 4, 0),
        CullDistance => ("SV_CullDistance", 4, 0),
        VertexIndex => ("SV_VertexID", 4, 0),
        InstanceIndex => ("SV_InstanceID", 4, 0),
        BaseVertex => ("SV_StartVertexLocation", 6, 8),
        BaseInstance => ("SV_StartInstanceLocation", 6, 8),
        ViewIndex if stage != Stage::Compute => ("SV_ViewID", 6, 1),
        PrimitiveId => ("SV_PrimitiveID", 4, 0),
        InvocationId => ("SV_GSInstanceID", 5, 0),
        Layer => ("SV_RenderTargetArrayIndex", 4, 0),
        ViewportIndex => ("SV_ViewportArrayIndex", 4, 0),
        FrontFacing => ("SV_IsFrontFace", 4, 0),
        SampleId => ("SV_SampleIndex", 4, 1),
        SampleMask if space == Space::Input => ("SV_Coverage", 5, 0),
        SampleMask => ("SV_Coverage", 4, 1),
        FullyCovered => ("SV_InnerCoverage", 5, 0),
        FragDepth => ("SV_Depth", 4, 0),
        FragStencilRef => ("SV_StencilRef", 5, 0),
        ShadingRate | PrimitiveShadingRate => ("SV_ShadingRate", 6, 4),
        BaryCoord => ("SV_Barycentrics", 6, 1),
        BaryCoordNoPerspective => ("SV_Barycentrics1", 6, 1),
        WorkgroupId => ("SV_GroupID", 4, 0),
        LocalInvocationId => ("SV_GroupThreadID", 4, 0),
        GlobalInvocationId => ("SV_DispatchThreadID", 4, 0),
        LocalInvocationIndex => ("SV_GroupIndex", 4, 0),
        _ => return None,
    };
    Some((semantic, ShaderModel(major, minor)))
}

impl Writer<'_> {
    /// Direct3D pairs two stages by the order of their members. So a pixel shader always takes the position, which comes
    /// first, and what the next stage may leave out comes last. A source in HLSL has chosen its own order.
    pub(super) fn stage_members(&mut self, entry: &EntryPoint, space: Space, members: &[Member], names: &[String]) {
        let mut members: Vec<_> = members.iter().zip(names).collect();
        let rank = |member: &Member| match member.io.builtin {
            Some(Builtin::Position | Builtin::FragCoord) => 0,
            None => 1,
            Some(Builtin::ClipDistance | Builtin::CullDistance | Builtin::Layer | Builtin::ViewportIndex) => 2,
            Some(_) => 3,
        };
        if entry.is_linked || !matches!(self.module.language, Language::Hlsl(_)) {
            members.compact_sort_by_key(|&(member, _)| rank(member));
            if (entry.stage, space) == (Stage::Fragment, Space::Input) && rank(members[0].0) != 0 {
                let mut name = String::from("frag_coord");
                while names.contains(&name) {
                    name += "_1";
                }
                let is_promised = entry.modes.intersects(Modes::DEPTH_GREATER | Modes::DEPTH_LESS);
                let modifiers = if is_promised { "noperspective centroid " } else { "" };
                self.line(|this| put!(this, "{modifiers}float4 {name} : SV_Position"));
            }
        }
        let is_dual = members.iter().any(|(member, _)| member.io.builtin.is_none() && member.io.index == Some(1));
        let keeps_semantics = !self.module.is_unchecked() || self.are_semantics(members.iter().map(|it| it.0.io));
        for (member, name) in members {
            let semantic = member.io.semantic.filter(|_| keeps_semantics || member.io.builtin.is_some());
            let member = &Member { io: Io { semantic, ..member.io }, ..member.clone() };
            self.at(member.span);
            if is_dual && member.io.builtin.is_none() && member.io.location != Some(0) {
                self.error("in HLSL, dual-source blending leaves room for no output but its two at location 0");
            }
            self.line(|this| this.stage_member(entry, space, member, name));
        }
    }

    /// Whether each that is no built-in has a semantic of its own that HLSL allows. A module may call any text one.
    fn are_semantics(&self, members: impl Iterator<Item = Io>) -> bool {
        let mut met = FxHashSet::default();
        members.filter(|io| io.builtin.is_none()).all(|io| {
            let text = io.semantic.map_or("", |it| &self.module.names[it]).to_ascii_uppercase();
            let (word, index) = text.split_at(text.trim_end_matches(|it: char| it.is_ascii_digit()).len());
            word.starts_with(|first: char| !first.is_ascii_digit())
                && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
                && word != "SV_TARGET"
                && (!word.starts_with("SV_") || word == "SV_POSITION" || !self.module.is_unchecked())
                && met.insert(format!("{word} {}", index.trim_start_matches('0')))
        })
    }

    fn stage_member(&mut self, entry: &EntryPoint, space: Space, member: &Member, name: &str) {
        let (io, scalar) = (member.io, member.ty.component());
        if scalar.is_some_and(|scalar| scalar.bits() == 64) {
            self.error("HLSL passes nothing of 64 bits between stages");
        }
        if io.stream.is_some_and(|stream| stream > 0) {
            self.error("writing a geometry shader with several streams as HLSL is not supported yet");
        }
        let is_exact = io.flags.contains(IoFlags::INVARIANT) || member.flags.contains(Flags::PRECISE);
        self.put(if is_exact && space == Space::Output && scalar.is_some_and(Scalar::is_float) {
            "precise "
        } else {
            ""
        });
        if !matches!((entry.stage, space), (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output)) {
            self.interpolation(io, scalar.is_some_and(Scalar::is_float));
        }
        self.base_type(member.ty);
        put!(self, " {name}");
        self.semantic(entry, space, io);
    }

    fn interpolation(&mut self, io: Io, is_float: bool) {
        let mut flags = io.flags;
        match io.builtin {
            Some(Builtin::BaryCoordNoPerspective) => flags |= IoFlags::NO_PERSPECTIVE,
            Some(Builtin::BaryCoord | Builtin::FragCoord) | None => {}
            Some(_) => return,
        }
        if flags.contains(IoFlags::FLAT) {
            return self.put("nointerpolation ");
        } else if !is_float {
            return;
        }
        if flags.contains(IoFlags::SAMPLE) {
            self.require(4, 1, "interpolation at each sample");
        }
        let words = [
            (IoFlags::NO_PERSPECTIVE, "noperspective "),
            (IoFlags::CENTROID, "centroid "),
            (IoFlags::SAMPLE, "sample "),
        ];
        words.into_iter().filter(|&(flag, _)| flags.contains(flag)).for_each(|(_, word)| self.put(word));
    }

    pub(super) fn semantic(&mut self, entry: &EntryPoint, space: Space, io: Io) {
        self.put(" : ");
        let location = io.location.unwrap_or(0);
        let Some((semantic, model)) = io.builtin.and_then(|builtin| system_value(entry.stage, space, builtin)) else {
            return match io.semantic {
                _ if (entry.stage, space) == (Stage::Fragment, Space::Output) => {
                    put!(self, "SV_Target{}", location.saturating_add(io.index.unwrap_or(0)))
                }
                Some(own) => self.put(&self.module.names[own]),
                None => put!(self, "TEXCOORD{location}"),
            };
        };
        self.require(model.0, model.1, &format!("`{semantic}`"));
        self.put(semantic);
        match io.builtin {
            Some(Builtin::ClipDistance | Builtin::CullDistance) => put!(self, "{}", io.index.unwrap_or(0)),
            Some(Builtin::FragDepth) => self.depth_promise(entry),
            Some(Builtin::PointSize) if io.semantic.is_none() => self.error("HLSL cannot read the size of points"),
            _ => {}
        }
    }

    /// The promise is only advice, and with it HLSL would have the position interpolated elsewhere in the pixel.
    fn depth_promise(&mut self, entry: &EntryPoint) {
        let types = &self.module.types;
        let inputs = self.block(entry, Space::Input).and_then(|id| types.as_struct(self.module.globals[id].ty));
        let is_at_center = |io: Io| {
            io.builtin == Some(Builtin::FragCoord) && !io.flags.intersects(IoFlags::CENTROID | IoFlags::SAMPLE)
        };
        let reads_center = inputs.is_some_and(|id| types.structs[id].members.iter().any(|it| is_at_center(it.io)));
        if !reads_center && self.model >= ShaderModel(5, 0) {
            self.put(if entry.modes.contains(Modes::DEPTH_GREATER) { "GreaterEqual" } else { "" });
            self.put(if entry.modes.contains(Modes::DEPTH_LESS) { "LessEqual" } else { "" });
        }
    }
}
