//! A solver's refutations in LRAT, as further steps of the proof.
//!
//! A clause that was derived inside a cube holds in the whole formula once the cube's negation is added to it. So each
//! cube's refutation ends in that negation, and the proof that the cubes cover everything goes on from those.

use std::io::BufRead;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use quadrille_check::certificate::{COVER_PROOF, proof_name};
use quadrille_check::cnf::{Cube, Lit};
use quadrille_check::lrat;
use quadrille_check::store::{self, Proof, Recipe};
use quadrille_model::diagnostic::{Error, Result};

use super::{Id, Steps, derive, translation, write_folder};
use crate::Incumbent;

/// The text is written out whenever it has grown to this.
const BUFFER: usize = 1 << 20;

/// Turns the LRAT files in `folder`, which refute the derived clauses, into one proof for VeriPB.
pub fn from_lrat(incumbent: &mut Incumbent, recipe: &Recipe, cubes: &[Vec<i32>], folder: &Path) -> Result<Proof> {
    let question = incumbent.question;
    let translation = translation(question, incumbent.score_to_refute())?.without_objective();
    let (mut steps, left_out) = derive(question, &translation, recipe)?;
    if left_out > 0 {
        let all: usize = recipe.breaking.iter().map(|own| own.broken.len()).sum();
        let why = "cannot be carried through the formula, and so the proof does without them";
        incumbent.warnings.push(format!("{left_out} of {all} symmetries {why}"));
    }
    let cubes: Vec<Cube> = cubes.iter().map(|cube| store::cube(cube)).collect();
    write_folder(question, &translation, folder, |out| {
        let mut negations = Vec::new();
        for (number, cube) in cubes.iter().enumerate() {
            let path = folder.join(proof_name(number, cube.is_empty()));
            negations.push(transcribe(&mut steps, &path, cube, &[], out)?);
        }
        if !cubes.iter().any(Cube::is_empty) {
            transcribe(&mut steps, &folder.join(COVER_PROOF), &[], &negations, out)?;
        }
        out(&mut steps.text)
    })
}

/// The file refutes the derived clauses, followed by the literals of `cube` or by the constraints `further`. Returns the
/// cube's negation.
fn transcribe(
    steps: &mut Steps,
    path: &Path,
    cube: &[Lit],
    further: &[Id],
    out: &mut dyn FnMut(&mut String) -> Result<()>,
) -> Result<Id> {
    let damaged = || Error::wrong(format!("{}: this is not a refutation in LRAT", path.display()));
    let mut added = FxHashMap::<i64, Id>::default();
    let mut numbers = Vec::new();
    let mut hints = Vec::new();
    for line in lrat::open(path)?.split(b'\n') {
        let line = line.map_err(Error::io("read", path))?;
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).peekable();
        let Some(number) = words.next().filter(|&word| word != b"c") else { continue };
        let is_deletion = words.next_if_eq(&&b"d"[..]).is_some();
        numbers.clear();
        for word in words {
            numbers.push(lrat::number(word).ok_or_else(damaged)?);
        }
        if is_deletion {
            // The derived clauses stay, since other cubes need them.
            delete(steps, numbers.iter().filter_map(|number| added.remove(number)));
            continue;
        }
        let (literals, given) = numbers.split_at(numbers.iter().position(|&number| number == 0).ok_or_else(damaged)?);
        let literal =
            |&number: &i64| i32::try_from(number).ok().filter(|own| own.unsigned_abs() < 1 << 30).map(Lit::from_dimacs);
        let mut clause: Vec<Lit> = literals.iter().map(literal).collect::<Option<_>>().ok_or_else(damaged)?;
        let own_length = clause.len();
        for &lit in cube {
            if !clause[..own_length].contains(&!lit) {
                clause.push(!lit);
            }
        }
        hints.clear();
        for &hint in given.iter().filter(|&&hint| hint > 0) {
            let place = hint as usize - 1;
            let known = steps.clause_ids.get(place).or_else(|| further.get(place - steps.clause_ids.len()));
            // The cube's own literals need no hints, since the clause has their negations.
            hints.extend(known.or_else(|| added.get(&hint)));
        }
        let needs_no_propagation = given.iter().all(|&hint| hint == 0);
        let id = match clause[..own_length].first() {
            // A solver may define variables of its own.
            Some(&pivot) if needs_no_propagation || given.iter().any(|&hint| hint < 0) => {
                steps.write("red");
                steps.write_clause(&clause);
                steps.write_witness(pivot);
                steps.end(0)
            }
            _ => steps.rup(&clause, hints.iter().copied()),
        };
        if own_length == 0 {
            delete(steps, added.into_values().sorted_unstable());
            return Ok(id);
        }
        added.insert(lrat::number(number).ok_or_else(damaged)?, id);
        if steps.text.len() > BUFFER {
            steps.check()?;
            out(&mut steps.text)?;
        }
    }
    Err(damaged())
}

fn delete(steps: &mut Steps, mut ids: impl Iterator<Item = Id>) {
    let ids = ids.join(" ");
    if !ids.is_empty() {
        steps.write(format_args!("deld {ids};\n"));
    }
}
