use std::{
    fmt::Display,
    io::Read,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use ron::{Options, error::SpannedError, extensions::Extensions, value::RawValue};
use serde::{Deserialize, de::DeserializeSeed};
use unicode_normalization::char::is_combining_mark;

use super::{position::Positions, version::FindVersion};
use crate::{Place, Problem, assets::Store, name::closest};

const MAX_MEGABYTES: u64 = 64;

/// The text of a RON file, which turns errors into [`Problem`]s with a line and a column.
///
/// `Some(..)` and newtypes need not be written. To keep the place of a value after parsing, give
/// its field the type `&RawValue` and parse it with [`parse_part`](Self::parse_part).
///
/// ```
/// use note_library::RonFile;
/// use ron::value::RawValue;
///
/// #[derive(serde::Deserialize)]
/// struct List<'a> {
///     #[serde(borrow)]
///     items: Vec<&'a RawValue>,
/// }
///
/// let file = RonFile::embedded("list.ron", "(version: 1, items: [\n  4,\n  7,\n])");
/// file.check_version(1)?;
/// let list: List = file.parse()?;
/// assert_eq!(file.parse_part::<u8>(list.items[1])?, 7);
/// assert_eq!(file.problem_at(list.items[1], "odd").to_string(), "list.ron:3:3: odd");
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Debug)]
pub struct RonFile {
    path: PathBuf,
    /// Where the files that it names are.
    pub(crate) store: Store,
    text: String,
    positions: OnceLock<Positions>,
}

impl RonFile {
    /// The largest file that is read.
    pub const MAX_BYTES: u64 = MAX_MEGABYTES << 20;

    /// Reads a UTF-8 file of up to 64 MB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Problem> {
        Self::read_from(&Store::Disk, path.as_ref())
    }

    pub(crate) fn read_from(store: &Store, path: &Path) -> Result<Self, Problem> {
        let limit = Self::MAX_BYTES;
        let mut bytes = Vec::new();
        store
            .open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|error| Problem::in_file(path, error))?;
        if bytes.len() as u64 > limit {
            return Err(Problem::in_file(path, format!("over the limit of {MAX_MEGABYTES} MB")));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| Problem::in_file(path, "not a RON file, or not saved as UTF-8"))?;
        Ok(Self { store: store.clone(), ..Self::embedded(path, text) })
    }

    /// Takes text that is already in memory. Problems call it `name`.
    pub fn embedded(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self { path: name.into(), text, store: Store::Disk, positions: OnceLock::new() }
    }

    /// Text as a RON string. Accents stay as they are; quotes and control characters are escaped.
    pub fn quote(text: &str) -> String {
        // Rust's escapes are RON's.
        let written = text.chars().map(|c| match c == '\'' || is_combining_mark(c) {
            true => c.to_string(),
            false => c.escape_debug().to_string(),
        });
        format!("\"{}\"", written.collect::<String>())
    }

    /// The path or name, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that the paths written in the file are relative to.
    pub fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Gives the file's `version`, which must be from 1 to `newest`.
    ///
    /// Call it before [`parse`](Self::parse), which would blame a newer file's unknown fields.
    pub fn check_version(&self, newest: u32) -> Result<u32, Problem> {
        let mut version = None;
        let Err(stop) = options().from_str_seed(&self.text, FindVersion(&mut version)) else {
            let cause =
                format!("`version` is missing; add `version: {newest},` after the first `(`");
            return Err(Problem::at(self.place(Some((1, 1))), cause));
        };
        let Problem { place, cause } = self.problem_from(stop, (1, 1));
        let cause = match version {
            None => cause,
            Some(0) => "there is no version 0; versions start at 1".into(),
            Some(version) if version <= newest => return Ok(version),
            Some(version) => format!(
                "version {version} is newer than this Loopwood, which reads up to version {newest}"
            ),
        };
        Err(Problem { place, cause })
    }

    /// Parses the whole file.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Problem> {
        options().from_str(&self.text).map_err(|error| self.problem_from(error, (1, 1)))
    }

    /// Parses a part that an earlier parse of this file left raw.
    pub fn parse_part<'a, T: Deserialize<'a>>(&self, raw: &'a RawValue) -> Result<T, Problem> {
        let text = raw.get_ron();
        options()
            .from_str(text)
            .map_err(|error| self.problem_from(error, self.position_of(text).unwrap_or((1, 1))))
    }

    /// Parses a raw part, or with `None` the whole file, through a seed.
    pub(crate) fn parse_seed<'a, S: DeserializeSeed<'a>>(
        &'a self,
        raw: Option<&'a RawValue>,
        seed: S,
    ) -> Result<S::Value, Problem> {
        let text = raw.map_or(self.text.as_str(), RawValue::get_ron);
        options()
            .from_str_seed(text, seed)
            .map_err(|error| self.problem_from(error, self.position_of(text).unwrap_or((1, 1))))
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Where a slice of this file's text starts.
    pub(crate) fn place_of_text(&self, text: &str) -> Place {
        self.place(self.position_of(text))
    }

    /// Where a raw part of this file starts. Cheap enough to call for every entry.
    pub fn place_of(&self, raw: &RawValue) -> Place {
        // A raw value includes the comments before it. Trimming parses it again.
        let text = raw.get_ron().trim_start();
        self.place_of_text(if text.starts_with('/') { raw.trim().get_ron() } else { text })
    }

    /// A problem with a raw part of this file.
    pub fn problem_at(&self, raw: &RawValue, cause: impl Display) -> Problem {
        Problem::at(self.place_of(raw), cause)
    }

    /// A problem with the file as a whole.
    pub fn problem(&self, cause: impl Display) -> Problem {
        Problem::in_file(&self.path, cause)
    }

    fn place(&self, position: Option<(usize, usize)>) -> Place {
        Place { file: self.path.clone(), position }
    }

    fn position_of(&self, text: &str) -> Option<(usize, usize)> {
        let offset = text.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        let positions = self.positions.get_or_init(|| Positions::new(&self.text));
        (offset <= self.text.len()).then(|| positions.at(&self.text, offset))
    }

    /// Places an error from text that starts at `line` and `column` of the file.
    fn problem_from(&self, error: SpannedError, (line, column): (usize, usize)) -> Problem {
        let start = error.span.start;
        let column = if start.line == 1 { column + start.col - 1 } else { start.col };
        let place = self.place(Some((line + start.line - 1, column)));
        let meant = match &error.code {
            ron::Error::NoSuchStructField { expected, found, .. }
            | ron::Error::NoSuchEnumVariant { expected, found, .. } => {
                closest(found, expected.iter().copied())
            }
            _ => None,
        };
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        match error.code {
            ron::Error::InvalidEscape(_) => {
                Problem::at(place, "a backslash starts an escape; in a path write / or \\\\")
            }
            ron::Error::ExceededRecursionLimit => {
                Problem::at(place, "brackets are nested too deeply")
            }
            cause => Problem::at(place, format!("{cause}{hint}")),
        }
    }
}

/// These keep ron's recursion limit of 128.
fn options() -> Options {
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES)
}
