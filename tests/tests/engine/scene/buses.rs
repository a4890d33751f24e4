use loop_audio::{Bpm, Bus, Config, Looping, Offline, Preset, PresetKind, Sample};
use loopwood_tests::{echo_density, looped_zone};

use crate::scene::rig::*;

const CUES: &str = r#"cues: [
    (name: "effect", file: "100.wav", looping: true),
    (name: "wind", file: "200.wav", looping: true, bus: Ambience),
    (name: "song", file: "300.wav", looping: true, bus: Music),
    (name: "hiss", file: "2000.wav", looping: true),
    (name: "blip", file: "blip.wav"),
]"#;

fn rig() -> Rig {
    let folder = tempfile::tempdir().unwrap();
    write_tone(&folder.path().join("blip.wav"), 500.0, 0.1);
    Rig::with(CUES, Config::default(), folder)
}

#[test]
fn a_volume_set_before_the_first_sound_holds_from_its_first_frame() {
    for bus in [Bus::Effects, Bus::Master] {
        let blip = |volume| {
            let mut rig = rig();
            rig.engine.mixer().set_volume(bus, volume).unwrap();
            rig.scene.play("blip", 1.0).unwrap();
            rig.run(0.2)
        };
        let quartered: Vec<_> = blip(1.0).0.iter().map(|frame| frame / 4.0).collect();
        assert!(blip(0.25).0 == quartered && !blip(0.25).is_silent() && blip(0.0).is_silent());
    }
}

#[test]
fn each_bus_has_its_own_smooth_volume_and_meter() {
    let mut rig = rig();
    let mixer = rig.engine.mixer();
    for cue in ["effect", "wind", "song"] {
        rig.scene.play(cue, 1.0).unwrap();
    }
    let full = rig.run(0.5).between(0.1, 0.5);
    mixer.set_volume(Bus::Ambience, 0.5).unwrap();
    mixer.set_volume(Bus::Music, 0.0).unwrap();
    let heard = rig.run(2.0).between(0.1, 2.0);
    let peak = 0.125 / 2.0_f64.sqrt();
    for (bus, hertz, gain) in [(Bus::Effects, 100, 1.0), (Bus::Ambience, 200, 0.5)] {
        assert_near(heard.gain(hertz.into()), gain, 0.005);
        assert_near(f64::from(mixer.level(bus)) / peak, gain, 0.04);
    }
    assert!(full.gain(300.0) > 0.99 && heard.gain(300.0) < 1e-4);
    assert_eq!([Bus::Music, Bus::Instruments].map(|bus| mixer.level(bus)), [0.0; 2]);
    assert_near(f64::from(mixer.level(Bus::Master)) / heard.peak(), 1.0, 0.07);

    mixer.set_volume(Bus::Ambience, 0.0).unwrap();
    let mut fade = rig.run(0.102).between(0.05, 0.102);
    mixer.set_volume(Bus::Master, 0.0).unwrap();
    fade.0.extend(rig.run(0.1).0);
    assert!(fade.roughness(100.0) < 1.05 && fade.between(0.08, 0.15).is_silent());
}

#[test]
fn a_low_pass_falls_by_twelve_decibels_an_octave_and_leaves_no_trace() {
    let [mut rig, mut plain] = [rig(), rig()];
    for rig in [&rig, &plain] {
        rig.scene.play("hiss", 1.0).unwrap();
        rig.scene.play("effect", 1.0).unwrap();
    }
    rig.engine.mixer().set_low_pass(Bus::Effects, Some(500.0)).unwrap();
    let heard = rig.run(0.5).between(0.1, 0.5);
    let warped = |hertz: f64| (std::f64::consts::PI * hertz / f64::from(RATE)).tan();
    for hertz in [100.0, 2000.0] {
        let expected = (1.0 + (warped(hertz) / warped(500.0)).powi(4)).powf(-0.5);
        assert_near(heard.gain(hertz) / expected, 1.0, 0.01);
    }
    rig.engine.mixer().set_low_pass(Bus::Effects, None).unwrap();
    assert!(rig.run(0.2).between(0.1, 0.2).0 == plain.run(0.7).between(0.6, 0.7).0);
}

