//! `encode --format opb`, for pseudo-Boolean solvers.

use std::io::{self, Write};

use quadrille_check::opb::text::{self, Naming};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_run::{Command, veripb};

use super::dimacs::{Writing, encode};
use super::{Options, session};
use crate::model::Model;
use crate::model::library::heading;
use crate::report::{Console, Format};

/// Writes the formula in OPB if `format` asks for that, and is otherwise [`encode`].
pub fn encode_as(model: &Model, options: &Options, format: Format, console: &dyn Console) -> Result<()> {
    let naming = match format {
        Format::Opb => Naming::Named,
        Format::OpbNumbered => Naming::Numbered,
        _ => return encode(model, options, console),
    };
    encode_by(model, options, naming, &mut |write| console.write(write))
}

/// Writes the model as a pseudo-Boolean formula in the OPB format, with the model's names for its variables.
///
/// With a [target](Options::target) the formula asks for that value, and otherwise it has the goal to minimise.
///
/// ```
/// let mut opb = Vec::new();
/// quadrille::write_opb(&quadrille::Model::built_in("A075458")?, &quadrille::Options::new(), &mut opb)?;
/// assert!(String::from_utf8(opb).unwrap().contains("\nmin: +1 "));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub fn write_opb(model: &Model, options: &Options, out: impl Write + Send) -> Result<()> {
    write_to(model, options, Naming::Named, out)
}

/// The same with the variables `x1`, `x2` and so on, which are all that some solvers read.
pub fn write_numbered_opb(model: &Model, options: &Options, out: impl Write + Send) -> Result<()> {
    write_to(model, options, Naming::Numbered, out)
}

fn write_to(model: &Model, options: &Options, naming: Naming, mut out: impl Write + Send) -> Result<()> {
    encode_by(model, options, naming, &mut |write| write(&mut out).map_err(Error::io("write", "the formula".as_ref())))
}

fn encode_by(
    model: &Model,
    options: &Options,
    naming: Naming,
    send: &mut (dyn FnMut(Writing) -> Result<()> + Send),
) -> Result<()> {
    session(Command::Encode, &[], &options.0)?.with_question(&model.0, |question, problem| {
        let translation = veripb::translation(question, question.target_score())?;
        let header = [vec![heading(&problem.model)], veripb::header(question, &translation)].concat();
        send(&mut |out| {
            let mut out = io::BufWriter::with_capacity(1 << 16, out);
            text::write(&mut out, &translation, naming, &header).and_then(|()| out.flush())
        })
    })
}
