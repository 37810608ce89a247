//! Files of graphs: DIMACS, graph6, and lists of edges. Each becomes an expression, which the model then holds.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::ir::{Key, Keys, check_graph_size};
use quadrille_model::lang::Model;
use quadrille_model::limits;

const GRAPH6: &str = ">>graph6<<";
/// The names of the columns in a list whose vertices are words too.
const HEADERS: [[&str; 2]; 7] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["node1", "node2"],
    ["vertex1", "vertex2"],
    ["tail", "head"],
    ["start", "end"],
];

/// The model with its graph in the place of `graph_file`, if it has that key.
pub fn load(model: Model, folders: &[&Path]) -> Result<Model> {
    let Some(board) = model.document.get("board") else { return Ok(model) };
    let Some(item) = board.get("graph_file") else { return Ok(model) };
    if let Some(other) = board.entries()?.iter().find(|other| other.name != item.name) {
        return Err(other.error("a board that is given by `graph_file` has no other keys"));
    }
    let name = item.text()?;
    let paths = folders.iter().map(|folder| folder.join(name)).collect_vec();
    let path = paths.iter().find(|path| path.exists()).unwrap_or(&paths[0]);
    let file = Source::read(path).map_err(|error| item.blame(error))?;
    let expression = read(&file)?.expression().map_err(|error| error.context(file.name()))?;
    model.holding_graph(&expression)
}

/// A graph by the names of its vertices.
#[derive(Default)]
pub struct Named {
    vertices: Keys,
    /// The places of each edge's ends, the lesser first.
    edges: BTreeSet<[usize; 2]>,
}

impl Named {
    pub fn new(vertices: impl IntoIterator<Item = Key>) -> Named {
        Named { vertices: vertices.into_iter().collect(), edges: BTreeSet::new() }
    }

    /// Adds an edge, and those of its ends that are new.
    pub fn join(&mut self, a: Key, b: Key) -> Result<()> {
        if a == b {
            return Err(Error::input(format!("the edge from {a} to itself is a loop")));
        }
        let [a, b] = [a, b].map(|end| self.vertices.insert_full(end).0);
        self.edges.insert([a.min(b), a.max(b)]);
        check_graph_size(self.vertices.len(), self.edges.len())
    }

    /// It does not depend on the order of the edges, nor on that of vertices which are all integers.
    pub fn expression(&self) -> Result<String> {
        if let Some(name) = self.vertices.iter().find(|name| !can_be_written(name)) {
            return Err(Error::input(format!("the name {name} has a control character, or both kinds of quote")));
        }
        let mut order = (0..self.vertices.len()).collect_vec();
        if self.vertices.iter().all(|name| name.int().is_some()) {
            order.sort_by_key(|&place| self.vertices[place].int());
        }
        let turns = (0..order.len()).sorted_by_key(|&turn| order[turn]).collect_vec();
        let edges = self.edges.iter().map(|&[a, b]| [turns[a].min(turns[b]), turns[a].max(turns[b])]).sorted();
        let name = |turn: usize| &self.vertices[order[turn]];
        let pairs = edges.map(|[a, b]| format!("({},{})", name(a), name(b))).join(",");
        let expression = format!("graph([{}], [{pairs}])", (0..order.len()).map(name).join(","));
        if expression.len() > limits::MODEL_BYTES {
            return Err(Error::too_large("the graph", limits::MODEL_BYTES, "bytes, as the model holds it"));
        }
        Ok(expression)
    }
}

/// The language has no escapes in its strings.
fn can_be_written(name: &Key) -> bool {
    match name {
        Key::Text(text) if text.contains(char::is_control) => false,
        Key::Text(text) => !text.contains('\'') || !text.contains('"'),
        other => other.parts().iter().all(can_be_written),
    }
}

