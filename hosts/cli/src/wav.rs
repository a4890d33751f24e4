//! The WAV files that commands write: 32-bit float, and stereo from a render.

use std::{
    fs::File,
    io::{BufWriter, Seek, Write},
    path::PathBuf,
};

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::{
    Result,
    outputs::{Target, cannot_write},
};

/// A WAV file counts its bytes, the header's too, in 32 bits. A stereo frame has eight.
pub const MAX_FRAMES: u32 = (u32::MAX - 128) / 8;

/// An output that is written piece by piece.
pub struct WavFile {
    path: PathBuf,
    writer: WavWriter<BufWriter<File>>,
}

impl WavFile {
    pub fn new(Target { path, file }: Target, spec: WavSpec) -> Result<Self> {
        let writer = WavWriter::new(BufWriter::with_capacity(1 << 16, file), spec);
        Ok(Self { writer: writer.map_err(cannot_write(&path))?, path })
    }

    pub fn write(&mut self, interleaved: &[f32]) -> Result {
        Ok(write(&mut self.writer, interleaved).map_err(cannot_write(&self.path))?)
    }

    pub fn finish(self) -> Result {
        Ok(self.writer.finalize().map_err(cannot_write(&self.path))?)
    }
}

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