#[test]
fn the_delay_echoes_in_time_with_the_loop_and_then_stops_running() {
    let mut rig = rig();
    let mixer = rig.engine.mixer();
    rig.engine.looper().set_tempo(Bpm::new(100.0).unwrap()).unwrap();
    mixer.set_echo(0.5, 0.25).unwrap();
    mixer.set_delay(Bus::Effects, 0.5).unwrap();
    rig.scene.play("blip", 1.0).unwrap();
    let heard = rig.run(8.0);
    let dry = heard.between(0.0, 0.2).0;
    for (start, gain) in [(0.3, 0.5), (0.6, 0.125)] {
        let echo = heard.between(start, start + 0.2).0;
        assert!(dry.iter().zip(echo).all(|(dry, echo)| (dry * gain - echo).abs() < 1e-4));
    }
    assert!(heard.between(6.0, 8.0).is_silent());
}

#[test]
fn the_reverb_rings_for_seconds_and_only_for_its_bus() {
    let tail = |bus| {
        let mut rig = rig();
        rig.engine.mixer().set_reverb(bus, 1.0).unwrap();
        rig.scene.play("blip", 1.0).unwrap();
        rig.run(9.0)
    };
    let heard = tail(Bus::Effects);
    let [early, late] = [0.3, 1.3].map(|from| heard.between(from, from + 0.3).peak());
    assert!(early > 0.003, "{early}");
    assert_near(20.0 * (early / late).log10(), 30.0, 10.0);
    assert!(heard.between(8.0, 9.0).is_silent());
    assert!(tail(Bus::Music).between(0.2, 9.0).is_silent());
}

#[test]
fn the_reverb_is_dense_and_wide_and_its_treble_dies_first_at_any_rate() {
    for rate in [8000, 48_000, 192_000] {
        let mut offline = Offline::new(Config { rate, ..Config::default() }).unwrap();
        offline.engine().mixer().set_reverb(Bus::Instruments, 1.0).unwrap();
        let mut channels = vec![vec![0.0; 40]];
        channels[0][20] = 0.5;
        let click = Sample { rate: rate.into(), channels, sustain_loop: None, root_key: None };
        let zone = looped_zone(click).with(|it| it.looping = Looping::Off);
        let preset = Preset::from_zones("click", PresetKind::Keyboard, vec![zone]).unwrap();
        offline.engine().add_instrument(preset).unwrap().strike(60, 1.0).unwrap();
        let audio = offline.render(2.0).unwrap();
        let [left, right] =
            [0, 1].map(|it| Vec::from_iter(audio.iter().copied().skip(it).step_by(2)));

        for milliseconds in [100, 200, 1000] {
            let density = echo_density(&left, milliseconds, rate);
            assert!(density > 0.8, "{rate} Hz, {milliseconds} ms: {density}");
        }
        let tenth = |tenths: usize| tenths * rate as usize / 10..(tenths + 3) * rate as usize / 10;
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let power = |frames: &[f32]| dot(frames, frames);
        let correlation = dot(&left[tenth(1)], &right[tenth(1)]) / power(&left[tenth(1)]);
        assert!(correlation.abs() < 0.1, "{rate} Hz: {correlation}");

        // Sums over a millisecond keep the bass, and differences keep the treble.
        let bass = Vec::from_iter(left.windows(rate as usize / 1000).map(|it| it.iter().sum()));
        let treble = Vec::from_iter(left.windows(2).map(|it| it[1] - it[0]));
        let fall = |it: &[f32]| 10.0 * (power(&it[tenth(2)]) / power(&it[tenth(12)])).log10();
        assert_near(fall(&bass).into(), 60.0 / 2.3, 3.0);
        assert!(fall(&treble) > fall(&bass) + 3.0, "{rate} Hz");
    }
}
