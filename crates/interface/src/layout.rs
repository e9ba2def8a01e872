//! Where the members of a buffer lie.

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostic, Diagnostics, Span};
use shadewright_ir::{
    Layout, LayoutId, LayoutShape, Length, Major, Member, MemberLayout, Module, Scalar, StructId, Type, TypeKind,
};

use crate::declaration::{quoted, range_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    Std140,
    Std430,
    Scalar,
    /// As `Std140`, but a vector member is aligned as its scalar is, unless it would then straddle 16 bytes.
    RelaxedStd140,
    RelaxedStd430,
    /// Direct3D's constant buffers: aggregates start a row of 16 bytes, and no vector straddles one.
    ConstantBuffer,
    /// C's, which Direct3D's structured buffers follow: as `Scalar`, but a struct keeps its tail padding.
    Natural,
}

impl Rules {
    pub fn vector_align(self, scalar: Scalar, size: u32) -> u32 {
        let is_tight = matches!(self, Rules::Scalar | Rules::ConstantBuffer | Rules::Natural);
        scalar.bits() / 8 * if is_tight { 1 } else { size.next_power_of_two() }
    }

    /// Whether a vector member goes wherever its scalars fit within a row of 16 bytes.
    pub fn packs_rows(self) -> bool {
        matches!(self, Rules::RelaxedStd140 | Rules::RelaxedStd430 | Rules::ConstantBuffer)
    }

    /// Whether what follows an aggregate may lie in its tail padding.
    pub fn fills_tails(self) -> bool {
        matches!(self, Rules::Scalar | Rules::ConstantBuffer)
    }

    /// The alignment of an array, matrix or struct whose parts have this one.
    pub fn aggregate_align(self, parts: u32) -> u32 {
        if matches!(self, Rules::Std140 | Rules::RelaxedStd140 | Rules::ConstantBuffer) { parts.max(16) } else { parts }
    }

    /// The bytes in which nothing else may lie.
    pub fn extent(self, layout: &Layout) -> u64 {
        if self.fills_tails() { layout.size.into() } else { layout.padded_size.into() }
    }
}

/// Lays out a block's struct. `major` holds for the matrices whose members state none.
///
/// The result is `None` after an error, and silently so if a member is of [`Type::ERROR`].
pub fn lay_out(
    module: &mut Module,
    block: Type,
    rules: Rules,
    major: Major,
    diagnostics: &mut Diagnostics,
) -> Option<LayoutId> {
    KnownLayouts::default().lay_out(module, block, rules, major, diagnostics)
}

/// The structs of one module that have been laid out, so that each is once, however often it is nested.
#[derive(Debug, Default)]
pub struct KnownLayouts(FxHashMap<(StructId, Rules, Major), Option<LayoutId>>);

impl KnownLayouts {
    /// As [`lay_out`], for one block of many.
    pub fn lay_out(
        &mut self,
        module: &mut Module,
        block: Type,
        rules: Rules,
        major: Major,
        diagnostics: &mut Diagnostics,
    ) -> Option<LayoutId> {
        let block = module.types.as_struct(block)?;
        Planner { module, diagnostics, rules, nested: self }.structure(block, major)
    }

    /// Lays out any type that has bytes. One that is too large is reported at `span`.
    pub fn lay_out_any(
        &mut self,
        module: &mut Module,
        ty: Type,
        (rules, major): (Rules, Major),
        span: Span,
        diagnostics: &mut Diagnostics,
    ) -> Option<LayoutId> {
        let layout = Planner { module, diagnostics, rules, nested: self }.any(ty, major);
        if let Err(Failure::TooLarge) = layout {
            diagnostics.error(span, "this type is too large: offsets and sizes must fit in 32 bits");
        }
        layout.ok()
    }
}

enum Failure {
    /// The cause has its own error.
    Reported,
    TooLarge,
    /// The type is a handle, or has no values.
    NoBytes,
}

struct Planner<'a> {
    module: &'a mut Module,
    diagnostics: &'a mut Diagnostics,
    rules: Rules,
    nested: &'a mut KnownLayouts,
}

