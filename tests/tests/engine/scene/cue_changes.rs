//! A playing cue's pitch, filter, position, pause, fade and end, and a bank's random ranges.

use assert_no_alloc::assert_no_alloc;
use loop_audio::{Config, When};

use crate::scene::rig::*;

const CUES: &str = r#"cues: [
    (name: "hum", file: "1000.wav", looping: true),
    (name: "once", file: "500.wav"),
    (name: "cooling", file: "300.wav", cooldown: 10),
    (name: "varied", file: "1000.wav", volume: (0.5, 0.9), pitch: (0.8, 1.25)),
]"#;

fn rigs() -> [Rig; 2] {
    both_rigs(CUES, Config::default())
}

/// Returns the frequency of each cycle of a tone.
fn frequencies(heard: &Heard) -> Vec<f64> {
    let rising = heard.0.windows(2).enumerate().filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
    let times: Vec<_> =
        rising.map(|(i, it)| i as f64 + f64::from(it[0] / (it[0] - it[1]))).collect();
    times.windows(2).map(|it| f64::from(RATE) / (it[1] - it[0])).collect()
}

#[test]
fn a_pitch_glides_without_a_click_and_changes_the_length() {
    for mut rig in rigs() {
        let once = rig.scene.cue("once").unwrap().pitch(0.5).play().unwrap();
        assert_near(frequencies(&rig.run(0.5))[0], 250.0, 1.0);
        once.set_pitch(2.0).unwrap();
        let heard = rig.run(0.3);
        let steps = frequencies(&heard).windows(2).map(|it| it[1] - it[0]).fold(0.0, f64::max);
        assert!(frequencies(&heard)[0] < 500.0, "the pitch starts from where it was");
        assert!(steps < 150.0 && heard.roughness(1000.0) < 1.01, "{steps}");
        assert_near(heard.between(0.05, 0.3).gain(1000.0), 1.0, 0.01);
        // A quarter of the file had played, and the rest takes 0.375 s and half of the glide.
        assert!(rig.run(0.12).between(0.05, 0.07).peak() > 0.05 && !once.is_playing());
    }
}

#[test]
fn a_filter_applies_from_the_start_and_glides_away() {
    for mut rig in rigs() {
        let hum = rig.scene.cue("hum").unwrap().low_pass(Some(250.0)).play().unwrap();
        // Two octaves above the cutoff, the filter takes 24 dB.
        assert!(rig.run(0.1).peak() < 0.01);
        assert_near(rig.run(0.1).gain(1000.0), 1.0 / 16.0, 0.005);
        for (cutoff, gain) in [(Some(1000.0), 0.707), (None, 1.0)] {
            hum.set_low_pass(cutoff).unwrap();
            let heard = rig.run(0.2);
            assert_near(heard.between(0.1, 0.2).gain(1000.0), gain, 0.01);
            assert!(heard.roughness(1000.0) < 1.02);
        }
    }
}

#[test]
fn a_cue_moves_from_its_own_position_an_emitter_the_centre_or_a_distance() {
    for start in 0..4 {
        for mut rig in rigs() {
            let emitter = rig.engine.add_emitter([-2.0, 0.0, 0.0]).unwrap();
            let plan = rig.scene.cue("hum").unwrap();
            let hum =
                [plan.position([-2.0, 0.0, 0.0]), plan.at(&emitter), plan, plan.distance(50.0)]
                    [start]
                    .play()
                    .unwrap();
            assert_eq!(channel(&rig.stereo(0.2), 1).is_silent(), start < 2);
            hum.move_to([2.0, 0.0, 0.0]).unwrap();
            let audio = rig.stereo(0.3);
            let [left, right] = [0, 1].map(|side| channel(&audio, side));
            assert!(left.roughness(1000.0).max(right.roughness(1000.0)) < 1.5);
            assert_near(left.between(0.2, 0.3).gain(1000.0), 0.0, 0.001);
            assert_near(right.between(0.2, 0.3).gain(1000.0), 2.0_f64.sqrt() / 1.1, 0.01);
            assert_eq!((rig.started().len(), rig.engine.stats().voices), (1, 1));
        }
    }
}

