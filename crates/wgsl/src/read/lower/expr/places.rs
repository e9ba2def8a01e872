//! References and pointers, and the parts of places and of values.

use shadewright_base::{Diagnostic, Span, closest, limits};
use shadewright_ir::{Flags, Length, Op, Swizzle, Value};
use smallvec::SmallVec;

use super::{Operand, Phase, Term};
use crate::language::{Access, AddressSpace};
use crate::read::lower::Lowerer;
use crate::read::lower::aliasing::Effects;
use crate::read::syntax::tree::{ExprId, Name, Step};
use crate::read::types::{Kind, Pointer, StructId, Traits, Ty};

/// What WGSL calls a reference.
#[derive(Clone, Copy, Debug)]
pub(in crate::read::lower) struct Place {
    pub(in crate::read::lower) pointer: Value,
    pub(in crate::read::lower) store: Ty,
    pub(in crate::read::lower) space: AddressSpace,
    pub(in crate::read::lower) access: Access,
    /// The pointer is to a block, of which the place is the only member.
    pub(in crate::read::lower) is_wrapped: bool,
    /// It is a component of a vector, which has no address.
    pub(in crate::read::lower) is_component: bool,
}

impl Place {
    pub(in crate::read::lower) fn at(pointer: Value, Pointer { store, space, access }: Pointer) -> Self {
        Self { pointer, store, space, access, is_wrapped: false, is_component: false }
    }
}

/// What a member or an index picks from a type.
enum Part {
    Fixed(Ty, u32),
    /// With whether the index is known to be in range.
    Indexed(Ty, Operand, bool),
    Swizzle(Swizzle),
}