impl Planner<'_> {
    fn any(&mut self, ty: Type, major: Major) -> Result<LayoutId, Failure> {
        let rules = self.rules;
        let layout = match self.module.types.kind(ty) {
            TypeKind::Scalar(scalar) => vector(rules, scalar, 1),
            TypeKind::Vector { scalar, size } => vector(rules, scalar, size),
            TypeKind::Reference(_) => vector(rules, Scalar::U64, 1),
            TypeKind::Matrix { scalar, columns, rows } => {
                let (count, size) = if major == Major::Column { (columns, rows) } else { (rows, columns) };
                repeat(rules, &vector(rules, scalar, size), count, |stride| LayoutShape::Matrix { stride, major })?
            }
            TypeKind::Array { element, length } => {
                let element = self.any(element, major)?;
                let count = self.module.default_length(length).unwrap_or(0);
                repeat(rules, &self.module.layouts[element], count, |stride| LayoutShape::Array { stride, element })?
            }
            TypeKind::Struct(id) => {
                let known = self.nested.0.get(&(id, rules, major)).copied();
                let layout = known.unwrap_or_else(|| self.structure(id, major));
                self.nested.0.insert((id, rules, major), layout);
                return layout.ok_or(Failure::Reported);
            }
            TypeKind::Error => return Err(Failure::Reported),
            _ => return Err(Failure::NoBytes),
        };
        Ok(self.module.layouts.intern(layout))
    }

    fn structure(&mut self, id: StructId, major: Major) -> Option<LayoutId> {
        let count = self.module.types.structs[id].members.len();
        let mut placed = Vec::with_capacity(count);
        let (mut size, mut align) = (0, self.rules.aggregate_align(1));
        // Unknown after a mistake, until a member states its offset.
        let mut next = Some(0);
        let mut is_in_order = true;
        for index in 0..count {
            let member = self.module.types.structs[id].members[index].clone();
            let place = self.place(&member, major, next).map_err(|failure| self.report(&member, failure)).ok();
            next = place.map(|(place, member_align)| {
                let extent = self.rules.extent(&self.module.layouts[place.layout]);
                let end = u64::from(place.offset) + extent.max(member.size.unwrap_or(0).into());
                is_in_order &= u64::from(place.offset) >= size;
                (size, align) = (size.max(end), align.max(member_align));
                end
            });
            placed.push(place.map(|(place, _)| place));
        }
        if !is_in_order && self.report_overlaps(id, &placed) {
            return None;
        }
        let shape = LayoutShape::Struct(placed.into_iter().collect::<Option<_>>()?);
        let Ok(padded_size) = size.next_multiple_of(align.into()).try_into() else {
            let last = self.module.types.structs[id].members.last()?.clone();
            self.report(&last, Failure::TooLarge);
            return None;
        };
        Some(self.module.layouts.intern(Layout { size: size as u32, padded_size, align, shape }))
    }

    /// A member's place, at `next` or beyond unless it states an offset, and its alignment.
    fn place(&mut self, member: &Member, major: Major, next: Option<u64>) -> Result<(MemberLayout, u32), Failure> {
        let layout = self.any(member.ty, member.major.unwrap_or(major))?;
        let Layout { align: full, size, .. } = self.module.layouts[layout];
        let lane = member.ty.component().filter(|_| member.ty.is_vector() && self.rules.packs_rows());
        let natural = lane.map(|scalar| scalar.bits() / 8).filter(|&bytes| bytes <= 4).unwrap_or(full);
        if let Some(align) = member.align.filter(|align| !align.is_power_of_two()) {
            self.diagnostics.error(member.span, format!("an alignment must be a power of two, and {align} is not"));
            return Err(Failure::Reported);
        }
        if let Some(offset) = member.offset.filter(|offset| !offset.is_multiple_of(natural)) {
            let name = quoted(self.module, member.name);
            let message = format!("offset {offset} of {name} is not a multiple of its alignment, {natural}");
            let help =
                format!("the next offset that suits it is {}", u64::from(offset).next_multiple_of(natural.into()));
            self.diagnostics.push(Diagnostic::error(member.span, message).help(help));
            return Err(Failure::Reported);
        }
        let align = natural.max(member.align.unwrap_or(1));
        let mut offset = member.offset.map(u64::from).or(next).ok_or(Failure::Reported)?.next_multiple_of(align.into());
        if lane.is_some() && member.offset.is_none() && offset % 16 + u64::from(size) > 16 {
            offset = offset.next_multiple_of(16);
        }
        narrow(offset + self.rules.extent(&self.module.layouts[layout]))?;
        Ok((MemberLayout { offset: offset as u32, layout }, align.max(full)))
    }

    #[cold]
    fn report(&mut self, member: &Member, failure: Failure) {
        let problem = match failure {
            Failure::TooLarge => "makes the buffer too large: offsets and sizes must fit in 32 bits",
            // Readers say this in their language's own words.
            Failure::NoBytes if !self.diagnostics.has_errors() => "has a type that a buffer cannot hold",
            Failure::NoBytes | Failure::Reported => return,
        };
        self.diagnostics.error(member.span, format!("{} {problem}", quoted(self.module, member.name)));
    }

    /// Tells whether there were any.
    fn report_overlaps(&mut self, id: StructId, placed: &[Option<MemberLayout>]) -> bool {
        const ENDLESS: u64 = u64::MAX;
        let module = &*self.module;
        let members = &module.types.structs[id].members;
        let bytes = |(index, place): (usize, &Option<MemberLayout>)| {
            let (start, layout) = (u64::from(place.as_ref()?.offset), &module.layouts[place.as_ref()?.layout]);
            let is_runtime = matches!(module.types.as_array(members[index].ty), Some((_, Length::Runtime)));
            let is_endless = is_runtime && index + 1 == members.len();
            Some((start, index, if is_endless { ENDLESS } else { start + self.rules.extent(layout) }))
        };
        let mut ranges: Vec<_> =
            placed.iter().enumerate().filter_map(bytes).filter(|range| range.0 < range.2).collect();
        ranges.compact_sort();
        let errors = self.diagnostics.error_count();
        ranges.into_iter().reduce(|furthest, range| {
            if range.0 < furthest.2 {
                let (first, second) = if furthest.1 < range.1 { (furthest, range) } else { (range, furthest) };
                let [name, other] = [second.1, first.1].map(|index| quoted(module, members[index].name));
                let error =
                    Diagnostic::error(members[second.1].span, format!("{name} overlaps {other} at offset {}", range.0));
                let label = format!("{other} takes {}", range_text("byte", first.0, first.2));
                let help = format!("give {name} an offset of {} or more", first.2);
                self.diagnostics.push(error.label(members[first.1].span, label).help(help));
            }
            if range.2 > furthest.2 { range } else { furthest }
        });
        self.diagnostics.error_count() > errors
    }
}

fn vector(rules: Rules, scalar: Scalar, components: u32) -> Layout {
    let size = scalar.bits() / 8 * components;
    Layout { size, padded_size: size, align: rules.vector_align(scalar, components), shape: LayoutShape::Plain }
}

/// An array, or the columns or rows of a matrix.
fn repeat(rules: Rules, part: &Layout, count: u32, shape: impl FnOnce(u32) -> LayoutShape) -> Result<Layout, Failure> {
    let align = rules.aggregate_align(part.align);
    let stride = narrow(u64::from(part.padded_size).next_multiple_of(align.into()))?;
    let padded_size = narrow(u64::from(stride) * u64::from(count))?;
    let tail = if rules.fills_tails() && count > 0 { stride - part.size } else { 0 };
    Ok(Layout { size: padded_size - tail, padded_size, align, shape: shape(stride) })
}

fn narrow(bytes: u64) -> Result<u32, Failure> {
    bytes.try_into().map_err(|_| Failure::TooLarge)
}
