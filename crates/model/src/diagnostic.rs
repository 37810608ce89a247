//! Errors that say where they arose and why.

use std::fmt::{self, Display};
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::limits;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A range of bytes in a [`Source`].
pub type Span = Range<usize>;

/// A user's text, with the name to call it by in messages.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
}

impl Source {
    /// Drops a byte-order mark and carriage returns, so that no parser meets them.
    pub fn new(name: &str, text: &str) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Source { name: name.into(), text: text.into() }
    }

    /// Reads a file.
    pub fn read(path: &Path) -> Result<Source> {
        let file = std::fs::File::open(path).map_err(Error::io("read", path))?;
        Source::from_reader(&path.display().to_string(), file)
    }

    /// A byte that is not UTF-8 does no harm in a comment, and anywhere else it is refused in its place.
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Source> {
        let mut bytes = Vec::new();
        reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io("read", name.as_ref()))?;
        if bytes.len() > limits::FILE_BYTES {
            return Err(Error::too_large(format!("{name}: the file"), limits::FILE_BYTES, "bytes"));
        }
        Ok(Source::new(name, &String::from_utf8_lossy(&bytes)))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with every line ending in LF.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The span of `part`, which must be a slice of this text.
    #[doc(hidden)]
    pub fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr() as usize - self.text.as_ptr() as usize;
        start..start + part.len()
    }

    #[doc(hidden)]
    pub fn error(&self, span: &Span, message: impl Into<String>) -> Error {
        Error::input(message).at(span).within(self)
    }
}

/// An expression of a model, to blame for what goes wrong long after it was read.
#[derive(Clone, Debug)]
pub struct Origin {
    pub label: String,
    pub span: Span,
    pub source: Source,
}

impl Origin {
    pub fn blame(&self, error: Error) -> Error {
        error.context(&self.label).at(&self.span).within(&self.source)
    }
}

/// What went wrong, broadly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A model, option or file cannot be used.
    Input,
    /// A board, certificate or claim is wrong.
    Wrong,
    /// A limit, a signal or a failed solver ended the work.
    Stopped,
}

/// Why some work ended before its question was settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// A signal came, or an `Interrupt` was raised.
    Interrupted,
    /// The time limit was reached.
    TimeLimit,
    /// The states outgrew the cap on memory.
    Memory,
    /// A count reached its limit on solutions.
    SolutionLimit,
    /// The work outgrew one of the fixed limits on size.
    SizeLimit,
    /// A trial spent the effort that it was allowed.
    Effort,
    /// Nothing is waiting for the rest of the work.
    Needless,
    /// The engine has done what it can, and that does not settle the question.
    Inconclusive,
    /// A solver crashed, or its answer cannot be used.
    SolverFailed,
    /// Some jobs of a split have not finished.
    JobsMissing,
}

/// Finer than [`ErrorKind`], for the callers that recover from some causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Input,
    TooLarge,
    /// `min` or `max` of nothing, or a subscript out of range.
    Valueless,
    /// The cells of an infinite board were to be listed.
    Endless,
    /// A stored file is of a version that only a later release can read.
    NewerFormat,
    Wrong,
    Stopped(Stop),
}

/// A failure, with the place in the user's text where there is one.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    cause: Cause,
    message: String,
    span: Option<Span>,
    source: Option<Source>,
}

impl Error {
    #[doc(hidden)]
    pub fn new(cause: Cause, message: impl Into<String>) -> Error {
        Error(Box::new(Details { cause, message: message.into(), span: None, source: None }))
    }

    /// An error of kind [`ErrorKind::Input`], for a `Console` that cannot write, say.
    pub fn input(message: impl Into<String>) -> Error {
        Error::new(Cause::Input, message)
    }

    #[doc(hidden)]
    pub fn wrong(message: impl Into<String>) -> Error {
        Error::new(Cause::Wrong, message)
    }

    #[doc(hidden)]
    pub fn stopped(stop: Stop, message: impl Into<String>) -> Error {
        Error::new(Cause::Stopped(stop), message)
    }

    #[doc(hidden)]
    pub fn too_large(what: impl Display, limit: impl Display, unit: &str) -> Error {
        Error::new(Cause::TooLarge, format!("{what} is too large: the limit is {limit} {unit}"))
    }

    #[doc(hidden)]
    pub fn overflow() -> Error {
        Error::input("overflow: the value may not fit in a signed 64-bit integer")
    }

    #[doc(hidden)]
    pub fn io(action: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
        move |error| Error::input(format!("cannot {action} {}: {error}", path.display()))
    }

    /// Gives the error a span, unless an inner step has given it a closer one.
    #[doc(hidden)]
    pub fn at(mut self, span: &Span) -> Error {
        self.0.span.get_or_insert_with(|| span.clone());
        self
    }

    /// Forgets a span that refers to some other text.
    #[doc(hidden)]
    pub fn unplaced(self) -> Error {
        Error::new(self.0.cause, self.0.message)
    }

    #[doc(hidden)]
    pub fn within(mut self, source: &Source) -> Error {
        self.0.source.get_or_insert_with(|| source.clone());
        self
    }

    /// Names what was being worked on. A stop is not its fault, and stays as it is.
    #[doc(hidden)]
    pub fn context(mut self, what: impl Display) -> Error {
        if !self.is_stop() {
            self.0.message = format!("{what}: {}", self.0.message);
        }
        self
    }

