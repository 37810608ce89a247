//! Proving that a shift of the shape changes nothing of what a rule says about a cell.
//!
//! Each expression gets a [`Response`] to the shift, or `None` if it may respond in some other way. Inside the outer loop,
//! the shape may be read only by `moves` and `in cells`, since those note the cells that they look for.

use super::{is_cells, meaning_of};
use crate::board::Lattice;
use crate::lang::eval::functions::Builtin;
use crate::lang::eval::{Formula, Meaning, Scope};
use crate::lang::syntax::{Binding, Clause, Expr, Form, Operator, Pattern, Relation};

/// A function is followed anew at each call, so nested ones could take for ever.
const MOST_STEPS: usize = 10_000;

/// What a shift does to a value.
#[derive(Clone, PartialEq)]
enum Response {
    Stays,
    /// A number that moves with this coordinate.
    Follows(usize),
    /// Of parts that do not all stay.
    Tuple(Vec<Response>),
    /// Its length stays, and its items do not.
    List(Box<Response>),
}

use Response::{Follows, List, Stays, Tuple};

impl Response {
    fn list(item: Response) -> Response {
        if item == Stays { Stays } else { List(Box::new(item)) }
    }

    /// That of each item, if they all have the same.
    fn item(&self) -> Option<Response> {
        match self {
            Stays => Some(Stays),
            List(item) => Some((**item).clone()),
            Tuple(parts) => common(parts),
            Follows(_) => None,
        }
    }
}

fn common(responses: &[Response]) -> Option<Response> {
    let first = responses.first().unwrap_or(&Stays);
    responses.iter().all(|own| own == first).then(|| first.clone())
}

pub fn is_blind_to_shifts(scope: &Scope, lattice: Lattice, constraint: &Formula) -> bool {
    let cell = Tuple((0..lattice.dimension()).map(Follows).collect());
    let locals = vec![Stays; constraint.locals];
    let mut tracer = Tracer { scope, cell, locals, is_outermost: true, steps: 0 };
    tracer.expr(&constraint.expr) == Some(Stays)
}

struct Tracer<'a> {
    scope: &'a Scope,
    /// The response of a cell of the shape.
    cell: Response,
    locals: Vec<Response>,
    /// Whether no loop has begun yet. The first is the one over `cells`.
    is_outermost: bool,
    steps: usize,
}