impl Lowerer<'_> {
    /// The pointer to a place itself.
    #[inline]
    fn settle(&mut self, place: Place) -> Value {
        if !place.is_wrapped {
            return place.pointer;
        }
        let (ty, first) = (self.types.in_ir(place.store).pointer(place.space.in_ir()), self.builder.i32(0));
        self.builder.push(Op::Access, ty, &[place.pointer, first], 0).into()
    }

    pub(in crate::read::lower) fn load(&mut self, place: Place, span: Span) -> Option<Operand> {
        self.check_copy(place, span, "read")?;
        self.builder.span = span;
        self.touch(place.pointer, Effects::READS);
        let pointer = self.settle(place);
        Some(Operand::runtime(place.store, self.builder.load(pointer)))
    }

    pub(in crate::read::lower) fn store(&mut self, place: Place, value: Value, span: Span) -> Option<()> {
        self.builder.span = span;
        self.touch(place.pointer, Effects::WRITES);
        let pointer = self.settle(place);
        self.builder.store(pointer, value);
        Some(())
    }

    /// That a place can be read or written as a whole.
    #[inline]
    pub(in crate::read::lower) fn check_copy(&mut self, place: Place, span: Span, verb: &str) -> Option<()> {
        if matches!(place.store, Ty::Plain(_)) {
            return Some(());
        }
        if !self.types.is_constructible(place.store) {
            let error = Diagnostic::error(span, format!("{} cannot be {verb} as a whole", self.type_name(place.store)));
            let is_atomic = matches!(self.types.kind(place.store), Some(Kind::Atomic(_)));
            return self.report(if is_atomic { error.help("use `atomicLoad` and `atomicStore`") } else { error });
        }
        if place.space.is_host_shareable() { self.check_scalars(place.store, span) } else { Some(()) }
    }

    pub(in crate::read::lower) fn check_scalars(&mut self, ty: Ty, span: Span) -> Option<()> {
        if self.builder.module.types.scalar_count(self.types.in_ir(ty)) <= limits::VALUE_SCALARS {
            return Some(());
        }
        self.error(span, format!("this value has more than {} scalars, which is the limit", limits::VALUE_SCALARS))
    }

    pub(super) fn address_of(&mut self, expr: ExprId, span: Span) -> Option<Operand> {
        let place = match self.term(expr)? {
            Term::Place(place) if !place.is_component => place,
            Term::Place(_) => return self.error(span, "a component of a vector has no address"),
            Term::Value(operand) if self.types.has(operand.ty, Traits::HANDLE) => {
                return self.error(span, "textures and samplers have no address, and are passed as they are");
            }
            Term::Value(_) => return self.error(span, "only a variable, or a part of one, has an address"),
        };
        self.builder.span = span;
        let ty = self.intern(Kind::Pointer(Pointer { store: place.store, space: place.space, access: place.access }));
        Some(Operand::runtime(ty, self.settle(place)))
    }

    pub(super) fn dereference(&mut self, expr: ExprId) -> Option<Place> {
        let operand = self.value(expr)?;
        match self.types.as_pointer(operand.ty) {
            Some(pointer) => Some(Place::at(operand.value, pointer)),
            None => self.error(self.span(expr), format!("`*` needs a pointer, not {}", self.type_name(operand.ty))),
        }
    }

    pub(super) fn path(&mut self, base: ExprId, mut steps: &[Step], span: Span) -> Option<Term> {
        let mut operand = match self.term(base)? {
            Term::Value(operand) if self.types.as_pointer(operand.ty).is_none() => operand,
            term => {
                let place = match term {
                    Term::Value(operand) => Place::at(operand.value, self.types.as_pointer(operand.ty)?),
                    Term::Place(place) => place,
                };
                let place = self.part_of_place(place, &mut steps, span)?;
                if steps.is_empty() {
                    return Some(Term::Place(place));
                }
                self.load(place, span)?
            }
        };
        for &step in steps {
            operand = self.part_of_value(operand, step, span)?;
        }
        Some(Term::Value(operand))
    }

    /// Takes steps, as one access, up to any swizzle.
    fn part_of_place(&mut self, mut place: Place, steps: &mut &[Step], span: Span) -> Option<Place> {
        let (mut operands, mut flags) = (SmallVec::<[Value; 8]>::new(), Flags::empty());
        operands.push(place.pointer);
        if std::mem::take(&mut place.is_wrapped) {
            operands.push(self.builder.i32(0));
        }
        while let Some((&step, rest)) = steps.split_first() {
            let (ty, index) = match self.part(place.store, step)? {
                Part::Fixed(ty, position) => (ty, self.builder.i32(position as i32)),
                Part::Indexed(ty, index, is_in_range) => {
                    flags.set(Flags::CHECKED, !is_in_range || !flags.is_empty());
                    (ty, index.value)
                }
                Part::Swizzle(_) => break,
            };
            operands.push(index);
            (place.is_component, place.store, *steps) = (place.store.plain().is_vector(), ty, rest);
        }
        if operands.len() > 1 {
            self.builder.span = span;
            let access =
                self.builder.push(Op::Access, self.types.in_ir(place.store).pointer(place.space.in_ir()), &operands, 0);
            self.builder.module.insts[access].flags = flags;
            place.pointer = access.into();
        }
        Some(place)
    }

    fn part_of_value(&mut self, whole: Operand, step: Step, span: Span) -> Option<Operand> {
        let part = self.part(whole.ty, step)?;
        self.builder.span = span;
        match part {
            Part::Fixed(ty, position) => self.op_with(Op::Extract, ty, &[whole], position),
            Part::Indexed(ty, index, true) => {
                let part = self.op_with(Op::Extract, ty, &[whole], self.builder.module.as_u32(index.value)?)?;
                // A fixed override is still no constant.
                let part = Operand { phase: part.phase.max(index.phase), ..part };
                if index.phase == Phase::Const { Some(part) } else { self.concretize(part, span) }
            }
            Part::Indexed(_, index, false) => {
                let whole = self.concretize(whole, span)?;
                let part = self.op(Op::Index, self.element(whole.ty)?.0, &[whole, index])?;
                self.flag(part.value, Flags::CHECKED);
                Some(part)
            }
            Part::Swizzle(swizzle) if swizzle.is_identity(whole.ty.plain().rows()) => Some(whole),
            Part::Swizzle(swizzle) => {
                self.op_with(Op::Swizzle, whole.ty.plain().with_size(swizzle.len()).into(), &[whole], swizzle.0)
            }
        }
    }

    /// What indexing a type gives, and how many of those there are.
    fn element(&self, ty: Ty) -> Option<(Ty, Length)> {
        match ty.plain() {
            vector if vector.is_vector() => Some((vector.with_size(1).into(), Length::Fixed(vector.rows()))),
            matrix if matrix.is_matrix() => Some((matrix.column().into(), Length::Fixed(matrix.columns()))),
            _ => self.types.as_array(ty),
        }
    }

    #[inline]
    fn part(&mut self, ty: Ty, step: Step) -> Option<Part> {
        match step {
            Step::Index(index) => self.indexed(ty, index),
            Step::Member(name) if ty.plain().is_vector() => self.components(ty, name),
            Step::Member(name) => {
                let id = self.types.as_struct(ty);
                let Some((id, position)) = id.and_then(|id| Some((id, self.types.position(id, name.symbol)?))) else {
                    return self.no_member(ty, id, name);
                };
                let member = &self.types.structs[id].members[position as usize];
                if let Some(recorder) = &mut self.recorder {
                    recorder.member_uses.push((name.span, member.span));
                }
                Some(Part::Fixed(member.ty, position))
            }
        }
    }

    #[cold]
    fn no_member(&mut self, ty: Ty, id: Option<StructId>, name: Name) -> Option<Part> {
        self.offer_members(ty, name);
        let (word, members) = (self.text(name.symbol), id.iter().flat_map(|&id| &self.types.structs[id].members));
        let error = Diagnostic::error(name.span, format!("{} has no member `{word}`", self.type_name(ty)));
        self.report(error.did_you_mean(closest(word, members.map(|member| self.text(member.name)))))
    }

    fn components(&mut self, ty: Ty, name: Name) -> Option<Part> {
        let (letters, vector) = (self.text(name.symbol).as_bytes(), ty.plain());
        let set = if matches!(letters[0], b'w'..=b'z') { b"xyzw" } else { b"rgba" };
        let mut swizzle = Swizzle::EMPTY;
        for letter in letters {
            match set[..vector.rows() as usize].iter().position(|known| known == letter) {
                Some(component) if swizzle.len() < 4 => swizzle = swizzle.with(component as u32),
                Some(_) => return self.error(name.span, "a swizzle has at most four components"),
                None if !set.contains(letter) && b"xyzwrgba".contains(letter) && set.contains(&letters[0]) => {
                    return self.error(name.span, "a swizzle cannot mix `xyzw` with `rgba`");
                }
                None => return self.no_member(ty, None, name),
            }
        }
        Some(if swizzle.len() == 1 {
            Part::Fixed(vector.with_size(1).into(), swizzle.get(0))
        } else {
            Part::Swizzle(swizzle)
        })
    }

    fn indexed(&mut self, ty: Ty, expr: ExprId) -> Option<Part> {
        let (index, span) = (self.value(expr)?, self.span(expr));
        let Some((element, length)) = self.element(ty) else {
            return self.error(span, format!("{} cannot be indexed", self.type_name(ty)));
        };
        if !index.ty.is_integer() {
            return self.error(span, format!("an index is an `i32` or a `u32`, not {}", self.type_name(index.ty)));
        }
        let index = self.concretize(index, span)?;
        let Some(position) = self.known_number(index).map(|number| number.integer()) else {
            return Some(Part::Indexed(element, index, false));
        };
        let count = match length {
            Length::Fixed(count) => Some(count),
            Length::Specialized(id) => self.builder.module.as_u32(id.into()),
            Length::Runtime => None,
        };
        match count {
            _ if position >= 0 && count.is_none_or(|count| position < count.into()) => {
                Some(Part::Indexed(element, index, count.is_some()))
            }
            _ if !self.is_evaluated => {
                Some(Part::Indexed(element, Operand { value: self.builder.i32(0), ..index }, true))
            }
            _ => self.error(span, format!("index {position} is out of the bounds of {}", self.type_name(ty))),
        }
    }
}