#[test]
fn a_cue_that_is_moved_at_once_is_never_heard_from_its_first_place() {
    for mut rig in rigs() {
        rig.scene.play("once", 1.0).unwrap().move_to([2.0, 0.0, 0.0]).unwrap();
        let audio = rig.stereo(0.01);
        assert!(channel(&audio, 0).is_silent() && channel(&audio, 1).peak() > 0.1);
    }
}

#[test]
fn a_cue_that_is_moved_and_faded_together_does_both() {
    for mut rig in rigs() {
        rig.engine.listener().set_rolloff(0.0).unwrap();
        let hum = rig.scene.play("hum", 1.0).unwrap();
        rig.run(0.1);
        hum.move_to([-2.0, 0.0, 0.0]).and(hum.fade_out(2.0)).unwrap();
        assert_near(rig.run(2.1).between(0.95, 1.05).gain(1000.0), 0.25 * 2.0_f64.sqrt(), 0.01);
        assert!(!hum.is_playing());
    }
}

#[test]
fn a_cue_can_start_paused_and_its_wait_for_a_beat_does_not_count_as_played() {
    for mut rig in rigs() {
        rig.engine.looper().play().unwrap();
        rig.run(0.1);
        let once = rig.scene.cue("once").unwrap().paused(true).when(When::NextBar).play().unwrap();
        rig.run(1.5);
        once.set_pitch(1.0).unwrap();
        assert!(rig.run(1.0).is_silent());
        once.move_to([0.0, 0.0, 0.0]).and(once.set_paused(false)).unwrap();
        assert_near(rig.run(0.9).between(0.1, 0.9).gain(500.0), 1.0, 0.01);
    }
}

#[test]
fn a_paused_cue_keeps_its_place_even_when_the_scene_resumes() {
    for mut rig in rigs() {
        let once = rig.scene.play("once", 1.0).unwrap();
        rig.run(0.4);
        once.set_paused(true).unwrap();
        assert!(rig.run(0.1).roughness(500.0) < 1.02);
        for paused in [true, false] {
            rig.scene.set_paused(paused).unwrap();
            assert!(rig.run(1.0).is_silent() && once.is_playing());
        }
        once.set_paused(false).unwrap();
        let heard = rig.run(0.7);
        assert_near(heard.between(0.02, 0.58).gain(500.0), 1.0, 0.01);
        assert!(heard.between(0.6, 0.7).is_silent() && !once.is_playing());
    }
}

#[test]
fn a_fade_takes_its_time_and_then_the_cue_ends() {
    for mut rig in rigs() {
        let (hum, mut ends) = (rig.scene.play("hum", 1.0).unwrap(), rig.scene.end_events());
        rig.run(0.2);
        hum.fade_out(2.0).unwrap();
        assert_near(rig.run(1.9).between(0.95, 1.05).gain(1000.0), 0.25, 0.01);
        assert!(hum.is_playing() && ends.drain().count() == 0);
        assert!(rig.run(3.0).between(0.11, 3.0).is_silent() && !hum.is_playing());
        let ends: Vec<_> = ends.drain().map(|it| (Some(it.id), it.frame.0 as f64)).collect();
        assert_eq!((ends.len(), ends[0].0), (1, hum.id()));
        assert_near(ends[0].1, frames(2.2) as f64, 128.0);
    }
}

