//! Shortens a report, by giving one line to the problems that have one cause.

use std::{collections::HashMap, fmt::Display};

use crate::{Place, Problem};

/// The most things of one kind that a report lists one by one.
pub(crate) const FEW: usize = 5;

/// Replaces each large group of problems that have one cause by the first of them, which then also
/// counts the others and gives their first few places. Causes stay in the order in which they first
/// occur.
///
/// Two problems have one cause if they differ only in numbers, notes, text in double quotes, and
/// the advice after a semicolon.
///
/// ```
/// use note_library::{Problem, summarise};
///
/// let late = (1..=900).map(|n| Problem::in_file(format!("{n}.wav"), format!("{n} ms late")));
/// assert_eq!(
///     summarise(&Vec::from_iter(late))[0].to_string(),
///     "1.wav: 1 ms late (and 899 more like it: 2.wav, 3.wav, 4.wav, 5.wav, 6.wav, ...)"
/// );
/// ```
pub fn summarise(problems: &[Problem]) -> Vec<Problem> {
    let (mut groups, mut indices) = (Vec::<Vec<&Problem>>::new(), HashMap::new());
    for problem in problems {
        let index = *indices.entry(wording(&problem.cause)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(problem),
            None => groups.push(vec![problem]),
        }
    }
    let lines = groups.into_iter().flat_map(|group| match group.len() {
        ..=FEW => group.into_iter().cloned().collect(),
        _ => vec![merge(group[0], &group[1..])],
    });
    lines.collect()
}

/// Lists the first few items, and counts the rest.
pub(crate) fn first_few(items: &[impl Display]) -> String {
    let few = Vec::from_iter(items.iter().take(FEW).map(ToString::to_string)).join(", ");
    match items.len().saturating_sub(FEW) {
        0 => few,
        rest => format!("{few} and {rest} more"),
    }
}

/// Returns the words that a cause shares with others of its kind.
fn wording(cause: &str) -> String {
    let unquoted: String = cause.split('"').step_by(2).collect();
    let claim = unquoted.split(';').next().unwrap_or_default();
    let words = claim.split(|c: char| !c.is_alphanumeric() && c != '#');
    words.filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect()
}

fn merge(first: &Problem, others: &[&Problem]) -> Problem {
    let describe = |Place { file, position }: &Place| match position {
        Some((line, _)) if *file == first.place.file => format!("line {line}"),
        Some((line, _)) => format!("{}:{line}", file.display()),
        None => file.display().to_string(),
    };
    // One entry can have many problems, as a pattern does whose files are all missing.
    let own = describe(&first.place);
    let mut places: Vec<_> = others.iter().map(|problem| describe(&problem.place)).collect();
    places.retain(|place| *place != own);
    places.dedup();
    if places.len() > FEW {
        places.splice(FEW.., ["...".into()]);
    }
    let colon = if places.is_empty() { "" } else { ": " };
    let more = format!("and {} more like it{colon}{}", others.len(), places.join(", "));
    Problem::at(first.place.clone(), format!("{} ({more})", first.cause))
}
