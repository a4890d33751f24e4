//! Limits and priorities, and who gets the voices when there are too few.

use loop_audio::{Config, HeldNote, Preset, PresetKind, Sample};
use loopwood_tests::{looped_zone, sine};

use crate::scene::rig::*;

const CUES: &str = r#"cues: [
    (name: "speech", file: "300.wav", looping: true, priority: 50),
    (name: "hum", file: "500.wav", looping: true),
    (name: "gravel", file: "700.wav", priority: -10),
    (name: "shot", file: "900.wav", priority: 100),
    (name: "pair", limit: 2, variations: [(file: "1100.wav"), (file: "1300.wav"), (file: "1500.wav")]),
]"#;

fn rig_of(voices: usize) -> Rig {
    Rig::with(CUES, Config { voices, ..Config::default() }, tempfile::tempdir().unwrap())
}

/// Holds a note at the level of the rig's files.
fn hold(rig: &Rig, hertz: f64) -> HeldNote {
    let channels = vec![sine(hertz, 0.125, RATE, RATE as usize)];
    let zone =
        looped_zone(Sample { rate: RATE.into(), channels, sustain_loop: None, root_key: None });
    let preset = Preset::from_zones(format!("{hertz}"), PresetKind::Keyboard, vec![zone]).unwrap();
    rig.engine.add_instrument(preset).unwrap().press(60, 1.0).unwrap()
}

fn gains<const N: usize>(rig: &mut Rig, tones: [f64; N]) -> [f64; N] {
    let heard = rig.run(0.2).between(0.1, 0.2);
    tones.map(|hertz| (heard.gain(hertz) * 100.0).round() / 100.0)
}

#[test]
fn one_sound_past_the_limit_stops_the_oldest() {
    let mut rig = rig_of(512);
    let sounds = [(); 3].map(|()| rig.scene.play("pair", 1.0).unwrap());
    assert_eq!(gains(&mut rig, [1100.0, 1300.0, 1500.0]).iter().sum::<f64>(), 2.0);
    assert_eq!(sounds.each_ref().map(|it| it.is_playing()), [false, true, true]);
}

#[test]
fn a_limit_counts_fading_sounds_and_spares_paused_and_audible_ones() {
    let mut rig = Rig::new(r#"cues: [(name: "solo", file: "500.wav", looping: true, limit: 1)]"#);
    let fading = rig.scene.play("solo", 1.0).unwrap();
    fading.fade_out(60.0).unwrap();
    rig.run(0.1);
    let near = rig.scene.play("solo", 1.0).unwrap();
    let far = rig.scene.cue("solo").unwrap().position([1e6; 3]).play().unwrap();
    rig.run(0.1);
    rig.scene.set_paused(true).unwrap();
    rig.scene.play("solo", 1.0).unwrap().stop().unwrap();
    rig.scene.set_paused(false).unwrap();
    assert_eq!(gains(&mut rig, [500.0]), [1.0]);
    assert_eq!([fading, near, far].map(|it| it.is_playing()), [false, true, false]);
}

#[test]
fn a_paused_cue_whose_voice_is_stolen_still_resumes() {
    let mut rig = rig_of(1);
    rig.scene.play("gravel", 1.0).unwrap();
    rig.run(0.5);
    rig.scene.set_paused(true).and(rig.scene.play("shot", 1.0)).unwrap();
    rig.run(1.5);
    rig.scene.set_paused(false).unwrap();
    assert_eq!(gains(&mut rig, [700.0]), [1.0]);
    assert!(rig.run(0.5).between(0.3, 0.5).is_silent());
}

#[test]
fn a_flood_of_cues_never_takes_a_notes_voice() {
    for voices in [2, 4] {
        let mut rig = rig_of(voices);
        let _held = [2000.0, 2200.0].map(|hertz| hold(&rig, hertz));
        for _ in 0..500 {
            rig.scene.play("shot", 0.1).unwrap();
        }
        assert_eq!(gains(&mut rig, [2000.0, 2200.0, 900.0]), [1.0, 1.0, 0.1 * (voices - 2) as f64]);
    }
}

#[test]
fn notes_get_half_of_a_pool_that_the_scene_has_filled() {
    let mut rig = rig_of(4);
    (0..4).for_each(|_| _ = rig.scene.play("speech", 1.0).unwrap());
    rig.run(0.1);
    let _held = [2000.0, 2200.0].map(|hertz| (hold(&rig, hertz), rig.run(0.05)));
    assert_eq!(gains(&mut rig, [2000.0, 2200.0, 300.0]), [1.0, 1.0, 2.0]);
}

#[test]
fn a_cue_takes_voices_only_from_its_own_priority_and_lower() {
    let mut rig = rig_of(2);
    let [_speech, hum, gravel] =
        ["speech", "hum", "gravel"].map(|it| rig.scene.play(it, 1.0).unwrap());
    assert_eq!(gains(&mut rig, [300.0, 500.0, 700.0]), [1.0, 1.0, 0.0]);
    assert!(!gravel.is_playing());
    rig.scene.play("shot", 1.0).unwrap();
    assert_eq!(gains(&mut rig, [300.0, 500.0, 900.0]), [1.0, 0.0, 1.0]);
    rig.run(1.0);
    assert_eq!(gains(&mut rig, [300.0, 500.0, 900.0]), [1.0, 1.0, 0.0]);
    assert!(hum.is_playing());
}

#[test]
fn the_voices_go_to_the_nearest_loops_as_the_listener_moves() {
    let mut rig = rig_of(1);
    rig.engine.listener().set_falloff(loop_audio::Falloff::Inverse).unwrap();
    for (x, pitch) in [(0.0, 1.0), (8.0, 2.0)] {
        rig.scene.cue("hum").unwrap().pitch(pitch).position([x, 0.0, -1.0]).play().unwrap();
    }
    for (x, expected) in [(0.0, [1.0, 0.0]), (8.0, [0.0, 1.0]), (0.0, [1.0, 0.0])] {
        rig.engine.listener().place([x, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]).unwrap();
        rig.run(1.2);
        assert_eq!(gains(&mut rig, [500.0, 1000.0]), expected);
    }
}
