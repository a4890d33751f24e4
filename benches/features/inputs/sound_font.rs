//! A SoundFont with one program, whose zones are velocity layers on each key.

#[path = "../../sound_font_writer.rs"]
mod writer;

use super::{
    SAMPLES, ZONES,
    samples::{KEYS, RATE, key, tone},
};

const KEY_RANGE: i16 = 43;
const VELOCITY_RANGE: i16 = 44;
const SAMPLE: i16 = 53;

pub fn bytes(scale: usize) -> Vec<u8> {
    let samples = (0..SAMPLES * scale).map(|index| {
        let points = tone(key(index), RATE as usize).collect();
        writer::Sample { points, rate: RATE, root: key(index) as u8, loops: false }
    });
    let zones = (0..ZONES * scale).map(|index| {
        let range = |low: usize, high: usize| (high << 8 | low) as i16;
        let layer = index / KEYS % 20;
        let velocities = range(layer * 127 / 20 + 1, (layer + 1) * 127 / 20);
        let (keys, sample) = (range(key(index), key(index) + 1), index % (SAMPLES * scale));
        vec![[KEY_RANGE, keys], [VELOCITY_RANGE, velocities], [SAMPLE, sample as i16]]
    });
    writer::write(samples, &Vec::from_iter(zones))
}
