//! Lists of edges. They have no standard, so a first line that may or may not be a header is refused, and not guessed at.

use itertools::Itertools;

use quadrille_model::diagnostic::{Result, Source};
use quadrille_model::ir::Key;

use super::lines::{Line, error, integer, no_graph, numbered, vertex, whole_number};
use crate::model::named_graph::Named;

/// The usual names of the two columns.
const ENDS: [[&str; 2]; 9] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["origin", "destination"],
    ["node1", "node2"],
    ["vertex1", "vertex2"],
    ["fromnodeid", "tonodeid"],
    ["tail", "head"],
    ["start", "end"],
];
/// The usual names of other columns.
const EXTRAS: [&str; 6] = ["", "weight", "id", "label", "type", "length"];
/// The lines of words that may stand above a list of numbers: a title, the names of the columns, and their units.
const MOST_HEADINGS: usize = 3;

fn is_numeric(field: &str) -> bool {
    field.contains(|letter: char| letter.is_ascii_digit()) && field.parse::<f64>().is_ok()
}

fn has_numbers(line: &Line) -> bool {
    line.fields.iter().any(|field| is_numeric(field))
}

/// The places of two columns that have usual names.
fn named_ends(header: &Line) -> Option<[usize; 2]> {
    let names = header.fields.iter().map(|field| field.replace([' ', '_'], "").to_lowercase()).collect_vec();
    let place = |name: &str| names.iter().position(|own| own == name);
    ENDS.iter().find_map(|[a, b]| Some([place(a)?, place(b)?]))
}

/// How many lines at the top are titles, or the names of the columns.
fn headings(file: &Source, lines: &[Line]) -> Result<usize> {
    let words = lines.iter().take_while(|line| !has_numbers(line)).count();
    if let Some(header) = lines[..words].iter().take(MOST_HEADINGS).position(|line| named_ends(line).is_some()) {
        return Ok(header + 1);
    }
    // A word that comes again further down is a vertex.
    let comes_again = |above: usize| {
        let fields = lines[..above].iter().flat_map(|line| &line.fields).collect_vec();
        lines[above..].iter().flat_map(|line| &line.fields).any(|field| !field.is_empty() && fields.contains(&field))
    };
    let is_above_numbers = lines.get(words).is_some_and(|line| line.fields.iter().take(2).all(|own| is_numeric(own)));
    if words <= MOST_HEADINGS && is_above_numbers && !comes_again(words) {
        return Ok(words);
    }
    if words > 0 && lines.len() > 1 && !comes_again(1) {
        let advice = "if it is an edge, put `source,target` above it, and if not, write that in its place";
        return Err(error(file, lines[0].text, format!("this may be an edge or a header; {advice}")));
    }
    Ok(0)
}

/// The places of the ends in a line, and the most fields that it may have.
fn columns(file: &Source, header: Option<&Line>) -> Result<([usize; 2], usize)> {
    let Some(header) = header.filter(|header| header.fields.len() > 2) else { return Ok(([0, 1], 2)) };
    let is_end = |field: &&str| !EXTRAS.iter().any(|extra| field.eq_ignore_ascii_case(extra));
    let ends = named_ends(header).or_else(|| header.fields.iter().positions(is_end).collect_array());
    // Several words with no separator are a title.
    if ends.is_none() && !header.text.contains([',', ';', '\t']) {
        return Ok(([0, 1], 2));
    }
    let unclear = || error(file, header.text, "name the columns of the two ends `source` and `target`");
    Ok((ends.ok_or_else(unclear)?, header.fields.len()))
}

/// The vertices, if the first line gives their number, and perhaps that of the edges.
fn counted(file: &Source, first: &Line, rest: &[Line]) -> Result<Option<Named>> {
    let numbers = |line: &Line| line.fields.iter().map(|field| whole_number(field)).collect::<Option<Vec<i64>>>();
    let edges: Vec<[i64; 2]> = rest.iter().filter_map(|line| numbers(line)?.try_into().ok()).collect();
    let least = i64::from(!edges.as_flattened().contains(&0));
    let is_header = match numbers(first).as_deref() {
        Some([_]) => !edges.is_empty(),
        Some(&[size, promised]) => are_counts(size, promised, least, &edges, rest.len()).ok_or_else(|| {
            let advice = "if it is an edge, put it further down, and if not, keep only the number of vertices";
            error(file, first.text, format!("this may be an edge, or the numbers of vertices and edges; {advice}"))
        })?,
        _ => false,
    };
    is_header.then(|| numbered(file, first.fields[0], least)).transpose()
}

/// Whether two numbers count the vertices and the edges of the lines below them. `None` if that is unclear.
fn are_counts(size: i64, promised: i64, least: i64, edges: &[[i64; 2]], lines: usize) -> Option<bool> {
    let ends = edges.as_flattened();
    let distinct = edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]).unique().count() as i64;
    let strays = ends.iter().filter(|&&end| end >= least.saturating_add(size)).count();
    let has_room = size > 0 && 2 * distinct <= size.saturating_mul(size - 1);
    if edges.is_empty() || !has_room || 4 * strays > ends.len() {
        return Some(false);
    }
    let is_met = [lines as i64, distinct, 2 * distinct].contains(&promised);
    // As an edge, it would be a loop, or would lead to a vertex past all the others.
    let is_odd_edge = promised == size || (promised > size && !ends.contains(&promised));
    match (is_met, is_odd_edge) {
        (true, true) => Some(true),
        (true, false) if strays == 0 => None,
        (false, true) if promised > size + 1 => None,
        _ => Some(false),
    }
}

pub fn read(file: &Source, lines: &[Line]) -> Result<Named> {
    let (headings, lines) = lines.split_at(headings(file, lines)?);
    let (places, most) = columns(file, headings.last())?;
    let (first, rest) = lines.split_first().ok_or_else(|| no_graph(file))?;
    // Only an edge has attributes.
    let counted = if headings.is_empty() && !first.text.contains('{') { counted(file, first, rest)? } else { None };
    let is_counted = counted.is_some();
    let mut graph = counted.unwrap_or_default();
    let mut are_numbers = None;
    for line in if is_counted { rest } else { lines } {
        let [a, b] = match places.map(|place| line.fields.get(place).copied().unwrap_or_default()) {
            ends if line.fields.len() <= most && !ends.contains(&"") => ends,
            _ if line.fields.len() > most => {
                let advice =
                    "other columns need a header such as `source,target,weight`, and a name with spaces quotes";
                return Err(error(file, line.text, format!("expected only the two ends of an edge; {advice}")));
            }
            _ => return Err(error(file, line.text, "expected the two ends of an edge")),
        };
        // A stray word among numbers is more likely a slip than a name.
        let are_numbers = *are_numbers.get_or_insert(is_numeric(a) || is_numeric(b));
        let name = |field: &str| match field.parse::<i64>() {
            _ if is_counted => vertex(&graph, file, field),
            Err(_) if !are_numbers => Ok(Key::from(field)),
            _ => integer(file, field).map(Key::Int),
        };
        let ends = [name(a)?, name(b)?];
        line.join(&mut graph, file, ends)?;
    }
    Ok(graph)
}
