//! Long samples, which stream from their files.

mod budget;
mod cues;
mod disk;
mod faults;
mod lifetimes;
mod sound;

use loop_audio::{Config, Key, Offline, Preset};

fn key(number: u8) -> Key {
    Key::new(number).unwrap()
}

/// Holds the keys down from the start, and renders offline.
fn hold(config: Config, preset: Preset, keys: &[u8], seconds: f64, callback: usize) -> Vec<f32> {
    let mut offline = Offline::new(config).unwrap();
    offline.set_callback_frames(callback);
    let instrument = offline.engine().add_instrument(preset).unwrap();
    let _held: Vec<_> = keys.iter().map(|&it| instrument.press(key(it), 1.0).unwrap()).collect();
    let audio = offline.render(seconds).unwrap();
    assert_eq!(offline.engine().stats().late_reads, 0);
    audio
}

fn peak(audio: &[f32]) -> f32 {
    audio.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}
