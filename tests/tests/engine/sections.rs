use loop_audio::{
    Action, Arrangement, Error, MachineEvent, RecordingId, SongFile, TransportState, When,
};

use crate::rig::*;

/// Opens a song with a one-bar verse that has a kick on each beat, and a two-bar chorus that has a
/// snare on beats 0, 2 and 5.
fn verse_and_chorus() -> Rig {
    let text = r#"(version: 1, instruments: {"drums": None}, sections: [
        (name: "verse", bars: 1, recordings: [(notes: {"drums": [(0, 36, 1), (1, 36, 1), (2, 36, 1), (3, 36, 1)]})]),
        (name: "chorus", bars: 2, recordings: [(notes: {"drums": [(0, 38, 1), (2, 38, 1), (5, 38, 1)]})]),
    ])"#;
    let rig = Rig::new();
    rig.looper.open(SongFile::parse(text, "song.ron").unwrap()).unwrap();
    rig
}

fn playing() -> Rig {
    let rig = verse_and_chorus();
    rig.looper.play().unwrap();
    rig
}

fn times_of(rig: &Rig, key: u8) -> Vec<f64> {
    let starts = rig.notes.iter().filter(|note| note.is_start() && note.key.get() == key);
    starts.map(|note| seconds(note.frame.0)).collect()
}

fn names(rig: &Rig) -> Vec<String> {
    rig.looper.song().sections().iter().map(|section| section.name().to_string()).collect()
}

#[test]
fn sections_are_added_copied_renamed_reordered_and_deleted() {
    let rig = verse_and_chorus();
    let looper = &rig.looper;
    looper.set_arrangement(Arrangement::new([("verse", 2), ("chorus", 1)])).unwrap();
    looper.add_section("bridge", bars(3)).unwrap();
    looper.copy_section("chorus", "outro").unwrap();
    looper.rename_section("verse", "intro").unwrap();
    looper.move_section("outro", 1).unwrap();
    looper.delete_section("chorus").unwrap();
    assert_eq!(names(&rig), ["intro", "outro", "bridge"]);

    let song = looper.song();
    let copy = song.section("outro").unwrap();
    assert_eq!((copy.cycle().bars, copy.recordings()[0].id), (bars(2), RecordingId(3)));
    assert_eq!(copy.recordings()[0].notes().len(), 3);
    assert_eq!(*song.arrangement(), Arrangement::new([("intro", 2)]));
    assert_eq!(
        looper.add_section("intro", bars(1)).unwrap_err().to_string(),
        "there is already a section \"intro\""
    );
}

#[test]
fn a_switch_waits_for_its_boundary_and_keeps_the_place_in_the_bar() {
    let cases = [
        (When::Now, 0.7, vec![1.0, 2.5, 4.0]),
        (When::NextBeat, 1.0, vec![1.0, 2.5, 4.0]),
        (When::NextBar, 2.0, vec![2.0, 3.0, 4.5]),
    ];
    for (when, at, snares) in cases {
        let mut rig = playing();
        rig.until(0.7).looper.switch_to("chorus", when).unwrap();
        rig.until(4.9);
        let switches = rig
            .machine_events
            .iter()
            .filter(|(_, event)| matches!(event, MachineEvent::Section(_)));
        assert_eq!(switches.map(|(frame, _)| seconds(*frame)).collect::<Vec<_>>(), [at]);
        assert_eq!(times_of(&rig, SNARE), snares);
        assert!(times_of(&rig, KICK).iter().all(|&kick| kick < at));
    }
}

#[test]
fn the_next_cycle_is_later_than_the_next_bar_in_a_longer_section() {
    for (when, first_kick) in [(When::NextBar, 2.0), (When::NextCycle, 4.0)] {
        let mut rig = playing();
        rig.looper.switch_to("chorus", When::Now).unwrap();
        rig.until(0.7).looper.switch_to("verse", when).unwrap();
        assert_eq!(times_of(rig.until(5.0), KICK)[0], first_kick);
    }
}

