use loop_core::{Arrangement, Error, RecordingId, Song};

use crate::song::{bars, recording, song, sounding};

fn names(song: &Song) -> Vec<&str> {
    song.sections().iter().map(|section| &**section.name()).collect()
}

#[test]
fn a_section_is_added_empty_at_the_end_in_the_songs_meter() {
    let mut song = song();
    song.set_meter("6/8".parse().unwrap());
    song.add_section("bridge", bars(5)).unwrap();
    assert_eq!(names(&song), ["main", "chorus", "bridge"]);
    let bridge = song.section("bridge").unwrap();
    assert_eq!((bridge.cycle().length().quarters(), bridge.recordings().len()), (15.0, 0));
}

#[test]
fn names_are_unique_but_a_section_may_be_renamed_to_its_own() {
    let mut song = song();
    let taken = Err(Error::SectionExists("chorus".into()));
    assert_eq!(song.add_section("chorus", bars(1)), taken);
    assert_eq!(song.rename_section("main", "chorus"), taken);
    assert_eq!(song.rename_section("chorus", "chorus"), Ok(()));
    assert_eq!(song, crate::song::song());
}

#[test]
fn every_edit_refuses_a_section_that_is_not_there() {
    let mut song = song();
    for result in [
        song.set_bars("coda", bars(1)),
        song.double("coda"),
        song.rename_section("coda", "outro"),
        song.move_section("coda", 0),
        song.delete_section("coda"),
        song.clear_section("coda"),
        song.add_recording("coda", recording(3, &[])),
        song.set_arrangement(Arrangement::new([("coda", 1)])),
    ] {
        assert_eq!(result, Err(Error::NoSection("coda".into())));
    }
    assert_eq!(song, crate::song::song());
}

#[test]
fn a_section_moves_to_its_index_or_to_the_end() {
    let mut song = song();
    song.add_section("bridge", bars(1)).unwrap();
    song.move_section("bridge", 1).unwrap();
    assert_eq!(names(&song), ["main", "bridge", "chorus"]);
    song.move_section("main", 99).unwrap();
    assert_eq!(names(&song), ["bridge", "chorus", "main"]);
}

#[test]
fn an_id_follows_its_section_until_it_is_deleted() {
    let mut song = song();
    let id = song.section("chorus").unwrap().id();
    song.rename_section("chorus", "refrain").unwrap();
    song.move_section("refrain", 0).unwrap();
    song.add_section("chorus", bars(1)).unwrap();
    assert_eq!(&**song.section_by_id(id).unwrap().name(), "refrain");
    song.delete_section("refrain").unwrap();
    assert_eq!(song.section_by_id(id), None);
}

#[test]
fn deleting_a_section_takes_its_recordings_along_and_the_last_one_stays() {
    let mut song = song();
    song.delete_section("main").unwrap();
    assert!(song.recordings().map(|recording| recording.id).eq([RecordingId(2)]));
    assert_eq!(song.delete_section("chorus"), Err(Error::LastSection));
}

#[test]
fn clearing_a_section_leaves_the_others_alone() {
    let mut song = song();
    song.clear_section("chorus").unwrap();
    assert_eq!(names(&song), ["main", "chorus"]);
    assert!(song.recordings().map(|recording| recording.id).eq([RecordingId(1)]));
}

#[test]
fn notes_from_the_end_of_a_shortened_section_on_are_silent_until_it_grows_again() {
    let mut song = song();
    song.set_bars("main", bars(1)).unwrap();
    assert_eq!((sounding(&song, 1), sounding(&song, 2)), (vec![0.0], vec![1.0, 11.0]));
    song.set_bars("main", bars(2)).unwrap();
    assert_eq!(sounding(&song, 1), [0.0, 4.0, 7.0]);
}

#[test]
fn a_new_meter_is_for_every_section_and_moves_no_note() {
    let mut song = song();
    song.set_meter("3/4".parse().unwrap());
    assert_eq!(song.meter().to_string(), "3/4");
    assert_eq!((sounding(&song, 1), sounding(&song, 2)), (vec![0.0, 4.0], vec![1.0]));
}

#[test]
fn doubling_repeats_the_music_in_the_second_half() {
    let mut song = song();
    song.double("chorus").unwrap();
    assert_eq!(song.section("chorus").unwrap().cycle().bars, bars(6));
    assert_eq!(sounding(&song, 2), [1.0, 11.0, 13.0, 23.0]);
}

#[test]
fn a_section_cannot_be_doubled_past_ten_thousand_bars() {
    let mut song = song();
    song.set_bars("main", bars(5001)).unwrap();
    let refusal = song.double("main").unwrap_err().to_string();
    assert_eq!(refusal, "the number of bars must be from 1 to 10000, not 10002");
    assert_eq!(sounding(&song, 1), [0.0, 4.0, 7.0]);
}

#[test]
fn a_song_holds_256_sections() {
    let mut song = Song::default();
    (2..=256).for_each(|number| song.add_section(&number.to_string(), bars(1)).unwrap());
    let refusal = song.add_section("257", bars(1)).unwrap_err();
    assert_eq!(refusal.to_string(), "a song holds at most 256 sections");
}

#[test]
fn songs_are_equal_if_their_music_is_whatever_order_they_were_made_in() {
    let mut backwards = Song::default();
    backwards.rename_section("main", "chorus").unwrap();
    backwards.set_bars("chorus", bars(3)).unwrap();
    backwards.add_recording("chorus", recording(2, &[11.0, 1.0])).unwrap();
    backwards.add_section("main", bars(2)).unwrap();
    backwards.move_section("main", 0).unwrap();
    let with_main = |quarters| {
        let mut song = backwards.clone();
        song.add_recording("main", recording(1, quarters)).unwrap();
        song
    };
    assert_eq!(with_main(&[7.0, 4.0, 0.0]), song());
    assert_ne!(with_main(&[7.0, 4.0, 0.5]), song());
}
