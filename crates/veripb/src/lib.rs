//! Gives Quadrille the VeriPB checker. The command and the Python package have it already.
//!
//! A Rust program asks for it, because linking the `veripb` crate changes a program in two ways. One of its libraries adds
//! an `impl Add` for `String`, after which `text + &other_text` no longer compiles. Another, malachite, is under the LGPL.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use veripb::args::Args;
use veripb::context::Context;
use veripb::parser::parser::Parser;
use veripb::verifier::Verifier;
use veripb_parser::opb_parser::parse_opb_from_file;

use quadrille_check::certificate::VERIPB;

/// After this, `prove` and `verify` take proofs in the format of VeriPB. It may be called any number of times.
pub fn install() {
    VERIPB.get_or_init(|| refutes);
}

fn refutes(formula: &Path, proof: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let (rows, names, labels) = parse_opb_from_file(formula)?;
    let args = Args {
        derivation: proof.to_owned(),
        print_verification_result: false,
        show_warnings: false,
        ..Args::default()
    };
    let mut verifier = Verifier::new(Context::new(args, names), rows)?;
    verifier.initialize()?;
    // SAFETY: the map is only read. As for any program that maps a file, nobody may change the file meanwhile.
    let text = unsafe { Mmap::map(&File::open(proof)?)? };
    Parser::new(text, &mut verifier, labels).parse().map_err(|error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    })?;
    // VeriPB also accepts proofs that assume a step, rule out solutions that they have listed, or conclude nothing.
    let Verifier { context, database, .. } = &verifier;
    if context.assumption_used {
        Err("the proof has a step that is only assumed".into())
    } else if context.best_objective_value.is_some()
        || !context.has_end_proof
        || database.contains_contradiction().is_none()
    {
        Err("the proof does not show that the formula has no solution".into())
    } else {
        Ok(())
    }
}
