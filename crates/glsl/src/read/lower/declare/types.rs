//! Types as they are written: names, arrays and structs.

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{List, Span, limits};
use shadewright_front::syntax::{BinaryOp, ExprKind, Name};
use shadewright_ir::{Length, Member, Op, Struct, Type, TypeKind};

use super::qualifiers::{Kinds, Qualifiers};
use crate::language::Feature;
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, Wanted};
use crate::read::syntax::{Base, DeclarationId, DeclarationKind, Size, TypeSpec};

/// The members of a struct with no more than this many are found by searching.
pub(crate) const NARROW: usize = 16;

impl Lowering<'_> {
    pub(super) fn type_of_spec(&mut self, spec: &TypeSpec) -> Type {
        let base = match spec.base {
            Base::Error => Type::ERROR,
            Base::Builtin(id) => id.get().intern(&mut self.b.module.types),
            Base::Named(symbol) => self.named_type(Name { symbol, span: spec.span }),
            Base::Struct(name, members) => self.define_struct(name, members, spec.span),
        };
        if !spec.sizes.is_empty() {
            self.require(Feature::ArrayValues, spec.span);
        }
        self.sized(base, spec.sizes)
    }

    pub(crate) fn named_type(&mut self, name: Name) -> Type {
        match self.resolve(name) {
            Some(Entity::Type(ty)) => return ty,
            Some(_) => self.misused(name, Wanted::Type),
            None => match self.builtin_type(name) {
                Some(ty) => return ty,
                None => self.unknown(name, Wanted::Type),
            },
        };
        Type::ERROR
    }

    #[inline]
    pub(super) fn sized(&mut self, element: Type, sizes: List<Size>) -> Type {
        if sizes.is_empty() { element } else { self.array_of(element, &self.unit.sizes[sizes]) }
    }

    /// The first size is the outermost. An empty one gives [`Length::Runtime`].
    pub(crate) fn array_of(&mut self, element: Type, sizes: &[Size]) -> Type {
        let mut ty = element;
        for size in sizes.iter().rev() {
            let Some(length) = self.array_length(size).filter(|_| ty != Type::ERROR) else { return Type::ERROR };
            if self.b.module.types.as_array(ty).is_some() && !self.require(Feature::ArraysOfArrays, size.span) {
                return Type::ERROR;
            } else if ty == Type::VOID {
                self.fail(size.span, "there is no array of `void`");
                return Type::ERROR;
            }
            ty = self.b.module.types.array(ty, length);
            ty = self.within_depth(ty, size.span);
        }
        ty
    }

    fn array_length(&mut self, size: &Size) -> Option<Length> {
        let Some(expr) = size.length else { return Some(Length::Runtime) };
        let (value, mut is_constant) = self.constant(|this| this.value(expr));
        if let ExprKind::Binary(BinaryOp::Comma, first, _) = self.unit.tree.exprs[expr].kind {
            // Even where a comma can be constant, it needs parentheses here.
            is_constant &= self.span_of(first).start != self.span_of(expr).start;
        }
        let module = &*self.b.module;
        let default = module.default_value(value).and_then(|default| module.constants.as_number(default));
        let count = default.filter(|number| is_constant && number.scalar.is_integer()).map(|number| number.integer());
        let is_word = module.type_of(value).component().is_some_and(|scalar| scalar.bits() == 32);
        let message = match (count, value.as_inst().filter(|_| module.as_const(value).is_none())) {
            _ if value == self.error => return None,
            (Some(count @ 1..=0x7FFF_FFFF), None) => return Some(Length::Fixed(count as u32)),
            (Some(1..=0x7FFF_FFFF), Some(id)) if is_word => return Some(Length::Specialized(id)),
            (Some(0), Some(id)) if !matches!(module[id].op, Op::SpecConstant) && is_word => {
                return Some(self.at_least_one(id, self.span_of(expr)));
            }
            (Some(count), _) => format!("an array cannot have {count} elements"),
            (None, _) => "an array's size must be a constant integer".into(),
        };
        self.fail(self.span_of(expr), message);
        None
    }

    fn within_depth(&mut self, ty: Type, span: Span) -> Type {
        if self.b.module.types.depth(ty) <= limits::TYPE_DEPTH {
            return ty;
        }
        self.fail(span, format!("a type is nested deeper than the limit of {} levels", limits::TYPE_DEPTH));
        Type::ERROR
    }

    /// Whether it is an array with a size that is not stated.
    pub(crate) fn is_unsized(&self, mut ty: Type) -> bool {
        while let Some((element, length)) = self.b.module.types.as_array(ty) {
            if length == Length::Runtime {
                return true;
            }
            ty = element;
        }
        false
    }

    pub(super) fn fully_sized(&mut self, ty: Type, span: Span) -> Type {
        if !self.is_unsized(ty) {
            return ty;
        }
        self.fail(span, "this array needs a size");
        Type::ERROR
    }

    /// Whether it is a block, or an array of them.
    pub(crate) fn is_block(&self, ty: Type) -> bool {
        let types = &self.b.module.types;
        types.as_struct(types.innermost(ty)).is_some_and(|id| types.structs[id].is_block)
    }

    /// Whether the type, or any element or member in it, is such a one.
    pub(crate) fn holds(&self, ty: Type, is_such: impl Fn(TypeKind) -> bool) -> bool {
        let types = &self.b.module.types;
        types.holds(ty, &|part| is_such(types.kind(part)))
    }

    fn define_struct(&mut self, name: Option<Name>, declarations: List<DeclarationId>, span: Span) -> Type {
        let members = self.members(declarations, span, |this, qualifiers, members| {
            this.allow(qualifiers, Kinds::PRECISION, "a member of a struct");
            for member in members {
                member.ty = this.fully_sized(member.ty, member.span);
            }
        });
        let span = name.map_or(span, |name| name.span);
        let definition = name.and_then(|name| self.define_type(name, "struct"));
        let ty =
            self.add_struct(Struct { name: name.map(|name| name.symbol), span, is_block: false, members }, definition);
        if let Some(name) = name {
            self.bind(name, Entity::Type(ty), definition);
        }
        ty
    }

    /// The members of a struct or block. `finish` applies the qualifiers of each declaration to its members.
    pub(super) fn members(
        &mut self,
        declarations: List<DeclarationId>,
        span: Span,
        mut finish: impl FnMut(&mut Self, &Qualifiers, &mut [Member]),
    ) -> Vec<Member> {
        let unit = self.unit;
        let mut members = Vec::with_capacity(declarations.len());
        for declaration in unit.members[declarations].iter().map(|&id| &unit.declarations[id]) {
            let DeclarationKind::Variables(spec, declarators) = declaration.kind else {
                members.push(Member::new(None, declaration.span, Type::ERROR));
                continue;
            };
            if let Base::Struct(..) = spec.base {
                self.require(Feature::NestedStructDefinitions, spec.span);
            }
            let (qualifiers, base, first) =
                (self.qualifiers(declaration.qualifiers), self.type_of_spec(&spec), members.len());
            let flags = self.declared_flags(qualifiers.flags, base, spec.span);
            for declarator in &unit.declarators[declarators] {
                let ty = self.sized(base, declarator.sizes);
                let ty = self.not_void(ty, declarator.name.span);
                if let Some(initializer) = declarator.initializer {
                    self.fail(self.span_of(initializer), "a member cannot have an initializer");
                }
                members.push(Member { flags, ..Member::new(Some(declarator.name.symbol), declarator.name.span, ty) });
            }
            finish(self, &qualifiers, &mut members[first..]);
        }
        if declarations.is_empty() {
            self.fail(span, "a struct or block needs at least one member");
        } else if members.len() > limits::MEMBERS {
            self.fail(span, format!("a struct or block is limited to {} members", limits::MEMBERS));
        }
        members
    }

    pub(super) fn not_void(&mut self, ty: Type, span: Span) -> Type {
        if ty != Type::VOID {
            return ty;
        }
        self.fail(span, "only a function can be `void`");
        Type::ERROR
    }

    /// Adds a struct or block whose members are final, and enters them in the tables and the index.
    pub(super) fn add_struct(&mut self, definition: Struct, parent: Option<DefinitionId>) -> Type {
        let (id, span) = (self.b.module.types.structs.next_id(), definition.span);
        for (index, member) in definition.members.iter().enumerate() {
            let Some(symbol) = member.name else { continue };
            let (name, before) = (Name { symbol, span: member.span }, &definition.members[..index]);
            let earlier = match definition.members.len() > NARROW {
                true => self.wide_members.insert((id, symbol), index as u32).map(|earlier| &before[earlier as usize]),
                false => before.iter().find(|earlier| earlier.name == member.name),
            };
            if let Some(earlier) = earlier {
                self.redeclared(name, earlier.span);
            }
            if member.io.builtin.is_none() {
                self.check_name(name);
            }
            let detail = self.index.is_some().then(|| self.type_name(member.ty));
            if let Some((index_of_names, detail)) = self.index.as_mut().zip(detail) {
                let own = index_of_names.define(symbol, DefinitionKind::Member, member.span, detail);
                index_of_names.confine(own, parent);
                self.member_definitions.insert((id, index as u32), own);
            }
        }
        let ty = self.b.module.types.add_struct(definition);
        self.within_depth(ty, span)
    }
}
