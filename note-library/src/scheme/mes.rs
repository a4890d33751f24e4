//! Reads `.mes` files, which hold `{key}{value}` pairs. Text outside the braces is ignored.

use std::{fmt::Display, path::Path};

use crate::{Place, Problem, assets::Store, text::decode_text};

const MAX_MEGABYTES: u64 = 4;

pub(super) struct Pair {
    pub key: u32,
    pub value: String,
    pub place: Place,
}

impl Pair {
    pub fn problem(&self, cause: impl Display) -> Problem {
        Problem::at(self.place.clone(), cause)
    }
}

/// Returns the pairs whose value is not empty, in the file's order. Pairs that repeat a key are
/// kept.
pub(super) fn read(path: &Path, left_out: &mut Vec<Problem>) -> Result<Vec<Pair>, Problem> {
    let bytes = Store::Disk.read(path, MAX_MEGABYTES)?;
    let mut groups = braced(&decode_text(&bytes), path)?.into_iter();
    let mut pairs = Vec::new();
    while let Some((key, place)) = groups.next() {
        let fault = |cause| Problem::at(place.clone(), format!("{{{key}}} {cause}"));
        let Ok(number) = key.parse() else {
            left_out.push(fault("follows no key"));
            continue;
        };
        let (value, _) = groups.next().ok_or_else(|| fault("has no value"))?;
        if !value.is_empty() {
            pairs.push(Pair { key: number, value, place });
        }
    }
    Ok(pairs)
}

/// Returns the text in each pair of braces, with the place of its opening brace.
fn braced(text: &str, path: &Path) -> Result<Vec<(String, Place)>, Problem> {
    let mut groups = Vec::new();
    let mut open: Option<(String, Place)> = None;
    let (mut line, mut column) = (1, 0);
    for letter in text.chars() {
        (line, column) = if letter == '\n' { (line + 1, 0) } else { (line, column + 1) };
        match (letter, &mut open) {
            ('{', None) => {
                let place = Place { file: path.into(), position: Some((line, column)) };
                open = Some((String::new(), place));
            }
            ('{', Some(_)) => break,
            ('}', _) => groups.extend(open.take().map(|(text, at)| (text.trim().into(), at))),
            (_, Some((text, _))) => text.push(letter),
            (_, None) => {}
        }
    }
    open.map_or(Ok(groups), |(_, place)| Err(Problem::at(place, "this `{` is never closed")))
}
