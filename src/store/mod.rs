//! What is on disk. These types are the formats: they know nothing of the engines, and a released one never changes.
//!
//! A new field or variant needs a new version, with a conversion from the one before. Every release reads all
//! earlier versions, and writes the newest.

pub mod checkpoint;
pub mod layer;
pub mod sealed;
mod v1;
mod v2;

pub use v2::*;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The version that is written.
pub const VERSION: u64 = 2;

/// The newest version of one kind of file.
pub trait Format: Serialize + DeserializeOwned {
    const NAME: &str;
    /// The same file in version 1.
    type First: DeserializeOwned + Into<Self>;
}
