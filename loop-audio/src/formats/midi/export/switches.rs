//! Adds key switches to the tracks of an export.

use std::collections::BTreeMap;

use loop_core::Key;

use super::write::{Track, TrackNote};

/// Puts a switch note before each note whose switch differs from the last one on its channel.
///
/// Several tracks may share a channel. A player takes the events of one tick track by track, so a
/// switch goes on the same tick and in the same track as the note that needs it.
pub(super) fn add_switch_notes(tracks: &mut [Track]) {
    let mut in_playing_order = vec![];
    for (track, Track { notes, .. }) in tracks.iter_mut().enumerate() {
        in_playing_order.extend(notes.drain(..).map(|note| (track, note)));
    }
    in_playing_order.sort_by_key(|(_, note)| note.start);

    let mut last_switches = BTreeMap::<_, Key>::new();
    for (track, note) in in_playing_order {
        let Track { port, channel, notes, .. } = &mut tracks[track];
        if let Some(switch) = note.switch
            && last_switches.insert((*port, *channel), switch) != Some(switch)
            && switch != note.key
        {
            // The switch is as soft as can be, because its key may have a sound too.
            notes.push(TrackNote { key: switch, velocity: 1, ..note });
        }
        notes.push(note);
    }
}
