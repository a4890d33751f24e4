//! The WAV files that a render writes: 32-bit float stereo.

use std::io::{Seek, Write};

use hound::{SampleFormat, WavSpec, WavWriter};

/// A WAV file counts its bytes, the header's too, in 32 bits. A frame has eight.
pub const MAX_FRAMES: u32 = (u32::MAX - 128) / 8;

pub fn spec(rate: u32) -> WavSpec {
    WavSpec {
        channels: 2,
        sample_rate: rate,
        bits_per_sample: 32,
        sample_format: SampleFormat::Float,
    }
}

pub fn write(wav: &mut WavWriter<impl Write + Seek>, audio: &[f32]) -> hound::Result<()> {
    audio.iter().try_for_each(|&sample| wav.write_sample(sample))
}
