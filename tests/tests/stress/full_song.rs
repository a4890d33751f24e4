//! No take makes a song that is too big to load again.

use loop_audio::{
    Config, Instrument, Looper, Offline, Recording, RecordingId, Song, SongFile, When,
    limits::{NOTES, RECORDINGS},
};

use crate::songs::{count_notes, on_keys, with_notes};

/// Opens `song` and begins a take of four seconds in its section `"main"`.
fn recording_onto(song: SongFile) -> (Offline, Looper, Instrument, RecordingId) {
    let mut offline = Offline::new(Config::default()).unwrap();
    let looper = offline.engine().looper();
    looper.open(song).unwrap();
    let take = looper.record(When::Now).unwrap();
    offline.render(0.1).unwrap();
    let keys = offline.engine().instrument("keys").unwrap();
    (offline, looper, keys, take)
}

fn keys_of(song: &Song, id: RecordingId) -> Vec<u8> {
    song.recording(id).unwrap().notes().iter().map(|note| note.key.get()).collect()
}

#[test]
fn a_take_keeps_the_notes_that_fit() {
    let (mut offline, looper, keys, take) = recording_onto(with_notes(NOTES - 3));
    for key in 60..65 {
        keys.strike(key, 0.5).unwrap();
        offline.render(0.1).unwrap();
    }
    assert_eq!(count_notes(looper.song_file().song()), NOTES, "saved during the take");
    offline.render(4.0).unwrap();
    assert_eq!(offline.engine().stats().unrecorded_notes, 2);
    assert_eq!(keys_of(&looper.song(), take), [60, 61, 62]);
}

#[test]
fn keys_held_past_the_take_stop_at_the_limit() {
    let (mut offline, looper, keys, take) = recording_onto(with_notes(NOTES - 2));
    let held = [60, 61, 62].map(|key| keys.press(key, 0.5).unwrap());
    looper.finish_take().unwrap();
    offline.render(0.1).unwrap();
    drop(held);
    offline.render(0.1).unwrap();
    assert_eq!(keys_of(&looper.song(), take), [60, 61]);
    assert_eq!(offline.engine().stats().unrecorded_notes, 1);
}

#[test]
fn a_full_song_refuses_to_record_until_there_is_room() {
    let offline = Offline::new(Config::default()).unwrap();
    let looper = offline.engine().looper();
    looper.open(with_notes(NOTES)).unwrap();
    for refused in [looper.record(When::Now), looper.capture()] {
        assert_eq!(refused.unwrap_err().to_string(), "a song holds at most 1000000 notes");
    }
    looper.delete(RecordingId(1)).unwrap();
    looper.record(When::Now).unwrap();
}

#[test]
fn a_take_whose_place_was_taken_meanwhile_is_counted_as_unrecorded() {
    let mut song = with_notes(1).song().clone();
    for id in 2..RECORDINGS as u32 {
        song.add_recording("main", Recording::new(RecordingId(id), vec![], None)).unwrap();
    }
    let (mut offline, looper, keys, _) = recording_onto(on_keys(song));
    keys.strike(60, 0.5).unwrap();
    let held = keys.press(61, 0.5).unwrap();
    looper.copy_section("stored", "copy").unwrap();
    looper.finish_take().unwrap();
    offline.render(0.1).unwrap();
    held.release();
    offline.render(0.1).unwrap();
    assert_eq!(looper.song().recordings().count(), RECORDINGS);
    assert_eq!(offline.engine().stats().unrecorded_notes, 2);
}
