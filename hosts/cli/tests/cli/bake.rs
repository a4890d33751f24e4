use std::{f32::consts::TAU, fs};

use loop_audio::{Config, Offline, Preset};

use crate::{Folder, assert_says};

/// Presses each key in turn, then releases them all, and returns the audio.
fn play(preset: &Preset, keys: &[u8], velocity: f32, seconds: f64) -> Vec<f32> {
    let mut offline = Offline::new(Config::default()).unwrap();
    let instrument = offline.engine().add_instrument(preset.clone()).unwrap();
    let (mut audio, mut held) = (Vec::new(), Vec::new());
    for key in keys {
        held.push(instrument.press(*key, velocity).unwrap());
        audio.extend(offline.render(seconds).unwrap());
    }
    drop(held);
    audio.extend(offline.render(0.5).unwrap());
    audio
}

/// Returns the power of the difference between two presets' audio, in decibels relative to the
/// first preset's power.
fn difference(presets: &[Preset; 2], keys: &[u8], velocity: f32, seconds: f64) -> f32 {
    let [a, b] = presets.each_ref().map(|preset| play(preset, keys, velocity, seconds));
    let error: f32 = a.iter().zip(&b).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (error / a.iter().map(|a| a * a).sum::<f32>()).log10()
}

#[track_caller]
fn assert_same_power(presets: &[Preset; 2], keys: &[u8], velocity: f32, seconds: f64) {
    let power = |preset| play(preset, keys, velocity, seconds).iter().map(|it| it * it).sum();
    let [original, baked]: [f32; 2] = presets.each_ref().map(power);
    assert!((baked / original - 1.0).abs() < 0.02, "{baked} against {original}");
}

fn bake(folder: &Folder, preset: &str, options: &str, baked: &str) -> [Preset; 2] {
    folder.run(&format!("preset bake {preset} -o out {options}"));
    assert_says(&folder.run(&format!("preset check out/{baked}")), &["no problems"]);
    [preset, &format!("out/{baked}")].map(|name| Preset::named(name, folder.path("")).unwrap())
}

#[test]
fn a_baked_keyboard_sounds_like_the_original_past_the_end_of_its_files() {
    for name in ["triangle", "pulse-25", "noise"] {
        let folder = Folder::new();
        let presets = bake(&folder, name, "--from C3 --to D3", &format!("{name}.ron"));
        assert!(folder.path(&format!("out/{name}-3-1-C#.wav")).exists());
        assert_eq!(folder.text(&format!("out/{name}.ron")).matches("pattern").count(), 1);
        for (key, velocity) in [(48, 1.0), (49, 0.3)] {
            // Fitting a loop shifts it by a fraction of a frame, which soon shows in bright waves.
            let seconds = if name == "triangle" { 6.0 } else { 0.1 };
            let decibels = difference(&presets, &[key], velocity, seconds);
            assert!(decibels < -25.0, "{name} on key {key}: {decibels} dB");
            assert_same_power(&presets, &[key], velocity, 6.0);
        }
    }
}

#[test]
fn a_baked_kit_keeps_its_layers_pan_and_choke() {
    let folder = Folder::new();
    let presets = bake(&folder, "kit", "--to 46", "kit.ron");
    for (keys, velocity) in [(&[36][..], 1.0), (&[39], 0.2), (&[46, 44], 0.8)] {
        let decibels = difference(&presets, keys, velocity, 0.05);
        assert!(decibels < -30.0, "{keys:?}: {decibels} dB");
    }
    // The snare's layers have round-robins, and either may come first.
    for velocity in [0.2, 0.9] {
        assert_same_power(&presets, &[38, 38], velocity, 1.0);
    }
    assert_eq!(presets[1].key("hat-closed").unwrap().get(), 42);
}

#[test]
fn stacked_zones_louder_than_full_scale_are_not_limited() {
    let folder = Folder::new();
    folder.sine("a.wav", 440.0, 0);
    folder.write(
        "loud.ron",
        r#"(version: 1, zones: [
            (keys: (68, 70), root: 69, file: "a.wav", gain: 8, attack: 0.1, pan: 0.5),
            (key: 70, file: "a.wav", stacked: true, velocities: (1, 60), looping: Whole),
        ])"#,
    );
    let decibels = difference(&bake(&folder, "loud.ron", "", "loud.ron"), &[70], 0.1, 1.5);
    assert!(decibels < -30.0, "{decibels} dB");
}

