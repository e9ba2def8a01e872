//! The syntax tree: flat, and with every local name already bound.

use shadewright_base::{IdVec, List, Pool, Span, Symbol, define_id};
use shadewright_ir::Const;

use crate::language::{Extensions, words};

define_id!(pub(crate) ExprId);
define_id!(pub(crate) StatementId);
define_id!(pub(crate) DeclarationId);
define_id! {
    /// A parameter, or what a statement declares. The ids of a function's locals rise in order of declaration.
    pub(crate) LocalId
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub(crate) extensions: Extensions,
    pub(crate) declarations: IdVec<DeclarationId, Declaration>,
    pub(crate) locals: IdVec<LocalId, Local>,
    pub(crate) exprs: IdVec<ExprId, Expr>,
    pub(crate) statements: IdVec<StatementId, Statement>,
    pub(crate) expr_lists: Pool<ExprId>,
    pub(crate) statement_lists: Pool<StatementId>,
    pub(crate) steps: Pool<Step>,
    pub(crate) operations: Pool<(Operator, ExprId)>,
    pub(crate) branches: Pool<Branch>,
    pub(crate) clauses: Pool<Clause>,
    pub(crate) attributes: Pool<Attribute>,
    pub(crate) fields: Pool<Field>,
    /// Each use of a name that is not local, declaration after declaration.
    pub(crate) mentions: Vec<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub(crate) symbol: Symbol,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub(crate) name: Name,
    /// Where it can be used.
    pub(crate) scope: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    /// An assertion has none.
    pub(crate) name: Option<Name>,
    pub(crate) attributes: List<Attribute>,
    pub(crate) kind: DeclarationKind,
    /// Its part of [`Tree::mentions`].
    pub(crate) mentions: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum DeclarationKind {
    Variable(Variable),
    Const(Variable),
    Override(Variable),
    Alias(ExprId),
    Struct(List<Field>),
    Function(Function),
    Assert(ExprId),
    /// It has a syntax error.
    Broken,
}

/// What follows `var`, `let`, `const` or `override`, but for the name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(crate) template: List<ExprId>,
    pub(crate) ty: Option<ExprId>,
    pub(crate) initializer: Option<ExprId>,
}

/// A member or a parameter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) attributes: List<Attribute>,
    pub(crate) name: Name,
    pub(crate) ty: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub(crate) params: List<Field>,
    /// That of the first parameter. The others follow it.
    pub(crate) first_local: LocalId,
    pub(crate) result: Option<ExprId>,
    pub(crate) result_attributes: List<Attribute>,
    pub(crate) body: Block,
    /// The indices of all the expressions in the body.
    pub(crate) exprs: (u32, u32),
    /// The closing brace.
    pub(crate) end: Span,
    /// Whether its body has no syntax error.
    pub(crate) is_whole: bool,
}

words! {
    enum AttributeKind {
        Align = "align", Binding = "binding", BlendSrc = "blend_src", Builtin = "builtin", Compute = "compute",
        Diagnostic = "diagnostic", Fragment = "fragment", Group = "group", Id = "id", Interpolate = "interpolate",
        Invariant = "invariant", Location = "location", MustUse = "must_use", Size = "size",
        SubgroupSize = "subgroup_size", Vertex = "vertex", WorkgroupSize = "workgroup_size",
    }
}

/// It has as many arguments as its kind takes, and no other in its list is of that kind, unless it is `@diagnostic`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute {
    pub(crate) kind: AttributeKind,
    pub(crate) span: Span,
    pub(crate) arguments: List<ExprId>,
}

words! {
    /// How a diagnostic filter has a rule reported.
    #[derive(Default, PartialOrd, Ord)]
    enum Level {
        #[default]
        Error = "error", Warning = "warning", Info = "info", Off = "off",
    }
}

/// The diagnostic filters in force at a place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Filters {
    pub(crate) derivative: Level,
    pub(crate) subgroup: Level,
}

pub(crate) type Block = List<StatementId>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    /// All of a simple statement, and the keyword of one with a body.
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StatementKind {
    Block(Block),
    Variable(LocalId, Variable),
    Let(LocalId, Variable),
    Const(LocalId, Variable),
    Assign {
        target: ExprId,
        operator: Option<Operator>,
        value: ExprId,
    },
    /// `++` or `--`.
    Step {
        target: ExprId,
        operator: Operator,
    },
    /// `_ = value`.
    Ignore(ExprId),
    Call(ExprId),
    Assert(ExprId),
    If {
        branches: List<Branch>,
        otherwise: Block,
    },
    Switch {
        selector: ExprId,
        clauses: List<Clause>,
    },
    /// Of any of the three kinds.
    Loop {
        init: Option<StatementId>,
        test: Option<ExprId>,
        body: Block,
        continuing: Block,
    },
    /// It is the last in a `continuing` block.
    BreakIf(ExprId),
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    pub(crate) condition: ExprId,
    pub(crate) body: Block,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clause {
    pub(crate) selectors: List<ExprId>,
    pub(crate) body: Block,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

/// Types are expressions too. Parentheses leave no node.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind {
    Literal(Const),
    Local(LocalId),
    /// Declared in the module, predeclared, or unknown.
    Name(Symbol),
    /// An argument of an attribute that names no declaration.
    Word(Symbol),
    /// Among the selectors of a clause.
    Default,
    Templated {
        name: ExprId,
        arguments: List<ExprId>,
    },
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
        filters: Filters,
    },
    Prefix(Prefix, ExprId),
    /// Members and indices, applied in turn.
    Path {
        base: ExprId,
        steps: List<Step>,
    },
    /// Binary operators, applied in turn.
    Chain {
        first: ExprId,
        rest: List<(Operator, ExprId)>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Member(Name),
    Index(ExprId),
}

words! {
    enum Prefix {
        Negate = "-", Not = "!", Complement = "~", Deref = "*", Address = "&",
    }
}

words! {
    enum Operator {
        Add = "+", Subtract = "-", Multiply = "*", Divide = "/", Remainder = "%", ShiftLeft = "<<", ShiftRight = ">>",
        And = "&", Or = "|", Xor = "^", Equal = "==", NotEqual = "!=", Less = "<", LessEqual = "<=", Greater = ">",
        GreaterEqual = ">=", AndAlso = "&&", OrElse = "||",
    }
}
