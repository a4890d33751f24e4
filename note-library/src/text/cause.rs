//! Rewords the RON parser's errors for readers who do not know Rust.

use ron::Error;

use crate::name::closest;

/// Explains an error. `before` and `after` are the file's text on each side of the error.
pub(super) fn explain(error: Error, before: &str, after: &str) -> String {
    match error {
        Error::NoSuchStructField { expected, found, .. } => unknown("field", &found, expected),
        Error::NoSuchEnumVariant { expected, found, .. } => unknown("value", &found, expected),
        Error::MissingStructField { field, .. } => format!("`{field}` is missing"),
        Error::DuplicateStructField { field, .. } => format!("`{field}` is given twice"),
        Error::InvalidEscape(_) => "a backslash starts an escape; in a path write / or \\\\".into(),
        Error::ExceededRecursionLimit => "brackets are nested too deeply".into(),
        Error::Eof => "the file ends too soon".into(),
        Error::ExpectedStringEnd => "a double quote is never closed".into(),
        error => match (expectation(&error, before, after), field_ending(before)) {
            (Some(cause), Some(field)) => format!("`{field}`: {cause}"),
            (Some(cause), None) => cause,
            (None, _) => error.to_string(),
        },
    }
}

/// Returns the message for an unknown field or value. It suggests the closest known word, or else
/// lists them all.
pub(crate) fn unknown(kind: &str, found: &str, known: &[&str]) -> String {
    match closest(found, known.iter().copied()) {
        Some(meant) => format!("unknown {kind} `{found}`; did you mean `{meant}`?"),
        None => format!("unknown {kind} `{found}`; the {kind}s here are {}", known.join(", ")),
    }
}

fn expectation(error: &Error, before: &str, after: &str) -> Option<String> {
    let is_fraction = before.ends_with(|c: char| c.is_ascii_digit())
        && after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let is_bare_text =
        before.ends_with(char::is_alphanumeric) && after.starts_with(['.', '#', '-']);
    let last_word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let expected = match error {
        Error::ExpectedStructLike if last_word.starts_with(char::is_uppercase) => {
            return Some(format!("`{last_word}` needs a value in brackets: `{last_word}(..)`"));
        }
        Error::ExpectedStructLike if after.starts_with(char::is_numeric) => {
            "several values in brackets, such as a range's `(low, high)`, not one number"
        }
        Error::ExpectedComma | Error::TrailingCharacters if is_fraction => "a whole number",
        Error::ExpectedComma if is_bare_text => "text in double quotes",
        Error::ExpectedComma => "a comma or a closing bracket",
        Error::TrailingCharacters => "nothing more here",
        Error::ExpectedFloat => "a number",
        Error::ExpectedInteger => "a whole number",
        Error::ExpectedBoolean => "true or false",
        Error::ExpectedString | Error::ExpectedChar => "text in double quotes",
        Error::ExpectedIdentifier | Error::SuggestRawIdentifier(_) => "a word with no quotes",
        Error::ExpectedArray => "a list in `[` and `]`",
        Error::ExpectedMap => "names and values in `{` and `}`",
        Error::ExpectedMapColon => "a colon",
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) => "`(`",
        Error::ExpectedStructLikeEnd => "`)`",
        Error::ExpectedDifferentStructName { found, .. } => &format!("`(`, not `{found}`"),
        Error::InvalidValueForType { expected, found } => {
            &format!("{expected}, not {}", plain(found))
        }
        Error::ExpectedDifferentLength { expected, found } => &length(expected, *found),
        Error::IntegerOutOfBounds => return Some("the number is out of range".into()),
        Error::UnexpectedChar(c) => return Some(format!("`{c}` does not belong here")),
        _ => return None,
    };
    Some(format!("expected {expected}"))
}

/// Removes the type's name from serde's description of a value.
fn plain(found: &str) -> &str {
    match found.find(['`', '"']) {
        Some(start) => &found[start..],
        None if found == "a unit value" => "a word with no quotes",
        None => found,
    }
}

/// Describes a wrong length. serde's own text names a tuple's Rust type, so only the length is
/// taken from it.
fn length(expected: &str, found: usize) -> String {
    match expected.split(' ').find(|word| word.parse::<u8>().is_ok()) {
        Some(length) if expected.contains("tuple") => format!("{length} values here, not {found}"),
        _ => expected.into(),
    }
}

/// Returns the name of the field whose value has just begun at the end of `text`.
fn field_ending(text: &str) -> Option<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let text =
        text.trim_end_matches(is_word).trim_end_matches([' ', '-', '"']).strip_suffix(':')?;
    text.rsplit(|c| !is_word(c)).next().filter(|field| !field.is_empty())
}
