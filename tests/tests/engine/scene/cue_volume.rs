//! Changing the volume of a cue that has been played.

use assert_no_alloc::assert_no_alloc;
use loop_audio::{Config, Error, Script, ScriptRender, When};

use crate::scene::rig::*;

const CUES: &str = r#"cues: [
    (name: "hum", file: "1000.wav", looping: true),
    (name: "low", file: "500.wav", looping: true),
    (name: "chord", layers: [(file: "300.wav"), (file: "700.wav", gain: 0.4)]),
]"#;

#[test]
fn a_volume_changes_every_layer_of_one_sound_without_restarting_it() {
    for mut rig in both_rigs(CUES, Config::default()) {
        let chord = rig.scene.play("chord", 0.8).unwrap();
        rig.scene.play("hum", 1.0).unwrap();
        rig.run(0.2);
        chord.set_volume(2.0).unwrap();
        let heard = rig.run(0.7).between(0.1, 0.7);
        for (hertz, gain) in [(300.0, 2.0), (700.0, 0.8), (1000.0, 1.0)] {
            assert_near(heard.gain(hertz), gain, 0.01);
        }
        // The file is one second long, so the sound ends now unless it was restarted.
        assert_near(rig.run(0.3).between(0.15, 0.3).gain(300.0), 0.0, 0.01);
        chord.set_volume(1.0).unwrap();
        assert_near(rig.run(0.2).gain(300.0), 0.0, 0.01);
        assert_eq!(rig.started().len(), 2);
    }
}

#[test]
fn a_fade_that_is_set_in_each_frame_is_one_slope() {
    for mut rig in both_rigs(CUES, Config::default()) {
        let hum = rig.scene.play("hum", 0.0).unwrap();
        let mut peaks = vec![];
        for frame in 1..=50 {
            hum.set_volume(frame as f32 / 50.0).unwrap();
            // A game frame of 16 ms holds 16 cycles of the tone.
            peaks.extend(rig.run(0.016).0.chunks(16).map(loopwood_tests::peak));
        }
        let full = rig.run(0.2).between(0.1, 0.2).peak();
        let slope = full / (50.0 * 16.0);
        for pair in peaks[160..].windows(2) {
            assert_near(f64::from(pair[1] - pair[0]), slope, 0.1 * slope);
        }
    }
}

#[test]
fn a_jump_to_silence_and_back_does_not_click() {
    let mut rig = Rig::new(CUES);
    let hum = rig.scene.play("hum", 1.0).unwrap();
    let mut heard = rig.run(0.1);
    for volume in [0.0, 1.0] {
        hum.set_volume(volume).unwrap();
        let glide = rig.run(0.1);
        assert_near(glide.between(0.012, 0.018).share_of(&heard.between(0.012, 0.018)), 0.5, 0.02);
        assert_eq!(glide.between(0.034, 0.1).is_silent(), volume == 0.0);
        heard.0.extend(glide.0);
    }
    assert!(heard.between(0.05, 0.3).roughness(1000.0) < 1.01);
}

#[test]
fn a_cue_that_has_not_sounded_starts_at_its_newest_volume() {
    for when in [When::Now, When::NextBeat] {
        for mut rig in both_rigs(CUES, Config::default()) {
            rig.engine.looper().play().unwrap();
            rig.run(0.1);
            let hum = rig.scene.cue("hum").unwrap().when(when).play().unwrap();
            hum.set_volume(0.0).unwrap();
            assert!(rig.run(0.6).is_silent());
            hum.set_volume(0.5).unwrap();
            assert_near(rig.run(0.2).between(0.1, 0.2).gain(1000.0), 0.5, 0.01);
        }
    }
}

