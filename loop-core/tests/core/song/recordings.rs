use loop_core::{Editor, Error, Grid, InstrumentId, Note, Recording, RecordingId, Song, Ticks};

use crate::song::{bars, hit, recording, song, sounding};

fn ids(song: &Song) -> Vec<u32> {
    song.recordings().map(|recording| recording.id.0).collect()
}

fn instruments(recording: &Recording) -> Vec<u8> {
    recording.notes().iter().map(|note| note.instrument.0).collect()
}

/// Returns a recording with one note on each of these instruments, in turn.
fn played_on(id: u32, instruments: &[u8]) -> Recording {
    let note = |(&on, beat): (&u8, u8)| {
        let mut note = hit(beat.into(), 60);
        note.instrument = InstrumentId(on);
        note
    };
    Recording::new(RecordingId(id), instruments.iter().zip(0..).map(note).collect(), None)
}

#[test]
fn a_section_lists_its_recordings_by_number() {
    let mut song = song();
    for id in [9, 5] {
        song.add_recording("main", recording(id, &[])).unwrap();
    }
    assert_eq!(ids(&song), [1, 5, 9, 2]);
}

#[test]
fn a_number_is_unique_in_the_whole_song() {
    let taken = Err(Error::RecordingExists(RecordingId(2)));
    assert_eq!(song().add_recording("main", recording(2, &[])), taken);
}

#[test]
fn a_deleted_recording_cannot_be_found_changed_or_deleted_again() {
    let (mut song, id) = (song(), RecordingId(2));
    song.delete_recording(id).unwrap();
    assert_eq!(ids(&song), [1]);
    assert_eq!(song.recording(id), Err(Error::NoRecording(id)));
    assert_eq!(song.recording_mut(id), Err(Error::NoRecording(id)));
    assert_eq!(song.delete_recording(id), Err(Error::NoRecording(id)));
}

#[test]
fn notes_are_listed_by_time_and_then_by_key() {
    let notes = vec![hit(2.0, 36), hit(1.0, 42), hit(1.0, 38)];
    let recording = Recording::new(RecordingId(1), notes, None);
    assert_eq!(recording.notes(), [hit(1.0, 38), hit(1.0, 42), hit(2.0, 36)]);
}

#[test]
fn quantizing_keeps_the_played_times_so_it_can_be_removed() {
    let quarters = Some("1/4".parse::<Grid>().unwrap().into());
    let mut song = Song::default();
    song.add_recording("main", recording(1, &[1.25, 7.75])).unwrap();
    let recording = song.recording_mut(RecordingId(1)).unwrap();

    recording.set_quantize(quarters);
    assert_eq!(recording.quantize(), quarters);
    let times = |(at, note): (Ticks, &Note)| (at.quarters(), note.at.quarters());
    assert!(recording.schedule().map(times).eq([(0.0, 7.75), (1.0, 1.25)]));

    recording.set_quantize(None);
    assert_eq!(sounding(&song, 1), [1.25, 7.75]);
}

#[test]
fn swapping_an_instrument_moves_only_its_notes() {
    let mut recording = played_on(1, &[0, 1, 2, 1]);
    recording.swap_instrument(InstrumentId(1), InstrumentId(5));
    assert_eq!(instruments(&recording), [0, 5, 2, 5]);
}

#[test]
fn renumbering_instruments_reaches_every_section_and_copies_only_what_changes() {
    let mut before = song();
    before.add_recording("main", played_on(3, &[1, 2])).unwrap();
    before.add_recording("chorus", played_on(4, &[0, 3])).unwrap();
    let mut after = before.clone();
    after.map_instruments(|InstrumentId(old)| InstrumentId(old * 2));

    let found: Vec<_> = after.recordings().map(instruments).collect();
    assert_eq!(found, [vec![0, 0, 0], vec![2, 4], vec![0, 0], vec![0, 6]]);
    let untouched = |song: &Song| song.recording(RecordingId(1)).unwrap().notes().as_ptr();
    assert_eq!(untouched(&after), untouched(&before));
}

/// Returns a song of a million notes, made of copies of a recording that share their memory.
fn full_song() -> Song {
    let (mut song, mut copy) = (Song::default(), recording(0, &[0.0; 5000]));
    for id in 1..=200 {
        copy.id = RecordingId(id);
        song.add_recording("main", copy.clone()).unwrap();
    }
    song
}

#[test]
fn a_recording_or_an_edit_that_would_pass_a_million_notes_is_refused_and_changes_nothing() {
    let too_many = Err(Error::TooMany { what: "notes", limit: 1_000_000 });
    let mut song = full_song();
    assert_eq!(song.add_recording("main", recording(201, &[0.0])), too_many);
    assert_eq!(song.recordings().count(), 200);

    song.add_section("coda", bars(1)).unwrap();
    song.delete_recording(RecordingId(1)).unwrap();
    song.add_recording("coda", recording(1, &[0.0; 2501])).unwrap();
    let mut editor = Editor::default();
    editor.open(song.clone());
    assert_eq!(editor.apply(loop_core::Edit::Double("coda".into())), too_many);
    assert_eq!(editor.song(), &song);
}
