//! Plays sines through the whole engine, and measures their level, purity and aliases.

use loop_audio::{Config, Engine, Key, Offline, Preset, PresetKind, Quality, Sample, SongFile};
use loopwood_tests::{Tone, looped_zone, render, sine};

const USUAL_RATES: [(u32, u32); 4] =
    [(44_100, 44_100), (44_100, 48_000), (48_000, 44_100), (48_000, 48_000)];

/// A looped stereo sine, and how it is played.
#[derive(Clone, Copy, Debug)]
struct Sine {
    /// The frequency. It must be a multiple of 50, so that the loop holds whole cycles.
    hertz: u32,
    level: f64,
    semitones: i8,
    /// The sample's rate, and the output's.
    rates: (u32, u32),
    quality: Quality,
}

impl Sine {
    fn pitched_hertz(self) -> f64 {
        f64::from(self.hertz) * (f64::from(self.semitones) / 12.0).exp2()
    }

    /// Plays the sine, and measures the left channel at `hertz` once the note's start has passed.
    fn measure_at(self, hertz: f64) -> Tone {
        let (sample_rate, rate) = self.rates;
        let frames = sine(self.hertz.into(), self.level, sample_rate, sample_rate as usize / 50);
        let sample = Sample {
            rate: sample_rate.into(),
            channels: vec![frames; 2],
            sustain_loop: None,
            root_key: None,
        };
        let zone = looped_zone(sample).with(|it| it.root = Key::new(60).ok());
        let preset = Preset::from_zones("sine", PresetKind::Keyboard, vec![zone]).unwrap();

        let (engine, mut renderer) =
            Engine::new(Config { rate, quality: self.quality, ..Config::default() }).unwrap();
        let keys = engine.add_instrument(preset).unwrap();
        let _held = keys.press(60u8.strict_add_signed(self.semitones), 1.0).unwrap();
        render(&mut renderer, 4096);
        let left: Vec<f32> = render(&mut renderer, 8192).into_iter().step_by(2).collect();
        Tone::measure(&left, hertz, rate)
    }

    fn measure(self) -> Tone {
        self.measure_at(self.pitched_hertz())
    }
}

/// Returns a sine at half of full scale for every combination of the arguments.
fn sines(hertz: &[u32], semitones: &[i8], rates: &[(u32, u32)]) -> Vec<Sine> {
    let mut sines = Vec::new();
    for &hertz in hertz {
        for &semitones in semitones {
            sines.extend(rates.iter().map(|&rates| Sine {
                hertz,
                level: 0.5,
                semitones,
                rates,
                quality: Quality::RealTime,
            }));
        }
    }
    sines
}

#[test]
fn a_pitched_sine_keeps_85_db_over_noise_and_images_up_to_15_kilohertz() {
    for sine in sines(&[100, 1050, 5000, 10_000, 15_000], &[-12, -3, 0, 3], &USUAL_RATES) {
        let tone = sine.measure();
        assert!(tone.purity_db > 85.0, "{sine:?}: {tone:?}");
    }
}

#[test]
fn the_response_is_flat_within_a_twentieth_of_a_decibel_up_to_18_kilohertz() {
    for sine in sines(&[50, 4000, 12_000, 16_000, 18_000], &[-7, 0, 1], &USUAL_RATES) {
        let gain_db = 20.0 * (sine.measure().level / sine.level).log10();
        assert!(gain_db.abs() < 0.05, "{sine:?}: {gain_db} dB");
    }
}

#[test]
fn a_sine_that_is_pitched_up_to_18_kilohertz_keeps_its_level_and_purity() {
    for semitones in (2..=36).step_by(2) {
        let up_to = |hertz: f64| (hertz / (f64::from(semitones) / 12.0).exp2()) as u32 / 50 * 50;
        for sine in sines(&[up_to(15_000.0), up_to(18_000.0)], &[semitones], &USUAL_RATES[1..3]) {
            let tone = sine.measure();
            let least_db = if sine.pitched_hertz() > 15_000.0 { 80.0 } else { 85.0 };
            let gain_db = 20.0 * (tone.level / sine.level).log10();
            assert!(gain_db.abs() < 0.05 && tone.purity_db > least_db, "{sine:?}: {tone:?}");
        }
    }
}

