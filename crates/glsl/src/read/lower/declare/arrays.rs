//! Arrays of no stated size. Each takes its size from a layout qualifier, from a later declaration, or at the end of
//! the file from its highest constant index.

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostic, Span};
use shadewright_interface::is_per_vertex_array;
use shadewright_ir::{Builtin, GlobalId, InstId, IoFlags, Length, Op, Primitive, Space, Stage, StructId, Type};

use crate::language::{DISTANCES, Feature};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Place;

/// `gl_MaxPatchVertices`.
const PATCH_VERTICES: u32 = 32;
/// As many as every desktop driver has.
const DRAW_BUFFERS: u32 = 8;

/// What has an array as its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Global(GlobalId),
    Local(InstId),
    Member(StructId, u32),
}

#[derive(Clone, Copy, Debug, Default)]
struct Uses {
    /// One more than the highest constant index, and where that is.
    needed: (u32, Span),
    /// The first index that is not constant.
    dynamic: Option<Span>,
}

#[derive(Debug, Default)]
pub(crate) struct UnsizedArrays {
    /// Those that have no size yet. The array that ends a buffer never gets one, and is not here.
    open: FxHashMap<Owner, Uses>,
    /// The per-vertex arrays that wait for a layout qualifier, to be sized by it or checked against it.
    waiting: Vec<GlobalId>,
    /// What stands for each length that is zero until it is specialized.
    raised: FxHashMap<InstId, InstId>,
}

