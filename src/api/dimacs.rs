//! `encode` and `decode`, for solvers that run elsewhere.

use std::io::{self, Write};

use itertools::Itertools;

use quadrille_check::cnf::dimacs;
use quadrille_check::recipes::{Encoding, needs_target};
use quadrille_model::diagnostic::{Error, Result, Source, Stop};
use quadrille_model::lang::show_params;
use quadrille_run as run;
use quadrille_run::solvers::Verdict;
use quadrille_run::{Command, Incumbent, Question};

use super::{Options, Outcome, session};
use crate::model::Model;
use crate::model::library::heading;
use crate::report::Console;

fn encoding(question: Question) -> Result<Encoding> {
    if needs_target(question.problem) && question.options.target.is_none() {
        return Err(Error::input("the CNF of this problem asks for one value: give `--target`"));
    }
    question.encode_as_asked()
}

/// Writes the CNF in DIMACS form, with its variables named in comments.
pub fn encode(model: &Model, options: &Options, console: &dyn Console) -> Result<()> {
    encode_by(model, options, &mut |write| console.write(write))
}

/// [`encode`], to any writer.
///
/// ```
/// let mut cnf = Vec::new();
/// quadrille::write_dimacs(&quadrille::Model::built_in("A000170")?, &quadrille::Options::new(), &mut cnf)?;
/// assert!(String::from_utf8(cnf).unwrap().contains("\np cnf "));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub fn write_dimacs(model: &Model, options: &Options, mut out: impl Write + Send) -> Result<()> {
    encode_by(model, options, &mut |write| write(&mut out).map_err(Error::io("write", "the CNF".as_ref())))
}

pub type Writing<'a> = &'a mut dyn FnMut(&mut dyn Write) -> io::Result<()>;

fn encode_by(model: &Model, options: &Options, send: &mut (dyn FnMut(Writing) -> Result<()> + Send)) -> Result<()> {
    session(Command::Encode, &[], &options.0)?.with_question(&model.0, |question, problem| {
        let encoding = encoding(question)?;
        let meaning = options
            .0
            .target
            .as_ref()
            .map_or("there is a solution".to_owned(), |target| format!("the value {target} can be reached"));
        let header = [
            heading(&problem.model),
            show_params(problem.model.params()),
            format!("satisfiable {}if {meaning}", if encoding.reading.is_exact() { "exactly " } else { "" }),
            format!("assumes: {}", encoding.assumes.iter().map(|assumption| assumption.name()).join(", ")),
        ];
        let names = encoding.names(problem);
        let comments =
            || header.iter().cloned().chain(names.iter().map(|(lit, name)| format!("{}: {name}", lit.to_dimacs())));
        send(&mut |out| {
            let mut out = io::BufWriter::with_capacity(1 << 16, out);
            dimacs::write(&mut out, &encoding.cnf, &[], comments()).and_then(|()| out.flush())
        })
    })
}

/// Turns a solver's answer to what [`encode`] wrote, with the same options, into a checked board.
pub fn decode(model: &Model, options: &Options, answer: &str) -> Result<Outcome> {
    super::ask(Command::Decode, model, options, &|question| read_answer(question, &Source::new("the answer", answer)))
}

pub fn read_answer(question: Question, answer: &Source) -> Result<run::Outcome> {
    let encoding = encoding(question)?;
    match quadrille_run::solvers::read_answer(answer, encoding.cnf.variables())? {
        Some(Verdict::Satisfiable(assignment)) => {
            let checked = question.problem.check(encoding.decode(&assignment), question.budget);
            Incumbent::legal(question, checked.map_err(|error| error.context(answer.name()))?)
        }
        Some(Verdict::Unsatisfiable) => {
            Err(Error::stopped(Stop::Inconclusive, "the solver says UNSATISFIABLE, which is unchecked; use `prove`"))
        }
        None => Err(Error::stopped(Stop::SolverFailed, "the solver gave no verdict")),
    }
}
