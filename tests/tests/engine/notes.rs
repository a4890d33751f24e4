use loop_audio::{Config, Looper, RecordingId, When};

use crate::rig::*;

const FIRST: RecordingId = RecordingId(1);
const LONG_A: &str = r#""keys": [(0.0, "A4", 1.0, 3.0)]"#;

#[test]
fn every_way_of_silencing_a_recording_releases_its_note_once() {
    type Silence = fn(&Looper);
    let ways: [(&str, Silence); 10] = [
        ("pause", |looper| looper.pause()),
        ("stop", |looper| looper.stop()),
        ("seek", |looper| looper.seek(0.76).unwrap()),
        ("mute", |looper| looper.set_muted(FIRST, true).unwrap()),
        ("solo", |looper| looper.set_solo(RecordingId(2), true).unwrap()),
        ("delete", |looper| looper.delete(FIRST).unwrap()),
        ("clear", |looper| looper.clear_section("main").unwrap()),
        ("undo", |looper| looper.undo().unwrap()),
        ("switch", |looper| looper.switch_to("other", When::Now).unwrap()),
        ("open", |looper| looper.open(song(120.0, &[])).unwrap()),
    ];
    for (name, silence) in ways {
        let mut rig = Rig::playing(&[LONG_A, ""]);
        rig.looper.add_section("other", bars(1)).unwrap();
        rig.looper.set_muted(FIRST, true).unwrap();
        rig.looper.set_muted(FIRST, false).unwrap();
        silence(&rig.until(0.5).looper);
        assert_eq!(rig.until(0.9).spans(Some(1)), [(0.0, 0.5)], "{name}");
        assert_eq!(rig.engine.stats().voices, 0, "{name}");
    }
}

#[test]
fn a_note_outlives_a_preset_change_and_is_released() {
    let mut rig = Rig::playing(&[LONG_A]);
    let held = rig.keys.press("C4", 1.0).unwrap();
    rig.until(0.5).keys.set_preset(drums()).unwrap();
    rig.until(1.0);
    held.release();
    rig.until(1.9);
    assert_eq!((rig.spans(Some(1)), rig.spans(None)), (vec![(0.0, 1.5)], vec![(0.0, 1.0)]));
    assert_near(rig.level(69, 0.6, 1.4), KEY_LEVEL, 1e-3);
    assert_eq!(rig.engine.stats().voices, 0);
}

#[test]
fn mute_releases_only_that_recordings_notes() {
    let mut rig = Rig::playing(&[LONG_A, LONG_A]);
    let held = rig.keys.press("A4", 1.0).unwrap();
    rig.until(0.5).looper.set_muted(FIRST, true).unwrap();
    rig.until(1.8);
    held.release();
    rig.until(1.9);
    assert_eq!([Some(1), Some(2), None].map(|owner| rig.spans(owner)[0].1), [0.5, 1.5, 1.8]);
    // The three sines are in phase, so their levels add.
    assert_near(rig.level(69, 0.1, 0.4), 3.0 * KEY_LEVEL, 1e-3);
    assert_near(rig.level(69, 0.6, 1.4), 2.0 * KEY_LEVEL, 1e-3);
}

#[test]
fn stop_leaves_the_players_keys_down() {
    let mut rig = Rig::playing(&[LONG_A]);
    let _held = rig.keys.press("A4", 1.0).unwrap();
    rig.until(0.5).looper.stop();
    assert_near(rig.until(1.0).level(69, 0.6, 0.9), KEY_LEVEL, 1e-3);
}

