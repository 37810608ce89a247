//! The fields of a line, and what DIMACS and lists of edges both make of them.

use quadrille_model::diagnostic::{Error, Result, Source};
use quadrille_model::ir::{Key, check_graph_size};

use crate::model::named_graph::Named;

pub struct Line<'a> {
    pub text: &'a str,
    /// Without their quotes.
    pub fields: Vec<&'a str>,
}

/// The parts of `text` between the separators that are not in double quotes.
fn split(text: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |letter| {
        is_quoted ^= letter == '"';
        !is_quoted && is_separator(letter)
    })
}

/// The line up to a comment after white space, or up to the attributes that networkx writes in braces.
fn data_of(text: &str) -> &str {
    let mut words = split(text, char::is_whitespace);
    let end =
        words.find(|word| word.starts_with(['#', '%'])).map(|word| word.as_ptr() as usize - text.as_ptr() as usize);
    split(&text[..end.unwrap_or(text.len())], |letter| letter == '{').next().unwrap_or_default().trim()
}

fn unquoted(field: &str) -> &str {
    field.trim().trim_matches('"')
}

impl<'a> Line<'a> {
    /// Any run of white space, commas and semicolons parts two fields.
    pub fn of_words(text: &'a str) -> Line<'a> {
        let words = split(data_of(text), |letter| letter.is_whitespace() || letter == ',' || letter == ';');
        Line { text, fields: words.filter(|word| !word.is_empty()).map(unquoted).collect() }
    }

    /// A field between commas or semicolons may be empty, and a name between those or tabs may have spaces.
    /// `None` for a row that is blank.
    pub fn of_table(text: &'a str) -> Option<Line<'a>> {
        let data = data_of(text);
        let parted_by =
            |separators: &[char]| split(data, |letter| separators.contains(&letter)).map(unquoted).collect();
        let mut fields: Vec<&str> = parted_by(&[',', ';']);
        if fields.len() == 1 && data.contains('\t') && data.contains(char::is_alphabetic) {
            fields = parted_by(&['\t']);
            fields.retain(|field| !field.is_empty());
        }
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let line = if fields.len() == 1 { Line::of_words(text) } else { Line { text, fields } };
        Some(line).filter(|line| !line.fields.is_empty())
    }

    /// Adds the line's edge.
    pub fn join(&self, graph: &mut Named, file: &Source, [a, b]: [Key; 2]) -> Result<()> {
        if data_of(self.text).matches('"').count() % 2 == 1 {
            return Err(error(file, self.text, "a quote is not closed on this line"));
        }
        graph.join(a, b).map_err(|fault| located(file, self.text, fault))
    }
}

pub fn error(file: &Source, part: &str, message: impl Into<String>) -> Error {
    file.error(&file.span_of(part), message)
}

pub fn located(file: &Source, part: &str, fault: Error) -> Error {
    fault.at(&file.span_of(part)).within(file)
}

pub fn no_graph(file: &Source) -> Error {
    Error::input(format!("{} holds no graph", file.name()))
}

/// numpy writes 1 as 1.000e+00.
pub fn whole_number(field: &str) -> Option<i64> {
    let exact = |value: &f64| value.fract() == 0.0 && value.abs() < 1e15;
    field.parse().ok().or_else(|| field.parse().ok().filter(exact).map(|value| value as i64))
}

pub fn integer(file: &Source, field: &str) -> Result<i64> {
    whole_number(field).ok_or_else(|| error(file, field, format!("expected the number of a vertex, found `{field}`")))
}

pub fn count(file: &Source, field: &str) -> Result<usize> {
    let count = whole_number(field).and_then(|count| count.try_into().ok());
    count.ok_or_else(|| error(file, field, format!("expected a count, found `{field}`")))
}

/// The graph with no edges whose vertices are so many numbers from `first` on.
pub fn numbered(file: &Source, size: &str, first: i64) -> Result<Named> {
    let count = count(file, size)?;
    check_graph_size(count, 0).map_err(|large| located(file, size, large))?;
    Ok(Named::new((first..).take(count).map(Key::Int)))
}

/// One of the vertices that [`numbered`] has made.
pub fn vertex(graph: &Named, file: &Source, field: &str) -> Result<Key> {
    let name = Key::Int(integer(file, field)?);
    let range = match (graph.vertices.first(), graph.vertices.last()) {
        _ if graph.vertices.contains(&name) => return Ok(name),
        (Some(first), Some(last)) => format!("the range {first} to {last}"),
        _ => "range, since the graph has none".to_owned(),
    };
    Err(error(file, field, format!("the vertex {name} is out of {range}")))
}
