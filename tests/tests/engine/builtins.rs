//! Plays the built-in band, and measures its pitch, tone, decay and level.

use std::f64::consts::TAU;

use loop_audio::{
    Config, Instrument, Offline, Preset, Sample, SongFile,
    note_library::analysis::{loudness, pitch},
};
use loopwood_tests::peak;

const BAND: [&str; 5] = ["electric-piano", "bass", "pad", "pluck", "marimba"];
const RATE: f64 = 48_000.0;

struct Player {
    offline: Offline,
    instrument: Instrument,
}

impl Player {
    fn new(name: &str) -> Self {
        let offline = Offline::new(Config::default()).unwrap();
        let instrument = offline.engine().add_instrument(Preset::builtin(name).unwrap()).unwrap();
        Self { offline, instrument }
    }

    /// Returns the stereo audio of some keys while they are held, and then waits for silence.
    fn hold(&mut self, keys: &[u8], velocity: f32, seconds: f64) -> Vec<f32> {
        let press = |&key: &u8| self.instrument.press(key, velocity).unwrap();
        let held: Vec<_> = keys.iter().map(press).collect();
        let audio = self.offline.render(seconds).unwrap();
        drop(held);
        let falls_silent = (0..200).any(|_| peak(&self.offline.render(0.1).unwrap()) == 0.0);
        assert!(falls_silent, "{} rings for 20 s after {keys:?}", self.instrument.name());
        audio
    }

    fn note(&mut self, key: u8, velocity: f32, seconds: f64) -> Sample {
        let audio = self.hold(&[key], velocity, seconds);
        let middle = audio.chunks(2).map(|frame| (frame[0] + frame[1]) / 2.0).collect();
        Sample { rate: RATE, channels: vec![middle], sustain_loop: None, root_key: None }
    }
}

fn energy(frames: impl IntoIterator<Item = f32>) -> f64 {
    frames.into_iter().map(|value| f64::from(value).powi(2)).sum()
}

/// Returns the root mean square of the frequencies in the sound, weighted by their power. Taking
/// the difference of neighbouring frames multiplies each sine by about its frequency.
fn centroid(frames: &[f32]) -> f64 {
    let slopes = frames.windows(2).map(|pair| pair[1] - pair[0]);
    (energy(slopes) / energy(frames.iter().copied())).sqrt() * RATE / TAU
}

fn decibels(gain: f32) -> f32 {
    20.0 * gain.log10()
}

#[test]
fn the_band_is_in_tune_within_three_cents() {
    for name in BAND {
        let mut player = Player::new(name);
        for key in [33, 46, 60, 71, 88] {
            let measured = pitch(&player.note(key, 0.8, 1.0)).unwrap().key_number();
            assert!((measured - f64::from(key)).abs() < 0.03, "{name} {key}: {measured}");
        }
    }
}

#[test]
fn harder_notes_are_louder_and_brighter() {
    for name in BAND {
        let mut player = Player::new(name);
        for key in [40, 60, 76] {
            let notes = [0.3, 0.65, 1.0].map(|velocity| player.note(key, velocity, 0.2));
            let [soft, middle, hard] = notes.each_ref().map(|note| centroid(&note.channels[0]));
            let rises = soft < middle && middle < hard && hard > 1.3 * soft;
            assert!(rises, "{name} {key}: {soft}, {middle}, {hard} Hz");
            let [soft, middle, hard] = notes.each_ref().map(|note| decibels(loudness(note)));
            assert!(soft + 3.0 < middle && middle + 3.0 < hard, "{name} {key}");
        }
    }
}

#[test]
fn held_notes_fade_as_their_instruments_do() {
    let falls = [6.0..18.0, 6.0..14.0, -3.0..5.0, 15.0..30.0, 50.0..90.0];
    for (name, expected) in BAND.into_iter().zip(falls) {
        let frames = Player::new(name).note(60, 0.8, 2.0).channels.remove(0);
        let [first, last] = [&frames[..24_000], &frames[72_000..]].map(|it| energy(it.to_vec()));
        let fall = 10.0 * (first / last).log10();
        assert!(expected.contains(&fall), "{name} falls by {fall} dB in 1.5 s");
    }
}

#[test]
fn a_hard_six_note_chord_leaves_room_for_a_drum() {
    for name in BAND {
        let mut player = Player::new(name);
        for chord in [[28, 35, 40, 44, 47, 52], [48, 55, 60, 64, 67, 72], [72, 76, 79, 83, 86, 88]]
        {
            // The kit's loudest sound peaks at 0.25.
            let peak = peak(&player.hold(&chord, 1.0, 1.0));
            assert!(peak < 0.75, "{name} {chord:?}: {peak}");
        }
    }
}

#[test]
fn the_band_is_within_three_decibels_of_the_triangle() {
    let level = |name| decibels(loudness(&Player::new(name).note(57, 0.8, 0.5)));
    let triangle = level("triangle");
    for name in BAND {
        let difference = level(name) - triangle;
        assert!(difference.abs() < 3.0, "{name}: {difference} dB");
    }
}

#[test]
fn the_band_sounds_on_the_lowest_and_highest_keys() {
    for name in BAND {
        let mut player = Player::new(name);
        for key in [0, 127] {
            assert!(peak(&player.hold(&[key], 1.0, 0.2)) > 0.01, "{name} {key}");
        }
    }
}

#[test]
fn every_note_of_the_band_demo_can_sound() {
    let song = SongFile::band_demo().unwrap();
    assert_eq!(song.warnings(), [""; 0]);
    let names: Vec<_> = song.instruments().filter_map(|(_, it)| Some(it?.name())).collect();
    assert!(BAND.iter().all(|name| names.contains(name)), "{names:?}");
}
