//! Encodes a baked note as a WAV file, with its root key and its loop in a `smpl` chunk.

use std::io::{self, Cursor};

use loop_core::Key;
use note_library::{LoopDirection, Sample};

use crate::formats::{WavWriter, sampler_chunk};

/// The root key of a looped note that has no pitch.
const MIDDLE_C: u8 = 60;

pub(super) fn encode(sample: &Sample, root: Option<Key>) -> io::Result<Vec<u8>> {
    let Sample { channels, rate, sustain_loop, .. } = sample;
    let looped = sustain_loop.clone().map(|frames| (frames, LoopDirection::Forward));
    let key = root.map(Key::get).or(looped.is_some().then_some(MIDDLE_C));
    let chunks = sampler_chunk(*rate, key.map(f64::from), looped);
    let out = Cursor::new(vec![]);
    let mut wav = WavWriter::with_chunks(out, channels.len() as u16, *rate as u32, &chunks)?;
    let frames = 0..channels[0].len();
    let samples = frames.flat_map(|frame| channels.iter().map(move |channel| channel[frame]));
    wav.write(&Vec::from_iter(samples))?;
    Ok(wav.finish()?.into_inner())
}
