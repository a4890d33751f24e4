use std::{
    fmt::Display,
    marker::PhantomData,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use ron::{Options, error::SpannedError, extensions::Extensions, value::RawValue};
use serde::{Deserialize, de::DeserializeSeed};

use super::{
    cause::explain,
    folder_of,
    position::{Positions, from_position},
    version::FindVersion,
};
use crate::{Place, Problem, assets::Store};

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
    /// The store that holds the files that this file names.
    pub(crate) store: Store,
    /// The game's assets, for a file that names them but is not among them.
    pub(super) assets: Option<Store>,
    text: String,
    positions: OnceLock<Positions>,
}

impl RonFile {
    /// The size limit of a file, in bytes.
    pub const MAX_BYTES: u64 = MAX_MEGABYTES << 20;

    /// Reads a UTF-8 file of up to 64 MB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Problem> {
        Self::read_from(&Store::Disk, path.as_ref())
    }

    /// Reads a file like [`read`](Self::read), with another size limit.
    pub fn read_up_to(path: impl AsRef<Path>, megabytes: u64) -> Result<Self, Problem> {
        Self::read_limited(&Store::Disk, path.as_ref(), megabytes)
    }

    pub(crate) fn read_from(store: &Store, path: &Path) -> Result<Self, Problem> {
        Self::read_limited(store, path, MAX_MEGABYTES)
    }

    fn read_limited(store: &Store, path: &Path, megabytes: u64) -> Result<Self, Problem> {
        let text = String::from_utf8(store.read(path, megabytes)?)
            .map_err(|_| Problem::in_file(path, "not a RON file, or not saved as UTF-8"))?;
        Ok(Self { store: store.clone(), ..Self::embedded(path, text) })
    }

    /// Takes text that is already in memory. `name` is the file name that problems give it.
    pub fn embedded(name: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        // RON ends a comment only at a line feed, so one that ends in a lone carriage return would
        // hide the lines after it.
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self {
            path: name.into(),
            text,
            store: Store::Disk,
            assets: None,
            positions: OnceLock::new(),
        }
    }

    /// Returns the size of the text in bytes.
    pub fn size(&self) -> u64 {
        self.text.len() as u64
    }

    /// Returns the path or the name, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the folder that the paths written in the file are relative to.
    pub fn dir(&self) -> &Path {
        folder_of(&self.path)
    }

    /// Returns the file's `version`, which must be from 1 to `newest`.
    ///
    /// Call this before [`parse`](Self::parse), which would report a newer file's fields as unknown
    /// instead of reporting its version.
    pub fn check_version(&self, newest: u32) -> Result<u32, Problem> {
        let mut version = None;
        let Err(Problem { place, cause }) = self.parse_seed(None, FindVersion(&mut version)) else {
            let cause =
                format!("`version` is missing; add `version: {newest},` after the first `(`");
            return Err(Problem::at(self.place(Some((1, 1))), cause));
        };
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

    /// Returns whether the file is valid RON that has no `version`.
    pub(crate) fn lacks_version(&self) -> bool {
        self.parse_seed(None, FindVersion(&mut None)).is_ok()
    }

    /// Parses the whole file.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Problem> {
        self.parse_text(&self.text, PhantomData)
    }

    /// Parses a part that an earlier parse of this file left raw.
    pub fn parse_part<'a, T: Deserialize<'a>>(&self, raw: &'a RawValue) -> Result<T, Problem> {
        self.parse_text(raw.get_ron(), PhantomData)
    }

    /// Parses a raw part, or with `None` the whole file, using a serde seed.
    pub(crate) fn parse_seed<'a, S: DeserializeSeed<'a>>(
        &'a self,
        raw: Option<&'a RawValue>,
        seed: S,
    ) -> Result<S::Value, Problem> {
        self.parse_text(raw.map_or(&self.text, RawValue::get_ron), seed)
    }

    fn parse_text<'a, S: DeserializeSeed<'a>>(
        &self,
        text: &'a str,
        seed: S,
    ) -> Result<S::Value, Problem> {
        options().from_str_seed(text, seed).map_err(|error| self.problem_from(error, text))
    }

    /// Returns the file's text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the place at which a slice of this file's text starts.
    pub(crate) fn place_of_text(&self, text: &str) -> Place {
        let positions = self.positions.get_or_init(|| Positions::new(&self.text));
        self.place(self.offset_of(text).map(|offset| positions.at(&self.text, offset)))
    }

    /// Returns the place at which a raw part of this file starts. This is cheap enough to call for
    /// every entry.
    pub fn place_of(&self, raw: &RawValue) -> Place {
        // A raw value includes the comments before it. Trimming those parses the value again, so it
        // is done only if there is a comment.
        let text = raw.get_ron().trim_start();
        self.place_of_text(if text.starts_with('/') { raw.trim().get_ron() } else { text })
    }

    /// Returns a problem at a raw part of this file.
    pub fn problem_at(&self, raw: &RawValue, cause: impl Display) -> Problem {
        Problem::at(self.place_of(raw), cause)
    }

    /// Returns a problem with the file as a whole.
    pub fn problem(&self, cause: impl Display) -> Problem {
        Problem::in_file(&self.path, cause)
    }

    fn place(&self, position: Option<(usize, usize)>) -> Place {
        Place { file: self.path.clone(), position }
    }

    /// Returns the byte offset at which a slice of this file's text starts.
    fn offset_of(&self, text: &str) -> Option<usize> {
        let offset = text.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        (offset <= self.text.len()).then_some(offset)
    }

    /// Turns a parse error in a slice of this file's text into a problem with a place and a plain
    /// cause.
    fn problem_from(&self, error: SpannedError, text: &str) -> Problem {
        let start = error.span.start;
        let after = from_position(text, start.line, start.col).trim_start_matches(' ');
        let before = &self.text[..self.offset_of(after).unwrap_or(0)];
        Problem::at(self.place_of_text(after), explain(error.code, before, after))
    }
}

/// Returns the parser's options, which keep ron's default recursion limit of 128.
fn options() -> Options {
    Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES)
}
