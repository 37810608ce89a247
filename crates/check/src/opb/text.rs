//! A formula in the OPB format.

use std::fmt::{self, Display};
use std::io::{self, Write};

use quadrille_model::ir::Linear;

use super::{Formula, Translation, literal_terms};

/// What the variables are called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// As in the model, and `_g7` for a gate. VeriPB reads these.
    Named,
    /// `x7`, with the names in comments. Every solver reads these.
    Numbered,
}

/// The name of a variable. Those beyond the formula's own, which a proof brings in, are called as gates are.
pub fn name(formula: &Formula, variable: usize) -> impl Display {
    struct Name<'a>(Option<&'a str>, usize);
    impl Display for Name<'_> {
        fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
            match self.0 {
                Some(name) => out.write_str(name),
                None => write!(out, "_g{}", self.1),
            }
        }
    }
    Name(formula.name(variable), variable)
}

/// `header` has lines of comment. Two opposite rows in a row are written as one equation, which VeriPB counts as those two.
pub fn write(out: &mut dyn Write, translation: &Translation, naming: Naming, header: &[String]) -> io::Result<()> {
    let Translation { formula, objective, .. } = translation;
    let rows = formula.rows();
    let has_comment = |place: usize| formula.comments().binary_search_by_key(&place, |comment| comment.0).is_ok();
    let mut lines = Vec::new();
    let mut place = 0;
    while let Some(row) = rows.get(place) {
        let is_equation = rows.get(place + 1).is_some_and(|next| next.offset == -row.offset && *next == -row)
            && !has_comment(place + 1);
        lines.push((place, is_equation));
        place += 1 + usize::from(is_equation);
    }

    writeln!(out, "* #variable= {} #constraint= {}", formula.variables(), lines.len())?;
    for line in header {
        write_comment(out, line)?;
    }
    for variable in (1..=formula.variables()).filter(|_| naming == Naming::Numbered) {
        if let Some(name) = formula.name(variable) {
            writeln!(out, "* x{variable}: {name}")?;
        }
    }
    if let Some(score) = objective.as_ref().filter(|score| !score.terms().is_empty()) {
        write!(out, "min: ")?;
        write_terms(out, formula, &-score, naming)?;
        writeln!(out, ";")?;
    }
    let mut comments = formula.comments().iter().peekable();
    for (place, is_equation) in lines {
        while let Some((_, text)) = comments.next_if(|comment| comment.0 <= place) {
            write_comment(out, text)?;
        }
        write_terms(out, formula, &rows[place], naming)?;
        writeln!(out, "{} {} ;", if is_equation { "=" } else { ">=" }, -rows[place].offset)?;
    }
    comments.try_for_each(|(_, text)| write_comment(out, text))
}

/// The text may be a user's, so it is kept to one line of ASCII.
fn write_comment(out: &mut dyn Write, text: &str) -> io::Result<()> {
    let is_plain = |letter: char| letter == ' ' || letter.is_ascii_graphic();
    let plain: String = text
        .chars()
        .map(|letter| if is_plain(letter) { letter.to_string() } else { letter.escape_default().to_string() })
        .collect();
    writeln!(out, "* {plain}")
}

fn write_terms(out: &mut dyn Write, formula: &Formula, sum: &Linear, naming: Naming) -> io::Result<()> {
    for (lit, factor) in literal_terms(sum) {
        let sign = if lit.to_dimacs() > 0 { '+' } else { '-' };
        match naming {
            Naming::Named => write!(out, "{sign}{factor} {} ", name(formula, lit.variable()))?,
            Naming::Numbered => write!(out, "{sign}{factor} x{} ", lit.variable())?,
        }
    }
    Ok(())
}
