//! Puts a kit's instruments on General MIDI's keys.

use std::collections::BTreeMap;

use loop_core::Key;

use super::instrument::Instrument;
use crate::{
    Draft, Problem,
    name::{drum_key, key_numbered},
    scan::{drum, with_substituted},
    summary::first_few,
};

/// The key of a kit's first instrument, from which Hydrogen counts up by default.
const FIRST_KEY: usize = 36;
/// The note that old versions of Hydrogen gave to every instrument.
const UNSET_NOTE: u8 = 60;

/// Gives each instrument that has samples a key: the note that the kit's author chose, or else a
/// key that suits its name, or else the key of its position, or else a spare key.
pub(super) fn place<'a>(all: &'a [Instrument], draft: &mut Draft) -> BTreeMap<Key, &'a Instrument> {
    let playable = all.iter().zip(FIRST_KEY..).filter(|(it, _)| it.layers().next().is_some());
    let mut waiting: Vec<_> = playable
        .map(|(instrument, position)| Waiting {
            instrument,
            position,
            suitable: suitable_keys(instrument),
        })
        .collect();
    let mut placed = BTreeMap::new();
    let mut assign =
        |waiting: &mut Vec<Waiting<'a>>, why: &str, keys: &dyn Fn(&Waiting<'a>) -> Vec<u8>| {
            let mut names = Vec::new();
            waiting.retain(|it| {
                let mut keys = keys(it).into_iter().filter_map(key_numbered);
                let Some(key) = keys.find(|key| !placed.contains_key(key)) else { return true };
                placed.insert(key, it.instrument);
                names.push(format!("\"{}\" on {}", it.instrument.name, key.get()));
                false
            });
            if !names.is_empty() {
                draft.decide(format!("{why}: {}", first_few(&names)));
            }
        };

    if notes_were_chosen(&waiting) {
        assign(&mut waiting, "keys from the kit", &|it| Vec::from_iter(it.instrument.midi_note));
    }
    // General MIDI's own names go first, and then the names that suit the fewest keys.
    waiting.sort_by_cached_key(
        |Waiting { instrument: Instrument { name, .. }, suitable, .. }| {
            (drum_key(name).is_none(), suitable.len(), drum::rank(name))
        },
    );
    assign(&mut waiting, "keys by name", &|it| it.suitable.clone());
    waiting.sort_by_key(|it| it.position);
    // Only unrecognised names go by position. Otherwise a spare snare could land on a tom's key.
    assign(&mut waiting, "keys by position", &|it| {
        Vec::from_iter(u8::try_from(it.position).ok().filter(|_| it.suitable.is_empty()))
    });
    assign(&mut waiting, "spare keys", &|_| drum::spare_keys().chain(0..=127).collect());
    draft.left_out.extend(waiting.iter().map(|Waiting { instrument, .. }| {
        let cause = format!("instrument \"{}\": every key is taken", instrument.name);
        Problem::at(instrument.place.clone(), cause)
    }));
    placed
}

/// Returns the key of an instrument, and then any empty keys that it fills so that MIDI files lose
/// no notes. Only an instrument with a drum's name fills other keys.
pub(super) fn all_of(key: Key, placed: &BTreeMap<Key, &Instrument>) -> Vec<u8> {
    if suitable_keys(placed[&key]).is_empty() {
        return vec![key.get()];
    }
    with_substituted(key.get(), |it| key_numbered(it).is_some_and(|it| placed.contains_key(&it)))
}

fn suitable_keys(instrument: &Instrument) -> Vec<u8> {
    // The scan would take the part of a name before a slash for a folder.
    let mut keys = drum::keys(&instrument.name.replace('/', " "));
    keys.dedup();
    keys
}

/// An instrument that has no key yet.
struct Waiting<'a> {
    instrument: &'a Instrument,
    /// The key that Hydrogen gives to the instrument's position in the kit.
    position: usize,
    /// The keys that suit the instrument's name, with the best first.
    suitable: Vec<u8>,
}

/// Returns whether the instruments' MIDI notes are more than Hydrogen's defaults.
fn notes_were_chosen(instruments: &[Waiting<'_>]) -> bool {
    let notes =
        || instruments.iter().filter_map(|it| Some((it.instrument.midi_note?, it.position)));
    let first = notes().next().map(|(note, _)| note);
    let are_alike = notes().all(|(note, _)| Some(note) == first);
    let is_unset = are_alike && (notes().count() > 1 || first == Some(UNSET_NOTE));
    !is_unset && notes().any(|(note, position)| usize::from(note) != position)
}
