//! Small cases at the edges of takes, pauses and tempo changes.
//!
//! The loop is the default one: four seconds long, at 120 BPM.

use std::{sync::Arc, time::Duration};

use loop_audio::{
    Action::{self, Pause, Play, Stop},
    Bpm, Event, Grid, MachineEvent, NoteKind, RecordingId, Song, SongFile, TakePlan, Ticks, When,
};

use crate::model::rig::{Rig, SECOND, press, release, strike};

const CYCLE: u64 = 4 * SECOND;

fn record() -> Action {
    Action::Record(TakePlan::default())
}

fn kick() -> Action {
    strike("kit", 36, 1.0)
}

fn tempo(bpm: f64) -> Action {
    Action::Tempo(Bpm::new(bpm).unwrap())
}

fn new_song() -> Action {
    Action::Open(Arc::new(SongFile::new(Song::default(), &[]).unwrap()))
}

fn starts(rig: &Rig) -> Vec<u64> {
    rig.notes().filter(|note| note.is_start()).map(|note| note.frame.0).collect()
}

fn stored(rig: &Rig) -> Vec<Vec<(Ticks, NoteKind)>> {
    let song = rig.looper.song();
    song.recordings().map(|it| it.notes().iter().map(|it| (it.at, it.kind)).collect()).collect()
}

#[test]
fn an_impact_note_lasts_a_tenth_of_a_second_through_a_tempo_change() {
    let mut rig = Rig::new();
    rig.act(kick()).wait(100).act(tempo(12.0)).wait(2 * SECOND);
    assert_eq!(rig.notes().map(|note| note.frame.0).collect::<Vec<_>>(), [0, SECOND / 10]);
}

#[test]
fn pauses_delay_the_loop_by_exactly_their_length() {
    let mut rig = Rig::new();
    rig.act(record()).wait(SECOND).act(kick());
    for _ in 0..20 {
        rig.wait(100).act(Pause).wait(50).act(Play);
    }
    rig.wait(CYCLE);
    assert_eq!(starts(&rig), [SECOND, SECOND + CYCLE + 20 * 50]);
}

#[test]
fn a_pause_does_not_make_a_quantised_note_sound_twice_in_its_pass() {
    let mut rig = Rig::new();
    let quantize = Some("1/4".parse::<Grid>().unwrap().into());
    rig.act(Action::Record(TakePlan { quantize, ..TakePlan::default() }));
    rig.wait(SECOND - 500).act(kick()).wait(100).act(Pause).wait(CYCLE).act(Play);
    rig.wait(CYCLE + SECOND);
    assert_eq!(starts(&rig), [SECOND - 500, SECOND + 2 * CYCLE]);
}

#[test]
fn a_note_struck_as_the_loop_restarts_is_in_the_first_pass() {
    let mut rig = Rig::new();
    rig.act(record()).wait(SECOND).act(kick()).act(Stop).act(Play).wait(CYCLE);
    assert_eq!(starts(&rig), [SECOND, 2 * SECOND]);
}

#[test]
fn a_note_struck_with_record_between_two_frames_is_kept() {
    let mut rig = Rig::new();
    rig.wait(100).act(record());
    rig.act_late(kick(), When::Now, Some(0.25)).unwrap();
    rig.wait(CYCLE + SECOND);
    assert_eq!(stored(&rig), [[(Ticks::ZERO, NoteKind::Impact)]]);
}

#[test]
fn notes_played_in_a_pause_stay_out_of_an_empty_take() {
    let mut rig = Rig::new();
    rig.act(record()).wait(SECOND).act(Pause).wait(100).act(kick()).wait(100).act(Stop).wait(100);
    assert!(stored(&rig).is_empty());
}

#[test]
fn a_key_held_from_a_pause_into_the_next_take_starts_it() {
    let mut rig = Rig::new();
    rig.act(record()).wait(SECOND).act(Pause).act(press("keys", 36, 1.0)).wait(100).act(Play);
    rig.wait(CYCLE).act(release("keys", 36)).wait(CYCLE);
    assert_eq!(stored(&rig), [[(Ticks::ZERO, NoteKind::Sustained(Ticks::QUARTER * 2))]]);
}

