//! A baked note as a WAV file, with its root key and its loop in a `smpl` chunk.

use std::io::{self, Cursor};

use loop_core::Key;
use note_library::Sample;

use crate::wav::{WavWriter, chunk};

pub(super) fn encode(sample: &Sample, root: Option<Key>) -> io::Result<Vec<u8>> {
    let Sample { channels, rate, sustain_loop, .. } = sample;
    let is_plain = root.is_none() && sustain_loop.is_none();
    let chunks = if is_plain { vec![] } else { sampler_chunk(sample, root) };
    let out = Cursor::new(vec![]);
    let mut wav = WavWriter::with_chunks(out, channels.len() as u16, *rate as u32, &chunks)?;
    let frames = 0..channels[0].len();
    let samples = frames.flat_map(|frame| channels.iter().map(move |channel| channel[frame]));
    wav.write(&Vec::from_iter(samples))?;
    Ok(wav.finish()?.into_inner())
}

fn sampler_chunk(sample: &Sample, root: Option<Key>) -> Vec<u8> {
    let (key, looped) = (root.map_or(60, Key::get).into(), sample.sustain_loop.as_ref());
    let frame_nanos = 1_000_000_000 / sample.rate as u32;
    let mut words = vec![0, 0, frame_nanos, key, 0, 0, 0, looped.is_some().into(), 0];
    // In this chunk a loop's end is its last frame.
    words.extend(looped.iter().flat_map(|it| [0, 0, it.start as u32, it.end as u32 - 1, 0, 0]));
    chunk(b"smpl", &Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)))
}
