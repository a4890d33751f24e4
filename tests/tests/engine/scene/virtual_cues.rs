//! Cues that are too quiet to hear, which keep their place without voices.

use loop_audio::{Config, Emitter, PlayingCue, Quality};
use loopwood_tests::greatest_difference;

use crate::scene::rig::*;

const NEAR: [f32; 3] = [0.0, 0.0, -1.0];
const FAR: [f32; 3] = [0.0, 0.0, -100.0];
/// The files are made by `rig_with`. The long one streams.
const CUES: &str = r#"cues: [
    (name: "loop", looping: true, layers: [(file: "short.wav"), (file: "short.wav", rate: Ratio(0.77))]),
    (name: "stream", file: "long.wav", looping: true),
    (name: "once", variations: [(file: "short.wav"), (file: "other.wav"), (file: "437.wav")]),
]"#;

fn rig_with(config: Config) -> Rig {
    let folder = tempfile::tempdir().unwrap();
    for (name, hertz, seconds) in
        [("short.wav", 331.7, 1.93), ("other.wav", 523.3, 2.1), ("long.wav", 263.9, 21.3)]
    {
        write_tone(&folder.path().join(name), hertz, seconds);
    }
    Rig::with(CUES, config, folder)
}

fn play_at(rig: &Rig, cue: &str, position: [f32; 3]) -> (Emitter, PlayingCue) {
    let emitter = rig.engine.add_emitter(position).unwrap();
    emitter.set_range(Some(20.0)).unwrap();
    let playing = rig.scene.cue(cue).unwrap().at(&emitter).play().unwrap();
    (emitter, playing)
}

/// Plays a cue in two engines, and does `meanwhile` to both while one is out of range. Afterwards
/// the two must sound the same.
#[track_caller]
fn assert_returns_in_step(config: Config, cue: &str, meanwhile: impl Fn(&mut Rig, &PlayingCue)) {
    let [stayed, returned] = [NEAR, FAR].map(|away| {
        let mut rig = rig_with(config);
        let (emitter, playing) = play_at(&rig, cue, NEAR);
        rig.run(0.1);
        emitter.place(away).unwrap();
        rig.run(0.4);
        // Another play moves the variations on.
        play_at(&rig, cue, FAR);
        meanwhile(&mut rig, &playing);
        assert_eq!(rig.engine.stats().voices == 0, away == FAR);
        emitter.place(NEAR).unwrap();
        let heard = rig.run(0.3);
        assert_eq!((rig.started().len(), rig.engine.stats().late_reads), (2, 0));
        heard
    });
    assert!(returned.roughness(1000.0) < 1.05 * stayed.roughness(1000.0));
    let [stayed, returned] = [stayed, returned].map(|heard| heard.between(0.1, 0.3));
    assert!(stayed.peak() > 0.05);
    assert!(greatest_difference(&stayed.0, &returned.0) < 2e-4);
}

#[test]
fn a_cue_out_of_range_has_no_voices_and_returns_in_step() {
    for quality in [Quality::RealTime, Quality::High] {
        for (cue, seconds) in [("once", 0.15), ("loop", 7.0), ("stream", 12.0), ("stream", 30.0)] {
            assert_returns_in_step(Config { quality, ..Config::default() }, cue, |rig, _| {
                _ = rig.run(seconds)
            });
        }
    }
}

#[test]
fn it_follows_pitches_and_pauses_while_it_is_away() {
    assert_returns_in_step(Config::default(), "loop", |rig, playing| {
        playing.set_pitch(1.37).unwrap();
        rig.run(1.0);
        for paused in [true, false] {
            playing.set_paused(paused).unwrap();
            rig.run(0.33);
        }
        for paused in [true, false] {
            rig.scene.set_paused(paused).unwrap();
            rig.run(0.21);
        }
    });
}

#[test]
fn a_cue_that_plays_once_ends_on_time_without_ever_being_heard() {
    let mut rig = Rig::new(r#"cues: [(name: "once", file: "500.wav")]"#);
    let (_emitter, playing) = play_at(&rig, "once", FAR);
    playing.set_pitch(0.5).unwrap();
    assert!(rig.run(1.95).is_silent() && playing.is_playing() && rig.engine.stats().voices == 0);
    rig.run(0.1);
    assert!(!playing.is_playing());
}

#[test]
fn a_cue_at_no_volume_gives_up_its_voice_and_fades_back_at_once() {
    let mut rig = Rig::new(r#"cues: [(name: "hum", file: "1000.wav", looping: true)]"#);
    let hum = rig.scene.play("hum", 0.0).unwrap();
    rig.run(0.5);
    assert_eq!(rig.engine.stats().voices, 0);
    hum.set_volume(1.0).unwrap();
    assert_near(rig.run(0.1).between(0.04, 0.1).gain(1000.0), 1.0, 0.01);
}

#[test]
fn of_a_thousand_loops_only_those_in_range_have_voices_as_the_listener_walks() {
    let mut rig = Rig::new(r#"cues: [(name: "hum", file: "1000.wav", looping: true, gain: 0.1)]"#);
    let loops: Vec<_> =
        (0..1000).map(|it| play_at(&rig, "hum", [10.0 * it as f32, 0.0, 0.0])).collect();
    for step in 0..100 {
        rig.engine
            .listener()
            .move_to([0.95 * step as f32, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])
            .unwrap();
        rig.run(0.1);
        assert!((2..=5).contains(&rig.engine.stats().voices));
    }
    rig.run(1.0);
    // The listener is at 94 m, in range of the loops at 80, 90, 100 and 110 m.
    assert_eq!(rig.engine.stats().voices, 4);
    assert!(loops.iter().all(|(_, playing)| playing.is_playing()));
}

#[test]
fn it_keeps_the_place_of_an_emitter_that_has_been_removed() {
    let mut rig = Rig::new(r#"cues: [(name: "hum", file: "1000.wav", looping: true)]"#);
    play_at(&rig, "hum", FAR);
    let _reuses_the_id = rig.engine.add_emitter(NEAR).unwrap();
    assert!(rig.run(0.5).is_silent());
    rig.engine.listener().place(FAR, [0.0, 0.0, 0.0, 1.0]).unwrap();
    assert_near(rig.run(0.2).between(0.1, 0.2).gain(1000.0), 1.0, 0.01);
}
