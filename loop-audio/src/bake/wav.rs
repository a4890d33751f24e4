//! Float WAV files with a `smpl` chunk, which hound cannot write.

use loop_core::Key;
use note_library::Sample;

const FLOAT: u32 = 3;

pub(super) fn encode(sample: &Sample, root: Option<Key>) -> Vec<u8> {
    let (sides, rate) = (sample.channels.len() as u32, sample.rate as u32);
    let frames = sample.channels[0].len();
    let mut format = words(&[pair(FLOAT, sides), rate, rate * sides * 4, pair(sides * 4, 32)]);
    format.extend([0, 0]);
    let mut body = b"WAVE".to_vec();
    body.extend(chunk(b"fmt ", &format));
    body.extend(chunk(b"fact", &words(&[frames as u32])));

    let looped = sample.sustain_loop.as_ref();
    if root.is_some() || looped.is_some() {
        let key = root.map_or(60, Key::get).into();
        let mut sampler =
            vec![0, 0, 1_000_000_000 / rate, key, 0, 0, 0, looped.is_some().into(), 0];
        // Here a loop's end is its last frame.
        sampler
            .extend(looped.iter().flat_map(|it| [0, 0, it.start as u32, it.end as u32 - 1, 0, 0]));
        body.extend(chunk(b"smpl", &words(&sampler)));
    }
    let values = (0..frames).flat_map(|frame| sample.channels.iter().map(move |side| side[frame]));
    body.extend(chunk(b"data", &values.flat_map(f32::to_le_bytes).collect::<Vec<_>>()));
    chunk(b"RIFF", &body)
}

fn chunk(id: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    [id, &(contents.len() as u32).to_le_bytes(), contents].concat()
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Two 16-bit fields in one word.
fn pair(first: u32, second: u32) -> u32 {
    first | second << 16
}
