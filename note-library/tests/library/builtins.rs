use std::{collections::HashSet, f64::consts::PI};

use note_library::{Origin, Preset, PresetCheck, Sample, Zone, drum_name};

use crate::{Folder, assert_says, key, peak, spectrum, zone};

const KEYBOARDS: [&str; 5] = ["pulse-12", "pulse-25", "pulse-50", "triangle", "noise"];

fn builtin(name: &str) -> Preset {
    Preset::builtin(name).unwrap()
}

fn loaded(preset: &Preset) -> impl Iterator<Item = (&Zone, Sample)> {
    preset
        .zones()
        .iter()
        .flat_map(|zone| zone.samples.iter().map(move |s| (zone, s.load().unwrap())))
}

fn loudest(name: &str) -> f32 {
    loaded(&builtin(name))
        .map(|(zone, sample)| zone.gain * peak(&sample.channels[0]))
        .fold(0.0, f32::max)
}

#[test]
fn a_built_in_is_found_in_any_case_and_an_unknown_name_lists_them() {
    assert_eq!(
        *Preset::named("Pulse-25", "nowhere").unwrap().origin(),
        Origin::Builtin("pulse-25")
    );
    assert_says(Preset::builtin("piano").unwrap_err(), "triangle, noise, kit, metronome");
    for name in Preset::builtin_names() {
        assert_eq!(builtin(name).name(), name);
    }
}

#[test]
fn every_key_of_every_keyboard_is_in_tune_and_band_limited() {
    for name in KEYBOARDS {
        let preset = builtin(name);
        let mut keys = Vec::new();
        for (zone, sample) in loaded(&preset) {
            let frames = &sample.channels[0];
            assert_eq!(sample.sustain_loop, Some(0..frames.len()));
            let bins = spectrum(frames);
            let strongest = (0..bins.len()).max_by(|a, b| bins[*a].total_cmp(&bins[*b])).unwrap();
            let audible = |bin: &usize| bins[*bin] > bins[strongest] * 1e-5;
            assert!(!audible(&0), "{name} has DC");
            // A seam in the loop would spread to the top of the spectrum, too.
            let highest = (0..bins.len()).rfind(audible).unwrap();
            for number in zone.keys.start().get()..=zone.keys.end().get() {
                let semitones = f64::from(number) - f64::from(zone.root.unwrap().get());
                let bin_hz = sample.rate / frames.len() as f64 * (semitones / 12.0).exp2();
                let pitch = 69.0 + 12.0 * (strongest as f64 * bin_hz / 440.0).log2();
                assert!((pitch - f64::from(number)).abs() < 1e-4, "{name} {number}: {pitch}");
                assert!(highest as f64 * bin_hz <= 19_000.0, "{name} {number}");
                keys.push(number);
            }
        }
        assert_eq!(keys, Vec::from_iter(12..=119), "{name}");
    }
}

#[test]
fn waves_have_the_harmonics_of_their_shapes_and_nothing_between() {
    let pulse = |width: f64| move |n: f64| (PI * n * width).sin().abs() / n;
    let triangle = |n: f64| n % 2.0 / (n * n);
    let shapes: [&dyn Fn(f64) -> f64; 4] = [&pulse(0.125), &pulse(0.25), &pulse(0.5), &triangle];
    for (name, shape) in KEYBOARDS.into_iter().zip(shapes) {
        let sample = zone(&builtin(name), 71, 100).samples[0].load().unwrap();
        let bins = spectrum(&sample.channels[0]);
        let first = bins.iter().position(|level| *level > 0.01).unwrap();
        for (bin, level) in bins.iter().enumerate().take(38 * first).skip(1) {
            let expected = if bin % first == 0 { shape((bin / first) as f64) } else { 0.0 };
            assert!((level / bins[first] - expected / shape(1.0)).abs() < 1e-5, "{name} {bin}");
        }
    }
}

#[test]
fn keyboards_are_within_four_decibels_of_each_other_on_every_key() {
    for name in KEYBOARDS {
        for (zone, sample) in loaded(&builtin(name)) {
            let frames = &sample.channels[0];
            let power = frames.iter().map(|value| value * value).sum::<f32>() / frames.len() as f32;
            let level = 20.0 * (zone.gain * power.sqrt()).log10();
            assert!((-28.0..-24.0).contains(&level), "{name}: {level} dB");
        }
    }
}

#[test]
fn a_four_note_chord_over_bass_and_a_drum_stays_under_full_scale() {
    for name in &KEYBOARDS[..4] {
        let sum = 4.0 * loudest(name) + loudest("triangle") + loudest("kit");
        assert!(sum < 1.0, "{name}: {sum}");
    }
}

#[test]
fn the_kit_answers_every_drum_key_with_a_sound_of_its_own() {
    let kit = builtin("kit");
    for number in 0..=127 {
        assert_eq!(kit.has(key(number)), drum_name(key(number)).is_some(), "{number}");
    }
    let zones = (27..=87).map(|number| zone(&kit, number, 100));
    let sounds: HashSet<_> = zones.map(|zone| (&zone.samples[0], zone.tune as i32)).collect();
    assert_eq!(sounds.len(), 61);
}

#[test]
fn hits_start_at_once_end_in_silence_and_hold_no_dc_or_ultrasound() {
    for preset in [builtin("kit"), builtin("metronome")] {
        for (zone, sample) in loaded(&preset) {
            let name = preset.sound_name(*zone.keys.start()).unwrap();
            let frames = &sample.channels[0];
            assert!(zone.attack == 0.0 && zone.tune <= 0.0, "{name}");
            assert!(frames[0].abs() > 1e-3, "{name} starts at {}", frames[0]);
            assert!(peak(&frames[frames.len() - 48..]) < 1e-3, "{name} ends in a step");

            let bins = spectrum(frames);
            let power = |bins: &[f64]| bins.iter().map(|level| level * level).sum::<f64>();
            assert!(bins[0] < 1e-3, "{name} has DC");
            assert!(power(&bins[bins.len() * 20 / 24..]) < 1e-4 * power(&bins), "{name}");
        }
    }
}

#[test]
fn the_metronomes_accent_is_louder_and_higher_than_its_beat() {
    let metronome = builtin("metronome");
    let [accent, beat] = ["accent", "beat"].map(|name| {
        let zone = zone(&metronome, metronome.key(name).unwrap().get(), 127);
        let frames = zone.samples[0].load().unwrap().channels.remove(0);
        let rises = frames[..2000].windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0);
        (zone.gain * peak(&frames), rises.count())
    });
    assert!(accent.0 > 1.4 * beat.0 && accent.1 > beat.1 * 5 / 4, "{accent:?} {beat:?}");
}

#[test]
fn synthesis_gives_the_same_bits_every_time() {
    for name in Preset::builtin_names() {
        let (first, second) = (builtin(name), builtin(name));
        for ((a, a_audio), (b, b_audio)) in loaded(&first).zip(loaded(&second)) {
            assert!(a.samples == b.samples && a_audio == b_audio, "{name}");
        }
    }
}

#[test]
fn no_built_in_has_anything_for_a_check_to_report() {
    let folder = Folder::new();
    for (name, text) in loopwood_presets::PRESETS {
        let check = PresetCheck::of(folder.write("preset.ron", text)).unwrap();
        assert!(check.findings.is_empty(), "{name}: {:?}", check.findings);
    }
}
