//! The checker for proofs in the format of VeriPB. It makes the formula afresh, and hands both to VeriPB.

use std::io::Write;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use quadrille_model::budget::Budget;
use quadrille_model::diagnostic::{Error, Result, Source};

use super::Checker;
use crate::bound::Bound;
use crate::opb::{self, text};

pub const FORMULA_FILE: &str = "model.opb";
pub const VERIPB_PROOF: &str = "proof.pbp";

/// How often the budget is looked at while VeriPB works.
const WATCH: Duration = Duration::from_millis(10);
const STACK: usize = 64 << 20;

/// The name of the threads on which VeriPB works.
pub const VERIPB_THREAD: &str = "veripb";

type Refutes = fn(&Path, &Path) -> std::result::Result<(), Box<dyn std::error::Error>>;

pub struct Veripb {
    /// Whether it was built so that it notices an overflow.
    pub is_sound: fn() -> std::io::Result<bool>,
    /// Whether the proof in the second file shows that the formula in the first has no solution, or else why not.
    pub refutes: Refutes,
}

/// The crate `quadrille-veripb` sets this, and says why it is not called directly.
pub static VERIPB: OnceLock<Veripb> = OnceLock::new();

fn cannot_write() -> impl FnOnce(std::io::Error) -> Error {
    Error::io("write in", Path::new("the folder for temporary files"))
}

pub fn linked_veripb() -> Result<Refutes> {
    let Some(veripb) = VERIPB.get() else {
        let cure = "add the crate `quadrille-veripb` to it, and call `quadrille_veripb::install()` first";
        return Err(Error::input(format!("this program has no VeriPB checker: {cure}")));
    };
    if !(veripb.is_sound)().map_err(cannot_write())? {
        let cure = "build it with `overflow-checks = true`, and with panics that unwind";
        return Err(Error::input(format!("this program's VeriPB checker would accept forged proofs: {cure}")));
    }
    Ok(veripb.refutes)
}

impl Checker<'_> {
    pub(super) fn check_veripb(&self) -> Result<Bound> {
        let veripb = linked_veripb()?;
        let score = self.score_to_refute();
        let translation = opb::translate(self.problem, score, self.has_target(), self.budget)?.without_objective();
        let mut rebuilt = Vec::new();
        text::write(&mut rebuilt, &translation, text::Naming::Named, &[]).expect("a vector takes any bytes");
        compare(&rebuilt, &self.folder.join(FORMULA_FILE))?;
        let mut formula = tempfile::NamedTempFile::new().map_err(cannot_write())?;
        formula.write_all(&rebuilt).map_err(cannot_write())?;
        check(veripb, formula.path(), &self.folder.join(VERIPB_PROOF), self.budget)?;
        Ok(Bound::certified_by_refutation(score, &translation.assumes))
    }
}

/// Nothing rests on the stored formula. But another checker would read it, so if it is there it has to be the right one.
fn compare(rebuilt: &[u8], stored: &Path) -> Result<()> {
    if !stored.exists() {
        return Ok(());
    }
    // `Source::read` has a limit on size, which a formula may pass.
    let bytes = std::fs::read(stored).map_err(Error::io("read", stored))?;
    let [rebuilt, found] = [rebuilt, &bytes].map(|bytes| Source::new(FORMULA_FILE, &String::from_utf8_lossy(bytes)));
    if rows(&rebuilt).eq(rows(&found)) {
        Ok(())
    } else {
        Err(Error::wrong(format!("{} is not the formula of this model and this claim", stored.display())))
    }
}

fn rows(formula: &Source) -> impl Iterator<Item = &str> {
    formula.text().lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('*'))
}

/// VeriPB cannot be told to stop, and panics on an overflow. So it works on a thread of its own, which is left
/// behind if the budget runs out.
fn check(veripb: Refutes, formula: &Path, proof: &Path, budget: &Budget) -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    let paths = [formula, proof].map(Path::to_owned);
    let work = move || sender.send(veripb(&paths[0], &paths[1]).map_err(|error| error.to_string()));
    let thread = std::thread::Builder::new().name(VERIPB_THREAD.to_owned()).stack_size(STACK).spawn(work);
    thread.map_err(|error| Error::input(format!("cannot start a thread: {error}")))?;
    let why = loop {
        match receiver.recv_timeout(WATCH) {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(why)) => break why,
            Err(RecvTimeoutError::Disconnected) => {
                break "it has a number or a step that VeriPB cannot handle".to_owned();
            }
            Err(RecvTimeoutError::Timeout) => budget.check()?,
        }
    };
    let why: Vec<&str> = why.split_whitespace().collect();
    Err(Error::wrong(format!("{}: {:.400}", proof.display(), why.join(" "))))
}
