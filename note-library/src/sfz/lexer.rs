//! Splits SFZ text into headers and opcodes. It removes comments, and handles `#define` and
//! `#include`.

use std::{
    collections::HashMap,
    io::Read,
    path::{Path, PathBuf},
};

use crate::{
    Place, Problem, open_file, resolve_path,
    text::{decode_mostly_utf8, folder_of},
};

/// The limit on the total amount of text. Each include and each variable counts every time that it
/// is used.
const MAX_MEGABYTES: usize = 16;
const MAX_INCLUDES: usize = 10_000;
const MAX_DEPTH: usize = 32;
const MAX_VARIABLE: usize = 64;
const MAX_VALUE: usize = 1024;

/// A header, an opcode, or a typo with its description. The closure returns the token's place, so
/// that the place is made only when it is needed.
pub(super) enum Token<'a> {
    Header(&'a str, &'a dyn Fn() -> Place),
    Opcode(&'a str, &'a str, &'a dyn Fn() -> Place),
    Typo(&'static str, &'a dyn Fn() -> Place),
}

type Sink<'a> = &'a mut dyn FnMut(Token<'_>) -> Result<(), Problem>;

/// Hands each token to `sink`, and returns the files that were read.
pub(super) fn read(path: &Path, sink: Sink<'_>) -> Result<Vec<PathBuf>, Problem> {
    let folder = folder_of(path);
    let (open, read, variables) = Default::default();
    let mut lexer = Lexer { sink, folder, open, read, variables, bytes: 0 };
    let text = lexer.enter(path).map_err(|cause| Problem::in_file(path, cause))?;
    lexer.file(path, &text)?;
    Ok(lexer.read)
}

struct Lexer<'a> {
    sink: Sink<'a>,
    /// The main file's folder, which every include is relative to.
    folder: &'a Path,
    /// The canonical paths of the files that are being read, from the main file to the innermost
    /// include.
    open: Vec<PathBuf>,
    read: Vec<PathBuf>,
    variables: HashMap<String, String>,
    bytes: usize,
}