/// A line that is not blank or a comment.
struct Line<'a> {
    text: &'a str,
    fields: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str) -> Line<'a> {
        // networkx writes each edge's attributes in braces.
        let data = text.split(['#', '{']).next().unwrap_or_default();
        let fields = match data.contains([',', ';', '\t']) && data.contains(char::is_alphabetic) && !is_dimacs(data) {
            true => data.split([',', ';', '\t']).collect_vec(),
            false => data.split(|c: char| c.is_whitespace() || c == ',' || c == ';').collect(),
        };
        let fields = fields.into_iter().map(|field| field.trim().trim_matches('"')).filter(|field| !field.is_empty());
        Line { text, fields: fields.collect() }
    }

    fn numbers(&self) -> Option<Vec<i64>> {
        self.fields.iter().take(2).map(|field| field.parse().ok()).collect()
    }
}

fn is_numeric(field: &str) -> bool {
    field.contains(|c: char| c.is_ascii_digit()) && field.parse::<f64>().is_ok()
}

fn is_dimacs(line: &str) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty());
    let (first, second, third) = (words.next(), words.next(), words.next());
    let is_number = |word: Option<&str>| word.is_some_and(|word| word.parse::<i64>().is_ok());
    is_number(third) && (first == Some("p") || (first == Some("e") && is_number(second)))
}

fn error(file: &Source, part: &str, message: impl Into<String>) -> Error {
    file.error(&file.span_of(part), message)
}

fn located(file: &Source, part: &str, fault: Error) -> Error {
    fault.at(&file.span_of(part)).within(file)
}

fn read(file: &Source) -> Result<Named> {
    let texts = file.text().lines().map(str::trim).filter(|text| !text.is_empty() && !text.starts_with(['#', '%']));
    let texts = texts.filter(|&text| text != GRAPH6).collect_vec();
    let lines = texts.iter().map(|text| Line::new(text)).filter(|line| !line.fields.is_empty()).collect_vec();
    let is_graph6 = |text: &&str| text.bytes().all(|byte| (63..=126).contains(&byte));
    match texts.first() {
        None => Err(Error::input(format!("{} holds no graph", file.name()))),
        Some(text) if text.starts_with([':', '&']) || text.starts_with(">>sparse6") => {
            Err(error(file, text, "this is sparse6 or digraph6; save the graph as graph6, or as a list of edges"))
        }
        Some(text) if text.starts_with(GRAPH6) || file.name().ends_with(".g6") || texts.iter().all(is_graph6) => {
            match texts.get(1) {
                Some(second) => Err(error(file, second, "this is a second graph, and a model takes one")),
                None => read_graph6(file, text.trim_start_matches(GRAPH6)),
            }
        }
        _ if texts.iter().any(|text| is_dimacs(text)) => read_dimacs(file, &lines),
        _ => read_list(file, &lines),
    }
}

