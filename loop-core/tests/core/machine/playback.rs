//! Replaying recordings, and changing their mix.

use loop_core::{Pan, Recording, RecordingId, Signal, TakePlan, Velocity, Volume};

use crate::machine::rig::*;

#[test]
fn every_pass_fires_the_same_notes_on_their_nearest_frames() {
    let mut rig = Rig::new();
    rig.write("main", "36@0 38@1234.4").write("main", "42@1234.6 44@3999").at(100).change(Play);
    let passes = "36@100 38@1334 42@1335 44@4099 36@4100 38@5334 42@5335 44@8099";
    assert_eq!(rig.at(8100).replays(), passes);
}

#[test]
fn a_note_may_cross_the_cycles_end_and_is_at_most_a_cycle_long() {
    let mut rig = Rig::new();
    rig.write("main", "60@100+9000 62@200+0 36@300 64@3500+1000").change(Play).at(4600);
    let first = "+60@100 +62@200 -62@200 +36@300 -36@400 +64@3500";
    let second = "-60@4100 +60@4100 +62@4200 -62@4200 +36@4300 -36@4400 -64@4500";
    assert_eq!(rig.notes(), format!("{first} {second}"));
}

#[test]
fn replayed_strokes_end_one_another_but_held_notes_overlap() {
    let mut rig = Rig::new();
    rig.write("main", "38@0 38@50 60@200+200 60@300+200").change(Play).at(600);
    assert_eq!(rig.notes(), "+38@0 -38@50 +38@50 -38@150 +60@200 +60@300 -60@400 -60@500");
}

#[test]
fn on_a_downbeat_endings_come_first_then_the_take_the_beat_and_the_notes() {
    let mut rig = Rig::new();
    rig.write("main", "60@0+4000").record(TakePlan { takes: 2, ..TakePlan::default() });
    rig.change(Metronome(true)).at(1000).strike(36).at(3900).clear_log().at(4001);
    let order = "-60@4000 kept2@4000 take3@4000 cycle1@4000 0:0@4000 accent@4000 +60@4000";
    assert_eq!(rig.everything(), order);
}

#[test]
fn strokes_that_quantising_brings_together_sound_as_the_louder() {
    let mut rig = Rig::new();
    let mut notes = ["38@450", "38@550", "36@560", "42@1000", "42@1000"].map(|it| rig.parse(it));
    notes[1].velocity = Velocity::new(0.9).unwrap();
    let recording = Recording::new(RecordingId(1), notes.into(), quarters());
    rig.add_recording("main", recording).change(Play).at(2000);
    assert_eq!(rig.replays(), "36@500 38@500 42@1000 42@1000");
    let is_loud = |it: &Signal| matches!(it, Signal::Start(note, ..) if note.velocity.get() == 0.9);
    assert!(rig.log.signals.iter().any(|(_, signal)| is_loud(signal)));
}

#[test]
fn transposing_moves_pitched_notes_and_drops_those_that_leave_the_range() {
    let mut rig = Rig::new();
    rig.write("main", "36@0 60@0+100 120@0+100");
    rig.change(mix(1, Param::Transpose, 12)).change(Play).at(500);
    assert_eq!((rig.replays(), rig.mixes()), ("36@0 72@0".into(), "".into()));
}

#[test]
fn mute_releases_only_that_recordings_notes_and_unmuting_sounds_only_long_notes() {
    let mut rig = Rig::new();
    rig.write("main", "60@0+900 36@500 38@1200").write("main", "60@10+900").change(Play);
    rig.at(20).press(60).at(300).change(mix(1, Param::Mute, true)).at(700).change(mix(
        1,
        Param::Mute,
        false,
    ));
    assert_eq!(
        rig.at(1250).notes(),
        "+60@0 +60@10 +60@20 -60@300 +60@700 -60@900 -60@910 +38@1200"
    );
    assert_eq!(rig.mixes(), "silence1@300");
}

#[test]
fn solo_silences_the_others_and_mute_wins_over_it() {
    let mut rig = Rig::new();
    rig.write("main", "36@500").write("main", "38@500").change(Play);
    rig.at(100)
        .change(mix(2, Param::Solo, true))
        .at(1000)
        .change(mix(2, Param::Mute, true))
        .at(5000);
    assert_eq!(rig.replays(), "38@500");
    assert_eq!(rig.mixes(), "silence1@100 silence2@1000");
}

#[test]
fn deleting_a_recording_silences_it() {
    let mut rig = Rig::new();
    rig.write("main", "60@0+900").change(Play).at(300);
    rig.clear_log().edit(Edit::DeleteRecording(RecordingId(1)));
    assert_eq!(rig.everything(), "silence1@300 -60@300");
}

#[test]
fn a_new_volume_or_pan_reaches_the_notes_that_ring_and_those_to_come() {
    let (volume, pan) = (Volume::new(0.5).unwrap(), Pan::new(-1.0).unwrap());
    let mut rig = Rig::new();
    rig.write("main", "36@250").write("main", "38@900").change(Play);
    rig.at(100).change(mix(1, Param::Volume, volume));
    rig.at(200).change(mix(1, Param::Pan, pan)).at(251);
    assert_eq!(rig.mixes(), "mix1(0.5,0)@100 mix1(0.5,-1)@200");
    let Some(&(_, Signal::Start(_, level, place))) = rig.log.signals.last() else { panic!() };
    assert_eq!((level, place), (volume, pan));
}
