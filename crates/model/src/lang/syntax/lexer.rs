//! Text to tokens, with advice for habits from other languages.

use crate::diagnostic::{Error, Result, Span, stray_character};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Int(i64),
    Text(&'a str),
    Name(&'a str),
    /// An operator, a bracket or a keyword.
    Symbol(&'static str),
    End,
}

const KEYWORDS: [&str; 7] = ["and", "or", "not", "if", "else", "for", "in"];
const SYMBOLS: [&str; 24] = [
    "**", "//", "==", "!=", "<=", ">=", "<<", ">>", "<", ">", "+", "-", "*", "%", "&", "|", "^", "~", "(", ")", "[",
    "]", ",", ":",
];
/// The one argument that goes by its name.
pub const REPEAT: &str = "repeat=";
const ADVICE: [(&[&str], &str); 13] = [
    (&["="], "write `==` to compare; arguments go by position, and a move's `set` is a list of (variable, value)"),
    (&["&&"], "write `and`"),
    (&["||"], "write `or`"),
    (&["!"], "write `not`"),
    (&["/", "÷"], "write `//`, which divides and rounds down; there are no fractions"),
    (&["‘", "’", "“", "”"], "write a straight quote (') in place of the curly quote"),
    (&["−", "–", "—"], "write a plain `-`"),
    (&["×", "·"], "write `*`"),
    (&["≤"], "write `<=`"),
    (&["≥"], "write `>=`"),
    (&["≠"], "write `!=`"),
    (&["."], "there are no methods or decimals, and `range(a, b)` counts from a to b - 1"),
    (&["{", "}"], "write a list in square brackets"),
];

/// The tokens of `text`, ending with [`Token::End`]. `locate` turns spans of `text` into spans of its file.
pub fn tokens<'a>(text: &'a str, locate: &dyn Fn(Span) -> Span) -> Result<Vec<(Token<'a>, Span)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        if first == '#' {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
            continue;
        }
        let (length, token) = next_token(rest, first);
        let span = locate(start..start + length);
        tokens.push((token.map_err(|error| error.at(&span))?, span));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, locate(text.trim_end().len()..text.trim_end().len())));
    Ok(tokens)
}

/// The length of the first token of `rest`, and the token.
fn next_token(rest: &str, first: char) -> (usize, Result<Token<'_>>) {
    let word = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
    if first.is_ascii_digit() {
        return (word.len(), number(word));
    }
    if word == "repeat"
        && let Some(after) = rest[word.len()..].trim_start().strip_prefix('=')
        && !after.starts_with('=')
    {
        return (rest.len() - after.len(), Ok(Token::Symbol(REPEAT)));
    }
    if !word.is_empty() {
        let token = match (word, KEYWORDS.iter().find(|&&keyword| keyword == word)) {
            ("True", _) => Token::Int(1),
            ("False", _) => Token::Int(0),
            (_, Some(keyword)) => Token::Symbol(keyword),
            _ => Token::Name(word),
        };
        return (word.len(), Ok(token));
    }
    if first == '\'' || first == '"' {
        return match rest[1..].find(first) {
            Some(end) => (end + 2, Ok(Token::Text(&rest[1..=end]))),
            None => (1, Err(Error::input("this string has no closing quote"))),
        };
    }
    let is_doubled = rest.starts_with("&&") || rest.starts_with("||");
    if let Some(symbol) = SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol) && !is_doubled) {
        return (symbol.len(), Ok(Token::Symbol(symbol)));
    }
    for (habits, advice) in ADVICE {
        if let Some(habit) = habits.iter().find(|&habit| rest.starts_with(habit)) {
            return (habit.len(), Err(Error::input(format!("unexpected `{habit}`: {advice}"))));
        }
    }
    let advice = stray_character(&first.to_string()).map_or(String::new(), |advice| format!(": {advice}"));
    (first.len_utf8(), Err(Error::input(format!("unexpected character `{}`{advice}", first.escape_debug()))))
}

fn number(word: &str) -> Result<Token<'_>> {
    let digits = word.replace('_', "");
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Error::input(format!("`{word}` is not a number; write `*` between factors")));
    }
    digits.parse().map(Token::Int).map_err(|_| Error::overflow())
}