#[test]
fn every_play_has_exactly_one_end_however_it_comes() {
    for mut rig in rigs() {
        let (scene, mut ends) = (rig.scene.clone(), rig.scene.end_events());
        rig.engine.looper().play().unwrap();
        rig.run(0.01);
        let waiting = scene.cue("once").unwrap().when(When::NextCycle).play().unwrap();
        let [once, cooling, refused, hum] =
            ["once", "cooling", "cooling", "hum"].map(|it| scene.play(it, 1.0).unwrap());
        assert!(refused.is_playing(), "it is still in the queue");
        let mut ended_within = |seconds| {
            rig.run(seconds);
            Vec::from_iter(ends.drain().map(|it| Some(it.id)))
        };
        assert_eq!(ended_within(0.9), [refused.id()]);
        assert_eq!(
            [&waiting, &once, &refused, &hum].map(|it| it.is_playing()),
            [true, true, false, true]
        );
        assert_eq!(ended_within(0.2), [once.id(), cooling.id()]);
        scene.stop().unwrap();
        assert_eq!(ended_within(5.0), [waiting.id(), hum.id()]);
        let started = Vec::from_iter(rig.started().into_iter().map(|it| it.id));
        assert_eq!(started, [once.id(), cooling.id(), hum.id()]);
    }
}

#[test]
fn a_cue_that_has_ended_is_not_mistaken_for_the_one_that_follows_it() {
    for mut rig in rigs() {
        let play = |rig: &Rig, name| rig.scene.play(name, 1.0).unwrap();
        let [unasked, hum, asked] = ["once", "hum", "once"].map(|name| play(&rig, name));
        rig.run(0.1);
        assert!(hum.is_playing() && asked.is_playing());
        rig.run(1.0);
        let later = [(); 2].map(|()| play(&rig, "hum"));
        rig.run(0.1);
        assert!(hum.is_playing() && later.iter().all(|it| it.is_playing()));
        assert!(!asked.is_playing() && !unasked.is_playing());
    }
}

#[test]
fn a_bank_draws_each_plays_pitch_and_volume_from_its_ranges_by_the_seed() {
    let draws = |seed| {
        let mut rig =
            Rig::with(CUES, Config { seed, ..Config::default() }, tempfile::tempdir().unwrap());
        Vec::from_iter((0..60).map(|_| {
            let cue = rig.scene.play("varied", 2.0).unwrap();
            let heard = rig.run(0.1).between(0.05, 0.1);
            let cycles = frequencies(&heard);
            let hertz = cycles.iter().sum::<f64>() / cycles.len() as f64;
            assert_near(heard.gain(hertz), rig.started()[0].volume.into(), 0.01);
            cue.stop().unwrap();
            [hertz / 1000.0, heard.gain(hertz) / 2.0]
        }))
    };
    let drawn = draws(1);
    for (which, low, high) in [(0, 0.8, 1.25), (1, 0.5, 0.9)] {
        let values = || drawn.iter().map(|it| it[which]);
        assert_near(values().fold(9.0, f64::min), low + 0.02, 0.022);
        assert_near(values().fold(0.0, f64::max), high - 0.02, 0.022);
    }
    assert!(drawn == draws(1) && drawn != draws(2));
}

#[test]
fn changes_allocate_nothing_and_bad_values_are_refused() {
    let mut rig = Rig::new(CUES);
    let hum = assert_no_alloc(|| {
        let hum = rig.scene.cue("hum").unwrap().position([1.0; 3]).pitch(2.0).play().unwrap();
        for _ in 0..10_000 {
            hum.set_pitch(1.5).and(hum.set_low_pass(None)).and(hum.move_to([0.0; 3])).unwrap();
            assert!(hum.set_paused(false).is_ok() && hum.is_playing());
        }
        hum
    });
    let refusals = [
        hum.set_pitch(0.0),
        hum.set_pitch(f32::NAN),
        hum.set_low_pass(Some(0.0)),
        hum.move_to([f32::INFINITY; 3]),
        hum.fade_out(-1.0),
        rig.scene.cue("hum").unwrap().pitch(5.0).play().map(drop),
    ];
    assert!(refusals.iter().all(Result::is_err));
    assert_near(rig.run(0.2).between(0.1, 0.2).gain(1500.0), 1.0, 0.01);
}