#[test]
fn a_sine_keeps_its_pitch_level_and_purity_at_unusual_rates_and_pitches() {
    let rates = [(22_050, 48_000), (48_000, 44_100), (96_000, 48_000), (48_000, 192_000)];
    for sine in sines(&[8050], &[-24, 0, 5, 7, 12], &rates) {
        let tone = sine.measure();
        assert!((tone.level - 0.5).abs() < 0.001 && tone.purity_db > 85.0, "{sine:?}: {tone:?}");
    }
}

#[test]
fn pitching_up_three_octaves_leaves_no_alias_below_20_kilohertz_above_minus_80_db() {
    let hertz: Vec<u32> = (3000..22_000).step_by(1450).collect();
    for sine in sines(&hertz, &[2, 4, 6, 7, 11, 12, 18, 24, 25, 30, 36], &USUAL_RATES[1..3]) {
        let (rate, pitched) = (f64::from(sine.rates.1), sine.pitched_hertz());
        let alias = (pitched - rate * (pitched / rate).round()).abs();
        if pitched > rate / 2.0 && alias < 20_000.0 {
            let gain = sine.measure_at(alias).level / sine.level;
            assert!(gain < 1e-4, "{sine:?}: {gain} at {alias} Hz");
        }
    }
}

#[test]
fn a_sine_far_too_loud_comes_out_clean_and_just_within_full_scale() {
    for sine in sines(&[50, 450, 5050], &[-7], &USUAL_RATES[..2]) {
        let tone = Sine { level: 4.0, ..sine }.measure();
        assert!((0.97..1.001).contains(&tone.level) && tone.purity_db > 80.0, "{sine:?}: {tone:?}");
    }
}

#[test]
fn high_quality_keeps_120_db_and_the_level_up_to_15_kilohertz() {
    for sine in sines(&[100, 5000, 10_000, 15_000], &[-12, -3, 3], &USUAL_RATES[..3]) {
        let tone = Sine { quality: Quality::High, ..sine }.measure();
        assert!(tone.purity_db > 120.0 && (tone.level - 0.5).abs() < 1e-5, "{sine:?}: {tone:?}");
    }
}

#[test]
fn high_quality_leaves_no_alias_above_minus_120_db_three_octaves_up() {
    for sine in sines(&[15_050], &[12, 25, 36], &USUAL_RATES[3..]) {
        let pitched = sine.pitched_hertz();
        let alias = (pitched - 48_000.0 * (pitched / 48_000.0).round()).abs();
        let gain = Sine { quality: Quality::High, ..sine }.measure_at(alias).level / sine.level;
        assert!(gain < 1e-6, "{sine:?}: {gain} at {alias} Hz");
    }
}

#[test]
fn high_quality_plays_the_same_music_on_the_same_frames() {
    let [fast, high] = [Quality::RealTime, Quality::High].map(|quality| {
        let mut offline = Offline::new(Config { quality, ..Config::default() }).unwrap();
        offline.engine().looper().open(SongFile::demo().unwrap()).unwrap();
        offline.engine().looper().play().unwrap();
        let mut audio = offline.render(1.0).unwrap();
        offline.engine().looper().stop();
        audio.extend(offline.render(3.0).unwrap());
        assert_eq!(offline.engine().stats().voices, 0);
        audio
    });
    let power: f32 = fast.iter().map(|sample| sample * sample).sum();
    let difference: f32 = fast.iter().zip(&high).map(|(a, b)| (a - b).powi(2)).sum();
    // The renders differ only above 19 kHz. A shift of one frame would give a far greater
    // difference.
    assert!(difference > 0.0 && difference < 1e-4 * power, "{}", difference / power);
}
