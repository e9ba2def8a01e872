//! The nodes of the tree. They are small, `Copy`, and refer to one another by index.

use shadewright_base::{IdVec, List, Pool, Span, Symbol, define_id};

define_id!(pub ExprId);
define_id!(pub StmtId);

#[derive(Debug, Default)]
pub struct Tree {
    /// Each comes after its operands.
    pub exprs: IdVec<ExprId, Expr>,
    pub stmts: IdVec<StmtId, Stmt>,
    pub expr_lists: Pool<ExprId>,
    pub stmt_lists: Pool<StmtId>,
    pub arms: Pool<Arm>,
    pub attributes: Pool<Attribute>,
    /// The identifiers that recovery passed over. They may have been declared there, so their uses are no new mistake.
    pub skipped_names: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// How deep a walk recurses, given that it follows the left operands of binary operators with a loop.
    pub depth: u16,
    /// Whether it holds an assignment, increment or call.
    pub may_write: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Error,
    Name(Symbol),
    Number(Symbol),
    String(Symbol),
    Bool(bool),
    /// A node of the language's own, such as a type that is called as a constructor.
    Own(u32),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `=`, or with an operator `+=` and the like.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Call(ExprId, List<ExprId>),
    /// The brackets are empty only in a type, as in `float[](1.0)`.
    Index(ExprId, Option<ExprId>),
    Member(ExprId, Name),
    /// An initializer in braces.
    List(List<ExprId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

impl UnaryOp {
    pub fn text(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Not => "!",
            Self::Complement => "~",
            Self::PreIncrement | Self::PostIncrement => "++",
            Self::PreDecrement | Self::PostDecrement => "--",
        }
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Plus | Self::Minus | Self::Not | Self::Complement)
    }
}

macro_rules! binary_operators {
    ($($op:ident $text:literal $precedence:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp { $($op,)* }

        impl BinaryOp {
            pub fn text(self) -> &'static str {
                match self { $(Self::$op => $text,)* }
            }

            /// A higher one binds tighter.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$op => $precedence,)* }
            }
        }
    };
}

binary_operators! {
    Comma "," 0,
    LogicalOr "||" 1,
    LogicalXor "^^" 2,
    LogicalAnd "&&" 3,
    BitOr "|" 4,
    BitXor "^" 5,
    BitAnd "&" 6,
    Equal "==" 7, NotEqual "!=" 7,
    Less "<" 8, Greater ">" 8, LessEqual "<=" 8, GreaterEqual ">=" 8,
    ShiftLeft "<<" 9, ShiftRight ">>" 9,
    Add "+" 10, Sub "-" 10,
    Mul "*" 11, Div "/" 11, Rem "%" 11,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Error,
    Empty,
    Expr(ExprId),
    /// A node of the language's own, such as a declaration.
    Own(u32),
    Block(List<StmtId>),
    /// An `if` with all of its `else if`s, so that no walk recurses along the chain.
    If {
        arms: List<Arm>,
        otherwise: Option<StmtId>,
    },
    Switch {
        attributes: List<Attribute>,
        selector: ExprId,
        body: List<StmtId>,
    },
    /// `case`, or with no value `default`.
    Label(Option<ExprId>),
    /// `for`, and `while` too.
    For {
        attributes: List<Attribute>,
        init: Option<StmtId>,
        condition: Condition,
        step: Option<ExprId>,
        body: StmtId,
    },
    DoWhile {
        attributes: List<Attribute>,
        body: StmtId,
        condition: ExprId,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub attributes: List<Attribute>,
    pub condition: ExprId,
    pub body: StmtId,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    None,
    Expr(ExprId),
    /// The language's declaration of one variable, whose value is tested.
    Own(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    /// The `vk` of `vk::binding`.
    pub scope: Option<Symbol>,
    pub name: Name,
    pub arguments: List<ExprId>,
}