#[test]
fn a_queued_switch_can_be_read_replaced_and_cancelled() {
    let mut rig = playing();
    rig.looper.add_section("bridge", bars(1)).unwrap();
    rig.until(0.1).looper.switch_to("bridge", When::NextBar).unwrap();
    assert_eq!(rig.looper.queued_section(), Some((When::NextBar, "bridge".into())));
    rig.until(0.2).looper.switch_to("chorus", When::NextCycle).unwrap();
    assert_eq!(rig.until(0.3).looper.queued_section(), Some((When::NextCycle, "chorus".into())));
    rig.looper.cancel_switch().unwrap();
    assert_eq!(rig.looper.queued_section(), None);
    assert_eq!(&*rig.until(5.0).looper.section(), "verse");
}

#[test]
fn a_queued_switch_goes_with_its_deleted_section() {
    let mut rig = playing();
    rig.until(0.1).looper.switch_to("chorus", When::NextCycle).unwrap();
    rig.looper.delete_section("chorus").unwrap();
    rig.looper.add_section("bridge", bars(1)).unwrap();
    assert_eq!(&*rig.until(3.0).looper.section(), "verse");
}

#[test]
fn mutes_tempos_and_stops_wait_for_a_boundary_too() {
    let mut rig = playing();
    rig.until(0.2).looper.queue(When::NextBeat, Action::Mute(RecordingId(1), true)).unwrap();
    rig.until(1.2).looper.queue(When::NextBar, Action::Mute(RecordingId(1), false)).unwrap();
    rig.looper.queue(When::NextBar, Action::Tempo(bpm(60.0))).unwrap();
    assert!(rig.looper.song().recording(RecordingId(1)).unwrap().mix.muted);
    rig.until(2.2).looper.queue(When::NextCycle, Action::Stop).unwrap();
    assert_eq!(rig.until(9.0).replays(), [0.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(rig.looper.song().tempo, bpm(60.0));
    assert_eq!(rig.looper.queue(When::NextBar, Action::Undo), Err(Error::NotQueueable));
}

#[test]
fn an_arrangement_plays_by_itself_and_a_section_may_follow_itself() {
    for repeat in [false, true] {
        let mut rig = verse_and_chorus();
        let steps = [("chorus", 1), ("verse", 2), ("verse", 1), ("chorus", 1)];
        rig.looper.set_arrangement(Arrangement { repeat, ..Arrangement::new(steps) }).unwrap();
        rig.looper.play().unwrap();
        rig.until(14.5);
        let mut snares = vec![0.0, 1.0, 2.5, 10.0, 11.0, 12.5];
        snares.extend(repeat.then_some(14.0));
        assert_eq!(times_of(&rig, SNARE), snares);
        assert_eq!(
            times_of(&rig, KICK),
            (8..20).map(|beat| f64::from(beat) / 2.0).collect::<Vec<_>>()
        );
        assert_eq!(rig.looper.state() == TransportState::Playing, repeat);
    }
}

#[test]
fn a_switch_leaves_the_arrangement_until_it_is_followed_again() {
    let mut rig = verse_and_chorus();
    rig.looper.set_arrangement(Arrangement::new([("verse", 1)])).unwrap();
    rig.looper.play().unwrap();
    rig.until(1.0).looper.switch_to("chorus", When::NextCycle).unwrap();
    assert_eq!(rig.until(7.0).looper.arrangement_progress(), None);
    rig.looper.follow_arrangement(When::NextCycle).unwrap();
    assert_eq!(times_of(rig.until(20.0), KICK)[4..], [10.0, 10.5, 11.0, 11.5]);
}

#[test]
fn a_take_armed_with_a_queued_switch_goes_into_the_new_section() {
    let mut rig = playing();
    rig.until(1.0).looper.record(When::NextCycle).unwrap();
    rig.looper.switch_to("chorus", When::NextCycle).unwrap();
    rig.strike(1.98, 40);
    rig.strike(5.0, 41);
    assert_eq!(rig.until(6.1).recorded()[2], [(0.0, 40, 0.0), (6.0, 41, 0.0)]);
    assert_eq!(rig.looper.song().section("chorus").unwrap().recordings().len(), 2);
}

#[test]
fn seeking_jumps_and_fires_nothing_in_between() {
    let mut rig = playing();
    rig.until(0.1).looper.seek(0.7).unwrap();
    assert_near(rig.looper.t(), 0.7, 1e-4);
    assert_eq!(rig.until(1.0).replays(), [0.0, 0.2, 0.7]);
}

#[test]
fn taps_set_the_tempo() {
    let mut rig = Rig::new();
    for at in [1.0, 1.61, 2.19, 2.8] {
        rig.until(at).looper.tap().unwrap();
    }
    assert_near(rig.looper.song().tempo.get(), 100.0, 1e-6);
}

#[test]
fn a_key_held_past_its_take_is_doubled_copied_and_swapped_with_the_rest() {
    let mut rig = Rig::new();
    let id = rig.looper.record(When::NextCycle).unwrap();
    rig.hold(0.5, 1.0, 62);
    let held = rig.until(1.5).keys.press(60, 1.0).unwrap();
    rig.until(2.1).looper.double("main").unwrap();
    rig.looper.copy_section("main", "copy").unwrap();
    rig.looper.swap_instrument(id, &rig.keys, &rig.drums).unwrap();
    rig.until(2.5);
    held.release();
    // With one long callback, the repeat sounds before the editor is notified of the release.
    rig.offline.set_callback_frames(usize::MAX);
    rig.until(6.0);

    let doubled = [(1.0, 62, 1.0), (3.0, 60, 2.0), (5.0, 62, 1.0), (7.0, 60, 2.0)];
    assert_eq!(rig.recorded(), [doubled, doubled]);
    assert_eq!(times_of(&rig, 60), [1.5, 3.5, 5.5]);
    assert!(rig.notes.iter().all(|note| note.recording.is_none() || &*note.instrument == "drums"));
}

#[test]
fn a_count_in_goes_on_through_the_switches_of_an_arrangement() {
    let mut rig = Rig::new();
    rig.looper.add_section("other", bars(1)).unwrap();
    let steps = Arrangement::new([("main", 1), ("other", 1)]);
    rig.looper.set_arrangement(Arrangement { repeat: true, ..steps }).unwrap();
    rig.looper.play().unwrap();
    let plan = loop_audio::TakePlan { count_in: 2, ..Default::default() };
    let id = rig.until(1.0).looper.record(plan).unwrap();
    let began =
        rig.until(7.0).machine_events.iter().find(|(_, it)| *it == MachineEvent::TakeStarted(id));
    assert_eq!(began.map(|(frame, _)| seconds(*frame)), Some(6.0));
}

#[test]
fn doubling_straight_after_a_take_loses_none_of_its_first_repeat() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(1.0, KICK);
    rig.until(2.1).looper.double("main").unwrap();
    assert_eq!(rig.until(6.0).replays(), [3.0, 5.0]);
}

#[test]
fn a_new_section_gets_neither_the_take_nor_the_queued_switch_of_a_deleted_one() {
    let mut rig = Rig::new();
    for name in ["chorus", "bridge"] {
        rig.looper.add_section(name, bars(1)).unwrap();
    }
    rig.looper.switch_to("chorus", When::Now).and(rig.looper.record(When::Now)).unwrap();
    rig.looper.switch_to("bridge", When::NextCycle).unwrap();
    rig.strike(0.5, KICK);
    rig.until(1.0)
        .looper
        .delete_section("bridge")
        .and(rig.looper.delete_section("chorus"))
        .unwrap();
    for name in ["outro", "coda"] {
        rig.looper.add_section(name, bars(1)).unwrap();
    }
    assert_eq!(rig.looper.queued_section(), None);
    assert!(rig.until(5.0).recorded().is_empty());
}

#[test]
fn a_copy_of_a_section_sounds_from_the_emitters_of_the_original() {
    let mut rig = Rig::playing(&[r#""keys": [(1, 60, 1, 1)]"#]);
    let left = rig.engine.add_emitter([-1.0, 0.0, 0.0]).unwrap();
    rig.looper.set_emitter(RecordingId(1), Some(&left)).unwrap();
    rig.until(0.1).looper.copy_section("main", "copy").unwrap();
    rig.looper.switch_to("copy", When::NextCycle).unwrap();
    let [original, copy] = [0.6, 2.6].map(|from| rig.until(from + 0.4).level(60, from, from + 0.3));
    assert!(original > 1.2 * KEY_LEVEL);
    assert_near(copy, original, 1e-3);
}
