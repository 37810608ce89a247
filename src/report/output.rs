//! Where a report goes, what form it takes, and how its command ends.

use std::io::{self, Write};
use std::path::PathBuf;

use quadrille_model::diagnostic::{Error, ErrorKind, Result};

/// Where a [`Report`](crate::Report) goes.
pub trait Console: Sync {
    /// Has `write` write some of the results.
    fn write(&self, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Result<()>;

    /// Shows a remark that is no part of the results, under a label such as "warning".
    fn note(&self, label: &str, message: &str);

    /// Shows why a setting has failed.
    fn error(&self, error: &Error);

    /// Whether nobody reads the results any more, so that the work may end quietly.
    fn is_unread(&self) -> bool {
        false
    }
}

/// How a command has ended. A sweep ends with the greatest that it has met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Ending {
    /// Every question is settled, if only as infeasible.
    Settled,
    /// A limit or a signal came first.
    Stopped,
    /// A board, certificate or claim is wrong.
    Wrong,
    /// A model, option or file cannot be used.
    BadInput,
}

impl Ending {
    /// Shows the error, and gives the ending that it calls for.
    pub fn after(error: &Error, console: &dyn Console) -> Ending {
        console.error(error);
        match error.kind() {
            _ if console.is_unread() => Ending::Settled,
            ErrorKind::Wrong => Ending::Wrong,
            ErrorKind::Stopped => Ending::Stopped,
            _ => Ending::BadInput,
        }
    }

    /// The program's exit code.
    pub fn code(self) -> u8 {
        [0, 3, 1, 2][self as usize]
    }
}

/// The form of the results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// For people, with the board drawn.
    #[default]
    Text,
    /// One object a line.
    Json,
    /// The OEIS's "index value" lines.
    Bfile,
    /// Comma-separated terms.
    Data,
    /// A game's totals, as one line of JSON.
    Summary,
    /// Two swept parameters as rows and columns, or a theorem on each row.
    Table,
    /// A draft entry in the OEIS's internal format.
    Oeis,
    /// For `encode`: a pseudo-Boolean formula, with the model's names.
    Opb,
    /// The same with the variables x1, x2 and so on.
    OpbNumbered,
}

/// A part of a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Part {
    /// Above the line.
    Numerator,
    /// Below the line.
    Denominator,
}

/// What is to become of a command's outcomes.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Output", about = None, long_about = None))]
#[non_exhaustive]
pub struct Output {
    /// The form of the results.
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub format: Format,
    /// Which part of a fraction goes in bfile, data and --expect.
    #[cfg_attr(feature = "cli", arg(long, value_enum))]
    pub part: Option<Part>,
    /// Compare the terms with a b-file or an OEIS entry, and exit 1 at the first difference.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub expect: Option<PathBuf>,
    /// Draw the boards, as .svg or .png.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub picture: Option<PathBuf>,
    /// After a sweep of one parameter, fit a linear recurrence and a generating function to the terms.
    #[cfg_attr(feature = "cli", arg(long))]
    pub recurrence: bool,
}