#[test]
fn a_note_may_cross_the_cycles_end() {
    let mut rig = Rig::playing(&[r#""keys": [(3.0, "A4", 1.0, 2.0)]"#]);
    assert_eq!(rig.until(5.0).spans(Some(1)), [(1.5, 2.5), (3.5, 4.5)]);
    assert_near(rig.level(69, 1.9, 2.1), KEY_LEVEL, 1e-3);
}

#[test]
fn a_note_longer_than_the_cycle_is_capped_and_released_before_it_starts_again() {
    let mut rig = Rig::playing(&[r#""keys": [(1.0, "A4", 1.0, 9.0)]"#]);
    rig.until(3.0).looper.stop();
    assert_eq!(rig.until(4.0).spans(Some(1)), [(0.5, 2.5), (2.5, 3.0)]);
    let starts: Vec<bool> = rig.notes.iter().map(|note| note.is_start()).collect();
    assert_eq!(starts, [true, false, true, false]);
}

#[test]
fn a_replayed_release_comes_before_a_live_start_on_its_frame() {
    let mut rig = Rig::playing(&[LONG_A]);
    rig.strike(1.5, KICK);
    let kinds: Vec<_> =
        rig.until(1.55).notes.iter().map(|it| (it.frame.0, it.is_start())).collect();
    assert_eq!(kinds, [(0, true), (72_000, false), (72_000, true)]);
}

#[test]
fn a_note_shorter_than_a_block_starts_and_ends() {
    let mut rig = Rig::playing(&[r#""keys": [(1.0, "A4", 1.0, 0.0)]"#]);
    rig.keys.press("A4", 1.0).unwrap().release();
    rig.until(1.0);
    assert_eq!((rig.spans(None), rig.spans(Some(1))), (vec![(0.0, 0.0)], vec![(0.5, 0.5)]));
    assert!(rig.level(69, 0.0, 0.01) > 0.01 && rig.level(69, 0.5, 0.51) > 0.01);
    assert_eq!(rig.engine.stats().voices, 0);
}

#[test]
fn unmuting_fires_no_backlog() {
    let mut rig = Rig::playing(&[r#""drums": [(1.0, 36, 1.0), (2.0, 36, 1.0), (3.0, 36, 1.0)]"#]);
    rig.looper.set_muted(FIRST, true).unwrap();
    rig.until(3.2).looper.set_muted(FIRST, false).unwrap();
    assert_eq!(rig.until(4.0).onsets(), [168_000]);
}

#[test]
fn when_voices_run_out_a_released_one_goes_before_an_older_held_one() {
    let mut rig = Rig::with(Config { voices: 2, ..Config::default() });
    let mut slow_release = keys().zones().to_vec();
    slow_release[0].release = 20.0;
    let preset = loop_audio::Preset::from_zones("pad", keys().kind(), slow_release).unwrap();
    rig.keys.set_preset(preset).unwrap();

    let _oldest = rig.keys.press(60, 1.0).unwrap();
    rig.hold(0.1, 0.4, 72);
    let _newest = rig.until(0.5).keys.press(65, 1.0).unwrap();
    rig.until(1.0);
    assert!(rig.level(72, 0.42, 0.5) > 0.1);
    let levels = [60, 72, 65].map(|key| (rig.level(key, 0.6, 0.9) / KEY_LEVEL * 100.0).round());
    assert_eq!(levels, [100.0, 0.0, 100.0]);

    // A cut would jump by up to a whole sine's height in one frame.
    let steepest_slope =
        KEY_LEVEL * std::f64::consts::TAU * (hertz(60) + hertz(65) + hertz(72)) / RATE;
    let left: Vec<f32> = rig.audio.iter().step_by(2).copied().collect();
    assert!(
        left.windows(2).all(|pair| f64::from((pair[1] - pair[0]).abs()) < 1.1 * steepest_slope)
    );
}

#[test]
fn the_pedal_holds_only_its_own_instrument() {
    let mut rig = Rig::new();
    let other = rig.engine.add_instrument(keys()).unwrap();
    rig.keys.set_pedal(true).unwrap();
    let held = other.press(60, 1.0).unwrap();
    rig.hold(0.1, 0.2, 69);
    held.release();
    rig.until(1.0).keys.set_pedal(false).unwrap();
    assert_eq!(rig.until(2.0).spans(None), [(0.0, 0.2), (0.1, 1.0)]);
}

#[test]
fn lifting_the_pedal_never_cuts_a_key_that_is_down_again() {
    let mut rig = Rig::new();
    rig.keys.set_pedal(true).unwrap();
    rig.hold(0.0, 0.2, 69);
    let again = rig.until(0.5).keys.press(69, 1.0).unwrap();
    rig.until(1.0).keys.set_pedal(false).unwrap();
    rig.until(1.5);
    again.release();
    assert_eq!(rig.until(2.0).spans(None), [(0.0, 0.5), (0.5, 1.5)]);
    assert_near(rig.level(69, 1.1, 1.4), KEY_LEVEL, 1e-3);
}

#[test]
fn the_master_never_passes_full_scale() {
    let mut rig = Rig::new();
    let _chord: Vec<_> = (40..90).map(|key| rig.keys.press(key, 1.0).unwrap()).collect();
    let peak = peak(&rig.until(1.0).audio);
    assert!((0.99..=1.0).contains(&peak), "{peak}");
}