#[test]
fn a_cue_keeps_its_distance_and_is_restarted_at_its_newest_volume() {
    for mut rig in both_rigs(CUES, Config { voices: 1, ..Config::default() }) {
        let hum = rig.scene.cue("hum").unwrap().distance(40.0).play().unwrap();
        let far = rig.run(0.2).between(0.1, 0.2).gain(1000.0);
        assert!((0.05..0.5).contains(&far), "{far}");
        hum.set_volume(3.0).unwrap();
        assert_near(rig.run(0.2).between(0.1, 0.2).gain(1000.0), 3.0 * far, 0.01);

        let thief = rig.scene.play("low", 1.0).unwrap();
        assert_eq!(rig.settled(&[500, 1000]), [500]);
        hum.set_volume(2.0).unwrap();
        thief.stop().unwrap();
        assert_near(rig.run(2.5).between(2.3, 2.5).gain(1000.0), 2.0 * far, 0.01);
    }
}

#[test]
fn a_fade_does_not_hold_up_a_pause() {
    let mut rig = Rig::new(CUES);
    let chord = rig.scene.play("chord", 1.0).unwrap();
    rig.run(0.1);
    rig.scene.set_paused(true).unwrap();
    for frame in 0..300 {
        chord.set_volume(2.0 - frame as f32 / 299.0 * 1.5).unwrap();
        assert!(rig.run(0.004).is_silent() || frame < 3);
    }
    rig.scene.set_paused(false).unwrap();
    assert_near(rig.run(0.8).between(0.1, 0.8).gain(300.0), 0.5, 0.01);
}

#[test]
fn volumes_fill_no_queue_and_allocate_nothing_while_the_output_is_paused() {
    let mut rig = Rig::new(CUES);
    let hum = rig.scene.play("hum", 1.0).unwrap();
    rig.run(0.1);
    assert_no_alloc(|| {
        (0..20_000).for_each(|step| hum.set_volume(step as f32 / 1e4).unwrap());
        hum.set_volume(0.25).unwrap();
        // The last volume outlives the handle, and does not pass to the next cue.
        drop(hum);
        rig.scene.play("low", 1.0).unwrap().set_volume(0.75).unwrap();
    });
    let heard = rig.run(0.2).between(0.1, 0.2);
    assert_near(heard.gain(1000.0), 0.25, 0.01);
    assert_near(heard.gain(500.0), 0.75, 0.01);
    assert_eq!(rig.scene.dropped(), 0);
}

#[test]
fn any_number_of_cues_can_be_changed_in_turn() {
    let mut rig = Rig::new(CUES);
    for _ in 0..10 {
        for _ in 0..500 {
            let hum = rig.scene.play("hum", 1.0).unwrap();
            hum.set_volume(0.0).unwrap();
            hum.stop().unwrap();
        }
        assert!(rig.run(0.1).is_silent());
    }
    assert_eq!(rig.scene.dropped(), 0);
}

#[test]
fn a_volume_out_of_range_is_refused() {
    for mut rig in both_rigs(CUES, Config::default()) {
        let hum = rig.scene.play("hum", 1.0).unwrap();
        for volume in [-0.1, 4.1, f32::NAN] {
            let error: Error = hum.set_volume(volume).unwrap_err();
            assert!(error.to_string().contains("volume"), "{error}");
        }
        assert_eq!(rig.settled(&[1000]), [1000]);
    }
}

#[test]
fn a_logged_fade_replays_bit_for_bit() {
    let [_, mut rig] = both_rigs(CUES, Config::default());
    rig.scene.play("low", 1.0).unwrap();
    let hum = rig.scene.play("hum", 1.0).unwrap();
    let mut live = vec![];
    for frame in 0..20 {
        live.extend(rig.stereo(0.011));
        hum.set_volume(1.0 - frame as f32 / 25.0).unwrap();
    }
    live.extend(rig.stereo(0.1));
    let path = rig.folder.path().join("run.ron");
    rig.engine.performance().unwrap().save(&path).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().contains("NthCueVolume(2, "));
    let replay = ScriptRender::new(Script::load(&path).unwrap()).unwrap().into_audio().unwrap();
    assert!(replay[..live.len()] == live);
}