    /// Adds what follows from the error. A stop stays as it is.
    #[doc(hidden)]
    pub fn advising(mut self, advice: impl Display) -> Error {
        if !self.is_stop() {
            self.0.message = format!("{}; {advice}", self.0.message);
        }
        self
    }

    #[doc(hidden)]
    pub fn because(mut self, cause: Cause) -> Error {
        self.0.cause = cause;
        self
    }

    #[doc(hidden)]
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_stop(&self) -> bool {
        self.stop().is_some()
    }

    /// Why the work stopped, if the kind is [`ErrorKind::Stopped`].
    pub fn stop(&self) -> Option<Stop> {
        match self.0.cause {
            Cause::Stopped(stop) => Some(stop),
            _ => None,
        }
    }

    /// Adds to a stop's message how far the work had got. Any other error stays as it is.
    #[doc(hidden)]
    pub fn with_progress(mut self, progress: impl Display) -> Error {
        if self.is_stop() {
            self.0.message = format!("{}, {progress}", self.0.message);
        }
        self
    }

    /// For an engine: a model is not at fault for being too large for one engine, so that is a stop.
    #[doc(hidden)]
    pub fn size_as_stop(self) -> Error {
        if self.cause() == Cause::TooLarge { self.because(Cause::Stopped(Stop::SizeLimit)) } else { self }
    }

    /// For a referee of a model that is known to be sound: if something has no value, the witness is wrong.
    pub(crate) fn valueless_as_wrong(self) -> Error {
        if self.cause() == Cause::Valueless { self.because(Cause::Wrong) } else { self }
    }

    /// For a file that is being checked: a fault in it makes it wrong. A limit of this release or run says nothing of it.
    #[doc(hidden)]
    pub fn rejecting(self) -> Error {
        match self.cause() {
            Cause::TooLarge | Cause::NewerFormat | Cause::Stopped(_) => self,
            Cause::Input | Cause::Valueless | Cause::Endless | Cause::Wrong => self.because(Cause::Wrong),
        }
    }

    /// What went wrong, broadly.
    pub fn kind(&self) -> ErrorKind {
        match self.0.cause {
            Cause::Input | Cause::TooLarge | Cause::Valueless | Cause::Endless | Cause::NewerFormat => ErrorKind::Input,
            Cause::Wrong => ErrorKind::Wrong,
            Cause::Stopped(_) => ErrorKind::Stopped,
        }
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line of the file at fault, from 1.
    pub fn line(&self) -> Option<usize> {
        let (source, span) = self.place()?;
        Some(source.text[..span.start].matches('\n').count() + 1)
    }

    fn place(&self) -> Option<(&Source, Span)> {
        let source = self.0.source.as_ref()?;
        let span = self.0.span.as_ref()?;
        let boundary = |at: usize| (0..=at.min(source.text.len())).rfind(|&i| source.text.is_char_boundary(i));
        Some((source, boundary(span.start)?..boundary(span.end)?))
    }

    /// The message over the offending line, with colour codes.
    pub fn render(&self) -> String {
        let title = Level::ERROR.primary_title(self.message());
        let group = match self.place() {
            Some((source, span)) if !self.is_stop() => title.element(
                Snippet::source(source.text()).path(source.name()).annotation(AnnotationKind::Primary.span(span)),
            ),
            _ => annotate_snippets::Group::with_title(title),
        };
        Renderer::styled().render(&[group])
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(source), Some(line)) = (&self.0.source, self.line()) {
            write!(f, "{}:{line}: ", source.name)?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// `None` for work that can be done without, if it fails. A stop still ends everything.
#[doc(hidden)]
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.is_stop() { Err(error) } else { Ok(None) })
}

/// `None` for an expression that has no value, such as the `max` of nothing.
#[doc(hidden)]
pub fn unless_valueless<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.cause() == Cause::Valueless => Ok(None),
        other => other.map(Some),
    }
}

/// The name that `word` is a slip for, if one is close enough.
#[doc(hidden)]
pub fn likely_meant<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |name: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase());
    known.min_by_key(distance).filter(|name| distance(name) <= word.len().div_ceil(3).min(word.len().saturating_sub(1)))
}

/// "unknown piece `knigth`; did you mean `knight`?", or a list of the choices if none is close.
#[doc(hidden)]
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match likely_meant(word, known.iter().copied()) {
        Some(name) => format!("unknown {what} `{word}`; did you mean `{name}`?"),
        None if (1..=16).contains(&known.len()) => {
            format!("unknown {what} `{word}`; expected one of: {}", known.join(", "))
        }
        _ => format!("unknown {what} `{word}`"),
    }
}

/// What to do about a character that a web page, a word processor or an old encoding has brought in.
#[doc(hidden)]
pub fn stray_character(text: &str) -> Option<String> {
    text.chars().find_map(|c| {
        let code = u32::from(c);
        Some(match c {
            '“' | '”' | '‘' | '’' => "write straight quotes (\"), not curly ones".to_owned(),
            '\u{a0}' | '\u{2007}' | '\u{202f}' => format!("replace the no-break space (U+{code:04X}) by a plain one"),
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
                format!("delete the invisible character U+{code:04X}")
            }
            char::REPLACEMENT_CHARACTER | '\0' => "save the file as UTF-8".to_owned(),
            _ if c.is_whitespace() && !c.is_ascii() => format!("replace the space U+{code:04X} by a plain one"),
            _ => return None,
        })
    })
}
