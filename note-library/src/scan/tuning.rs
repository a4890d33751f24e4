//! Decides each sample's key from its name and its pitch.

use std::collections::BTreeMap;

use loop_core::Key;

use super::{instrument::Member, mark::Form};
use crate::{
    Draft,
    name::{key_at, key_numbered},
    pitch_name,
};

const MIDDLE_C: i32 = 60;
/// A sample that is more than this many semitones from its key is a different note, and not just
/// out of tune.
const WRONG_NOTE: f64 = 0.75;

/// A keyboard's files by key.
pub(super) type Notes<'a> = BTreeMap<Key, Vec<&'a Member<'a>>>;

/// Assigns each file to a key. Also returns the C that the names use for key 60, unless that is C4.
pub(super) fn place<'a>(
    members: &'a [Member<'a>],
    middle_c: Option<Key>,
    draft: &mut Draft,
) -> (Notes<'a>, Option<Key>) {
    let form = |member: &Member<'_>| member.mark.as_ref().map(|mark| mark.form);
    let (numbered, named): (Vec<_>, Vec<_>) = members
        .iter()
        .filter(|member| member.mark.is_some())
        .partition(|member| form(member) == Some(Form::Number));
    let (name_shift, number_shift) =
        (name_shift(&named, middle_c, draft), number_shift(&numbered, draft));

    let mut claimed: BTreeMap<i32, Vec<_>> = BTreeMap::new();
    for member in members {
        let key = match &member.mark {
            Some(mark) if mark.form == Form::Number => mark.value + number_shift,
            Some(mark) => mark.value + name_shift,
            None => {
                let heard = member.file.pitch.map_or(MIDDLE_C, |pitch| pitch.round() as i32);
                member.file.trusted_root().unwrap_or(heard)
            }
        };
        claimed.entry(key).or_default().push(member);
    }
    let unmarked = || members.iter().filter(|member| member.mark.is_none());
    if unmarked().any(|member| member.file.trusted_root().is_none()) {
        draft.decide("files with no note in their name play at their measured pitch");
    }
    if unmarked().any(|member| member.file.trusted_root().is_some()) {
        draft.decide("files with no note in their name play at the root key stored in them");
    }

    let mut notes = Notes::new();
    for (&named, members) in &claimed {
        let heard = median(members.iter().filter_map(|member| member.file.pitch));
        let heard = heard.filter(|heard| (heard - f64::from(named)).abs() > WRONG_NOTE);
        let heard = heard.map(|heard| heard.round() as i32);
        // An organ stop or a bell may be measured an octave off. A difference of whole octaves
        // therefore overrides the name only if `middle_c` was not given and no other file has that
        // key.
        let number = heard.filter(|heard| {
            (heard - named) % 12 != 0 || middle_c.is_none() && !claimed.contains_key(heard)
        });
        let Some(key) = key_numbered(number.unwrap_or(named)) else {
            members.iter().for_each(|m| draft.leave_out(&m.file.path, "outside MIDI's keys"));
            continue;
        };
        if number.is_some() {
            let (name, key) = (&members[0].file.name, pitch_name(key));
            draft.decide(format!("{name} sounds {key} despite its name, so it plays there"));
        }
        notes.entry(key).or_default().extend(members);
    }
    (notes, key_at(4, -name_shift).filter(|_| name_shift != 0 && name_shift % 12 == 0))
}

/// Returns the semitones to add to the note in a file's name to get its key.
fn name_shift(members: &[&Member<'_>], middle_c: Option<Key>, draft: &mut Draft) -> i32 {
    if members.is_empty() {
        return 0;
    }
    let measured = offset(members);
    let octaves = measured.map(|offset| 12 * (offset / 12.0).round() as i32);
    let called = |shift: i32| format!("C{}", 4 - shift / 12);
    let (shift, why) = match (middle_c, measured.zip(octaves)) {
        (Some(middle_c), _) => {
            let shift = MIDDLE_C - i32::from(middle_c.get());
            let doubt = octaves.filter(|octaves| *octaves != shift).map(called);
            let doubt = doubt.map(|called| format!(", though the samples' pitch says {called}"));
            (shift, format!("as given{}", doubt.unwrap_or_default()))
        }
        (None, Some((offset, octaves))) if (offset - f64::from(octaves)).abs() > WRONG_NOTE => {
            draft.decide(format!("the samples sound {offset:+.0} semitones from their names"));
            return offset.round() as i32;
        }
        (None, Some((_, octaves))) => (octaves, "going by the samples' pitch".into()),
        (None, None) => (0, "assumed, as no sample has a clear pitch; see --middle-c".into()),
    };
    draft.decide(format!("the names call middle C {} ({why})", called(shift)));
    shift
}

/// Returns the semitones to add to the number in a file's name to get its key.
fn number_shift(members: &[&Member<'_>], draft: &mut Draft) -> i32 {
    let Some(least) = members.iter().filter_map(|m| Some(m.mark.as_ref()?.value)).min() else {
        return 0;
    };
    let (shift, why) = match offset(members) {
        Some(offset) => (offset.round() as i32, "going by the samples' pitch"),
        None if least == 1 => (MIDDLE_C - 1, "assumed, as no sample has a clear pitch"),
        None => (0, "assumed, as no sample has a clear pitch"),
    };
    draft.decide(format!("number {least} in a name is MIDI key {} ({why})", least + shift));
    shift
}

/// Returns the median of the semitones by which the samples sound above their marks.
fn offset(members: &[&Member<'_>]) -> Option<f64> {
    median(members.iter().filter_map(|member| {
        Some(member.file.known_pitch()? - f64::from(member.mark.as_ref()?.value))
    }))
}

/// Returns the cents that bring samples into tune with `key`, ignoring differences of whole
/// octaves.
pub(super) fn correction(key: Key, members: &[&Member<'_>]) -> Option<f64> {
    let flat_by = members.iter().filter_map(|member| {
        let cents = (f64::from(key.get()) - member.file.known_pitch()?) * 100.0;
        Some(cents - 1200.0 * (cents / 1200.0).round())
    });
    median(flat_by.filter(|cents| cents.abs() < 150.0))
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