#[test]
fn names_are_safe_and_distinct_and_long_samples_are_cut() {
    let folder = Folder::new();
    folder.sine("a.wav", 440.0, 0);
    let sounds = ["../up", "UP?", "con", "*"].iter().zip(1..);
    let sounds =
        sounds.map(|(name, key)| format!("(name: {name:?}, key: {key}, file: \"a.wav\"),"));
    let sounds: String = sounds.collect();
    folder.write("k.ron", format!("(version: 1, name: \"a/b: c\", sounds: [{sounds}])"));
    bake(&folder, "k.ron", "--seconds 0.25", "a-b-c.ron");
    for name in ["up", "UP-2", "con_", "unnamed"] {
        let reader = hound::WavReader::open(folder.path(&format!("out/{name}.wav"))).unwrap();
        assert_eq!(reader.duration(), 12_000);
    }
}

#[test]
fn inputs_are_never_overwritten_and_a_failure_changes_nothing() {
    let folder = Folder::new();
    folder.sine("kick.wav", 60.0, 0);
    folder.write("bad.wav", "not audio");
    let sounds = r#"(name: "kick", file: "kick.wav"), (name: "snare", file: "bad.wav")"#;
    folder.write("k.ron", format!("(version: 1, name: \"other\", sounds: [{sounds}])"));
    fs::create_dir(folder.path("old")).unwrap();
    folder.write("old/kick.wav", "old");
    let before = folder.names();

    assert_says(&folder.exits(1, "preset bake k.ron -o ."), &["kick.wav", "also an input"]);
    for dir in ["old", "new/deep"] {
        assert_says(&folder.exits(1, &format!("preset bake k.ron -o {dir}")), &["bad.wav"]);
    }
    assert_says(&folder.exits(1, "preset bake kit -o new --from C8"), &["no key in that range"]);
    assert_eq!((folder.names(), folder.text("old/kick.wav")), (before, "old".into()));
    assert_eq!(fs::read_dir(folder.path("old")).unwrap().count(), 1);
}

/// Bakes a preset whose `a.wav` is 0.2 s of 400 Hz and then 0.2 s of 1,000 Hz, at 32 kHz.
fn bake_fields(folder: &Folder, fields: &str) -> [Preset; 2] {
    let tone = |hertz: f32| (0..6400).map(move |at| 0.2 * (TAU * hertz * at as f32 / 32e3).sin());
    folder.wav("a.wav", 32_000, tone(400.0).chain(tone(1000.0)));
    folder.write("p.ron", format!("(version: 1, {fields})"));
    folder.run("preset bake p.ron -o out --from 58 --to 64");
    assert!(!folder.run("preset check out/p.ron").contains("overlap"));
    ["p.ron", "out/p.ron"].map(|name| Preset::load(folder.path(name)).unwrap())
}

#[test]
fn a_baked_preset_keeps_its_envelopes_filters_modulations_and_conditions() {
    let shaping = "delay: 0.01, hold: 0.02, decay: 0.3, sustain: 0.4, curve: Exponential,
        velocity_curve: Linear, filter: (cutoff: 300, resonance: 6), lfo: (rate: 6),
        mod_envelope: (decay: 0.2, sustain: 0), controllers: {1: 90}, key_polyphony: 1,
        modulations: [
            (from: Envelope(1), via: Velocity, to: Cutoff(1), depth: 2400),
            (from: Lfo(1), via: Controller(1), to: Pitch, depth: 40),
            (from: KeysAbove(60), to: Volume, depth: -2),
        ],";
    let zones = |zones: &[&str]| {
        let zones =
            zones.iter().map(|it| format!("(keys: (0, 127), root: 60, file: \"a.wav\", {it}),"));
        format!("zones: [{}]", String::from_iter(zones))
    };
    for fields in [
        format!(r#"{shaping} notes: [(note: 60, file: "a.wav", gain: 2)]"#),
        format!(r#"{shaping} sounds: [(name: "it", keys: [60, 62, 63], file: "a.wav", tune: 50)]"#),
        zones(&["trigger: First", "trigger: Legato, tune: 300", "trigger: Release, gain: 0.5"]),
        zones(&["chance: (0, 0.5)", "chance: (0.5, 1), tune: 700"]),
        zones(&["switch: 1, default_switch: 1", "switch: 2", "when: {4: (1, 127)}"]),
        zones(&["sequence: (1, 2)", "sequence: (2, 2), tune: 700, gain: 0.5"]),
        zones(&["looping: Frames(0, 1600), loop_until_release: true, release: 9", ""]),
        zones(&["modulations: [(from: Velocity, to: Offset, depth: 7000)], tune: 30"]),
    ] {
        let folder = Folder::new();
        let decibels = difference(&bake_fields(&folder, &fields), &[62, 63, 60, 62], 0.7, 0.13);
        assert!(decibels < -40.0, "{decibels} dB for {fields}");
    }
}
