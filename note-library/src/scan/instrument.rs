//! Sorts a folder's files into instruments.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    by_pitch, drum,
    folder::File,
    mark::{Form, Mark, marks},
    tuning::median,
    words::Words,
};
use crate::{PresetKind, name::semitone};

pub(super) struct Instrument<'a> {
    pub kind: PresetKind,
    /// The words before the note in the file names. Different microphones and articulations of one
    /// instrument have the same name.
    pub name: String,
    /// The words on both sides of the note, which also distinguish microphones and articulations.
    pub label: String,
    pub members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub file: &'a File,
    /// The part of the file's name that gives its note, if there is one.
    pub mark: Option<Mark>,
    pub words: Words,
}

/// Groups the files whose names are the same up to a mark. Each file is paired with its mark's
/// value.
type Families<'a> = BTreeMap<(Form, String), Vec<(i32, &'a File)>>;

pub(super) fn sort(files: &[File]) -> Vec<Instrument<'_>> {
    let family =
        |file: &File, mark: &Mark| (mark.form, file.name[..mark.span.start].to_lowercase());
    let mut families = Families::new();
    for file in files {
        for mark in marks(file.stem()) {
            families.entry(family(file, &mark)).or_default().push((mark.value, file));
        }
    }
    let note_counts: BTreeMap<_, _> =
        families.iter().map(|(family, files)| (family, note_count(family.0, files))).collect();

    let mut keyboards = Vec::new();
    let mut kit = Vec::new();
    for file in files {
        // In `B3_C4` or `A4_f1`, the note is the part that changes most from file to file.
        let strength = |mark: &Mark| {
            let is_dynamic = mark.span.len() == 2 && file.name[mark.span.clone()].starts_with('f');
            Some((mark.form, note_counts[&family(file, mark)]?, !is_dynamic))
        };
        let readings = marks(file.stem()).into_iter().filter(|mark| strength(mark).is_some());
        let mark = readings.max_by_key(strength);
        let is_drum = drum::is_named(file.stem());
        let is_tuned_drum = |mark: &Mark| {
            file.pitch.is_some() && strength(mark).is_some_and(|(_, notes, _)| notes > 2)
        };
        match mark {
            Some(mark) if !is_drum || is_tuned_drum(&mark) => {
                let (before, after) =
                    (&file.name[..mark.span.start], &file.stem()[mark.span.end..]);
                let words = Words::around(before, after);
                keyboards.push((
                    Words::around(before, "").label,
                    Member { file, mark: Some(mark), words },
                ));
            }
            _ if !is_drum && file.trusted_root().is_some() => {
                let mut words = Words::around(file.stem(), "");
                words.label.clear();
                keyboards.push((Vec::new(), Member { file, mark: None, words }));
            }
            _ => kit.push(Member { file, mark: None, words: drum::words(file.stem()) }),
        }
    }
    let by_pitch = by_pitch::take(&mut kit).into_iter();
    keyboards.extend(by_pitch.map(|member| (member.words.label.clone(), member)));
    drum::separate_second_drums(&mut kit);
    let mut instruments = group(keyboards);
    if !kit.is_empty() {
        let (name, label) = ("kit".into(), "kit".into());
        instruments.push(Instrument { kind: PresetKind::Kit, name, label, members: kit });
    }
    instruments
}

/// Returns the number of different notes in a family, or `None` if its numbers are not notes.
fn note_count(form: Form, files: &[(i32, &File)]) -> Option<usize> {
    let values: BTreeSet<i32> = files.iter().map(|(value, _)| *value).collect();
    let offsets: Vec<f64> = files
        .iter()
        .filter_map(|(value, file)| Some(file.known_pitch()? - f64::from(*value)))
        .collect();
    let are_notes = match median(offsets.iter().copied()) {
        _ if form != Form::Number => true,
        // Note numbers rise with the pitch, and take numbers do not.
        Some(offset) => {
            let agreeing = offsets.iter().filter(|own| (*own - offset).abs() < 0.45).count();
            let is_midi =
                (offset / 12.0 - (offset / 12.0).round()).abs() < 0.04 && offset.abs() < 13.0;
            3 * agreeing > 2 * offsets.len() && (is_midi || values.len() > 1 && agreeing > 1)
        }
        None => {
            let is_daw_octave = values.iter().copied().eq(1..=12)
                && files.iter().all(|(value, file)| file.stem().ends_with(&format!("-{value:03}")));
            let is_midi = values.len() > 1 && values.first() >= Some(&21);
            (is_daw_octave || is_midi) && !drum::is_named(files[0].1.stem())
        }
    };
    are_notes.then_some(values.len())
}

/// Groups keyboard files into instruments. Each member is paired with the words before its note.
fn group(members: Vec<(Vec<String>, Member<'_>)>) -> Vec<Instrument<'_>> {
    let mut notes: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (_, Member { mark, words, .. }) in &members {
        notes.entry(words.label.clone()).or_default().insert(mark.as_ref().map(|mark| mark.value));
    }
    let lone_notes: BTreeSet<_> = notes.values().filter(|notes| notes.len() == 1).collect();
    let mut instruments = BTreeMap::new();
    for (name, member) in members {
        // A word that changes with the note, such as the number in `01_C4` and `02_D4`, only
        // repeats the note. Such words are left out of the label.
        let is_lone = notes[&member.words.label].len() == 1 && lone_notes.len() > 1;
        let join = |words: &[String]| {
            let varies = |word: &&str| word.parse::<u64>().is_ok() || semitone(word).is_some();
            let words = words.iter().map(String::as_str);
            words.filter(|word| !(is_lone && varies(word))).collect::<Vec<_>>().join("-")
        };
        let (name, label) = (join(&name), join(&member.words.label));
        let entry = instruments.entry(label.clone());
        let empty = Instrument { kind: PresetKind::Keyboard, name, label, members: Vec::new() };
        entry.or_insert(empty).members.push(member);
    }
    instruments.into_values().collect()
}
