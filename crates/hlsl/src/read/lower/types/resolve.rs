//! From the syntax of a type to the type.

use shadewright_base::{Diagnostic, List, Span};
use shadewright_front::syntax::ExprId;
use shadewright_ir::Major;

use super::{Base, Qualified, Ty};
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, ScopeId};
use crate::read::syntax::{Path, Segment, TypeBase, TypeId, TypeSyntax};
use crate::read::words::{Modifiers, TypeWord, Word};

impl Lowering<'_> {
    /// The type that a declaration starts with. Any struct or enum that it defines is declared.
    pub(crate) fn qualified_type(&mut self, id: TypeId) -> Qualified {
        let syntax = self.unit.types[id];
        let base = match syntax.base {
            TypeBase::Error => None,
            TypeBase::Int => Some(Ty::INT.into()),
            TypeBase::Path(path) => self.type_at(path),
            TypeBase::Elaborated(path) => self.elaborated(path),
            TypeBase::Struct(id) => Some(self.define_struct(id).into()),
            TypeBase::Enum { name, is_scoped, underlying, items } => {
                Some(self.define_enum(name, is_scoped, underlying, items).into())
            }
        };
        let Some(mut qualified) = base.filter(|base| base.ty != Ty::Error) else { return Ty::Error.into() };
        if !syntax.modifiers.is_empty() {
            self.modify(&mut qualified, &syntax);
        }
        if qualified.ty.num().is_some_and(|num| num.shape.is_matrix()) {
            qualified.major = qualified.major.or(syntax.default_major);
        }
        Qualified { ty: self.with_sizes(qualified.ty, syntax.sizes, syntax.span), ..qualified }
    }

    fn modify(&mut self, qualified: &mut Qualified, syntax: &TypeSyntax) {
        let (modifiers, span, num) = (syntax.modifiers, syntax.span, qualified.ty.num());
        qualified.is_const |= modifiers.contains(Modifiers::CONST);
        // The IR's matrices are HLSL's transposed.
        for (modifier, major) in [(Modifiers::ROW_MAJOR, Major::Column), (Modifiers::COLUMN_MAJOR, Major::Row)] {
            if !modifiers.contains(modifier) {
                continue;
            }
            if !num.is_some_and(|num| num.shape.is_matrix()) {
                self.fail(span, format!("`{}` is only for matrices", modifier.word()));
            } else if qualified.major.replace(major).is_some_and(|earlier| earlier != major) {
                self.fail(span, "a matrix cannot be both `row_major` and `column_major`");
            }
        }
        if modifiers.intersects(Modifiers::SNORM | Modifiers::UNORM) {
            qualified.is_normalized = true;
            if !num.is_some_and(|num| num.base.is_float()) {
                self.fail(span, "`snorm` and `unorm` are only for floats");
            }
        }
        if modifiers.contains(Modifiers::UNSIGNED) {
            qualified.ty = match num {
                Some(_) if self.is_spelt_min12int(syntax.base) => {
                    let error = Diagnostic::error(span, "`min12int` cannot be `unsigned`");
                    self.report(error.help("write `min16uint`")).ty
                }
                Some(num) if num.base.is_minimal() && num.base.is_integer() => num.with(Base::MinUint).into(),
                Some(num) if num.base.is_integer() => num.with(Base::of(num.base.scalar().to_integer(false))).into(),
                _ => self.fail(span, format!("`{}` cannot be `unsigned`", self.type_name(qualified.ty))).ty,
            };
        }
    }

    /// By its name, since it is otherwise one type with `min16int`.
    fn is_spelt_min12int(&self, base: TypeBase) -> bool {
        matches!(base, TypeBase::Path(path) if self.text(self.unit.last(path).name.symbol).starts_with("min12int"))
    }

    fn type_at(&mut self, path: Path) -> Option<Qualified> {
        let (qualifier, last) = (self.qualifier(path)?, self.unit.last(path));
        match self.resolve(qualifier, last) {
            Some(Entity::Type(qualified)) => return Some(qualified),
            entity => match (self.builtin_type_word(qualifier, last), entity) {
                (Some(word), _) => return self.builtin_type_at(word, last),
                (None, Some(entity)) => self.misused(last.name, entity, "type"),
                (None, None) => self.unknown(last.name, "type"),
            },
        };
        None
    }

    /// The built-in type that a name can mean here.
    #[inline]
    pub(crate) fn builtin_type_word(&mut self, qualifier: Option<ScopeId>, segment: Segment) -> Option<TypeWord> {
        let Word::Type(word) = self.word(segment.name.symbol) else { return None };
        self.sees_builtin(qualifier, word.is_vulkan()).then_some(word)
    }

    pub(crate) fn builtin_type_at(&mut self, word: TypeWord, segment: Segment) -> Option<Qualified> {
        let arguments = segment.arguments.filter(|_| !matches!(word, TypeWord::Unsupported(_)));
        let given = self.template_arguments(arguments.unwrap_or(List::EMPTY))?;
        self.builtin_type(word, segment.name, &given)
    }

    fn elaborated(&mut self, path: Path) -> Option<Qualified> {
        let name = self.unit.last(path).name;
        if path.is_qualified()
            || self.names.find(None, name.symbol).is_some()
            || matches!(self.word(name.symbol), Word::Type(_))
        {
            return self.type_at(path);
        }
        Some(Ty::Struct(self.declare_record(Some(name))).into())
    }

    /// An array of these sizes, of which only the first may be left open.
    pub(crate) fn with_sizes(&mut self, mut ty: Ty, sizes: List<Option<ExprId>>, span: Span) -> Ty {
        let unit = self.unit;
        for &size in unit.sizes[sizes].iter().rev() {
            if self.types.is_unsized(ty) {
                return self.fail(span, "only the first size of an array may be left out").ty;
            }
            let length = match size.map(|size| (self.constant_integer(size, "an array's size"), size)) {
                None => None,
                Some((Some(length @ 1..=0x7FFF_FFFF), _)) => Some(length as u32),
                Some((Some(length), size)) => {
                    return self.fail(self.span_of(size), format!("an array cannot have {length} elements")).ty;
                }
                Some((None, _)) => return Ty::Error,
            };
            let element = self.complete(ty, span);
            ty = self.array_of(element, length, span);
        }
        ty
    }
}
