//! Tokens to a tree, by recursive descent with Python's precedence.

use super::lexer::{REPEAT, Token, tokens};
use super::{Binding, Clause, Expr, Form, Name, Operator, Pattern, Relation};
use crate::diagnostic::{Error, Result, Span};
use crate::limits;

/// Parses `text`. `locate` turns spans of `text` into spans of the file that it came from.
pub fn parse(text: &str, locate: &dyn Fn(Span) -> Span) -> Result<Expr> {
    let mut parser = Parser { tokens: tokens(text, locate)?, next: 0, depth: 0 };
    let expr = parser.tuple(Parser::expression)?;
    match parser.peek() {
        Token::End => Ok(expr),
        Token::Symbol("for") => Err(parser.error("a `for` needs brackets around it: did you forget `all(...)`?")),
        _ => Err(parser.expected("an operator")),
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Span)>,
    next: usize,
    depth: usize,
}

type Rule<'a> = fn(&mut Parser<'a>) -> Result<Expr>;

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn here(&self) -> Span {
        self.tokens[self.next].1.clone()
    }

    fn sees(&self, symbol: &'static str) -> bool {
        self.peek() == Token::Symbol(symbol)
    }

    fn eat(&mut self, symbol: &'static str) -> bool {
        let found = self.sees(symbol);
        self.next += usize::from(found);
        found
    }

    fn eat_one_of<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Option<T> {
        choices.iter().find(|(symbol, _)| self.eat(symbol)).map(|&(_, meaning)| meaning)
    }

    fn require(&mut self, symbol: &'static str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::input(message).at(&self.here())
    }

    fn expected(&self, wanted: &str) -> Error {
        let found = match self.peek() {
            Token::Int(value) => format!("`{value}`"),
            Token::Text(_) => "a string".to_owned(),
            Token::Name(word) | Token::Symbol(word) => format!("`{word}`"),
            Token::End => "the end of the expression".to_owned(),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }

    fn since(&self, start: usize) -> Span {
        start..self.tokens[self.next - 1].1.end
    }

    fn node(&self, start: usize, form: Form) -> Result<Expr> {
        Ok(Expr { form, span: self.since(start) })
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(self.error(format!("the expression is nested more than {} deep", limits::NESTING)));
        }
        Ok(())
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = rule(self);
        self.depth = depth;
        result
    }

    /// Further items after `first`, each following a comma; a last comma may dangle.
    fn items(&mut self, first: Expr, item: Rule<'a>) -> Result<Vec<Expr>> {
        let mut items = vec![first];
        while self.eat(",") && !matches!(self.peek(), Token::End | Token::Symbol(")" | "]")) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn tuple(&mut self, item: Rule<'a>) -> Result<Expr> {
        let first = item(self)?;
        self.tuple_from(first)
    }

    fn tuple_from(&mut self, first: Expr) -> Result<Expr> {
        if !self.sees(",") {
            return Ok(first);
        }
        let start = first.span.start;
        let items = self.items(first, Self::expression)?;
        self.node(start, Form::Tuple(items))
    }

    fn expression(&mut self) -> Result<Expr> {
        let start = self.here().start;
        let value = self.disjunction()?;
        if !self.eat("if") {
            return Ok(value);
        }
        let condition = self.disjunction()?;
        self.require("else")?;
        let otherwise = self.nested(Self::expression)?;
        self.node(start, Form::Conditional(Box::new([condition, value, otherwise])))
    }

    fn disjunction(&mut self) -> Result<Expr> {
        self.junction("or", Self::conjunction, Form::Or)
    }

    fn conjunction(&mut self) -> Result<Expr> {
        self.junction("and", Self::negation, Form::And)
    }

    fn junction(&mut self, word: &'static str, operand: Rule<'a>, form: fn(Vec<Expr>) -> Form) -> Result<Expr> {
        let start = self.here().start;
        let first = operand(self)?;
        if !self.sees(word) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(word) {
            operands.push(operand(self)?);
        }
        self.node(start, form(operands))
    }

    fn negation(&mut self) -> Result<Expr> {
        let start = self.here().start;
        if !self.eat("not") {
            return self.comparison();
        }
        let operand = self.nested(Self::negation)?;
        self.node(start, Form::Not(Box::new(operand)))
    }

    fn comparison(&mut self) -> Result<Expr> {
        use Relation::*;
        const RELATIONS: [(&str, Relation); 8] = [
            ("==", Equal),
            ("!=", NotEqual),
            ("<", Less),
            ("<=", AtMost),
            (">", Greater),
            (">=", AtLeast),
            ("in", In),
            ("not", NotIn),
        ];
        let start = self.here().start;
        let first = self.bit_or()?;
        let mut rest = Vec::new();
        while let Some(relation) = self.eat_one_of(&RELATIONS) {
            if relation == NotIn {
                self.require("in")?;
            }
            rest.push((relation, self.bit_or()?));
        }
        if rest.is_empty() { Ok(first) } else { self.node(start, Form::Compare(Box::new(first), rest)) }
    }

    fn bit_or(&mut self) -> Result<Expr> {
        self.chain(&[("|", Operator::BitOr)], Self::bit_xor)
    }

    fn bit_xor(&mut self) -> Result<Expr> {
        self.chain(&[("^", Operator::BitXor)], Self::bit_and)
    }

    fn bit_and(&mut self) -> Result<Expr> {
        self.chain(&[("&", Operator::BitAnd)], Self::shift)
    }

    fn shift(&mut self) -> Result<Expr> {
        self.chain(&[("<<", Operator::ShiftLeft), (">>", Operator::ShiftRight)], Self::sum)
    }

    fn sum(&mut self) -> Result<Expr> {
        self.chain(&[("+", Operator::Add), ("-", Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Result<Expr> {
        self.chain(&[("*", Operator::Multiply), ("//", Operator::FloorDivide), ("%", Operator::Modulo)], Self::factor)
    }

    fn chain(&mut self, operators: &[(&'static str, Operator)], operand: Rule<'a>) -> Result<Expr> {
        let start = self.here().start;
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.eat_one_of(operators) {
            rest.push((operator, operand(self)?));
        }
        if rest.is_empty() { Ok(first) } else { self.node(start, Form::Arithmetic(Box::new(first), rest)) }
    }

    fn factor(&mut self) -> Result<Expr> {
        let start = self.here().start;
        if self.eat("+") {
            return self.nested(Self::factor);
        }
        if self.eat("-") {
            let operand = self.nested(Self::factor)?;
            return self.node(start, Form::Negate(Box::new(operand)));
        }
        if self.eat("~") {
            let operand = self.nested(Self::factor)?;
            return self.node(start, Form::Invert(Box::new(operand)));
        }
        let base = self.subscripted()?;
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::factor)?;
        self.node(start, Form::Arithmetic(Box::new(base), vec![(Operator::Power, exponent)]))
    }

    fn subscripted(&mut self) -> Result<Expr> {
        let start = self.here().start;
        let depth = self.depth;
        let mut expr = self.atom()?;
        while self.eat("[") {
            self.deepen()?;
            let form = self.subscript(expr)?;
            self.require("]")?;
            expr = self.node(start, form)?;
        }
        self.depth = depth;
        Ok(expr)
    }

    fn subscript(&mut self, sequence: Expr) -> Result<Form> {
        let mut parts = [None, None, None];
        if !self.sees(":") {
            let index = self.tuple(Self::expression)?;
            if !self.sees(":") {
                return Ok(Form::Index(Box::new([sequence, index])));
            }
            parts[0] = Some(index);
        }
        for part in &mut parts[1..] {
            if self.eat(":") && !self.sees(":") && !self.sees("]") {
                *part = Some(self.expression()?);
            }
        }
        Ok(Form::Slice(Box::new(sequence), Box::new(parts)))
    }

    fn atom(&mut self) -> Result<Expr> {
        let start = self.here().start;
        if let Some(name) = self.name() {
            let form = if self.eat("(") { Form::Call(name, self.nested(Self::arguments)?) } else { Form::Name(name) };
            return self.node(start, form);
        }
        let token = self.peek();
        if matches!(token, Token::End | Token::Symbol(_)) && !self.sees("(") && !self.sees("[") {
            return Err(self.expected("a value"));
        }
        self.next += 1;
        let form = match token {
            Token::Int(value) => Form::Int(value),
            Token::Text(text) => Form::Text(text.into()),
            Token::Symbol("(") => self.nested(Self::parenthesised)?,
            _ => self.nested(Self::bracketed)?,
        };
        self.node(start, form)
    }

    fn name(&mut self) -> Option<Name> {
        let Token::Name(text) = self.peek() else { return None };
        let name = Name { text: text.to_owned(), span: self.here(), binding: Binding::Unbound };
        self.next += 1;
        Some(name)
    }

    fn parenthesised(&mut self) -> Result<Form> {
        if self.eat(")") {
            return Ok(Form::Tuple(Vec::new()));
        }
        let inner = self.tuple(Self::generator)?;
        self.require(")")?;
        Ok(inner.form)
    }

    fn bracketed(&mut self) -> Result<Form> {
        if self.eat("]") {
            return Ok(Form::List(Vec::new()));
        }
        let first = self.expression()?;
        let form = if self.sees("for") {
            self.comprehension(first)?
        } else {
            Form::List(self.items(first, Self::expression)?)
        };
        self.require("]")?;
        Ok(form)
    }

    fn arguments(&mut self) -> Result<Vec<Expr>> {
        if self.eat(")") {
            return Ok(Vec::new());
        }
        let first = self.generator()?;
        let arguments = self.items(first, Self::later_argument)?;
        self.require(")")?;
        Ok(arguments)
    }

    fn later_argument(&mut self) -> Result<Expr> {
        let start = self.here().start;
        if !self.eat(REPEAT) {
            return self.expression();
        }
        let times = self.expression()?;
        self.node(start, Form::Repeat(Box::new(times)))
    }

    /// An expression, with the `for` clauses that may follow it inside round brackets.
    fn generator(&mut self) -> Result<Expr> {
        let start = self.here().start;
        let element = self.expression()?;
        if !self.sees("for") {
            return Ok(element);
        }
        let form = self.comprehension(element)?;
        self.node(start, form)
    }

    fn comprehension(&mut self, element: Expr) -> Result<Form> {
        let mut clauses = Vec::new();
        loop {
            if self.eat("for") {
                let pattern = self.pattern()?;
                self.require("in")?;
                clauses.push(Clause::For(pattern, self.disjunction()?));
            } else if self.eat("if") {
                clauses.push(Clause::If(self.disjunction()?));
            } else {
                return Ok(Form::Comprehension(Box::new(element), clauses));
            }
            // Each clause runs inside the one before. The enclosing bracket restores the depth.
            self.deepen()?;
        }
    }

    fn pattern(&mut self) -> Result<Pattern> {
        let start = self.here().start;
        let first = self.simple_pattern()?;
        if !self.sees(",") {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.eat(",") && !matches!(self.peek(), Token::Symbol("in" | ")" | "]")) {
            parts.push(self.simple_pattern()?);
        }
        Ok(Pattern::Tuple(parts, self.since(start)))
    }

    fn simple_pattern(&mut self) -> Result<Pattern> {
        if let Some(close) = self.eat_one_of(&[("(", ")"), ("[", "]")]) {
            let inner = self.nested(Self::pattern)?;
            self.require(close)?;
            return Ok(inner);
        }
        self.name().map(Pattern::Name).ok_or_else(|| self.expected("a name"))
    }
}
