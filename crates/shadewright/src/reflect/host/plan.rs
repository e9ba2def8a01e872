//! Works out structs whose fields lie where a buffer's members do, with no padding but what is written out.

use std::collections::{HashMap, HashSet};

use shadewright_base::CompactSort;

use super::constants;
use super::names::{Rules, Scope, capitals};
use crate::reflect::{Major, Member, PushConstants, Reflection, Scalar, Type};

/// What arrays of the host's are made of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Scalar(Scalar),
    /// By its position in the plan.
    Struct(usize),
}

/// A type of the host's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) base: Base,
    /// The lengths of the arrays around it, from the outside in.
    pub(super) lengths: Vec<u64>,
    size: u64,
    align: u64,
}

impl Shape {
    fn scalar(scalar: Scalar) -> Self {
        // The host has neither a `bool` of four bytes nor, everywhere, a float of two.
        let stored = match scalar {
            Scalar::Bool => Scalar::U32,
            Scalar::F16 => Scalar::U16,
            other => other,
        };
        Self {
            base: Base::Scalar(stored),
            lengths: Vec::new(),
            size: scalar.size().into(),
            align: scalar.size().into(),
        }
    }

    fn bytes(count: u64) -> Self {
        Self::scalar(Scalar::U8).times(count)
    }

    fn times(mut self, count: u64) -> Self {
        self.lengths.insert(0, count);
        self.size *= count;
        self
    }
}

pub(super) struct Field {
    pub(super) name: String,
    pub(super) offset: u64,
    pub(super) shape: Shape,
    pub(super) is_padding: bool,
}

pub(super) struct Record {
    pub(super) name: String,
    pub(super) size: u64,
    pub(super) fields: Vec<Field>,
}

pub(super) struct Plan {
    /// Each after those that it holds.
    pub(super) records: Vec<Record>,
    /// The elements of the arrays that have no length.
    pub(super) aliases: Vec<(String, Shape)>,
    pub(super) constants: Vec<(String, u64)>,
}

struct Planner<'a> {
    reflection: &'a Reflection,
    prefix: &'a str,
    rules: &'a Rules,
    types: Scope,
    plan: Plan,
    /// The record of each struct, by its position and the bytes that it fills.
    structs: HashMap<(usize, u64), Option<Shape>>,
    /// The record of each other type that is padded to a stride.
    wrappers: HashMap<(Type, u64), Option<Shape>>,
}

impl Plan {
    pub(super) fn new(reflection: &Reflection, prefix: &str, rules: &Rules) -> Self {
        let plan = Plan { records: Vec::new(), aliases: Vec::new(), constants: Vec::new() };
        let (structs, wrappers) = Default::default();
        let mut planner = Planner { reflection, prefix, rules, types: Scope::new(rules), plan, structs, wrappers };
        let (mut wanted, mut seen) = (constants::of(reflection), HashSet::new());
        let blocks = reflection.resources.iter().filter_map(|it| Some((it.block?, constants::own_name(it))));
        for (block, name) in blocks.chain(reflection.pointers.iter().map(|it| (it.block, it.name.as_deref()))) {
            if seen.insert((block, name)) {
                planner.block(block, name, &mut wanted);
            }
        }
        reflection.push_constants.iter().for_each(|it| planner.push_constants(it));
        let Planner { mut types, mut plan, .. } = planner;
        if rules.has_macros {
            plan.records.iter().flat_map(|record| &record.fields).for_each(|field| types.exclude(&field.name));
        }
        let prefix = if prefix.is_empty() { String::new() } else { capitals(prefix) + "_" };
        plan.constants =
            wanted.into_iter().map(|(name, value)| (types.name(&format!("{prefix}{name}")), value)).collect();
        plan
    }
}

