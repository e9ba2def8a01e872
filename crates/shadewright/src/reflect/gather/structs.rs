//! Describes types, and lists each struct once with all its uses.

use std::collections::HashMap;

use shadewright_base::{CompactSort, IdVec};
use shadewright_interface::type_name;
use shadewright_ir::{self as ir, LayoutId, LayoutShape, Length, Op, ReferenceId, Space, StructId, TypeKind};

use super::{Unit, add_new, text};
use crate::Stage;
use crate::reflect::{AddressSpace, Major, Member, Pointer, Scalar, Struct, Type};

/// Enough of a kind of pointer to know it in another stage: its name, and its members' names and types.
type Signature = (Option<String>, Vec<(Option<String>, String)>);

/// A struct without its uses: its name, size and members.
type Definition = (Option<String>, Option<u32>, Vec<Member>);

/// The structs and pointers of all modules.
#[derive(Default)]
pub(super) struct Structs {
    pub(super) list: Vec<Struct>,
    pub(super) pointers: Vec<Pointer>,
    positions: HashMap<Definition, usize>,
    signatures: HashMap<Signature, usize>,
}

impl Structs {
    pub(super) fn of<'a>(&'a mut self, unit: &Unit<'a>) -> Types<'a> {
        let (known, references, pending) = Default::default();
        Types { all: self, module: unit.module, uses: uses(unit), known, references, pending }
    }

    /// The position of a struct. One that is already listed gains its uses.
    pub(super) fn add(&mut self, new: Struct) -> usize {
        let key = (new.name.clone(), new.padded_size, new.members.clone());
        let position = *self.positions.entry(key).or_insert(self.list.len());
        match self.list.get_mut(position) {
            Some(old) => add_uses(old, &new),
            None => self.list.push(new),
        }
        position
    }
}

pub(super) fn add_uses(to: &mut Struct, from: &Struct) {
    add_new(&mut to.address_spaces, from.address_spaces.iter().copied());
    to.address_spaces.compact_sort();
    to.is_host_shareable |= from.is_host_shareable;
    for (own, other) in
        [(&mut to.stages, &from.stages), (&mut to.input_of, &from.input_of), (&mut to.output_of, &from.output_of)]
    {
        add_new(own, other.iter().copied());
        own.compact_sort_by_key(|stage| stage.inner());
    }
}

/// The types of one module.
pub(super) struct Types<'a> {
    pub(super) all: &'a mut Structs,
    module: &'a ir::Module,
    /// Each struct with nothing but its uses.
    uses: IdVec<StructId, Struct>,
    known: HashMap<(StructId, Option<LayoutId>), usize>,
    references: HashMap<ReferenceId, usize>,
    /// The pointers whose structs are yet to be described. That waits, since those may point to themselves.
    pending: Vec<(usize, ReferenceId)>,
}

impl Types<'_> {
    pub(super) fn describe(&mut self, ty: ir::Type, layout: Option<LayoutId>) -> Type {
        let module = self.module;
        let shape = layout.map(|layout| &module.layouts[layout].shape);
        match module.types.kind(ty) {
            TypeKind::Scalar(own) => Type::Scalar { scalar: scalar(own) },
            TypeKind::Vector { scalar: own, size } => Type::Vector { scalar: scalar(own), components: size },
            TypeKind::Matrix { scalar: own, columns, rows } => {
                let place =
                    if let Some(&LayoutShape::Matrix { stride, major }) = shape { Some((stride, major)) } else { None };
                let major = place.map(|(_, major)| if major == ir::Major::Row { Major::Row } else { Major::Column });
                Type::Matrix { scalar: scalar(own), columns, rows, major, stride: place.map(|(stride, _)| stride) }
            }
            TypeKind::Array { element, length } => {
                let place = if let Some(&LayoutShape::Array { stride, element }) = shape {
                    Some((stride, element))
                } else {
                    None
                };
                Type::Array {
                    element: Box::new(self.describe(element, place.map(|(_, element)| element))),
                    length: module.default_length(length),
                    is_specialized: matches!(length, Length::Specialized(_)),
                    stride: place.map(|(stride, _)| stride),
                }
            }
            TypeKind::Struct(id) => Type::Struct { index: self.structure(id, layout) },
            TypeKind::Reference(id) => Type::Pointer { index: self.pointer(id) },
            _ => Type::Handle,
        }
    }

    pub(super) fn structure(&mut self, id: StructId, layout: Option<LayoutId>) -> usize {
        if let Some(&known) = self.known.get(&(id, layout)) {
            return known;
        }
        let module = self.module;
        let (definition, whole) = (&module.types.structs[id], layout.map(|layout| &module.layouts[layout]));
        let places = if let Some(LayoutShape::Struct(places)) = whole.map(|it| &it.shape) { &places[..] } else { &[] };
        let member = |(index, member): (usize, &ir::Member)| {
            let place = places.get(index).map(|place| (place, &module.layouts[place.layout]));
            Member {
                name: text(module, member.name),
                ty: self.describe(member.ty, place.map(|(place, _)| place.layout)),
                type_name: type_name(module, member.ty),
                offset: place.map(|(place, _)| place.offset),
                size: place.map(|(_, own)| own.size),
                alignment: place.map(|(_, own)| own.align),
            }
        };
        let described = Struct {
            name: text(module, definition.name),
            size: whole.map(|it| it.size),
            padded_size: whole.map(|it| it.padded_size),
            alignment: whole.map(|it| it.align),
            members: definition.members.iter().enumerate().map(member).collect(),
            ..self.uses[id].clone()
        };
        let position = self.all.add(described);
        *self.known.entry((id, layout)).or_insert(position)
    }

    fn pointer(&mut self, id: ReferenceId) -> usize {
        let (module, reference) = (self.module, &self.module.types.references[id]);
        *self.references.entry(id).or_insert_with(|| {
            let members =
                module.types.as_struct(reference.pointee).into_iter().flat_map(|it| &module.types.structs[it].members);
            let (name, next) = (text(module, reference.name), self.all.pointers.len());
            let signature =
                (name.clone(), members.map(|it| (text(module, it.name), type_name(module, it.ty))).collect());
            // Only a name can tell that two stages mean the same.
            let position = if name.is_some() { *self.all.signatures.entry(signature).or_insert(next) } else { next };
            if position == next {
                self.all.pointers.push(Pointer { name, block: 0, alignment: reference.align });
                self.pending.push((position, id));
            }
            position
        })
    }

    /// Adds what no resource or stage variable has led to.
    pub(super) fn finish(mut self) {
        let types = &self.module.types;
        types.references.ids().filter(|&id| types.references[id].layout.is_some()).for_each(|id| _ = self.pointer(id));
        while let Some((position, id)) = self.pending.pop() {
            if let Some(block) = types.as_struct(types.references[id].pointee) {
                self.all.pointers[position].block = self.structure(block, types.references[id].layout);
            }
        }
        let mut is_listed = IdVec::filled(false, types.structs.len());
        self.known.keys().for_each(|&(id, _)| is_listed[id] = true);
        for (id, definition) in types.structs.entries().filter(|&(id, it)| !is_listed[id] && !it.is_block) {
            let is_used = !self.uses[id].address_spaces.is_empty() || !self.uses[id].stages.is_empty();
            if is_used && definition.name.is_some() {
                self.structure(id, None);
            }
        }
    }
}