fn read_graph6(file: &Source, text: &str) -> Result<Named> {
    if let Some(stray) = text.matches(|c| !('?'..='~').contains(&c)).next() {
        return Err(error(file, stray, "graph6 has only the characters from `?` to `~`"));
    }
    let digits = text.bytes().map(|byte| usize::from(byte - b'?')).collect_vec();
    let (size, bits) = match digits[..] {
        [63, 63, a, b, c, d, e, f, ref bits @ ..] => {
            ([a, b, c, d, e, f].iter().fold(0, |size, own| size << 6 | own), bits)
        }
        [63, a, b, c, ref bits @ ..] => (a << 12 | b << 6 | c, bits),
        [size, ref bits @ ..] => (size, bits),
        [] => return Err(error(file, text, "the graph is missing")),
    };
    check_graph_size(size, 0).map_err(|large| located(file, text, large))?;
    let wanted = (size * size.saturating_sub(1) / 2).div_ceil(6);
    if bits.len() != wanted {
        let message =
            format!("graph6 needs {wanted} characters for the edges of {size} vertices, and this has {}", bits.len());
        return Err(error(file, text, message));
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

fn integer(file: &Source, field: &str) -> Result<i64> {
    field.parse().map_err(|_| error(file, field, format!("expected the number of a vertex, found `{field}`")))
}

fn join(graph: &mut Named, file: &Source, line: &Line, [a, b]: [Key; 2]) -> Result<()> {
    graph.join(a, b).map_err(|fault| located(file, line.text, fault))
}

/// The graph with no edges whose vertices are so many numbers from `first` on.
fn numbered(file: &Source, size: &str, first: i64) -> Result<Named> {
    let count: usize = size.parse().map_err(|_| error(file, size, format!("expected a count, found `{size}`")))?;
    check_graph_size(count, 0).map_err(|large| located(file, size, large))?;
    Ok(Named::new((first..).take(count).map(Key::Int)))
}

/// One of the vertices that [`numbered`] has made.
fn vertex(graph: &Named, file: &Source, field: &str) -> Result<Key> {
    let name = Key::Int(integer(file, field)?);
    match (graph.vertices.first(), graph.vertices.last()) {
        _ if graph.vertices.contains(&name) => Ok(name),
        (Some(first), Some(last)) => {
            Err(error(file, field, format!("the vertex {name} is out of the range {first} to {last}")))
        }
        _ => Err(error(file, field, format!("the vertex {name} is out of range, since the graph has none"))),
    }
}

fn read_dimacs(file: &Source, lines: &[Line]) -> Result<Named> {
    let mut lines = lines.iter().filter(|line| !line.text.starts_with('c'));
    let header = lines.next().ok_or_else(|| Error::input(format!("{} holds no graph", file.name())))?;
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
        join(&mut graph, file, line, ends)?;
        listed += 1;
    }
    // Some files count each edge in both directions.
    let count: usize =
        promised.parse().map_err(|_| error(file, promised, format!("expected a count, found `{promised}`")))?;
    if listed < count && 2 * listed != count {
        return Err(error(file, promised, format!("the file has only {listed} edges; it may have been cut short")));
    }
    Ok(graph)
}

fn read_list(file: &Source, lines: &[Line]) -> Result<Named> {
    let Some((first, rest)) = lines.split_first() else { return Ok(Named::default()) };
    let is_words = |line: &Line| line.fields.iter().all(|field| !is_numeric(field));
    let is_known = |names: &[&str; 2]| names.iter().zip(&first.fields).all(|(a, b)| a.eq_ignore_ascii_case(b));
    let has_header =
        is_words(first) && (HEADERS.iter().any(is_known) || rest.first().is_some_and(|line| line.numbers().is_some()));
    let counted = counted_graph(file, first, rest)?;
    let is_counted = counted.is_some();
    let edges = if has_header || is_counted { rest } else { lines };
    // A header may name further columns, such as a weight.
    let columns = if has_header { first.fields.len().max(2) } else { 2 };
    // A stray word among numbers is more likely a slip than a name.
    let are_numbers = edges.first().is_some_and(|line| line.fields.iter().take(2).any(|field| is_numeric(field)));
    let mut graph = counted.unwrap_or_default();
    for line in edges {
        if !(2..=columns).contains(&line.fields.len()) {
            let message = format!("expected the two ends of an edge, found {} field(s)", line.fields.len());
            return Err(error(file, line.text, message));
        }
        let name = |field: &str| match field.parse::<i64>() {
            _ if is_counted => vertex(&graph, file, field),
            Err(_) if !are_numbers => Ok(Key::from(field)),
            _ => integer(file, field).map(Key::Int),
        };
        let ends = [name(line.fields[0])?, name(line.fields[1])?];
        join(&mut graph, file, line, ends)?;
    }
    Ok(graph)
}

/// The vertices, if the first line gives their number, and perhaps that of the edges.
fn counted_graph(file: &Source, first: &Line, rest: &[Line]) -> Result<Option<Named>> {
    let ends = rest.iter().filter_map(Line::numbers).flatten().collect_vec();
    let least = i64::from(!ends.contains(&0));
    match first.numbers().as_deref() {
        Some([_]) if rest.first().is_some_and(|line| line.fields.len() == 2) => {}
        Some(&[size, edges])
            if edges > 0 && edges == rest.len() as i64 && ends.iter().all(|&end| end < least + size) =>
        {
            // As an edge, the line would then be a loop, or end at a vertex that no other line has.
            if edges < least + size && edges != size {
                let message = "this may be an edge, or the numbers of vertices and edges; \
                    if it is an edge, put it further down, and if not, put `#` before it";
                return Err(error(file, first.text, message));
            }
        }
        _ => return Ok(None),
    }
    numbered(file, first.fields[0], least).map(Some)
}
