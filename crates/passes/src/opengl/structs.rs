//! Takes handles out of structs, and out of arrays of arrays.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostics, Span};
use shadewright_ir::{
    Builder, Flags, Global, GlobalId, Length, Member, Memory, Module, Op, Scalar, Space, Struct, Type, Types, Value,
};

use crate::calls::bind::bind_handle_parameters;
use crate::globals::{Namer, Successors, Use, globals_where, redirect, spell};
use crate::places::{Path, member_index, part_type};
use crate::rewrite::{Outcome, TooLarge};

/// More than a target can declare.
const MOST_HANDLES: usize = 1 << 16;

/// Gives each handle in a uniform struct a global of its own, named by the way to it: `light.map` is `light_map`. It is
/// one array with all the elements of the arrays on that way. The struct keeps its other members.
pub fn split_out_handles(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    let is_split = |global: &Global| {
        let (types, inner) = (&module.types, module.types.innermost(global.ty));
        let is_nested = types.depth(inner) > 0 || (types.depth(global.ty) > 1 && inner != Type::ATOMIC_COUNTER);
        global.space == Space::Handle && types.is_opaque(inner) && is_nested
    };
    let split = globals_where(module, is_split);
    if split.is_empty() {
        return Ok(());
    }
    bind_handle_parameters(module, |types: &Types, ty| types.depth(ty) > 0)?;
    let mut splitter =
        Splitter { namer: Namer::new(module), rests: FxHashMap::default(), leaves: FxHashMap::default() };
    let mut successors = Successors::default();
    for id in split {
        let Some(heirs) = splitter.declare(module, id) else {
            diagnostics.error(module.globals[id].span, "this uniform holds too many samplers and images");
            return Ok(());
        };
        successors.insert(id, heirs);
    }
    redirect(module, &successors, &mut |builder, used| splitter.lead(builder, &used, &successors[&used.global]))
}

struct Splitter {
    namer: Namer,
    /// What is left of each type without its handles, if anything is.
    rests: FxHashMap<Type, Option<Type>>,
    /// The global of each handle, by its uniform and the members on the way.
    leaves: FxHashMap<(GlobalId, Vec<usize>), GlobalId>,
}

/// A part of a uniform, with what it takes from those around it.
#[derive(Clone)]
struct Part {
    ty: Type,
    name: String,
    span: Span,
    flags: Flags,
    memory: Memory,
    members: Vec<usize>,
    /// The elements of all arrays on the way, if there are any.
    count: Option<u32>,
}

impl Splitter {
    /// The globals that replace one: first that of its data, if it has any.
    fn declare(&mut self, module: &mut Module, id: GlobalId) -> Option<Vec<GlobalId>> {
        let old = module.globals[id].clone();
        let rest = self.rest(module, old.ty);
        let mut heirs = Vec::from_iter(rest.map(|ty| module.globals.push(Global { ty, binding: None, ..old.clone() })));
        let (name, Global { ty, span, flags, memory, .. }) = (spell(module, old.name).into(), &old);
        let mut pending =
            vec![Part { ty: *ty, name, span: *span, flags: *flags, memory: *memory, members: Vec::new(), count: None }];
        let mut binding = old.binding;
        while let Some(mut part) = pending.pop() {
            while let Some((element, length)) = module.types.as_array(part.ty) {
                (part.ty, part.count) =
                    (element, Some(part.count.unwrap_or(1).checked_mul(module.default_length(length)?)?));
            }
            if let Some(definition) = module.types.as_struct(part.ty) {
                let members = module.types.structs[definition].members.iter().enumerate().rev();
                let opaque = members.filter(|(_, member)| module.types.is_opaque(member.ty));
                pending.extend(opaque.map(|(index, member)| part.member(module, index, member)));
                continue;
            }
            let ty = part.count.map_or(part.ty, |count| module.types.array(part.ty, Length::Fixed(count)));
            let name = if part.members.is_empty() { old.name } else { self.namer.name(module, &part.name) };
            let leaf = Global {
                set: old.set,
                binding,
                flags: part.flags,
                memory: part.memory,
                ancestry: old.ancestry.with_part(heirs.len()),
                ..Global::new(name, part.span, ty, Space::Handle)
            };
            binding = binding.and_then(|binding| binding.checked_add(part.count.unwrap_or(1)));
            let leaf = module.globals.push(leaf);
            heirs.push(leaf);
            self.leaves.insert((id, part.members), leaf);
            if self.leaves.len() > MOST_HANDLES {
                return None;
            }
        }
        Some(heirs)
    }

    fn rest(&mut self, module: &mut Module, ty: Type) -> Option<Type> {
        if !module.types.is_opaque(ty) {
            return Some(ty);
        }
        if let Some(&known) = self.rests.get(&ty) {
            return known;
        }
        let rest = if let Some((element, length)) = module.types.as_array(ty) {
            self.rest(module, element).map(|element| module.types.array(element, length))
        } else {
            let old = module.types.structs[module.types.as_struct(ty)?].clone();
            let kept = old.members.into_iter().filter_map(|it| Some(Member { ty: self.rest(module, it.ty)?, ..it }));
            let members: Vec<Member> = kept.collect();
            (!members.is_empty()).then(|| module.types.add_struct(Struct { members, ..old }))
        };
        self.rests.insert(ty, rest);
        rest
    }

    /// Leads a use to the handle's own global, or to the data that is left.
    fn lead(&mut self, builder: &mut Builder<'_>, used: &Use, heirs: &[GlobalId]) -> Outcome {
        let is_handle = builder
            .module
            .types
            .is_opaque(builder.type_of(builder.module.operands_of(used.inst)[used.position]).pointee());
        let mut ty = builder.module.globals[used.global].ty;
        let (mut members, mut path, mut element) = (Vec::new(), Path::new(), None);
        for &index in &used.path {
            let module = &mut *builder.module;
            let part = part_type(module, ty, index);
            match (module.types.as_struct(ty), module.types.as_array(ty)) {
                (Some(_), _) if is_handle => members.push(member_index(module, index)),
                (Some(id), _) if module.types.is_opaque(ty) => {
                    let earlier = module.types.structs[id].members[..member_index(module, index)].to_vec();
                    let position = earlier.iter().filter(|member| self.rest(module, member.ty).is_some()).count();
                    path.push(builder.i32(position as i32));
                }
                (_, Some((_, length))) if is_handle => element = Some(next_element(builder, element, length, index)),
                _ => path.push(index),
            }
            ty = part;
        }
        match self.leaves.get(&(used.global, members)).filter(|_| is_handle) {
            Some(&leaf) => used.point_to(builder, leaf, element.as_slice()),
            None => used.point_to(builder, heirs[0], &path),
        }
    }
}

impl Part {
    fn member(&self, module: &Module, index: usize, member: &Member) -> Part {
        Part {
            ty: member.ty,
            name: format!("{}_{}", self.name, spell(module, member.name)),
            flags: member.flags,
            memory: self.memory | member.memory,
            members: self.members.iter().copied().chain([index]).collect(),
            ..*self
        }
    }
}

/// The position in the one array, after one more index.
fn next_element(builder: &mut Builder<'_>, outer: Option<Value>, length: Length, index: Value) -> Value {
    let Some(outer) = outer else { return index };
    let length = builder.i32(builder.module.default_length(length).unwrap_or(1) as i32);
    let (outer, index) = (builder.convert(outer, Scalar::I32), builder.convert(index, Scalar::I32));
    let start = builder.emit(Op::Mul, Type::I32, &[outer, length]);
    builder.emit(Op::Add, Type::I32, &[start, index])
}
