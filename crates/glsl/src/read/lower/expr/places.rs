//! Places: a variable, a path of indices into it and perhaps a swizzle. No instruction is made until one is used, so
//! that a whole path becomes one access.

use shadewright_base::{Diagnostic, Span, Symbol, limits};
use shadewright_front::syntax::{ExprId, ExprKind};
use shadewright_ir::{Builtin, Flags, IoFlags, Memory, Op, Space, Stage, StructId, Swizzle, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::Operand;
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, Variable};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) root: Value,
    /// One more than the index of the last step, or zero.
    pub(super) path: u32,
    /// What the path leads to, before any swizzle.
    pub(crate) ty: Type,
    pub(crate) space: Space,
    /// Empty, or at least two components.
    pub(crate) swizzle: Swizzle,
    pub(crate) flags: Flags,
    pub(crate) memory: Memory,
    /// The member that the last step selected, if it did.
    pub(crate) member: Option<(StructId, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    before: u32,
    index: Value,
}

impl Place {
    #[inline]
    pub(crate) fn value_type(&self) -> Type {
        if self.swizzle.is_empty() { self.ty } else { self.ty.with_size(self.swizzle.len()) }
    }
}

impl Lowering<'_> {
    #[inline]
    pub(crate) fn place_of(&mut self, variable: Variable) -> Place {
        let (root, pointer) = (variable.pointer, self.b.type_of(variable.pointer));
        let place = Place {
            root,
            path: 0,
            ty: pointer.pointee(),
            space: pointer.space().unwrap_or(Space::Function),
            swizzle: Swizzle::EMPTY,
            flags: self.b.module.flags_of(root),
            memory: variable.memory,
            member: None,
        };
        match variable.member.and_then(|member| Some((self.b.module.types.as_struct(place.ty)?, member))) {
            Some((id, member)) => self.select(place, id, member),
            None => place,
        }
    }

    /// The part of type `ty` at `index`.
    #[inline]
    pub(super) fn step(&mut self, place: Place, index: Value, ty: Type) -> Place {
        self.steps.push(Step { before: place.path, index });
        Place { path: self.steps.len() as u32, ty, swizzle: Swizzle::EMPTY, member: None, ..place }
    }

    pub(super) fn select(&mut self, place: Place, id: StructId, index: u32) -> Place {
        let member = &self.b.module.types.structs[id].members[index as usize];
        let (ty, memory) = (member.ty, member.memory | place.memory);
        let flags = member.flags | place.flags.difference(place.flags.precision());
        let constant = self.b.i32(index as i32);
        Place { flags, memory, member: Some((id, index)), ..self.step(place, constant, ty) }
    }

    /// The same element of an array of resources, by an index that is marked as not uniform.
    pub(super) fn with_non_uniform_index(&mut self, place: Place) -> Place {
        let Some(last) = place.path.checked_sub(1).filter(|_| place.member.is_none()) else { return place };
        let Step { before, index } = self.steps[last as usize];
        let index = self.non_uniform_value(index);
        self.step(Place { path: before, ..place }, index, place.ty)
    }

    /// The struct of which the place is a member.
    pub(super) fn parent(&mut self, place: &Place, id: StructId) -> Place {
        let ty = self.b.module.types.intern(TypeKind::Struct(id));
        Place { path: self.steps[place.path as usize - 1].before, ty, member: None, ..*place }
    }

    /// The root, and then the indices.
    fn chain(&self, place: &Place) -> SmallVec<[Value; 8]> {
        let mut chain = SmallVec::new();
        let mut path = place.path;
        while let Some(step) = path.checked_sub(1).map(|last| self.steps[last as usize]) {
            chain.push(step.index);
            path = step.before;
        }
        chain.push(place.root);
        chain.reverse();
        chain
    }

    /// A pointer to the place, without its swizzle.
    #[inline]
    pub(crate) fn pointer(&mut self, place: &Place) -> Value {
        if place.path == 0 {
            return place.root;
        }
        let chain = self.chain(place);
        self.b.push(Op::Access, place.ty.pointer(place.space), &chain, 0).into()
    }

    pub(crate) fn load(&mut self, place: &Place, span: Span) -> Value {
        if (!place.ty.is_numeric() || place.memory.contains(Memory::WRITE_ONLY)) && !self.check_readable(place, span) {
            return self.error;
        }
        if place.space == Space::Output && self.dialect.stage == Stage::Mesh {
            let warning = Diagnostic::warning(span, "Vulkan does not let a mesh shader read its outputs");
            self.diagnostics.push(warning.help("work the value out in a variable, and write it once"));
        }
        self.b.span = span;
        // A `const` that only the running shader can work out from specialization constants is still a constant.
        self.runtime_marks += u32::from(place.space != Space::Private || !place.memory.contains(Memory::READ_ONLY));
        let pointer = self.pointer(place);
        let load = self.b.push(Op::Load, place.ty, &[pointer], 0);
        self.b.module.insts[load].flags = place.flags - Flags::PRECISE;
        if place.swizzle.is_empty() { load.into() } else { self.swizzle_value(load.into(), place.swizzle) }
    }

    pub(crate) fn swizzle_value(&mut self, value: Value, swizzle: Swizzle) -> Value {
        let result = self.b.swizzle(value, swizzle);
        self.inherit(result, &[value])
    }

    /// Shaders for Vulkan apply `*=` and its like to `writeonly` buffers, since glslang lets them. The buffer then loses
    /// that promise, which a driver might act on.
    #[cold]
    pub(super) fn forgive_update(&mut self, place: &mut Place, span: Span) {
        let Some(root) = place.root.as_global().filter(|_| self.dialect.is_vulkan() && place.space == Space::Storage)
        else {
            return;
        };
        let warning = Diagnostic::warning(span, "this is `writeonly`, but the assignment reads it");
        self.diagnostics.push(warning.help("remove `writeonly`"));
        let module = &mut *self.b.module;
        module.globals[root].memory -= Memory::WRITE_ONLY;
        if let Some(block) = module.types.as_struct(module.types.innermost(module.globals[root].ty)) {
            module.types.structs[block].members.iter_mut().for_each(|member| member.memory -= Memory::WRITE_ONLY);
        }
        place.memory -= Memory::WRITE_ONLY;
    }

    fn check_readable(&mut self, place: &Place, span: Span) -> bool {
        if place.memory.contains(Memory::WRITE_ONLY) && !self.b.module.types.is_opaque(place.ty) {
            self.fail(span, "this is `writeonly`, and cannot be read");
            return false;
        }
        place.ty != Type::ERROR && self.check_whole(place, span)
    }

    /// Whether a value of the type is small enough for a writer to spell it out scalar by scalar.
    pub(super) fn check_manageable(&mut self, ty: Type, span: Span) -> bool {
        let most = limits::VALUE_SCALARS;
        self.b.module.types.scalar_count(ty) <= most || {
            self.fail(span, format!("a value that is handled as a whole is limited to {most} scalars"));
            false
        }
    }

    /// Whether the place can be read or written as a whole.
    fn check_whole(&mut self, place: &Place, span: Span) -> bool {
        let ty = place.ty;
        let message = match self.b.module.types.innermost(ty) {
            _ if self.is_unsized(ty) => "an array of no stated size can only be indexed",
            _ if self.is_block(ty) => "a block cannot be used as a whole; name one of its members",
            Type::RAY_QUERY => "a ray query can only be passed to a function",
            _ if self.b.module.is_too_long_by_default(ty) => "with its default length, this array is too large to copy",
            _ => return !place.space.is_buffer() || self.check_manageable(ty, span),
        };
        self.fail(span, message);
        false
    }

    /// The value must have the place's type.
    #[inline]
    pub(crate) fn store(&mut self, place: &Place, value: Value) {
        let pointer = self.pointer(place);
        let swizzle =
            Some(place.swizzle).filter(|swizzle| !swizzle.is_empty() && !swizzle.is_identity(place.ty.rows()));
        self.b.push(Op::Store, Type::VOID, &[pointer, value], swizzle.map_or(0, |swizzle| swizzle.0));
    }

    /// The operand of the expression `id` as a place that can be written; otherwise that is reported.
    pub(crate) fn writable(&mut self, operand: Operand, id: ExprId) -> Option<Place> {
        let (span, ty) = (self.span_of(id), self.type_of(&operand));
        let binding = |this: &Self| this.root_name(id).and_then(|name| this.scopes.find(name)).copied();
        let why = match operand {
            _ if ty == Type::ERROR => return None,
            Operand::Value(_) if matches!(binding(self).map(|named| named.entity), Some(Entity::Value(_))) => {
                "it is constant"
            }
            Operand::Value(_) => "it is not a variable",
            Operand::Place(place) => match place.space {
                Space::Input => "it is an input",
                Space::Uniform | Space::PushConstant | Space::Handle => "it is uniform",
                Space::Function | Space::Private if place.memory.contains(Memory::READ_ONLY) => "it is constant",
                Space::HitAttribute if self.dialect.stage != Stage::Intersection => {
                    "only an intersection shader sets it"
                }
                Space::TaskPayload if self.dialect.stage != Stage::Task => "only a task shader sets it",
                space if space.is_read_only() || place.memory.contains(Memory::READ_ONLY) => "it is `readonly`",
                _ if !place.swizzle.is_empty() && place.swizzle.has_repeats() => "its swizzle names a component twice",
                Space::Output if self.is_other_vertex(&place) => {
                    "an invocation writes only the vertex `gl_InvocationID`"
                }
                _ if ty.is_numeric() => return Some(place),
                _ if self.b.module.types.is_opaque(ty) => "its type is opaque",
                _ => return self.check_whole(&place, span).then_some(place),
            },
        };
        let declared = binding(self).map_or(Span::NONE, |named| named.span);
        self.report(
            Diagnostic::error(span, format!("this cannot be written, because {why}")).label(declared, "declared here"),
        );
        None
    }

    /// The name that a chain of members and indices starts with.
    pub(crate) fn root_name(&self, mut id: ExprId) -> Option<Symbol> {
        loop {
            match self.unit.tree.exprs[id].kind {
                ExprKind::Member(base, _) | ExprKind::Index(base, _) => id = base,
                ExprKind::Name(symbol) => return Some(symbol),
                _ => return None,
            }
        }
    }

    /// Whether it is a tessellation control shader's output for a vertex other than its own.
    fn is_other_vertex(&self, place: &Place) -> bool {
        let module = &*self.b.module;
        let io = |value: Value| value.as_global().map(|id| module.globals[id].io);
        if self.dialect.stage != Stage::TessControl || io(place.root).is_none_or(|io| io.flags.contains(IoFlags::PATCH))
        {
            return false;
        }
        let Some(&index) = self.chain(place).get(1) else { return true };
        let loaded =
            index.as_inst().filter(|&id| module[id].op == Op::Load).and_then(|id| io(module.operands_of(id)[0]));
        index != self.error && loaded.is_none_or(|io| io.builtin != Some(Builtin::InvocationId))
    }
}
