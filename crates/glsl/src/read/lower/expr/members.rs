//! Parts of things: members, swizzles, subscripts and `length()`.

use shadewright_base::{Diagnostic, Span, closest};
use shadewright_front::syntax::{BinaryOp, ExprId, Name};
use shadewright_ir::{Flags, Length, Op, Scalar, Space, Stage, StructId, Swizzle, Type, TypeKind, Value};

use super::{Operand, Place};
use crate::language::Feature;
use crate::read::lower::Lowering;
use crate::read::lower::declare::NARROW;

/// The error is why it is no swizzle, or empty if it does not look like one.
fn parse_swizzle(text: &str, size: u32) -> Result<Swizzle, &'static str> {
    let (mut swizzle, mut sets) = (Swizzle::EMPTY, 0u32);
    for letter in text.bytes() {
        let position = b"xyzwrgbastpq".iter().position(|&known| known == letter).ok_or("")? as u32;
        sets |= 1 << (position / 4);
        if swizzle.len() == 4 {
            return Err("a swizzle has at most four components");
        } else if !sets.is_power_of_two() {
            return Err("a swizzle cannot mix `xyzw`, `rgba` and `stpq`");
        } else if position % 4 >= size {
            return Err("the swizzle goes past its last component");
        }
        swizzle = swizzle.with(position % 4);
    }
    Ok(swizzle)
}

