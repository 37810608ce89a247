//! McKay's format graph6: the number of vertices, and then a bit for each pair, at six bits to a character.

use itertools::Itertools;

use quadrille_model::diagnostic::{Result, Source};
use quadrille_model::ir::{Key, check_graph_size};

use super::lines::{error, located};
use crate::model::named_graph::Named;

pub const HEADER: &str = ">>graph6<<";

fn is_digit(letter: char) -> bool {
    ('?'..='~').contains(&letter)
}

pub fn is_like(text: &str) -> bool {
    text.starts_with(HEADER) || text.chars().all(is_digit)
}

pub fn read(file: &Source, texts: &[&str]) -> Result<Named> {
    if let Some(second) = texts.get(1) {
        return Err(error(file, second, "this is a second graph, and a model takes one"));
    }
    let text = texts[0].trim_start_matches(HEADER);
    if let Some(stray) = text.matches(|letter| !is_digit(letter)).next() {
        return Err(error(file, stray, "graph6 has only the characters from `?` to `~`"));
    }
    let digits = text.bytes().map(|byte| usize::from(byte - b'?')).collect_vec();
    let (size, bits) = match &digits[..] {
        [63, 63, rest @ ..] if rest.len() >= 6 => rest.split_at(6),
        [63, rest @ ..] if rest.len() >= 3 => rest.split_at(3),
        all => all.split_at(all.len().min(1)),
    };
    let size = size.iter().fold(0, |size, digit| size << 6 | digit);
    check_graph_size(size, 0).map_err(|large| located(file, text, large))?;
    let wanted = (size * size.saturating_sub(1) / 2).div_ceil(6);
    if bits.len() != wanted {
        let found = bits.len();
        return Err(error(
            file,
            text,
            format!("graph6 needs {wanted} characters for the edges of {size} vertices, and this has {found}"),
        ));
    }
    let mut graph = Named::new((0..size as i64).map(Key::Int));
    let pairs = (0..size as i64).flat_map(|b| (0..b).map(move |a| (a, b)));
    for (place, (a, b)) in pairs.enumerate() {
        if bits[place / 6] >> (5 - place % 6) & 1 == 1 {
            graph.join(a.into(), b.into())?;
        }
    }
    Ok(graph)
}
