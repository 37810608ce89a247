//! Gives Quadrille the VeriPB checker. The command and the Python package have it already.
//!
//! A Rust program asks for it, because linking the `veripb` crate changes a program in two ways. One of its libraries adds
//! an `impl Add` for `String`, after which `text + &other_text` no longer compiles. Another, malachite, is under the LGPL.
//!
//! The program has to be built with `overflow-checks = true`. Without that, VeriPB's integers wrap around, and it accepts
//! forged proofs. So it is tried on one of those first.

mod vocabulary;

use std::error::Error;
use std::fs::File;
use std::panic;
use std::path::Path;
use std::sync::OnceLock;

use memmap2::Mmap;
use veripb::args::Args;
use veripb::context::Context;
use veripb::parser::parser::Parser;
use veripb::verifier::Verifier;
use veripb_parser::opb_parser::parse_opb_from_file;

use quadrille_check::certificate::{VERIPB, VERIPB_THREAD, Veripb};

/// The bound of its second step is below -2^63, and is positive if it wraps around.
const FORGERY: &str = "pseudo-Boolean proof version 3.0\nrup 5 _x >= -9223372036854775807;\nrup 5 ~_x >= 0;\npol -1 -2 +;\n\
                       output NONE;\nconclusion UNSAT;\nend pseudo-Boolean proof;\n";

/// After this, `prove` and `verify` take proofs in the format of VeriPB. It may be called any number of times.
///
/// VeriPB refuses some proofs by a panic. This wraps the panic hook, so that it says nothing of those.
pub fn install() {
    VERIPB.get_or_init(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if std::thread::current().name() != Some(VERIPB_THREAD) {
                earlier(info);
            }
        }));
        Veripb { is_sound, refutes }
    });
}

fn is_sound() -> std::io::Result<bool> {
    static VERDICT: OnceLock<bool> = OnceLock::new();
    if let Some(&known) = VERDICT.get() {
        return Ok(known);
    }
    let folder = tempfile::tempdir()?;
    let [formula, proof] = ["formula", "proof"].map(|name| folder.path().join(name));
    std::fs::write(&formula, "+1 _x >= 1 ;\n")?;
    std::fs::write(&proof, FORGERY)?;
    let trial = std::thread::Builder::new().name(VERIPB_THREAD.to_owned());
    let has_panicked =
        cfg!(panic = "unwind") && trial.spawn(move || refutes(&formula, &proof).is_ok())?.join().is_err();
    Ok(*VERDICT.get_or_init(|| has_panicked))
}

fn refutes(formula: &Path, proof: &Path) -> Result<(), Box<dyn Error>> {
    // SAFETY: the map is only read. As for any program that maps a file, nobody may change the file meanwhile.
    let text = unsafe { Mmap::map(&File::open(proof)?)? };
    vocabulary::check(&text)?;
    let (rows, names, labels) = parse_opb_from_file(formula)?;
    let args = Args {
        derivation: proof.to_owned(),
        print_verification_result: false,
        show_warnings: false,
        ..Args::default()
    };
    let mut verifier = Verifier::new(Context::new(args, names), rows)?;
    verifier.initialize()?;
    Parser::new(text, &mut verifier, labels).parse().map_err(|error| {
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    })?;
    // VeriPB also accepts a proof that concludes nothing.
    if verifier.context.has_end_proof && verifier.database.contains_contradiction().is_some() {
        Ok(())
    } else {
        Err("the proof does not show that the formula has no solution".into())
    }
}