impl Lowering<'_> {
    pub(super) fn member(&mut self, base_id: ExprId, name: Name, span: Span) -> Operand {
        let mut base = self.operand(base_id);
        if let Some(id) = self.b.module.types.as_reference(self.type_of(&base)) {
            let address = self.read(base, self.span_of(base_id));
            base = self.dereference(address, id, span);
        }
        let ty = self.type_of(&base);
        self.b.span = span;
        if ty.is_vector() || ty.is_scalar() {
            return self.swizzle(base, name);
        }
        let found = self.b.module.types.as_struct(ty).and_then(|id| Some((id, self.find_member(id, name)?)));
        match (found, base) {
            (Some((id, index)), Operand::Place(place)) => Operand::Place(self.select(place, id, index)),
            (Some((id, index)), Operand::Value(value)) => {
                let member = &self.b.module.types.structs[id].members[index as usize];
                let (is_sound, flags) = (member.ty != Type::ERROR, member.flags);
                let part = if is_sound { self.b.extract(value, index) } else { self.error };
                self.with_precision(part, flags).into()
            }
            (None, _) => self.no_member(ty, name, "").into(),
        }
    }

    fn find_member(&mut self, id: StructId, name: Name) -> Option<u32> {
        let members = &self.b.module.types.structs[id].members;
        let index = if members.len() > NARROW {
            *self.wide_members.get(&(id, name.symbol))?
        } else {
            members.iter().position(|member| member.name == Some(name.symbol))? as u32
        };
        if self.index.is_some() {
            self.refer(name.span, self.member_definitions.get(&(id, index)).copied());
        }
        Some(index)
    }

    #[cold]
    fn no_member(&mut self, ty: Type, name: Name, why: &str) -> Value {
        self.offer_members(ty, name);
        let types = &self.b.module.types;
        let members = types.as_struct(ty).map(|id| &types.structs[id].members[..]);
        if ty == Type::ERROR || (members.is_some() && self.excused.contains(&name.symbol)) {
            return self.error;
        }
        let text = self.text(name.symbol);
        let error = Diagnostic::error(name.span, format!("`{}` has no member `{text}`", self.type_name(ty)));
        let names = members.unwrap_or(&[]).iter().filter_map(|member| Some(self.text(member.name?)));
        let error = match text {
            "length" if members.is_none() => error.fix("it is a method", name.span.after(), "()"),
            _ if why.is_empty() => error.did_you_mean(closest(text, names)),
            _ => error.note(why),
        };
        self.report(error)
    }

    fn swizzle(&mut self, base: Operand, name: Name) -> Operand {
        let ty = self.type_of(&base);
        let swizzle = match parse_swizzle(self.text(name.symbol), ty.rows()) {
            Ok(_) if ty.is_scalar() && !self.require(Feature::ScalarSwizzles, name.span) => return self.error.into(),
            Ok(swizzle) => swizzle,
            Err(why) => return self.no_member(ty, name, why).into(),
        };
        match base {
            Operand::Place(_) if ty.is_scalar() && swizzle.len() == 1 => base,
            Operand::Place(place) if ty.is_vector() => {
                let through =
                    |component| if place.swizzle.is_empty() { component } else { place.swizzle.get(component) };
                let swizzle: Swizzle = swizzle.components().map(through).collect();
                if swizzle.len() > 1 {
                    return Operand::Place(Place { swizzle, ..place });
                }
                let component = self.b.u32(swizzle.get(0));
                Operand::Place(self.step(place, component, ty.with_size(1)))
            }
            _ => match self.read(base, self.b.span) {
                value if value == self.error => value.into(),
                value => self.swizzle_value(value, swizzle).into(),
            },
        }
    }

    pub(super) fn subscript(&mut self, base_id: ExprId, index_id: ExprId, span: Span) -> Operand {
        let mut base = self.operand(base_id);
        let ty = self.type_of(&base);
        if self.b.module.types.as_reference(ty).is_some() {
            base = self.read(base, self.span_of(base_id)).into();
        }
        let (index, index_span) = (self.value(index_id), self.span_of(index_id));
        let index_type = self.b.type_of(index);
        self.b.span = span;
        let element = match (self.b.module.types.kind(ty), base) {
            _ if ty == Type::ERROR || index_type == Type::ERROR => return self.error.into(),
            _ if !index_type.is_integer_scalar() => {
                return self
                    .fail(index_span, format!("an index must be an integer, not `{}`", self.type_name(index_type)))
                    .into();
            }
            (TypeKind::Reference(_), Operand::Value(address)) => {
                return self.arithmetic(BinaryOp::Add, address, index, span).into();
            }
            (TypeKind::Array { element, .. }, _) => element,
            (TypeKind::Vector { .. }, _) => ty.with_size(1),
            (TypeKind::Matrix { .. }, _) => ty.column(),
            _ => return self.fail(self.span_of(base_id), format!("`{}` cannot be indexed", self.type_name(ty))).into(),
        };
        let position = self.b.module.as_number(index).map(|number| number.integer());
        if !self.check_index(&base, position, index_span) {
            return self.error.into();
        }
        match (base, position) {
            (Operand::Place(place), _) if place.swizzle.is_empty() => Operand::Place(self.step(place, index, element)),
            (Operand::Place(place), _) => {
                let components: Vec<Value> =
                    place.swizzle.components().map(|component| self.b.i32(component as i32)).collect();
                let components = self.b.emit(Op::Construct, ty.with_component(Scalar::I32), &components);
                let mut component = self.b.emit(Op::Index, Type::I32, &[components, index]);
                // Mesa goes wrong if a subscript like this stands inside the place that GLSL output writes.
                if position.is_none() {
                    let name = self.b.module.names.intern("component");
                    component = self.b.name_value(name, component, Flags::empty(), false);
                }
                Operand::Place(self.step(place, component, element))
            }
            (Operand::Value(value), Some(position)) if self.b.module.types.part_count(ty).is_some() => {
                self.part(value, position as u32).into()
            }
            (Operand::Value(value), _) => {
                let part = self.b.emit(Op::Index, element, &[value, index]);
                self.inherit(part, &[value]).into()
            }
        }
    }

    pub(crate) fn part(&mut self, composite: Value, index: u32) -> Value {
        let part = self.b.extract(composite, index);
        self.inherit(part, &[composite])
    }

    /// `position` is the index, if it is constant.
    fn check_index(&mut self, base: &Operand, position: Option<i128>, span: Span) -> bool {
        let ty = self.type_of(base);
        let range = 0..self.b.module.types.part_count(ty).unwrap_or(i32::MAX as u32).into();
        if let Some(position) = position.filter(|position| !range.contains(position)) {
            self.fail(span, format!("the index {position} is out of the range of `{}`", self.type_name(ty)));
            return false;
        }
        let (Operand::Place(place), Some((_, length))) = (base, self.b.module.types.as_array(ty)) else { return true };
        if length == Length::Runtime {
            self.note_index(place, position.map(|position| position as u32), span);
        }
        position.is_some() || self.dynamic_index_feature(place).is_none_or(|feature| self.require(feature, span))
    }

    fn dynamic_index_feature(&self, place: &Place) -> Option<Feature> {
        let image = || self.b.module.types.as_image(self.b.module.types.innermost(place.ty));
        Some(match place.space {
            Space::Handle if image()?.storage => Feature::DynamicImageIndices,
            Space::Handle => Feature::DynamicSamplerIndices,
            Space::Uniform if self.is_block(place.ty) => Feature::DynamicBlockIndices,
            Space::Storage if self.is_block(place.ty) => Feature::DynamicImageIndices,
            Space::Output if self.dialect.stage == Stage::Fragment && !self.is_builtin(place.root) => {
                Feature::DynamicOutputIndices
            }
            _ => return None,
        })
    }

    /// `base.length()`.
    pub(super) fn length(&mut self, base_id: ExprId, span: Span) -> Value {
        let marks = self.runtime_marks;
        let base = self.operand(base_id);
        // The array is not read, so it need not be constant for its length to be.
        if !self.unit.tree.exprs[base_id].may_write {
            self.runtime_marks = marks;
        }
        let ty = self.type_of(&base);
        self.b.span = span;
        match (self.b.module.types.kind(ty), base) {
            (TypeKind::Error, _) => self.error,
            (TypeKind::Array { .. }, _) if !self.require(Feature::ArrayValues, span) => self.error,
            (TypeKind::Array { length: Length::Fixed(count), .. }, _) => self.b.i32(count as i32),
            (TypeKind::Array { length: Length::Specialized(id), .. }, _) => self.b.convert(id.into(), Scalar::I32),
            (TypeKind::Array { .. }, Operand::Place(place @ Place { member: Some((id, _)), .. }))
                if !self.is_implicitly_sized(&place) =>
            {
                self.runtime_marks += 1;
                let block = self.parent(&place, id);
                let pointer = self.pointer(&block);
                let length = self.b.emit(Op::ArrayLength, Type::U32, &[pointer]);
                self.b.convert(length, Scalar::I32)
            }
            (TypeKind::Array { .. }, _) => self.fail(span, "this array's length is not known here"),
            (TypeKind::Vector { size: count, .. } | TypeKind::Matrix { columns: count, .. }, _) => {
                self.require(Feature::VectorLength, span);
                self.b.i32(count as i32)
            }
            _ => self.fail(span, format!("`{}` has no `length()`", self.type_name(ty))),
        }
    }
}
