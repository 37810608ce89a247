//! The DIMACS format for graphs.

use quadrille_model::diagnostic::{Result, Source};

use super::lines::{Line, count, error, no_graph, numbered, vertex, whole_number};
use crate::model::named_graph::Named;

/// Whether it is a line that only this format has.
pub fn is_like(text: &str) -> bool {
    match Line::of_words(text).fields[..] {
        ["p", _, size, ..] => whole_number(size).is_some(),
        ["e", a, b] => whole_number(a).and(whole_number(b)).is_some(),
        _ => false,
    }
}

pub fn read(file: &Source, texts: &[&str]) -> Result<Named> {
    let mut lines = texts.iter().filter(|text| !text.starts_with('c')).map(|text| Line::of_words(text));
    let header = lines.next().ok_or_else(|| no_graph(file))?;
    let ["p", _, size, promised] = header.fields[..] else {
        return Err(error(file, header.text, "expected `p edge VERTICES EDGES`"));
    };
    let mut graph = numbered(file, size, 1)?;
    let mut listed = 0;
    for line in lines {
        let ["e", a, b] = line.fields[..] else {
            return Err(error(file, line.text, "expected an edge, as in `e 1 2`, or a comment after `c`"));
        };
        let ends = [vertex(&graph, file, a)?, vertex(&graph, file, b)?];
        line.join(&mut graph, file, ends)?;
        listed += 1;
    }
    // Some files count each edge in both directions.
    let edges = count(file, promised)?;
    if listed < edges && 2 * listed != edges {
        return Err(error(file, promised, format!("the file has only {listed} edges; it may have been cut short")));
    }
    Ok(graph)
}
