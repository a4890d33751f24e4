//! Comparing songs whose instruments may be numbered differently.

use loop_audio::{InstrumentId, Note, Preset, Recording, Song, SongFile};

/// Whether `version` has the music of `file`, and each of its instruments with the same sound.
pub(super) fn is_same_song(file: &SongFile, version: &SongFile) -> bool {
    let ids = file.instruments().map(|(name, preset)| {
        let (id, (_, own)) =
            (0..=u8::MAX).zip(version.instruments()).find(|(_, it)| it.0 == name)?;
        // A preset that was made in code is saved as none, which stands for any.
        let is_same = preset.is_none_or(|preset| own.is_some_and(|own| is_same_sound(preset, own)));
        is_same.then_some(InstrumentId(id))
    });
    ids.collect::<Option<Vec<_>>>().is_some_and(|ids| {
        let mut song = file.song().clone();
        song.map_instruments(|id| ids[usize::from(id.0)]);
        song == *version.song()
    })
}

/// Whether two presets come from one place, so that one is a reload of the other.
pub(super) fn is_same_sound(one: &Preset, other: &Preset) -> bool {
    let source = |preset: &Preset| (preset.origin().clone(), preset.name().to_owned());
    one.asset_path() == other.asset_path()
        && (one.asset_path().is_some() || source(one) == source(other))
}

/// Whether the song has a recording whose notes are in none of the files.
pub(super) fn has_other_takes<'a>(song: &Song, files: impl Iterator<Item = &'a SongFile>) -> bool {
    let on_disk: Vec<_> = files.flat_map(|file| file.song().recordings()).map(notes_of).collect();
    song.recordings().any(|recording| !on_disk.contains(&notes_of(recording)))
}

/// A recording's notes as if one instrument played them all.
fn notes_of(recording: &Recording) -> Vec<Note> {
    let on_first =
        |note: &Note| Note::new(note.at, InstrumentId(0), note.key, note.velocity, note.kind);
    // A new recording sorts its notes, whose order depends on their instruments.
    Recording::new(recording.id, recording.notes().iter().map(on_first).collect(), None)
        .notes()
        .into()
}
