//! The mix as part of the song, and all that a game's panel reads and presses.

use assert_no_alloc::assert_no_alloc;
use loop_audio::{
    Action, Bus, Expression, RecordingId, SongFile, UndoStep, When,
    hands::{Axis, Button, Face, Region, StickId},
};

use crate::rig::*;

const FIRST: RecordingId = RecordingId(1);
const LONG_A: &str = r#""keys": [(0, "A4", 1, 4)]"#;

fn action(text: &str) -> Action {
    text.parse().unwrap()
}

#[test]
fn each_mix_setting_is_heard_read_back_saved_and_undone() {
    let cases = [
        (r#"InstrumentVolume("keys", 1)"#, 0.5, 0.5),
        (r#"InstrumentPan("keys", 0)"#, 1.0, 0.0),
        (r#"InstrumentMute("keys", false)"#, 1.0, 0.0),
        (r#"InstrumentLowPass("keys", None)"#, 440.0, 0.707),
        ("BusVolume(Instruments, 1)", 0.25, 0.25),
        ("LowPass(Master, None)", 440.0, 0.707),
    ];
    for (text, value, factor) in cases {
        let (mut rig, setting) = (Rig::playing(&[LONG_A]), action(text));
        let before = rig.until(0.2).engine.setting(&setting).unwrap();
        rig.engine.perform(setting.with_value(value).unwrap()).unwrap();
        assert_eq!(rig.engine.setting(&setting), Ok(Some(value)), "{text}");
        assert_near(rig.until(0.8).level(69, 0.4, 0.8) / KEY_LEVEL, factor, 0.02);

        let dir = tempfile::tempdir().unwrap();
        rig.looper.save(dir.path().join("song.ron")).unwrap();
        rig.looper.undo().unwrap();
        assert_eq!(rig.engine.setting(&setting), Ok(before), "{text}");
        assert_near(rig.until(1.6).level(69, 1.2, 1.6), KEY_LEVEL, 1e-3);

        let mut other = Rig::new();
        other.looper.open(SongFile::load(dir.path().join("song.ron")).unwrap()).unwrap();
        other.looper.play().unwrap();
        assert_near(other.until(0.8).level(69, 0.4, 0.8) / KEY_LEVEL, factor, 0.02);
    }
}

#[test]
fn an_instruments_send_echoes_that_instrument_alone() {
    let mut rig = Rig::new();
    rig.drums.set_delay(1.0).unwrap();
    rig.engine.perform(action("Echo(1, 0)")).unwrap();
    rig.hold(0.5, 0.6, 69);
    rig.strike(1.5, KICK);
    let peak_in = |rig: &Rig, from: f64| peak(&rig.audio[(2.0 * from * RATE) as usize..][..9600]);
    assert!(peak_in(rig.until(2.5), 1.0) < 1e-4 && peak_in(&rig, 1.99) > 0.01);
}

#[test]
fn reading_a_whole_panel_allocates_nothing() {
    let mut rig = Rig::playing(&[LONG_A]);
    let take = rig.looper.record(When::Now).unwrap();
    rig.keys.level();
    rig.strike(0.25, KICK);
    rig.until(0.504);
    let (mut notes, mut recordings) = (Vec::with_capacity(8), Vec::with_capacity(8));
    let (mixer, volume) = (rig.engine.mixer(), action("Volume(1, 0)"));
    // A command on its way to the audio thread must not make the reads predict its effect.
    rig.looper.set_metronome(true).unwrap();
    let (status, level) = assert_no_alloc(|| {
        rig.looper.take_notes(&mut notes);
        rig.looper.recordings(&mut recordings);
        assert_eq!(recordings[0].notes().len(), 1);
        assert_eq!(rig.engine.setting(&volume), Ok(Some(1.0)));
        assert_eq!(
            (rig.keys.volume(), rig.keys.expression(Expression::Pitch)),
            (Ok(1.0), Ok(None))
        );
        assert!(mixer.volume(Bus::Master) == 1.0 && mixer.level(Bus::Master) > 0.1);
        (rig.looper.status(), rig.keys.level())
    });
    assert_eq!((status.bar, status.take_notes, notes[0].key.get()), (0, 1, KICK));
    assert_eq!((status.undo, status.has_unsaved_work), (Some(UndoStep::Take(take)), true));
    assert_near(status.take_progress.unwrap(), 0.252, 1e-3);
    assert_near(level.into(), KEY_LEVEL, 0.005);
}

#[test]
fn clearing_the_history_keeps_the_song_and_its_unsaved_state() {
    let rig = Rig::playing(&[LONG_A]);
    rig.looper.reverse(FIRST).unwrap();
    rig.looper.set_volume(FIRST, 0.5).unwrap();
    rig.looper.clear_history().unwrap();
    let status = rig.looper.status();
    assert_eq!((status.undo, status.redo, status.has_unsaved_work), (None, None, true));
    assert_eq!(rig.looper.recording(FIRST).unwrap().mix.volume.get(), 0.5);
}

#[test]
fn a_button_toggles_on_the_next_beat() {
    let mut rig = Rig::playing(&[LONG_A]);
    let hands = rig.engine.hands();
    let toggle = action("Queue(NextBeat, Toggle(Mute(1, true)))");
    hands.add_button(Button::new(Face::disc(0.1)), toggle).unwrap();
    for start in [0.1, 0.7] {
        for (after, height) in [(0.0, 0.05), (0.02, -0.02), (0.1, 0.05)] {
            let now = rig.until(start + after).offline.now();
            hands.move_stick(StickId(0), [0.0, height, 0.0], now).unwrap();
        }
    }
    rig.until(1.5).looper.stop();
    assert_eq!(rig.until(1.6).spans(Some(1)), [(0.0, 0.5), (1.0, 1.5)]);
}

#[test]
fn one_drag_of_a_slider_is_one_step_of_undo() {
    let mut rig = Rig::playing(&[LONG_A]);
    let (hands, axis) =
        (rig.engine.hands(), Axis::new(action(r#"InstrumentVolume("keys", 0)"#), 0.0, 2.0));
    hands.add_slider(Region::new(Face::rectangle(1.0, 0.1), 0.1), axis).unwrap();
    for step in 0..=16_u8 {
        let now = rig.until(f64::from(step) / 72.0).offline.now();
        hands.move_stick(StickId(0), [f32::from(step) / -64.0, 0.05, 0.0], now).unwrap();
    }
    assert_eq!(rig.keys.volume(), Ok(0.5));
    rig.looper.undo().unwrap();
    assert_eq!(rig.keys.volume(), Ok(1.0));
}

#[test]
fn the_bar_and_the_beat_stay_inside_a_cycle_that_has_just_been_shortened() {
    let mut rig = Rig::playing(&[LONG_A]);
    rig.looper.set_bars("main", bars(4)).unwrap();
    rig.until(7.5).looper.set_bars("main", bars(2)).unwrap();
    let status = rig.looper.status();
    assert_eq!((status.bars, status.bar, status.beat.round()), (bars(2), 1, 3.0));
    rig.engine.perform(action(r#"Meter("3/4")"#)).unwrap();
    let status = rig.looper.status();
    assert!(status.bar < 2 && status.beat < 3.0, "{status:?}");
}
