//! The files of a certificate whose proof is for VeriPB.

use std::io::Write;
use std::path::Path;

use quadrille_check::certificate::{FORMULA_FILE, MODEL_FILE, VERIPB_PROOF};
use quadrille_check::files::{self, Draft};
use quadrille_check::opb::{Translation, text};
use quadrille_check::store::{FormulaName, Proof};
use quadrille_model::diagnostic::{Error, Result};
use quadrille_model::lang::show_params;

use crate::Question;

pub const GUIDE_FILE: &str = "README.txt";

/// Lines of comment that say what a formula is of.
pub fn header(question: Question, translation: &Translation) -> Vec<String> {
    let problem = question.problem;
    let mut lines = vec![show_params(problem.model.params())];
    lines.extend(translation.objective.as_ref().map(|score| {
        let operator = if problem.sign() > 0 { "minus" } else { "plus" };
        format!("the value of the goal is {} {operator} the sum that is minimised", score.offset * problem.sign())
    }));
    lines.push(
        "q[1_2] is q[1, 2]. ^is3 says that it is 3, ^ge3 that it is at least 3, and ^bit0 is a binary digit."
            .to_owned(),
    );
    lines.push(
        "Any other variable is defined by the first two rows that it is in, or is in a row that cannot hold."
            .to_owned(),
    );
    lines.retain(|line| !line.is_empty());
    lines
}

/// `write_steps` is given a function that writes some text of the proof and clears it. Its last step is a contradiction.
pub fn write_folder(
    question: Question,
    translation: &Translation,
    folder: &Path,
    write_steps: impl FnOnce(&mut dyn FnMut(&mut String) -> Result<()>) -> Result<()>,
) -> Result<Proof> {
    let path = folder.join(FORMULA_FILE);
    let mut formula = Draft::create(&path)?;
    text::write(&mut formula, translation, text::Naming::Named, &header(question, translation))
        .map_err(Error::io("write", &path))?;
    formula.keep()?;

    let path = folder.join(VERIPB_PROOF);
    let mut proof = Draft::create(&path)?;
    let mut out =
        |text: &mut String| proof.write_all(text.drain(..).as_str().as_bytes()).map_err(Error::io("write", &path));
    write_steps(&mut out)?;
    out(&mut "output NONE;\nconclusion UNSAT : -1;\nend pseudo-Boolean proof;\n".to_owned())?;
    proof.keep()?;

    let guide = format!(
        "\
To check this certificate without Quadrille:

1. Read {FORMULA_FILE} beside {MODEL_FILE}. It states the model at the parameters in certificate.json, with no
   symmetry broken, and a comment names each constraint. If the claim there has a value, the formula asks for a better
   one. For a threshold, it is the model at the values of the parameter that have to have no solution.

2. Install VeriPB 3 (https://gitlab.com/MIAOresearch/software/VeriPB), and have it check that the formula has no solution:

       CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true cargo install veripb
       veripb {FORMULA_FILE} {VERIPB_PROOF}

   It has to print \"s VERIFIED UNSATISFIABLE\", with no warning of unchecked assumptions. Version 3.0.2 can be
   deceived by an overflow, unless it is built as above, and by the operators m and n of the rule pol, which this proof
   should not have.

3. If certificate.json has a witness, check that it meets the constraints of {MODEL_FILE} and attains the value.
"
    );
    files::write(&folder.join(GUIDE_FILE), guide.as_bytes())?;
    Ok(Proof::Veripb { formula: FormulaName::First })
}