impl Lexer<'_> {
    fn enter(&mut self, path: &Path) -> Result<String, Box<dyn std::error::Error>> {
        let (canonical, file) = (path.canonicalize()?, open_file(path)?);
        if self.open.contains(&canonical) {
            return Err("it includes itself".into());
        }
        if self.open.len() > MAX_DEPTH || self.read.len() > MAX_INCLUDES {
            return Err(
                format!("over the limit of {MAX_INCLUDES} includes, {MAX_DEPTH} deep").into()
            );
        }
        let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
        self.spend(length.try_into()?)?;
        file.take(length).read_to_end(&mut bytes)?;
        self.open.push(canonical);
        self.read.push(path.into());
        Ok(without_comments(&decode_mostly_utf8(&bytes)))
    }

    fn file(&mut self, path: &Path, text: &str) -> Result<(), Problem> {
        for (line, number) in text.lines().zip(1..) {
            let (mut rest, mut column) = (line.trim_end(), 1);
            while !rest.is_empty() {
                let place = || Place { file: path.into(), position: Some((number, column)) };
                let after = match rest.starts_with(char::is_whitespace) {
                    true => rest.trim_start(),
                    false => self.token(rest, &place)?,
                };
                column += rest[..rest.len() - after.len()].chars().count();
                rest = after;
            }
        }
        self.open.pop();
        Ok(())
    }

    /// Reads the token or directive at the start of `text`, and returns the rest of the line.
    fn token<'t>(&mut self, text: &'t str, place: &dyn Fn() -> Place) -> Result<&'t str, Problem> {
        let problem = |cause: &str| Problem::at(place(), cause);
        let mut typo = |cause, rest| (self.sink)(Token::Typo(cause, place)).map(|()| rest);
        if let Some(text) = text.strip_prefix('<') {
            let text = text.trim_start();
            let (name, rest) = text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
            let closed = rest.trim_start().strip_prefix('>');
            let rest = closed.map_or_else(|| typo("this header has no `>`", rest), Ok)?;
            (self.sink)(Token::Header(name, place))?;
            Ok(rest)
        } else if let Some(text) = directive(text, "#define") {
            let parts =
                text.strip_prefix('$').and_then(|text| text.split_once(char::is_whitespace));
            let Some((name, text)) = parts else {
                return typo("expected #define $NAME value, so the line is skipped", "");
            };
            let (value, rest) = split_value(text);
            let value = self.expand(value).map_err(|cause| problem(&cause))?;
            self.variables.insert(name.into(), value);
            Ok(rest)
        } else if let Some(text) = directive(text, "#include") {
            let parts = text.strip_prefix('"').and_then(|text| text.split_once('"'));
            let (name, rest) = parts.ok_or_else(|| problem("write #include \"file\""))?;
            let name = self.expand(name).map_err(|cause| problem(&cause))?;
            let refuse = |cause: String| problem(&format!("cannot include \"{name}\": {cause}"));
            let path = resolve_path(self.folder, &name).map_err(|found| refuse(found.cause))?;
            let text = self.enter(&path).map_err(|cause| refuse(cause.to_string()))?;
            self.file(&path, &text)?;
            Ok(rest)
        } else {
            let Some((name, text)) = split_name(text) else {
                return typo("expected opcode=value, so the text is skipped", split_value(text).1);
            };
            let (value, rest) = split_value(text);
            let [name, value] =
                [name, value].map(|text| self.expand(text).map_err(|c| problem(&c)));
            (self.sink)(Token::Opcode(&name?, &value?, place))?;
            Ok(rest)
        }
    }

    /// Replaces each variable with its value. If both `$KEY` and `$KEY_2` match, the longer name is
    /// used.
    fn expand(&mut self, text: &str) -> Result<String, String> {
        let mut pieces = text.split('$');
        let mut expanded = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let found = (1..=piece.len().min(MAX_VARIABLE)).rev().find_map(|length| {
                let (name, rest) = piece.split_at_checked(length)?;
                Some([self.variables.get(name)?.as_str(), rest])
            });
            expanded.extend(found.unwrap_or(["$", piece]));
            if expanded.len() > MAX_VALUE {
                break;
            }
        }
        if expanded.len() > MAX_VALUE {
            return Err(format!("a value is over the limit of {MAX_VALUE} bytes"));
        }
        self.spend(expanded.len().saturating_sub(text.len()))?;
        Ok(expanded)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_MEGABYTES << 20 {
            return Err(format!("over the limit of {MAX_MEGABYTES} MB of text"));
        }
        Ok(())
    }
}

fn directive<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(name.len())?;
    start.eq_ignore_ascii_case(name).then(|| rest.trim_start())
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

/// Splits text into an opcode's name and the text after its `=`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c| !is_in_name(c))?;
    Some((&text[..end], text[end..].trim_start().strip_prefix('=')?)).filter(|_| end > 0)
}

/// Splits text into a value and the rest of the line. A value may hold spaces, so it runs to the
/// next header, directive or opcode.
fn split_value(text: &str) -> (&str, &str) {
    let starts_token = |at: usize| {
        let rest = &text[at..];
        let is_directive = || ["#define", "#include"].iter().any(|d| directive(rest, d).is_some());
        let after_space = text[..at].ends_with(char::is_whitespace);
        rest.starts_with('<') || after_space && (is_directive() || split_name(rest).is_some())
    };
    let mut starts = text.char_indices().filter(|(_, c)| !c.is_whitespace()).map(|(at, _)| at);
    let (value, rest) = text.split_at(starts.find(|at| starts_token(*at)).unwrap_or(text.len()));
    (value.trim(), rest)
}

/// Removes comments but keeps their line breaks, so that line numbers stay correct.
fn without_comments(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut kept, mut rest) = (String::new(), text.as_str());
    while let Some(at) = rest.as_bytes().windows(2).position(|two| two == b"//" || two == b"/*") {
        kept += &rest[..at];
        let (opening, comment) = rest[at..].split_at(2);
        let closing = if opening == "//" { "\n" } else { "*/" };
        let end = comment.find(closing).map_or(comment.len(), |end| end + closing.len());
        kept.push(' ');
        kept.extend(comment[..end].matches('\n'));
        rest = &comment[end..];
    }
    kept + rest
}