#[test]
fn a_stop_heard_before_the_take_leaves_no_empty_recording() {
    let mut rig = Rig::new();
    rig.act(Play).wait(SECOND).act(record()).act(press("keys", 36, 1.0)).wait(3 * SECOND + 100);
    rig.act_late(Stop, When::Now, Some(200.0)).unwrap();
    assert!(stored(rig.wait(SECOND)).is_empty());
}

#[test]
fn a_take_that_ends_as_another_song_opens_stays_out_of_it() {
    let mut rig = Rig::new();
    rig.act(record()).act(kick()).wait(CYCLE + 10).act(new_song()).wait(SECOND);
    assert!(stored(&rig).is_empty());
}

#[test]
fn a_key_held_while_another_song_opens_is_not_foretold_in_it() {
    let mut rig = Rig::new();
    rig.act(record()).wait(3 * SECOND).act(press("keys", 36, 1.0)).wait(2 * SECOND);
    rig.act(new_song()).wait(SECOND).act(Play).wait(SECOND);
    assert_eq!(rig.looper.upcoming(Duration::from_secs(8)), []);
}

#[test]
fn record_on_the_frame_of_a_downbeat_takes_that_cycle() {
    let mut rig = Rig::new();
    // At 130 BPM the third downbeat is at frame 59,076.92.
    rig.act(tempo(130.0)).act(Play).wait(59_077).act(record()).wait(SECOND).act(kick());
    assert_eq!(stored(rig.wait(CYCLE)).len(), 1);
}

#[test]
fn a_key_held_for_longer_than_a_cycle_starts_the_next_take() {
    let mut rig = Rig::new();
    rig.act(record()).act(press("keys", 36, 1.0)).wait(CYCLE + SECOND).act(record());
    rig.wait(2 * CYCLE).act(release("keys", 36)).wait(SECOND);
    assert_eq!(stored(&rig), [[(Ticks::ZERO, NoteKind::Sustained(Ticks::QUARTER * 8))]; 2]);
}

#[test]
fn a_free_take_heard_to_end_before_it_began_still_loops() {
    let mut rig = Rig::new();
    rig.wait(SECOND).act(Action::Record(TakePlan { free: true, ..TakePlan::default() }));
    rig.act(kick()).act_late(Action::FinishTake, When::Now, Some(800.0)).unwrap();
    // The take gets the shortest possible cycle: one bar at 999 BPM.
    assert_eq!(starts(rig.wait(2500)), [SECOND, SECOND, SECOND + 1922]);
}

#[test]
fn deleting_the_section_of_a_free_take_leaves_the_tempo_alone() {
    let mut rig = Rig::new();
    rig.act(Action::AddSection("verse".into(), Default::default()));
    rig.act(Action::Record(TakePlan { free: true, ..TakePlan::default() })).act(kick());
    rig.wait(3 * SECOND).act(Action::DeleteSection("main".into())).wait(SECOND);
    let is_tempo = |event: &Event| matches!(event, Event::Looper(it) if matches!(it.kind, MachineEvent::Tempo(_)));
    assert!(!rig.events.iter().any(is_tempo));
}

#[test]
fn an_overdub_does_not_bring_back_a_key_of_an_undone_one() {
    let mut rig = Rig::new();
    let overdub = || Action::Record(TakePlan { overdub: Some(RecordingId(1)), ..When::Now.into() });
    rig.act(record()).act(kick()).wait(CYCLE + SECOND);
    rig.act(overdub()).act(press("keys", 36, 1.0)).wait(SECOND / 4).act(Action::FinishTake);
    rig.wait(SECOND / 4).act(Action::Undo);
    rig.act(overdub()).act(kick()).wait(SECOND / 4).act(Action::FinishTake).wait(SECOND / 4);
    rig.act(release("keys", 36)).wait(SECOND);
    assert_eq!(stored(&rig), [[Ticks::ZERO, Ticks::QUARTER * 3].map(|at| (at, NoteKind::Impact))]);
}
