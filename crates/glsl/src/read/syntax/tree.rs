//! GLSL's own nodes: declarations and their parts.

use shadewright_base::{IdVec, List, Pool, Span, Symbol, define_id};
use shadewright_front::syntax::{Attribute, ExprId, Name, StmtId, Tree};

use crate::language::{Extensions, Keyword, TypeId};

define_id!(pub(crate) DeclarationId);

/// A parsed shader.
#[derive(Debug, Default)]
pub(crate) struct Unit {
    /// A statement or condition of GLSL's own is the index of a declaration; an expression, that of a keyword's symbol.
    pub(crate) tree: Tree,
    /// What stands outside functions, with the extensions that are on for it.
    pub(crate) items: Vec<(DeclarationId, Extensions)>,
    pub(crate) declarations: IdVec<DeclarationId, Declaration>,
    pub(crate) members: Pool<DeclarationId>,
    pub(crate) qualifiers: Pool<Qualifier>,
    pub(crate) declarators: Pool<Declarator>,
    pub(crate) sizes: Pool<Size>,
    pub(crate) parameters: Pool<Parameter>,
    pub(crate) functions: Vec<Function>,
    /// A syntax error may hide a declaration.
    pub(crate) has_mistakes: bool,
    /// The file goes on, but was not read to its end.
    pub(crate) is_cut_short: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration {
    pub(crate) qualifiers: List<Qualifier>,
    pub(crate) kind: DeclarationKind,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DeclarationKind {
    Error,
    /// `precision highp float;`, with the precision as its qualifier.
    Precision(TypeSpec),
    /// Qualifiers alone, as in `layout(std430) buffer;`.
    Defaults,
    /// Qualifiers and names, as in `invariant gl_Position;`.
    Names(List<Declarator>),
    Variables(TypeSpec, List<Declarator>),
    Block(Block),
    /// An index into [`Unit::functions`].
    Function(u32),
    /// No declaration, but the other kind of statement that GLSL adds: `discard` and its like.
    Jump(Keyword),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) name: Name,
    pub(crate) members: List<DeclarationId>,
    pub(crate) instance: Option<Declarator>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub(crate) result: TypeSpec,
    pub(crate) name: Name,
    pub(crate) parameters: List<Parameter>,
    pub(crate) attributes: List<Attribute>,
    pub(crate) body: Option<List<StmtId>>,
    /// The indices of all the expressions in the body.
    pub(crate) exprs: (u32, u32),
    /// False after a syntax error, so that calls cannot be judged.
    pub(crate) is_whole: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) qualifiers: List<Qualifier>,
    pub(crate) ty: TypeSpec,
    pub(crate) name: Option<Name>,
    pub(crate) sizes: List<Size>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Qualifier {
    pub(crate) kind: QualifierKind,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum QualifierKind {
    /// [`Keyword::Layout`] too, which its items follow.
    Keyword(Keyword),
    LayoutItem(Symbol, Option<ExprId>),
    /// A key of `spirv_instruction` and its value. A list gives one for each of its values.
    InstructionItem(Symbol, ExprId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeSpec {
    pub(crate) base: Base,
    pub(crate) sizes: List<Size>,
    /// Without the sizes.
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Base {
    Error,
    Builtin(TypeId),
    Named(Symbol),
    Struct(Option<Name>, List<DeclarationId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declarator {
    pub(crate) name: Name,
    pub(crate) sizes: List<Size>,
    pub(crate) initializer: Option<ExprId>,
}

/// A pair of square brackets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub(crate) length: Option<ExprId>,
    pub(crate) span: Span,
}