impl Lowering<'_> {
    /// For a length that the host must make positive by specializing. Until then the array has one element, so that
    /// the module is sound.
    #[cold]
    pub(super) fn at_least_one(&mut self, length: InstId, span: Span) -> Length {
        self.diagnostics.push(Diagnostic::warning(span, "this size is 0 unless the host specializes it"));
        let (ty, b) = (self.b.module[length].ty, &mut self.b);
        Length::Specialized(*self.arrays.raised.entry(length).or_insert_with(|| {
            let (zero, one) = (b.filled(ty, 0), b.filled(ty, 1));
            let is_empty = b.emit(Op::Equal, Type::BOOL, &[length.into(), zero]);
            b.emit(Op::Select, ty, &[is_empty, one, length.into()]).as_inst().unwrap_or(length)
        }))
    }

    pub(super) fn owner_of(&self, place: &Place) -> Option<Owner> {
        let member = place.member.map(|(id, index)| Owner::Member(id, index));
        member.or(place.root.as_global().map(Owner::Global)).or(place.root.as_inst().map(Owner::Local))
    }

    fn owned_type(&mut self, owner: Owner) -> &mut Type {
        let module = &mut *self.b.module;
        match owner {
            Owner::Global(id) => &mut module.globals[id].ty,
            Owner::Local(id) => &mut module.insts[id].ty,
            Owner::Member(id, index) => &mut module.types.structs[id].members[index as usize].ty,
        }
    }

    fn builtin_and_span(&self, owner: Owner) -> (Option<Builtin>, Span) {
        let module = &*self.b.module;
        match owner {
            Owner::Global(id) => (module.globals[id].io.builtin, module.globals[id].span),
            Owner::Local(id) => (None, module.origins[id].span),
            Owner::Member(id, index) => {
                let member = &module.types.structs[id].members[index as usize];
                (member.io.builtin, member.span)
            }
        }
    }

    /// Only the outermost size of a variable or member may be left out.
    pub(super) fn check_unsized(&mut self, ty: Type, span: Span) -> Type {
        match self.b.module.types.as_array(ty) {
            Some((element, _)) if self.fully_sized(element, span) == Type::ERROR => Type::ERROR,
            _ => ty,
        }
    }

    pub(super) fn track_unsized(&mut self, owner: Owner) {
        let ty = self.owned_type(owner).pointee();
        if self.is_unsized(ty) {
            self.arrays.open.insert(owner, Uses::default());
        }
    }

    pub(crate) fn track_unsized_members(&mut self, block: Type, is_buffer: bool) {
        let Some(id) = self.b.module.types.as_struct(block) else { return };
        for index in 0..self.b.module.types.structs[id].members.len().saturating_sub(is_buffer.into()) {
            self.track_unsized(Owner::Member(id, index as u32));
        }
    }

    pub(super) fn has_unsized_members(&self, block: Type) -> bool {
        let (types, open) = (&self.b.module.types, &self.arrays.open);
        let has =
            |id| (0..types.structs[id].members.len() as u32).any(|index| open.contains_key(&Owner::Member(id, index)));
        !open.is_empty() && types.as_struct(block).is_some_and(has)
    }

    pub(crate) fn is_implicitly_sized(&self, place: &Place) -> bool {
        self.owner_of(place).is_some_and(|owner| self.arrays.open.contains_key(&owner))
    }

    /// `position` is the index, if it is constant.
    pub(crate) fn note_index(&mut self, place: &Place, position: Option<u32>, span: Span) {
        let Some(uses) = self.owner_of(place).and_then(|owner| self.arrays.open.get_mut(&owner)) else { return };
        match position {
            Some(position) => uses.needed = uses.needed.max((position + 1, span)),
            None => _ = uses.dynamic.get_or_insert(span),
        }
    }

    /// Gives an array that has no size one, which must cover the indices that it has had.
    pub(super) fn resize(&mut self, owner: Owner, length: Length) {
        let (needed, span) = self.arrays.open.remove(&owner).unwrap_or_default().needed;
        if let Some(count) = self.b.module.default_length(length).filter(|&count| count < needed) {
            self.fail(span, format!("the index {} is out of range, since the array gets {count} elements", needed - 1));
        }
        let (builtin, declared) = self.builtin_and_span(owner);
        let is_limited = matches!(builtin, Some(Builtin::ClipDistance | Builtin::CullDistance | Builtin::Legacy));
        if is_limited && !self.dialect.is_vulkan() && self.b.module.default_length(length) > Some(DISTANCES) {
            self.fail(
                if needed > DISTANCES { span } else { declared },
                format!("this array has at most {DISTANCES} elements"),
            );
        }
        let old = *self.owned_type(owner);
        let Some((element, _)) = self.b.module.types.as_array(old.pointee()) else { return };
        let ty = self.b.module.types.array(element, length);
        *self.owned_type(owner) = old.space().map_or(ty, |space| ty.pointer(space));
    }

    /// Sizes a stage variable that has an element for each vertex or primitive, or checks the size that it states.
    pub(super) fn size_per_vertex(&mut self, id: GlobalId, may_wait: bool) {
        let (global, entry) = (&self.b.module.globals[id], &self.interface.entry);
        let Some((_, length)) = self.b.module.types.as_array(global.ty) else { return };
        let is_indices = matches!(
            global.io.builtin,
            Some(Builtin::PrimitivePointIndices | Builtin::PrimitiveLineIndices | Builtin::PrimitiveTriangleIndices)
        );
        let expected = match (entry.stage, global.space) {
            (stage, space) if !is_per_vertex_array(stage, space, global.io.flags) => return,
            (Stage::Geometry, _) => entry.input_primitive.map(Primitive::vertices),
            (Stage::Fragment, _) => Some(self.b.module.default_length(length).unwrap_or(3).min(3)),
            (_, Space::Input) => Some(PATCH_VERTICES),
            _ if is_indices || global.io.flags.contains(IoFlags::PER_PRIMITIVE) => entry.output_primitives,
            _ => entry.output_vertices,
        };
        match (expected, length) {
            (None, _) if may_wait => self.arrays.waiting.push(id),
            (Some(count), Length::Runtime) => self.resize(Owner::Global(id), Length::Fixed(count.max(1))),
            (Some(count), Length::Fixed(stated)) if stated != count => {
                let error = Diagnostic::error(
                    global.span,
                    format!("this array has {stated} elements, but the stage has {count}"),
                );
                self.report(error.help("leave the size out"));
            }
            _ => {}
        }
    }

    /// To be called when a layout qualifier has said how many vertices or primitives there are.
    pub(super) fn size_waiting_arrays(&mut self) {
        for id in std::mem::take(&mut self.arrays.waiting) {
            self.size_per_vertex(id, true);
        }
    }

    pub(crate) fn settle_arrays(&mut self) {
        let mut open: Vec<(Owner, Uses)> = self.arrays.open.iter().map(|(&owner, &uses)| (owner, uses)).collect();
        open.compact_sort_by_key(|(_, uses)| uses.dynamic);
        for (owner, mut uses) in open {
            let global = if let Owner::Global(id) = owner { Some(&self.b.module.globals[id]) } else { None };
            let is_resource = global.is_some_and(|global| global.space.is_resource()) && self.dialect.is_vulkan();
            let is_frag_data = global.is_some_and(|global| global.io.builtin == Some(Builtin::FragData));
            let is_sized_by_stage = global.is_some_and(|global| {
                is_per_vertex_array(self.dialect.stage, global.space, global.io.flags)
                    || global.io.builtin == Some(Builtin::SampleMask)
            });
            let (builtin, declared) = self.builtin_and_span(owner);
            if builtin.is_none() && !is_sized_by_stage {
                self.require(Feature::ImplicitArraySizes, declared);
            }
            match uses.dynamic {
                Some(span) if is_resource && self.require(Feature::RuntimeDescriptorArrays, span) => continue,
                Some(_) if is_frag_data => uses.needed.0 = uses.needed.0.max(DRAW_BUFFERS),
                Some(span) if !is_resource && !is_sized_by_stage => {
                    self.fail(span, "an array needs a stated size to take an index that is not constant");
                }
                _ => {}
            }
            self.resize(owner, Length::Fixed(uses.needed.0.max(1)));
        }
        self.lay_out_blocks();
    }
}
