//! Warnings about notes that a song holds but can never play.

use std::collections::BTreeMap;

use loop_core::Clip;
use loop_core::Key;
use note_library::{PresetKind, drum_name, pitch_name};

use super::SongFile;

impl SongFile {
    /// Returns a warning for each group of notes that cannot sound: notes that their instrument
    /// lacks, notes transposed out of range, and notes or audio past the end of their loop. There is also
    /// a warning for each instrument without notes that was left out because its preset is missing.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.left_out.clone();
        let mut lacking = BTreeMap::<(&str, bool, Key), usize>::new();
        for section in self.song.sections() {
            let mut past_the_end = 0;
            for recording in section.recordings() {
                let mut out_of_range = 0;
                past_the_end += recording.note_count() - recording.schedule().count();
                for (_, note) in recording.schedule() {
                    let (name, preset) = &self.instruments[usize::from(note.instrument.0)];
                    let Some(preset) = preset else { continue };
                    let is_kit = preset.kind() == PresetKind::Kit;
                    match recording.mix.key_of(note, !is_kit) {
                        Some(key) if preset.has(key) => {}
                        Some(key) => *lacking.entry((name, is_kit, key)).or_default() += 1,
                        None => out_of_range += 1,
                    }
                }
                let end = |clip: &Clip| clip.placement.end();
                let last = recording.clips().iter().map(end).max().unwrap_or_default();
                if last > recording.length() {
                    warnings.push(format!("recording {} has audio past its end", recording.id.0));
                }
                if out_of_range > 0 {
                    let (id, notes) = (recording.id.0, count_notes(out_of_range));
                    warnings.push(format!("recording {id} has {notes} transposed out of range"));
                }
            }
            if past_the_end > 0 {
                let (name, notes) = (section.name(), count_notes(past_the_end));
                warnings.push(format!("section {name:?} has {notes} past its end"));
            }
        }
        warnings.extend(describe_lacking(lacking));
        warnings
    }
}

/// Returns a warning for each key that an instrument lacks. `counts` maps
/// `(instrument, is_kit, key)` to the number of notes on that key.
pub(crate) fn describe_lacking(
    counts: BTreeMap<(&str, bool, Key), usize>,
) -> impl Iterator<Item = String> {
    counts.into_iter().map(|((instrument, is_kit, key), count)| {
        let (number, name, notes) = (key.get(), pitch_name(key), count_notes(count));
        let name = drum_name(key).filter(|_| is_kit).map_or(name, String::from);
        format!("{instrument:?} has no note {number} ({name}): {notes} left out")
    })
}

pub(crate) fn count_notes(count: usize) -> String {
    format!("{count} {}", if count == 1 { "note" } else { "notes" })
}
