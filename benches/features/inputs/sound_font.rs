//! A SoundFont with one program, whose zones are velocity layers on each key.

use super::{
    SAMPLES, ZONES,
    samples::{KEYS, RATE, key, tone},
};

const INSTRUMENT: u16 = 41;
const KEY_RANGE: u16 = 43;
const VELOCITY_RANGE: u16 = 44;
const SAMPLE: u16 = 53;
/// The number of silent sample points that the format requires after each sample.
const GAP: usize = 46;
const NAME: [u8; 20] = *b"Piano\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

pub fn bytes(scale: usize) -> Vec<u8> {
    let (mut points, mut headers) = (Vec::new(), Vec::new());
    for index in 0..SAMPLES * scale {
        let start = points.len() as u32;
        points.extend(tone(key(index), RATE as usize).chain([0; GAP]).map(i16::cast_unsigned));
        headers.extend(NAME);
        headers.extend([start, start + RATE, start, start, RATE].map(u32::to_le_bytes).concat());
        headers.extend(words([key(index) as u16, 0, 1]));
    }
    // Each table ends with a record that is not used.
    headers.extend([0; 46]);

    let zones = ZONES * scale;
    let generators = (0..zones).flat_map(|index| {
        let range = |low: usize, high: usize| (high << 8 | low) as u16;
        let layer = index / KEYS % 20;
        let velocities = range(layer * 127 / 20 + 1, (layer + 1) * 127 / 20);
        let (keys, sample) = (range(key(index), key(index) + 1), index % (SAMPLES * scale));
        [KEY_RANGE, keys, VELOCITY_RANGE, velocities, SAMPLE, sample as u16]
    });
    let preset = |first_bag| [&NAME, &words([0, 0, first_bag])[..], &[0; 12]].concat();
    let instrument = |first_bag| [&NAME, &words([first_bag])[..]].concat();
    let tables = [
        chunk(b"phdr", &[preset(0), preset(1)]),
        chunk(b"pbag", &[words([0, 0, 1, 0])]),
        chunk(b"pmod", &[vec![0; 10]]),
        chunk(b"pgen", &[words([INSTRUMENT, 0, 0, 0])]),
        chunk(b"inst", &[instrument(0), instrument(zones as u16)]),
        chunk(b"ibag", &[words((0..=zones as u16).flat_map(|zone| [3 * zone, 0]))]),
        chunk(b"imod", &[vec![0; 10]]),
        chunk(b"igen", &[words(generators.chain([0, 0]))]),
        chunk(b"shdr", &[headers]),
    ];
    let list = |kind: &[u8], body| chunk(b"LIST", &[kind.into(), body]);
    let info = list(b"INFO", chunk(b"ifil", &[words([2, 1])]));
    let audio = list(b"sdta", chunk(b"smpl", &[words(points)]));
    chunk(b"RIFF", &[b"sfbk".into(), info, audio, list(b"pdta", tables.concat())])
}

fn words(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    words.into_iter().flat_map(u16::to_le_bytes).collect()
}

fn chunk(id: &[u8; 4], parts: &[Vec<u8>]) -> Vec<u8> {
    let body = parts.concat();
    [id, &(body.len() as u32).to_le_bytes(), &body[..]].concat()
}
