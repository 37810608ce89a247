//! The expression language, a subset of Python: text to a tree.

mod lexer;
mod parser;

use std::sync::Arc;

use crate::diagnostic::Span;

pub use parser::parse;

#[derive(Clone, Debug)]
pub struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Int(i64),
    Text(Arc<str>),
    Name(Name),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// `~a`.
    Invert(Box<Expr>),
    /// `repeat=k`, as the last argument of `product`.
    Repeat(Box<Expr>),
    /// `a + b - c` is kept flat, so that a long sum is not a deep tree.
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    Compare(Box<Expr>, Vec<(Relation, Expr)>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The condition, the value if it holds, and the value otherwise.
    Conditional(Box<[Expr; 3]>),
    Index(Box<[Expr; 2]>),
    /// A sequence with its start, stop and step.
    Slice(Box<Expr>, Box<[Option<Expr>; 3]>),
    Call(Name, Vec<Expr>),
    /// A list comprehension or a generator: the element, and the clauses that produce it.
    Comprehension(Box<Expr>, Vec<Clause>),
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
    pub binding: Binding,
}

/// What a name stands for. The parser leaves every name unbound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Unbound,
    Local(usize),
    Global(usize),
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Name(Name),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    FloorDivide,
    Modulo,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

/// Whether `word` can name a parameter, definition or variable.
pub fn is_name(word: &str) -> bool {
    matches!(parse(word, &|span| span), Ok(Expr { form: Form::Name(name), .. }) if name.text == word)
}
