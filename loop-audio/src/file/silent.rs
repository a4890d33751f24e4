//! The notes that a song holds and never sounds.

use std::collections::BTreeMap;

use loop_core::Key;
use note_library::{PresetKind, pitch_name};

use super::SongFile;

impl SongFile {
    /// A line for each group of notes that cannot sound: those that their instrument lacks, and
    /// those past the end of their section.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = vec![];
        let mut lacking = BTreeMap::<(&str, Key), usize>::new();
        for section in self.song.sections() {
            let mut past_the_end = 0;
            for recording in section.recordings() {
                past_the_end += recording.notes().len() - recording.schedule().count();
                for (_, note) in recording.schedule() {
                    let (name, preset) = &self.instruments[usize::from(note.instrument.0)];
                    let Some(preset) = preset else { continue };
                    let key = recording.mix.key_of(note, preset.kind() != PresetKind::Kit);
                    if !key.is_some_and(|key| preset.has(key)) {
                        *lacking.entry((name, key.unwrap_or(note.key))).or_default() += 1;
                    }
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

/// A line for each instrument and key, with how many notes ask for it.
pub(crate) fn describe_lacking(
    counts: BTreeMap<(&str, Key), usize>,
) -> impl Iterator<Item = String> {
    counts.into_iter().map(|((instrument, key), count)| {
        let (number, name, notes) = (key.get(), pitch_name(key), count_notes(count));
        format!("{instrument:?} has no note {number} ({name}): {notes} left out")
    })
}

pub(crate) fn count_notes(count: usize) -> String {
    format!("{count} {}", if count == 1 { "note" } else { "notes" })
}
