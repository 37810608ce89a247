//! What is on disk. These types are the formats: they know nothing of the engines, and a released one never changes.
//!
//! Each format has its own version. A new field or variant needs a new one, with a conversion from the one before.
//! Every release reads all earlier versions, and writes the newest. A type stands in the module of the version that
//! last changed it.

mod breaking;
mod convert;
pub mod layer;
pub mod plan;
mod plane;
pub mod sealed;
pub mod sweep;
mod v1;
mod v2;
mod v3;

pub use breaking::{Breaking, Symmetry};
pub use convert::{cube, parse_number, stored_cube};
pub use plane::{Fraction, PlaneProgress, Potential, Table, parse_fraction};
pub use v1::{Aim, Branch, Number, Position, Stone, Witness};
pub use v2::{Best, Dual, Found, Job, JobResult, Progress, Recipe, RecipeName, Shares, Split, Task, Unit};
pub use v3::{Assumption, Bound, Certificate, Checkpoint, Claim, Decided, Entry, FormulaName, Grounds, Proof};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::from_str;

/// The newest version of one kind of file.
pub trait Format: Serialize + Sized {
    const NAME: &str;
    /// The version that is written.
    const VERSION: u64;

    /// Reads text of any version from 1 to [`VERSION`](Self::VERSION).
    fn parse(version: u64, text: &str) -> serde_json::Result<Self>;
}

/// The `format` of a [`Certificate`] whose proofs were checked and then dropped. Nothing reads one.
pub const RECORD: &str = "quadrille record of checked proofs";

fn upgraded<Old: DeserializeOwned + Into<New>, New>(text: &str) -> serde_json::Result<New> {
    from_str::<Old>(text).map(Into::into)
}

impl Format for Checkpoint {
    const NAME: &str = "quadrille checkpoint";
    const VERSION: u64 = 3;

    fn parse(version: u64, text: &str) -> serde_json::Result<Checkpoint> {
        match version {
            1 => upgraded::<v1::Checkpoint, v2::Checkpoint>(text).map(Into::into),
            2 => upgraded::<v2::Checkpoint, _>(text),
            _ => from_str(text),
        }
    }
}

impl Format for Split {
    const NAME: &str = "quadrille split";
    const VERSION: u64 = 3;

    fn parse(version: u64, text: &str) -> serde_json::Result<Split> {
        match version {
            1 => upgraded::<v1::Split, _>(text),
            // Version 3 only has more recipes, and more tasks.
            _ => from_str(text),
        }
    }
}

impl Format for Job {
    const NAME: &str = "quadrille job";
    const VERSION: u64 = 2;

    fn parse(version: u64, text: &str) -> serde_json::Result<Job> {
        match version {
            1 => upgraded::<v1::Job, _>(text),
            _ => from_str(text),
        }
    }
}

impl Format for JobResult {
    const NAME: &str = "quadrille job result";
    const VERSION: u64 = 2;

    fn parse(version: u64, text: &str) -> serde_json::Result<JobResult> {
        match version {
            1 => upgraded::<v1::JobResult, _>(text),
            _ => from_str(text),
        }
    }
}

impl Format for Certificate {
    const NAME: &str = "quadrille certificate";
    const VERSION: u64 = 3;

    fn parse(version: u64, text: &str) -> serde_json::Result<Certificate> {
        match version {
            1 => upgraded::<v1::Certificate, v2::Certificate>(text).map(Into::into),
            2 => upgraded::<v2::Certificate, _>(text),
            _ => from_str(text),
        }
    }
}
