//! Comparing songs whose instruments may be numbered differently.

use loop_audio::{Clip, InstrumentId, Note, Preset, Recording, Song, SongFile};

/// Returns true if `version` has the same music as `file`, and the same sound for each of the
/// file's instruments.
pub(super) fn is_same_song(file: &SongFile, version: &SongFile) -> bool {
    let ids = file.instruments().map(|(name, preset)| {
        let (id, (_, own)) =
            (0..=u8::MAX).zip(version.instruments()).find(|(_, it)| it.0 == name)?;
        // A preset that was made in code is saved as `None`, which matches any preset.
        let is_same = preset.is_none_or(|preset| own.is_some_and(|own| is_same_sound(preset, own)));
        is_same.then_some(InstrumentId(id))
    });
    ids.collect::<Option<Vec<_>>>().is_some_and(|ids| {
        let mut song = file.song().clone();
        song.map_instruments(|id| ids[usize::from(id.0)]);
        song == *version.song()
    })
}

/// Returns true if two presets have the same source, so that one is a reload of the other.
pub(super) fn is_same_sound(one: &Preset, other: &Preset) -> bool {
    let source = |preset: &Preset| (preset.origin().clone(), preset.name().to_owned());
    one.asset_path() == other.asset_path()
        && one.sampling() == other.sampling()
        && (one.asset_path().is_some() || source(one) == source(other))
}

/// Returns true if the song has a recording whose notes and audio are in none of the files.
pub(super) fn has_other_takes<'a>(song: &Song, files: impl Iterator<Item = &'a SongFile>) -> bool {
    let on_disk: Vec<_> = files.flat_map(|file| file.song().recordings()).map(music_of).collect();
    song.recordings().any(|recording| !on_disk.contains(&music_of(recording)))
}

fn music_of(recording: &Recording) -> (Vec<Note>, &[Clip]) {
    (notes_of(recording), recording.clips())
}

/// Returns a recording's notes with every instrument id set to 0, so that numbering does not affect
/// a comparison.
fn notes_of(recording: &Recording) -> Vec<Note> {
    let on_first = |note: &Note| {
        let mut note = *note;
        note.instrument = InstrumentId(0);
        note
    };
    // The notes' order depends on their instruments, so a new recording is built to sort them
    // again.
    Recording::new(recording.id, recording.notes().iter().map(on_first).collect(), None)
        .notes()
        .into()
}
