use std::{fmt, path::PathBuf};

/// Where in a file something stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The file.
    pub file: PathBuf,
    /// The line and the column, from 1, if the file is text.
    pub position: Option<(usize, usize)>,
}

/// Something wrong with a file: its place and its cause.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Where it is.
    pub place: Place,
    /// What is wrong.
    pub cause: String,
}

impl Problem {
    /// A problem with a file as a whole.
    pub fn in_file(file: impl Into<PathBuf>, cause: impl fmt::Display) -> Self {
        Self { place: Place { file: file.into(), position: None }, cause: cause.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.place.file.display())?;
        if let Some((line, column)) = self.place.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl std::error::Error for Problem {}
