//! The nodes that HLSL adds to the shared tree.

use std::ops::Range;

use shadewright_base::{IdVec, List, Pool, Span, Symbol, define_id};
use shadewright_front::TokenKind;
use shadewright_front::syntax::{Attribute, ExprId, Name, StmtId, Tree};
use shadewright_ir::Major;

use crate::read::words::Modifiers;

define_id!(pub(crate) DeclarationId);
define_id!(pub(crate) TypeId);
define_id!(pub(crate) FunctionSyntaxId);
define_id!(pub(crate) StructSyntaxId);

#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub(crate) tree: Tree,
    pub(crate) items: Vec<DeclarationId>,
    pub(crate) declarations: IdVec<DeclarationId, Declaration>,
    pub(crate) declaration_lists: Pool<DeclarationId>,
    pub(crate) declarators: Pool<Declarator>,
    pub(crate) annotations: Pool<Annotation>,
    pub(crate) types: IdVec<TypeId, TypeSyntax>,
    pub(crate) sizes: Pool<Option<ExprId>>,
    pub(crate) segments: Pool<Segment>,
    pub(crate) arguments: Pool<Argument>,
    pub(crate) functions: IdVec<FunctionSyntaxId, FunctionSyntax>,
    pub(crate) parameters: Pool<ParameterSyntax>,
    pub(crate) structs: IdVec<StructSyntaxId, StructSyntax>,
    pub(crate) enumerators: Pool<(Name, Option<ExprId>)>,
    pub(crate) template_parameters: Pool<TemplateParameter>,
    pub(crate) strings: Pool<Symbol>,
    /// What `ExprKind::Own` stands for.
    pub(crate) owns: Vec<Own>,
    /// The first token, where an error about the whole file is shown.
    pub(crate) start: Span,
    pub(crate) has_mistakes: bool,
    /// Whether the end of the file was left unread.
    pub(crate) is_cut_short: bool,
}

impl Unit {
    /// The last part of a path.
    pub(crate) fn last(&self, path: Path) -> Segment {
        self.segments[path.segments][path.segments.len() - 1]
    }

    /// The name that the declaration inside a template gives.
    pub(crate) fn declared_path(&self, id: DeclarationId) -> Option<Path> {
        match self.declarations[id].kind {
            DeclarationKind::Function(function) => Some(self.functions[function].path),
            DeclarationKind::Variables(ty, declarators) | DeclarationKind::Typedef(ty, declarators) => {
                match (self.declarators[declarators].first(), self.types[ty].base) {
                    (Some(declarator), _) => Some(declarator.path),
                    (None, TypeBase::Struct(id)) => self.structs[id].path,
                    (None, TypeBase::Elaborated(path)) => Some(path),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Own {
    /// A name with a `::` or with arguments.
    Path(Path),
    /// A type that only a keyword or modifier shows to be one, as in `unsigned int(1)`.
    Type(TypeId),
    Cast(TypeId, ExprId),
    /// `value.Base::member` or `value.Load<T>`.
    Member(ExprId, Path),
    SizeOf(Argument),
    This,
    /// Strings in a row, which are one.
    Strings(List<Symbol>),
    /// `1.#INF`.
    Infinity,
    /// The variable that a condition declares.
    Declared(DeclarationId, Name),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    /// Whether it starts with `::`.
    pub(crate) is_rooted: bool,
    /// Never empty.
    pub(crate) segments: List<Segment>,
}

impl Path {
    pub(crate) fn is_qualified(self) -> bool {
        self.is_rooted || self.segments.len() > 1
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) name: Name,
    pub(crate) arguments: Option<List<Argument>>,
}

/// A name that the parser does not know as a type is a value here, and may still turn out to be a type.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Argument {
    Type(TypeId),
    Value(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeSyntax {
    pub(crate) modifiers: Modifiers,
    /// What `#pragma pack_matrix` says here.
    pub(crate) default_major: Option<Major>,
    pub(crate) base: TypeBase,
    /// Only a type that declares no name has these.
    pub(crate) sizes: List<Option<ExprId>>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeBase {
    Error,
    Path(Path),
    /// `unsigned` by itself.
    Int,
    /// `struct S`, which declares `S` if it is unknown.
    Elaborated(Path),
    Struct(StructSyntaxId),
    Enum {
        name: Option<Name>,
        is_scoped: bool,
        underlying: Option<TypeId>,
        items: List<(Name, Option<ExprId>)>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StructSyntax {
    pub(crate) path: Option<Path>,
    pub(crate) bases: List<Argument>,
    pub(crate) members: List<DeclarationId>,
    pub(crate) is_interface: bool,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration {
    pub(crate) attributes: List<Attribute>,
    pub(crate) kind: DeclarationKind,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DeclarationKind {
    /// A mistake, or something that was skipped with a warning.
    Nothing,
    Variables(TypeId, List<Declarator>),
    Typedef(TypeId, List<Declarator>),
    Function(FunctionSyntaxId),
    Buffer {
        is_texture: bool,
        name: Name,
        annotations: List<Annotation>,
        members: List<DeclarationId>,
    },
    Namespace(Option<Name>, List<DeclarationId>),
    UsingNamespace(Path),
    Using(Path),
    Template(List<TemplateParameter>, DeclarationId),
    StaticAssert(List<ExprId>),
    Discard,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declarator {
    pub(crate) path: Path,
    pub(crate) sizes: List<Option<ExprId>>,
    pub(crate) annotations: List<Annotation>,
    pub(crate) initializer: Option<ExprId>,
}

/// What follows a `:`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Annotation {
    Semantic(Name),
    Register(Register),
    /// In bytes.
    PackOffset(u32, Span),
    Width(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Register {
    /// The letters of a profile such as `vs`, if it holds for that stage alone.
    pub(crate) profile: Option<[u8; 2]>,
    /// The class in lower case, and the number.
    pub(crate) slot: Option<(u8, u32)>,
    pub(crate) space: Option<u32>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionSyntax {
    pub(crate) attributes: List<Attribute>,
    pub(crate) result: TypeId,
    pub(crate) path: Path,
    /// The first token after `operator`.
    pub(crate) operator: Option<TokenKind>,
    pub(crate) parameters: List<ParameterSyntax>,
    pub(crate) annotations: List<Annotation>,
    pub(crate) body: Option<List<StmtId>>,
    /// The expressions of the body.
    pub(crate) exprs: Range<usize>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ParameterSyntax {
    pub(crate) attributes: List<Attribute>,
    pub(crate) ty: TypeId,
    pub(crate) name: Option<Name>,
    pub(crate) sizes: List<Option<ExprId>>,
    pub(crate) annotations: List<Annotation>,
    pub(crate) default: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TemplateParameter {
    pub(crate) name: Option<Name>,
    /// `None` for `typename`.
    pub(crate) ty: Option<TypeId>,
    pub(crate) default: Option<Argument>,
}
