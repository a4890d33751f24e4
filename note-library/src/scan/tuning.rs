//! Decides each sample's key from its name and its pitch.
//!
//! A name wins over a doubtful measurement, because a wrong key is worse than a missed retuning.

use std::collections::{BTreeMap, HashMap};

use loop_core::Key;

use super::{instrument::Member, mark::Form};
use crate::{
    Draft,
    analysis::SAME_NOTE,
    name::{key_at, key_numbered},
    pitch_name,
    summary::first_few,
};

const MIDDLE_C: i32 = 60;
/// The most semitones by which one file's name is believed to be wrong. A pitch that is further
/// away is more likely to be a knock, a hum or an overtone.
const MAX_MISTAKE: f64 = 12.0 + SAME_NOTE;
/// The most semitones by which all the names are believed to differ from their sound.
const MAX_SHIFT: f64 = 24.0 + SAME_NOTE;

/// A keyboard's files on their keys.
#[derive(Default)]
pub(super) struct Placement<'a> {
    pub notes: BTreeMap<Key, Vec<&'a Member<'a>>>,
    /// The C that the names use for key 60, unless that is C4.
    pub middle_c: Option<Key>,
    /// The pitch of each file, by its name. A doubtful pitch is left out.
    pitches: HashMap<&'a str, f64>,
}

/// Assigns each file to a key.
pub(super) fn place<'a>(
    members: &'a [Member<'a>],
    middle_c: Option<Key>,
    draft: &mut Draft,
) -> Placement<'a> {
    let form = |member: &Member<'_>| member.mark.as_ref().map(|mark| mark.form);
    let (numbered, named): (Vec<_>, Vec<_>) = members
        .iter()
        .filter(|member| member.mark.is_some())
        .partition(|member| form(member) == Some(Form::Number));
    let common_offset = common_offset(&named);
    let name_shift = if named.is_empty() { 0 } else { name_shift(common_offset, middle_c, draft) };
    let number_shift = number_shift(&numbered, draft);
    // If the pitches do not follow the names as a whole, no single pitch can overrule its name.
    let reach = if named.is_empty() || common_offset.is_some() { MAX_MISTAKE } else { SAME_NOTE };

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

    let (mut placement, mut moved) = (Placement::default(), Vec::new());
    for (&number, members) in &claimed {
        let Some(named) = key_numbered(number) else {
            members.iter().for_each(|m| draft.leave_out(&m.file.path, "outside MIDI's keys"));
            continue;
        };
        let mut measured = Vec::new();
        for Member { file, .. } in members {
            let is_credible = |pitch: &f64| (pitch - f64::from(number)).abs() <= reach;
            let pitch = file.pitch_near(named).filter(is_credible);
            measured.extend(pitch);
            let pitch = pitch.or(file.stored_pitch().filter(is_credible));
            placement.pitches.extend(pitch.map(|pitch| (file.name.as_str(), pitch)));
        }
        // An organ stop or a bell may be measured an octave off. A difference of an octave
        // therefore overrides the name only if `middle_c` was not given and no other file has that
        // key.
        let heard = other_note(number, &measured).filter(|heard| {
            (heard - number) % 12 != 0 || middle_c.is_none() && !claimed.contains_key(heard)
        });
        let key = heard.and_then(key_numbered).unwrap_or(named);
        if key != named {
            moved.push(format!("{} sounds {}", members[0].file.name, pitch_name(key)));
        }
        placement.notes.entry(key).or_default().extend(members);
    }
    if !moved.is_empty() {
        draft.decide(format!(
            "notes that play at their pitch, despite their names: {}",
            first_few(&moved)
        ));
    }
    placement.middle_c = key_at(4, -name_shift).filter(|_| name_shift != 0 && name_shift % 12 == 0);
    placement
}

/// Returns the key that all of a note's pitches agree on, if none of them is the `named` key.
fn other_note(named: i32, pitches: &[f64]) -> Option<i32> {
    let heard = median(pitches.iter().copied())?.round() as i32;
    let is_near = |pitch: f64, key: i32| (pitch - f64::from(key)).abs() <= SAME_NOTE;
    pitches.iter().all(|&pitch| is_near(pitch, heard) && !is_near(pitch, named)).then_some(heard)
}

/// Returns the semitones to add to the note in a file's name to get its key. `measured` is the
/// samples' [`common_offset`].
fn name_shift(measured: Option<f64>, middle_c: Option<Key>, draft: &mut Draft) -> i32 {
    let octaves = measured.map(|offset| 12 * (offset / 12.0).round() as i32);
    let called = |shift: i32| format!("C{}", 4 - shift / 12);
    let (shift, why) = match (middle_c, measured.zip(octaves)) {
        (Some(middle_c), _) => {
            let shift = MIDDLE_C - i32::from(middle_c.get());
            let doubt = octaves.filter(|octaves| *octaves != shift).map(called);
            let doubt = doubt.map(|called| format!(", though the samples' pitch says {called}"));
            (shift, format!("as given{}", doubt.unwrap_or_default()))
        }
        (None, Some((offset, octaves))) if (offset - f64::from(octaves)).abs() > SAME_NOTE => {
            draft.decide(format!("the samples sound {offset:+.0} semitones from their names"));
            return offset.round() as i32;
        }
        (None, Some((_, octaves))) => (octaves, "going by the samples' pitch".into()),
        (None, None) => (0, "assumed, as the samples' pitch is unclear; see --middle-c".into()),
    };
    draft.decide(format!("the names call middle C {} ({why})", called(shift)));
    shift
}

/// Returns the semitones to add to the number in a file's name to get its key.
fn number_shift(members: &[&Member<'_>], draft: &mut Draft) -> i32 {
    let Some(least) = members.iter().filter_map(|m| Some(m.mark.as_ref()?.value)).min() else {
        return 0;
    };
    let (shift, why) = match median(offsets(members).into_iter()) {
        Some(offset) => (offset.round() as i32, "going by the samples' pitch"),
        None if least == 1 => (MIDDLE_C - 1, "assumed, as no sample has a clear pitch"),
        None => (0, "assumed, as no sample has a clear pitch"),
    };
    draft.decide(format!("number {least} in a name is MIDI key {} ({why})", least + shift));
    shift
}

/// Returns the semitones by which each sample that has a pitch sounds above its mark.
fn offsets(members: &[&Member<'_>]) -> Vec<f64> {
    let offset = |member: &&Member<'_>| {
        Some(member.file.known_pitch()? - f64::from(member.mark.as_ref()?.value))
    };
    members.iter().filter_map(offset).collect()
}

/// Returns the offset that most of the samples have, if there is one and it is credible.
fn common_offset(members: &[&Member<'_>]) -> Option<f64> {
    let offsets = offsets(members);
    let middle = median(offsets.iter().copied())?;
    let agreeing = offsets.iter().filter(|offset| (*offset - middle).abs() <= SAME_NOTE).count();
    (2 * agreeing > offsets.len() && middle.abs() <= MAX_SHIFT).then_some(middle)
}

impl Placement<'_> {
    /// Returns the cents that bring samples into tune with `key`, ignoring differences of whole
    /// octaves.
    pub fn correction(&self, key: Key, members: &[&Member<'_>]) -> Option<f64> {
        let flat_by = members.iter().filter_map(|member| {
            let cents = (f64::from(key.get()) - self.pitches.get(&*member.file.name)?) * 100.0;
            Some(cents - 1200.0 * (cents / 1200.0).round())
        });
        median(flat_by.filter(|cents| cents.abs() < 150.0))
    }
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
