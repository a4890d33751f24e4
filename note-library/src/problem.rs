use std::{
    fmt::{self, Write},
    path::PathBuf,
};

/// A location in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The file.
    pub file: PathBuf,
    /// The line and the column, from 1, if the file is text.
    pub position: Option<(usize, usize)>,
}

/// Something wrong with a file: its place and its cause.
///
/// It displays as one line, with control characters escaped.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The location of the problem.
    pub place: Place,
    /// A description of what is wrong.
    pub cause: String,
}

impl Problem {
    /// Creates a problem at a place.
    pub fn at(place: Place, cause: impl fmt::Display) -> Self {
        Self { place, cause: cause.to_string() }
    }

    /// Creates a problem with a file as a whole.
    pub fn in_file(file: impl Into<PathBuf>, cause: impl fmt::Display) -> Self {
        Self::at(Place { file: file.into(), position: None }, cause)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_escaped(f, &self.place.file.to_string_lossy())?;
        if let Some((line, column)) = self.place.position {
            write!(f, ":{line}:{column}")?;
        }
        f.write_str(": ")?;
        write_escaped(f, &self.cause)
    }
}

impl std::error::Error for Problem {}

/// Writes untrusted text. Characters that could control a terminal or reorder the line are escaped.
pub(crate) fn write_escaped(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    text.chars().try_for_each(|c| {
        let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders {
            write!(f, "{}", c.escape_default())
        } else {
            f.write_char(c)
        }
    })
}

/// Returns untrusted text, escaped as [`write_escaped`] does it.
pub(crate) fn printable(text: &str) -> String {
    fmt::from_fn(|f| write_escaped(f, text)).to_string()
}
