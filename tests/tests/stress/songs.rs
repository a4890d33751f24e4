//! Songs of a given size.

use loop_audio::{
    Bars, InstrumentId, Key, Note, NoteKind, Preset, Recording, RecordingId, Song, SongFile, Ticks,
    Velocity,
};

/// Returns a song with an empty `"main"`, and one recording of `count` notes in `"stored"`. The
/// notes' times and velocities have as many digits as those of a real performance.
pub fn with_notes(count: usize) -> SongFile {
    let note = |index: i64| {
        let velocity = Velocity::new(0.1 + (index % 883) as f32 / 997.0).unwrap();
        let (at, held) = (Ticks(index * 25_013), NoteKind::Sustained(Ticks(100_003 + index)));
        Note::new(at, InstrumentId(0), Key::new(61).unwrap(), velocity, held)
    };
    let mut song = Song::default();
    song.add_section("stored", Bars::new(10_000).unwrap()).unwrap();
    let notes = (0..count as i64).map(note).collect();
    song.add_recording("stored", Recording::new(RecordingId(1), notes, None)).unwrap();
    on_keys(song)
}

pub fn on_keys(song: Song) -> SongFile {
    SongFile::new(song, &[("keys", Preset::builtin("triangle").unwrap())]).unwrap()
}

pub fn count_notes(song: &Song) -> usize {
    song.recordings().map(|recording| recording.notes().len()).sum()
}