impl Planner<'_> {
    /// Plans a buffer's struct. An array with no length is left out of it, and described by constants and an alias.
    fn block(&mut self, index: usize, variable: Option<&str>, constants: &mut Vec<(String, u64)>) {
        let block = &self.reflection.structs[index];
        let owner = block.name.as_deref().or(variable).unwrap_or("Block");
        let is_endless = |member: &&Member| matches!(member.ty, Type::Array { length: None, .. });
        let endless = block.members.iter().find(is_endless);
        self.structure(index, endless.map_or(block.padded_size, |member| member.offset).unwrap_or(0).into(), owner);
        if let Some((member, Type::Array { element, stride: Some(stride), .. })) =
            endless.map(|member| (member, &member.ty))
        {
            // A structured buffer is nothing but its array, and its struct is shared by all of its type.
            let name = match block.members.len() {
                1 => variable.unwrap_or(owner).to_owned(),
                _ => format!("{owner}_{}", member.name.as_deref().unwrap_or("array")),
            };
            constants.push((format!("{}_OFFSET", capitals(&name)), member.offset.unwrap_or(0).into()));
            constants.push((format!("{}_STRIDE", capitals(&name)), (*stride).into()));
            if let Some(shape) = self.element(element, (*stride).into()) {
                self.plan.aliases.push((self.types.name(&format!("{}{name}_element", self.prefix)), shape));
            }
        }
    }

    /// Push constants go without the tail padding that their range does not have.
    fn push_constants(&mut self, push: &PushConstants) {
        let (block, mut fields) = (&self.reflection.structs[push.block], Vec::new());
        let size = u64::from(block.size.unwrap_or(0));
        self.place_members(push.block, "", 0, size, &mut fields);
        let align = fields.iter().map(|field| field.shape.align).fold(4, u64::max);
        self.record(
            block.name.as_deref().or(push.name.as_deref()).unwrap_or("Block"),
            size.next_multiple_of(align),
            fields,
        );
    }

    /// The record of a struct, as it fills `size` bytes. An empty one has none.
    fn structure(&mut self, index: usize, size: u64, otherwise: &str) -> Option<Shape> {
        if let Some(known) = self.structs.get(&(index, size)) {
            return known.clone();
        }
        let mut fields = Vec::new();
        self.place_members(index, "", 0, size, &mut fields);
        let shape = self.record(self.reflection.structs[index].name.as_deref().unwrap_or(otherwise), size, fields);
        self.structs.entry((index, size)).or_insert(shape).clone()
    }

    fn place_members(&mut self, index: usize, stem: &str, start: u64, end: u64, fields: &mut Vec<Field>) {
        let mut members = Vec::from_iter(self.reflection.structs[index].members.iter().enumerate());
        members.compact_sort_by_key(|(_, member)| member.offset);
        let starts: Vec<u64> =
            members.iter().map(|(_, member)| start + u64::from(member.offset.unwrap_or(0))).collect();
        for (position, (number, member)) in members.into_iter().enumerate() {
            let name = format!("{stem}{}", member.name.clone().unwrap_or_else(|| format!("member{number}")));
            self.place(
                &member.ty,
                name,
                starts[position],
                starts.get(position + 1).copied().unwrap_or(end).min(end),
                fields,
            );
        }
    }

    /// Adds the fields of a value that starts at `offset` and must stop by `end`. It is one field if it can be. If the
    /// next member lies in its tail padding, a struct comes apart into its members, and an array sheds its last element.
    fn place(&mut self, ty: &Type, name: String, offset: u64, end: u64, fields: &mut Vec<Field>) {
        let fits = |size: u64| offset + size <= end;
        let (element, count, stride) = match *ty {
            Type::Struct { index } if !fits(self.reflection.structs[index].padded_size.unwrap_or(0).into()) => {
                return self.place_members(index, &format!("{name}_"), offset, end, fields);
            }
            Type::Array { ref element, length: Some(length), stride: Some(stride), .. } => {
                ((**element).clone(), length, stride)
            }
            Type::Matrix { scalar, columns, rows, major, stride: Some(stride) } => {
                let (count, components) = if major == Some(Major::Row) { (rows, columns) } else { (columns, rows) };
                (Type::Vector { scalar, components }, count, stride)
            }
            _ => {
                let shape = self.whole(ty).filter(|shape| fits(shape.size));
                return fields.extend(shape.map(|shape| Field { name, offset, shape, is_padding: false }));
            }
        };
        let (count, stride) = (u64::from(count), u64::from(stride));
        let (is_whole, is_matrix) = (fits(count * stride), matches!(ty, Type::Matrix { .. }));
        let leading = if is_whole { count } else { count.saturating_sub(1) };
        let shape = if is_matrix { column(&element, stride) } else { self.element(&element, stride) };
        if let Some(shape) = shape.filter(|_| leading > 0 && fits(leading * stride)) {
            fields.push(Field { name: name.clone(), offset, shape: shape.times(leading), is_padding: false });
        }
        if !is_whole {
            self.place(
                &element,
                if leading > 0 { name + "_last" } else { name },
                offset + leading * stride,
                end,
                fields,
            );
        }
    }

    /// A type with all its tail padding.
    fn whole(&mut self, ty: &Type) -> Option<Shape> {
        match *ty {
            Type::Scalar { scalar } => Some(Shape::scalar(scalar)),
            Type::Vector { scalar, components } => Some(Shape::scalar(scalar).times(components.into())),
            Type::Pointer { .. } => Some(Shape::scalar(Scalar::U64)),
            Type::Struct { index } => {
                self.structure(index, self.reflection.structs[index].padded_size?.into(), "Struct")
            }
            Type::Array { length: None, .. } | Type::Handle => None,
            Type::Array { .. } | Type::Matrix { .. } => {
                let mut fields = Vec::new();
                self.place(ty, String::new(), 0, u64::MAX, &mut fields);
                fields.pop().map(|field| field.shape)
            }
        }
    }

    /// A type that takes just `stride` bytes: itself, or a record with its padding.
    fn element(&mut self, ty: &Type, stride: u64) -> Option<Shape> {
        if let Type::Struct { index } = *ty {
            return self.structure(index, stride, "Struct");
        }
        if let Some(known) = self.wrappers.get(&(ty.clone(), stride)) {
            return known.clone();
        }
        let shape = self.whole(ty).filter(|shape| shape.size == stride).or_else(|| {
            let mut fields = Vec::new();
            self.place(ty, "value".into(), 0, stride, &mut fields);
            let first = &fields.first()?.shape;
            let base = match first.base {
                Base::Scalar(scalar) => format!("{scalar:?}"),
                Base::Struct(index) => self.plan.records[index].name.clone(),
            };
            let name = first.lengths.iter().rfold(format!("Padded{base}"), |name, length| format!("{name}x{length}"));
            self.record(&name, stride, fields)
        });
        self.wrappers.entry((ty.clone(), stride)).or_insert(shape).clone()
    }

    /// Adds a record of these fields, in order, with its padding and its final names.
    fn record(&mut self, name: &str, size: u64, mut members: Vec<Field>) -> Option<Shape> {
        (size > 0).then_some(())?;
        let mut scope = Scope::new(self.rules);
        for member in &mut members {
            member.name = scope.name(&member.name);
            // The host's compiler would move it, so it is left as bytes.
            if !member.offset.is_multiple_of(member.shape.align) || !size.is_multiple_of(member.shape.align) {
                member.shape = Shape::bytes(member.shape.size);
            }
        }
        let align = members.iter().map(|member| member.shape.align).max().unwrap_or(1);
        let (mut fields, mut next) = (Vec::new(), 0);
        for member in members.into_iter().map(Some).chain([None]) {
            let start = member.as_ref().map_or(size, |member| member.offset);
            if next < start {
                fields.push(Field {
                    name: scope.name(&format!("_pad{next}")),
                    offset: next,
                    shape: Shape::bytes(start - next),
                    is_padding: true,
                });
            }
            next = member.as_ref().map_or(size, |member| start + member.shape.size);
            fields.extend(member);
        }
        self.plan.records.push(Record { name: self.types.name(&format!("{}{name}", self.prefix)), size, fields });
        Some(Shape { base: Base::Struct(self.plan.records.len() - 1), lengths: Vec::new(), size, align })
    }
}

/// A matrix's column or row, with as many scalars as fill its stride. That is the form that libraries of maths have.
fn column(vector: &Type, stride: u64) -> Option<Shape> {
    let &Type::Vector { scalar, .. } = vector else { return None };
    let scalar = Shape::scalar(scalar);
    Some(if stride.is_multiple_of(scalar.size) {
        scalar.clone().times(stride / scalar.size)
    } else {
        Shape::bytes(stride)
    })
}
