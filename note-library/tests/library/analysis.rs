use std::{f64::consts::TAU, fs};

use note_library::{Preset, Sample, analysis, parse_key};

use crate::{Folder, corpus, key, zone};

/// Returns a decaying tone. Each partial is a multiple of the key's frequency, and an amplitude.
fn tone(number: u8, partials: impl Iterator<Item = (f64, f64)>) -> Sample {
    let first = 440.0 * ((f64::from(number) - 69.0) / 12.0).exp2();
    let mut frames = vec![0.0; 32_000];
    for (ratio, level) in partials.filter(|(ratio, _)| ratio * first < 20_000.0) {
        for (index, frame) in frames.iter_mut().enumerate() {
            let time = index as f64 / 44_100.0;
            *frame += (level * (TAU * first * ratio * time).sin() * (-2.0 * time).exp()) as f32;
        }
    }
    Sample { rate: 44_100.0, channels: vec![frames], sustain_loop: None, root_key: None }
}

#[track_caller]
fn assert_pitch(sample: &Sample, number: u8, cents: f64) {
    let pitch = analysis::pitch(sample).unwrap_or_else(|| panic!("key {number} has no pitch"));
    assert!(pitch.cents_above(key(number)).abs() < cents, "key {number}: {pitch:?}");
}

#[test]
fn sines_and_narrow_pulses_are_measured_from_a0_to_c8() {
    for number in (21..=108).step_by(29) {
        assert_pitch(&tone(number, [(1.0, 1.0)].into_iter()), number, 1.0);
        for width in [0.02, 0.125, 0.5] {
            let pulse = (1..100).map(f64::from).map(|n| (n, (TAU / 2.0 * n * width).sin() / n));
            assert_pitch(&tone(number, pulse), number, 1.0);
        }
    }
}

#[test]
fn a_stiff_string_without_its_fundamental_keeps_its_octave() {
    for number in [21, 28, 40] {
        let string = (2..40).map(f64::from).map(|n| {
            let weak_if_odd = if n % 2.0 == 1.0 { 0.3 } else { 1.0 };
            (n * (1.0 + 2.5e-4 * n * n).sqrt(), weak_if_odd / (4.0 + n))
        });
        assert_pitch(&tone(number, string), number, 4.0);
    }
}

#[test]
fn built_in_waves_are_measured_through_their_loops() {
    for name in ["pulse-12", "pulse-50", "triangle"] {
        let preset = Preset::builtin(name).unwrap();
        for number in (22..=106).step_by(12) {
            let zone = zone(&preset, number, 100);
            assert_pitch(&zone.samples[0].load().unwrap(), zone.root.unwrap().get(), 2.0);
        }
    }
}

#[test]
fn drums_and_silence_have_no_pitch() {
    let kit = Preset::builtin("kit").unwrap();
    for name in ["kick", "snare", "clap", "hat-closed", "hat-open", "crash", "maracas"] {
        let sample = zone(&kit, kit.key(name).unwrap().get(), 127).samples[0].load().unwrap();
        assert_eq!(analysis::pitch(&sample), None, "{name}");
    }
    for frames in [vec![], vec![1.0], vec![0.0; 9000], vec![0.5; 9000]] {
        assert_eq!(
            analysis::pitch(&Sample {
                rate: 8000.0,
                channels: vec![frames],
                sustain_loop: None,
                root_key: None
            }),
            None
        );
    }
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn real_pianos_have_their_pitch_and_real_drums_have_none() {
    for folder in ["piano", "formats/mp3", "drums"] {
        let paths = fs::read_dir(corpus(folder)).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some()) {
            let sample = Folder::new().decode(path.to_str().unwrap()).unwrap();
            let name = path.file_stem().unwrap().to_str().unwrap();
            match parse_key(name.split('v').next().unwrap()) {
                Some(key) => assert_pitch(&sample, key.get(), 15.0),
                // A cowbell rings on a note.
                None if name.contains("cowbell") => {}
                None => assert_eq!(analysis::pitch(&sample), None, "{name}"),
            }
        }
    }
}