impl Tracer<'_> {
    fn expr(&mut self, expr: &Expr) -> Option<Response> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return None;
        }
        match &expr.form {
            Form::Int(_) | Form::Text(_) => Some(Stays),
            Form::Name(name) => match (name.binding, meaning_of(self.scope, name)) {
                (Binding::Local(local), _) => Some(self.locals[local].clone()),
                (_, Some(Meaning::Parameter(_))) => Some(Stays),
                (_, Some(Meaning::Definition(formula, _))) if formula.of_board.is_empty() => Some(Stays),
                _ => None,
            },
            Form::Tuple(parts) => self.tuple(parts),
            Form::List(items) => common(&self.each(items)?).map(Response::list),
            Form::Negate(operand) | Form::Not(operand) | Form::Invert(operand) | Form::Repeat(operand) => {
                self.staying([&**operand])
            }
            Form::And(operands) | Form::Or(operands) => self.staying(operands),
            Form::Arithmetic(first, rest) => self.arithmetic(first, rest),
            Form::Compare(first, rest) => self.comparisons(first, rest),
            Form::Conditional(parts) => {
                self.staying([&parts[0]])?;
                common(&self.each(&parts[1..])?)
            }
            Form::Index(parts) => {
                self.staying([&parts[1]])?;
                match (self.expr(&parts[0])?, &parts[1].form) {
                    (Tuple(responses), &Form::Int(place)) => responses.get(usize::try_from(place).ok()?).cloned(),
                    (sequence, _) => sequence.item(),
                }
            }
            Form::Slice(sequence, bounds) => self.staying(bounds.iter().flatten().chain([&**sequence])),
            Form::Call(name, arguments) => {
                let arguments = self.each(arguments)?;
                self.call(meaning_of(self.scope, name)?, arguments)
            }
            Form::Comprehension(element, clauses) => self.comprehension(element, clauses),
        }
    }

    fn each(&mut self, parts: &[Expr]) -> Option<Vec<Response>> {
        parts.iter().map(|part| self.expr(part)).collect()
    }

    /// Whatever is worked out from values that stay, stays too.
    fn staying<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) -> Option<Response> {
        parts.into_iter().all(|part| self.expr(part) == Some(Stays)).then_some(Stays)
    }

    fn tuple(&mut self, parts: &[Expr]) -> Option<Response> {
        let parts = self.each(parts)?;
        if common(&parts) == Some(Stays) {
            return Some(Stays);
        }
        // Deeper tuples could double in size with each call of a function.
        let is_shallow = parts.iter().all(|part| matches!(part, Stays | Follows(_)) || *part == self.cell);
        is_shallow.then_some(Tuple(parts))
    }

    fn arithmetic(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Option<Response> {
        let mut left = self.expr(first)?;
        for (operator, right) in rest {
            left = match (left, operator, self.expr(right)?) {
                (Stays, _, Stays) => Stays,
                (Follows(axis), Operator::Add | Operator::Subtract, Stays) => Follows(axis),
                (Stays, Operator::Add, Follows(axis)) => Follows(axis),
                (Follows(axis), Operator::Subtract, Follows(other)) if axis == other => Stays,
                _ => return None,
            };
        }
        Some(left)
    }

    /// Values that move alike keep their order.
    fn comparisons(&mut self, first: &Expr, rest: &[(Relation, Expr)]) -> Option<Response> {
        let mut left = self.expr(first)?;
        if let [(Relation::In | Relation::NotIn, list)] = rest
            && is_cells(self.scope, list)
        {
            return (left == self.cell).then_some(Stays);
        }
        for (relation, right) in rest {
            let right = self.expr(right)?;
            let compared =
                if matches!(relation, Relation::In | Relation::NotIn) { right.item()? } else { right.clone() };
            if left != compared {
                return None;
            }
            left = right;
        }
        Some(Stays)
    }

    fn call(&mut self, function: &Meaning, mut arguments: Vec<Response>) -> Option<Response> {
        match (function, &arguments[..]) {
            (Meaning::Builtin(Builtin::Moves | Builtin::Around), [from, Stays]) if *from == self.cell => {
                Some(Response::list(self.cell.clone()))
            }
            (Meaning::Builtin(Builtin::Len), _) => Some(Stays),
            (Meaning::Builtin(builtin), _) if !builtin.reads_board() => common(&arguments).filter(|own| *own == Stays),
            (Meaning::Function(formula), _) => {
                arguments.resize(formula.locals, Stays);
                let caller = std::mem::replace(&mut self.locals, arguments);
                let response = self.expr(&formula.expr);
                self.locals = caller;
                response
            }
            _ => None,
        }
    }

    fn comprehension(&mut self, element: &Expr, clauses: &[Clause]) -> Option<Response> {
        for clause in clauses {
            match clause {
                Clause::For(pattern, list) => {
                    let is_outermost = std::mem::take(&mut self.is_outermost);
                    let item = if is_outermost { self.cell.clone() } else { self.expr(list)?.item()? };
                    self.bind(pattern, item)?;
                }
                Clause::If(condition) => drop(self.staying([condition])?),
            }
        }
        self.expr(element).map(Response::list)
    }

    fn bind(&mut self, pattern: &Pattern, response: Response) -> Option<()> {
        match (pattern, response) {
            (Pattern::Name(name), response) => {
                let Binding::Local(local) = name.binding else { return None };
                self.locals[local] = response;
            }
            (Pattern::Tuple(parts, _), Tuple(responses)) if parts.len() == responses.len() => {
                for (part, response) in parts.iter().zip(responses) {
                    self.bind(part, response)?;
                }
            }
            (Pattern::Tuple(parts, _), sequence) => {
                for part in parts {
                    self.bind(part, sequence.item()?)?;
                }
            }
        }
        Some(())
    }
}
