use loop_core::{
    Bpm, Editor, Key, Mix, Pan, Param, ParamChange, RecordingId, Semitones, Target, Volume,
};

use crate::song::{hit, song};

fn tempo(bpm: f64) -> ParamChange {
    ParamChange::new(Target::Song, Param::Tempo, bpm).unwrap()
}

fn volume(id: u32, volume: f32) -> ParamChange {
    ParamChange::new(Target::Recording(RecordingId(id)), Param::Volume, volume).unwrap()
}

fn pan(id: u32, pan: f32) -> ParamChange {
    ParamChange::new(Target::Recording(RecordingId(id)), Param::Pan, pan).unwrap()
}

fn transpose(id: u32, by: i8) -> ParamChange {
    ParamChange::new(Target::Recording(RecordingId(id)), Param::Transpose, by).unwrap()
}

#[test]
fn a_solo_silences_the_others_and_a_mute_silences_even_a_solo() {
    let audible = |muted, solo, any_solo| {
        let mut mix = Mix::default();
        (mix.muted, mix.solo) = (muted, solo);
        mix.is_audible(any_solo)
    };
    assert!(audible(false, false, false) && audible(false, true, true));
    assert!(!audible(false, false, true));
    assert!(!audible(true, false, false) && !audible(true, true, true));
}

#[test]
fn a_solo_counts_only_in_its_own_section() {
    let mut song = song();
    song.set(ParamChange::new(Target::Recording(RecordingId(2)), Param::Solo, true).unwrap());
    assert!(song.sections().iter().map(|section| section.has_solo()).eq([false, true]));
}

#[test]
fn transposing_leaves_kits_alone_and_drops_notes_that_leave_midis_range() {
    let key = |key, by, pitched| {
        let mut mix = Mix::default();
        mix.transpose = Semitones::new(by).unwrap();
        mix.key_of(&hit(0.0, key), pitched).map(Key::get)
    };
    assert_eq!([key(60, -5, true), key(60, -5, false)], [Some(55), Some(60)]);
    assert_eq!([key(120, 7, true), key(120, 8, true)], [Some(127), None]);
    assert_eq!([key(7, -7, true), key(7, -8, true)], [Some(0), None]);
}

#[test]
fn each_change_sets_its_own_value_and_ignores_a_missing_recording() {
    let mut song = song();
    let mute = ParamChange::new(Target::Recording(RecordingId(2)), Param::Mute, true).unwrap();
    for change in [tempo(90.0), mute, volume(2, 0.5), pan(2, -1.0), transpose(2, 3), pan(9, 1.0)] {
        _ = song.set(change);
    }
    assert_eq!(song.tempo.get(), 90.0);
    assert_eq!(song.recording(RecordingId(1)).unwrap().mix, Mix::default());
    let Mix { muted, solo, volume, pan, transpose, .. } =
        song.recording(RecordingId(2)).unwrap().mix;
    assert_eq!(
        (muted, solo, volume.get(), pan.get(), transpose.get()),
        (true, false, 0.5, -1.0, 3)
    );
}

#[test]
fn two_changes_are_one_step_of_undo_only_if_they_move_the_same_slider() {
    let is_one_step = |changes: [ParamChange; 2]| {
        let mut editor = Editor::default();
        editor.open(song());
        changes.into_iter().for_each(|change| editor.set(change, 0.0).unwrap());
        editor.undo();
        !editor.can_undo()
    };
    assert!(is_one_step([tempo(90.0), tempo(91.0)]));
    assert!(is_one_step([volume(1, 0.5), volume(1, 0.6)]));
    assert!(is_one_step([pan(1, 0.5), pan(1, 0.6)]));
    assert!(!is_one_step([volume(1, 0.5), volume(2, 0.6)]));
    assert!(!is_one_step([volume(1, 0.5), pan(1, 0.6)]));
    assert!(!is_one_step([volume(1, 0.5), tempo(90.0)]));
    assert!(!is_one_step([transpose(1, 1), transpose(1, 2)]));
}

#[test]
fn a_number_out_of_range_is_refused_and_shown_as_it_was_written() {
    let refusals = [
        Volume::new(4.1).unwrap_err(),
        Pan::new(f32::NAN).unwrap_err(),
        Semitones::new(-49).unwrap_err(),
        Bpm::new(0.999_999_999_9).unwrap_err(),
        Bpm::new(4_294_967_296.0).unwrap_err(),
    ];
    let expected = [
        "volume must be from 0 to 4, not 4.1",
        "pan must be from -1 to 1, not NaN",
        "transpose must be from -48 to 48, not -49",
        "tempo must be from 1 to 999, not 0.9999999999",
        "tempo must be from 1 to 999, not 4294967296",
    ];
    assert_eq!(refusals.map(|error| error.to_string()), expected);
}
