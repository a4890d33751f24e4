//! The WAV files that commands write, with errors that name them.

use std::{fs::File, io::BufWriter, path::PathBuf};

use loop_audio::{WavWriter, note_library::SampleReader};

use crate::{
    Result,
    outputs::{Target, cannot_write},
};

/// The number of channels in a render.
pub const STEREO: u16 = 2;
/// The most frames that a stereo WAV file can hold. Its size, including the header, must fit in 32
/// bits, and each frame takes eight bytes.
pub const MAX_FRAMES: u32 = (u32::MAX - 128) / 8;
const BUFFER_BYTES: usize = 1 << 16;

/// An output that is written piece by piece.
pub struct WavFile {
    path: PathBuf,
    writer: WavWriter<BufWriter<File>>,
}

impl WavFile {
    pub fn new(Target { path, file }: Target, channels: u16, rate: u32) -> Result<Self> {
        let writer = WavWriter::new(BufWriter::with_capacity(BUFFER_BYTES, file), channels, rate);
        Ok(Self { writer: writer.map_err(cannot_write(&path))?, path })
    }

    pub fn for_sample(Target { path, file }: Target, sample: &SampleReader) -> Result<Self> {
        let writer = WavWriter::for_sample(BufWriter::with_capacity(BUFFER_BYTES, file), sample);
        Ok(Self { writer: writer.map_err(cannot_write(&path))?, path })
    }

    pub fn write(&mut self, interleaved: &[f32]) -> Result {
        Ok(self.writer.write(interleaved).map_err(cannot_write(&self.path))?)
    }

    pub fn finish(mut self) -> Result {
        Ok(self.writer.flush().map_err(cannot_write(&self.path))?)
    }
}
