//! Finds keyboards among the files whose names give no note.

use std::collections::{BTreeMap, BTreeSet};

use super::{drum, instrument::Member, words::Words};
use crate::name::semitone;

/// Solfège note names, which differ from note to note of one instrument. They are not used to find
/// the key, because their octave numbers vary by country.
const SOLFEGE: &str = "do ut re ré mi fa sol la si ti reb réb mib solb lab sib dièse bémol";
/// If files cover fewer keys or semitones than these limits, they may just be uneven takes of one
/// sound.
const LEAST_KEYS: usize = 3;
const LEAST_SPAN: f64 = 1.75;

/// Removes from `kit`, and returns, the files that have similar names and clearly differ in pitch.
pub(super) fn take<'a>(kit: &mut Vec<Member<'a>>) -> Vec<Member<'a>> {
    let folder = |member: &Member<'a>| member.file.path.parent();
    let drums = kit.iter().filter(|member| drum::is_named(member.file.stem()));
    let kit_folders: BTreeSet<_> = drums.map(folder).collect();
    let is_free = |member: &Member<'a>| !kit_folders.contains(&folder(member));

    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for member in kit.iter().filter(|member| is_free(member)) {
        families.entry(words(member).label).or_default().push(member.file.pitch);
    }
    families.retain(|_, pitches| are_notes(pitches));
    let notes = kit.extract_if(.., |member| {
        member.file.pitch.is_some()
            && is_free(member)
            && families.contains_key(&words(member).label)
    });
    notes.map(|member| Member { words: words(&member), ..member }).collect()
}

/// Returns the words of a file's name, without the last number and any note names. Those parts may
/// only distinguish one note from another.
fn words(member: &Member<'_>) -> Words {
    let mut words = Words::around(member.file.stem(), "");
    if let Some(number) = words.label.iter().rposition(|word| word.parse::<u32>().is_ok()) {
        words.label.remove(number);
    }
    words.label.retain(|word| semitone(word).is_none() && !SOLFEGE.split(' ').any(|it| it == word));
    words
}

fn are_notes(pitches: &[Option<f64>]) -> bool {
    let mut clear: Vec<f64> = pitches.iter().flatten().copied().collect();
    clear.sort_by(f64::total_cmp);
    3 * clear.len() > 2 * pitches.len()
        && clear.chunk_by(|a, b| a.round() == b.round()).count() >= LEAST_KEYS
        && clear[clear.len() - 1] - clear[0] >= LEAST_SPAN
}