fn uses(unit: &Unit<'_>) -> IdVec<StructId, Struct> {
    let (module, types) = (unit.module, &unit.module.types);
    let (name, size, members, address_spaces, stages, input_of, output_of) = Default::default();
    let unused = Struct {
        name,
        size,
        padded_size: size,
        alignment: size,
        members,
        address_spaces,
        is_host_shareable: false,
        stages,
        input_of,
        output_of,
    };
    let mut uses = IdVec::filled(unused, types.structs.len());
    let mut note = |id: Option<StructId>, space: Option<Space>, stage: Option<ir::Stage>| {
        let (Some(own), stage) = (id.map(|id| &mut uses[id]), stage.map(Stage::from_inner)) else { return };
        add_new(&mut own.address_spaces, space.and_then(address_space));
        own.is_host_shareable |= space.is_some_and(Space::is_buffer);
        add_new(&mut own.stages, stage);
        add_new(&mut own.input_of, stage.filter(|_| space == Some(Space::Input)));
        add_new(&mut own.output_of, stage.filter(|_| space == Some(Space::Output)));
    };
    let inner = |ty: ir::Type| types.as_struct(types.innermost(ty.pointee()));
    module.globals.iter().for_each(|global| note(inner(global.ty), Some(global.space), None));
    types.references.iter().for_each(|reference| note(inner(reference.pointee), Some(Space::Physical), None));
    for (entry, usage) in module.entry_points.iter().zip(&unit.usages) {
        let stage = Some(entry.stage);
        entry.io_structs.iter().for_each(|&(space, id)| note(Some(id), Some(space), stage));
        let reached = module.globals.ids().filter(|&id| usage.of(id).is_some()).chain(entry.variables.iter().copied());
        reached.for_each(|id| note(inner(module.globals[id].ty), Some(module.globals[id].space), stage));
        for id in usage.functions.iter().flat_map(|&function| module.walk(module.functions[function].body)) {
            note(inner(module[id].ty), (module[id].op == Op::Var).then_some(Space::Function), stage);
        }
    }
    // A struct is declared after those that it holds.
    for (id, definition) in types.structs.entries().rev() {
        let outer = uses[id].clone();
        add_uses(&mut uses[id], &outer);
        definition
            .members
            .iter()
            .filter_map(|member| inner(member.ty))
            .for_each(|held| add_uses(&mut uses[held], &outer));
    }
    uses
}

fn address_space(space: Space) -> Option<AddressSpace> {
    Some(match space {
        Space::Function => AddressSpace::Function,
        Space::Private => AddressSpace::Private,
        Space::Workgroup => AddressSpace::Workgroup,
        Space::Uniform => AddressSpace::Uniform,
        Space::Storage => AddressSpace::Storage,
        Space::PushConstant => AddressSpace::PushConstant,
        Space::Physical => AddressSpace::Physical,
        Space::ShaderRecord => AddressSpace::ShaderRecord,
        Space::Handle => AddressSpace::PlainUniform,
        Space::Input | Space::Output | Space::Texel => return None,
        _ => AddressSpace::Payload,
    })
}

pub(super) fn scalar(scalar: ir::Scalar) -> Scalar {
    use Scalar::*;
    match scalar {
        ir::Scalar::Bool => Bool,
        ir::Scalar::I8 => I8,
        ir::Scalar::I16 => I16,
        ir::Scalar::I32 => I32,
        ir::Scalar::I64 => I64,
        ir::Scalar::U8 => U8,
        ir::Scalar::U16 => U16,
        ir::Scalar::U32 => U32,
        ir::Scalar::U64 => U64,
        ir::Scalar::F16 => F16,
        ir::Scalar::F32 => F32,
        ir::Scalar::F64 => F64,
    }
}
