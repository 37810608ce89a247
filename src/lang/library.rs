//! The models built into the binary.

use include_dir::{Dir, include_dir};

use crate::diagnostic::{Error, Result, likely_meant};

static MODELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/models");

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    MODELS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".toml"))
}

pub fn built_in(name: &str) -> Result<&'static str> {
    let known = built_in_names().find(|known| known.eq_ignore_ascii_case(name));
    let text = known.and_then(|known| MODELS.get_file(format!("{known}.toml"))?.contents_utf8());
    text.ok_or_else(|| {
        // A-numbers that look alike have nothing to do with each other.
        let words = built_in_names().filter(|known| !known.ends_with(|c: char| c.is_ascii_digit()));
        Error::input(match likely_meant(name, words) {
            Some(known) => format!("unknown built-in model `{name}`; did you mean `{known}`?"),
            None => format!("unknown built-in model `{name}`; `quadrille models` lists them"),
        })
    })
}
