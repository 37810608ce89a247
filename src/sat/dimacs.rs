//! Writing DIMACS, and reading a solver's answer.

use std::io::{self, Write};

use super::{Assignment, Cnf, Lit, Verdict};
use crate::diagnostic::{Result, Source};

pub fn write(
    out: &mut impl Write,
    cnf: &Cnf,
    cube: &[Lit],
    comments: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    for comment in comments {
        // Whatever a reader might take for the end of a line starts a new comment.
        for line in comment.split(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
            writeln!(out, "c {line}")?;
        }
    }
    writeln!(out, "p cnf {} {}", cnf.variables(), cnf.len() + cube.len())?;
    let mut digits = itoa::Buffer::new();
    for clause in cnf.clauses_with(cube) {
        for lit in clause {
            out.write_all(digits.format(lit.to_dimacs()).as_bytes())?;
            out.write_all(b" ")?;
        }
        out.write_all(b"0\n")?;
    }
    Ok(())
}

#[cfg(test)]
pub fn fingerprint(cnf: &Cnf) -> String {
    format!(
        "{} variables, {} clauses, {:.16}",
        cnf.variables(),
        cnf.len(),
        crate::store::sealed::digest(&to_string(cnf))
    )
}

#[cfg(test)]
pub fn to_string(cnf: &Cnf) -> String {
    let mut text = Vec::new();
    write(&mut text, cnf, &[], []).unwrap();
    String::from_utf8(text).unwrap()
}

/// Reads the SAT competition's format, or MiniSat's. `None` if the solver reached no verdict.
pub fn read_answer(source: &Source, variables: usize) -> Result<Option<Verdict>> {
    let (mut is_satisfiable, mut is_complete) = (None, false);
    let (mut literals, mut signs) = (Vec::new(), vec![0; variables + 1]);
    for line in source.text().lines().map(str::trim) {
        let fail = |part: &str, why: String| Err(source.error(&source.span_of(part), why));
        let verdict = match line.strip_prefix("s ").unwrap_or(line).trim() {
            "SATISFIABLE" | "SAT" => Some(true),
            "UNSATISFIABLE" | "UNSAT" => Some(false),
            _ => None,
        };
        if verdict.is_some() && is_satisfiable.is_some() && verdict != is_satisfiable {
            return fail(line, "the answer gives both verdicts".to_owned());
        }
        is_satisfiable = is_satisfiable.or(verdict);
        let values =
            line.strip_prefix("v ").or(line.starts_with(|c: char| c == '-' || c.is_ascii_digit()).then_some(line));
        for word in values.unwrap_or("").split_whitespace() {
            match word.parse::<i32>() {
                Ok(0) => is_complete = true,
                Ok(number) if number.unsigned_abs() as usize > variables => {
                    return fail(
                        word,
                        format!("the CNF has only {variables} variables: is this the answer to another?"),
                    );
                }
                Ok(number) if std::mem::replace(&mut signs[number.unsigned_abs() as usize], number) == -number => {
                    return fail(word, format!("variable {} is given both values", number.abs()));
                }
                Ok(number) => literals.push(Lit::from_dimacs(number)),
                Err(_) => return fail(word, format!("`{word}` is not a literal")),
            }
        }
    }
    let end = source.text().trim_end().len();
    match is_satisfiable {
        Some(false) if literals.is_empty() => Ok(Some(Verdict::Unsatisfiable)),
        Some(false) => Err(source.error(&(end..end), "the answer says UNSATISFIABLE, and also gives values")),
        _ if is_complete => Ok(Some(Verdict::Satisfiable(Assignment::new(variables, literals)))),
        None if literals.is_empty() => Ok(None),
        _ => Err(source.error(&(end..end), "the values are missing or cut short: they should end with 0")),
    }
}
