//! Writes 32-bit float WAV files.
//!
//! The hound crate writes float samples only with the extensible header, which sox warns about, and
//! it cannot write a loop. This writer uses the plain header for IEEE float.

use std::{
    io::{self, Seek, SeekFrom, Write},
    ops::Range,
};

use note_library::{LoopDirection, SampleReader};

const IEEE_FLOAT: u16 = 3;
const SAMPLE_BYTES: u16 = 4;
/// The number of samples that are converted to bytes and written together.
const BATCH_SAMPLES: usize = 1024;

/// Writes a 32-bit float WAV file piece by piece. Give it a buffered file.
///
/// ```
/// use std::io::Cursor;
///
/// use loop_audio::{Config, Offline, WavWriter};
///
/// let audio = Offline::new(Config::default())?.render(0.5)?;
/// let mut wav = WavWriter::new(Cursor::new(vec![]), 2, 48_000)?;
/// wav.write(&audio)?;
/// assert_eq!(wav.frames(), 24_000);
/// assert!(wav.finish()?.into_inner().starts_with(b"RIFF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WavWriter<W> {
    out: W,
    /// The chunks before `fact` and `data`, which do not depend on the length.
    chunks: Vec<u8>,
    frame_bytes: u32,
    data_bytes: u32,
}

impl<W: Write + Seek> WavWriter<W> {
    /// Starts a file in `out`, which must be empty.
    pub fn new(out: W, channels: u16, rate: u32) -> io::Result<Self> {
        Self::with_chunks(out, channels, rate, &[])
    }

    /// Starts a file like [`new`](Self::new), with a sample's channels, loop and root key, and with
    /// its rate rounded to a whole number. The audio must still be [written](Self::write).
    pub fn for_sample(out: W, sample: &SampleReader) -> io::Result<Self> {
        let channels = sample.channels().try_into().map_err(io::Error::other)?;
        let root = sample.root_key();
        let pitch = root.map(|root| f64::from(root.key.get()) + f64::from(root.cents) / 100.0);
        let looped = sample.sustain_loop().map(|frames| (frames, sample.loop_direction()));
        let chunks = sampler_chunk(sample.rate(), pitch, looped);
        Self::with_chunks(out, channels, sample.rate().round() as u32, &chunks)
    }

    /// Starts a file like [`new`](Self::new), with further [chunks](chunk) before the audio.
    pub(crate) fn with_chunks(out: W, channels: u16, rate: u32, more: &[u8]) -> io::Result<Self> {
        let format = format(channels, rate).ok_or_else(|| {
            let cause = format!("a WAV file cannot have {channels} channels at {rate} Hz");
            io::Error::new(io::ErrorKind::InvalidInput, cause)
        })?;
        let chunks = [&chunk(b"fmt ", &format), more].concat();
        let frame_bytes = (channels * SAMPLE_BYTES).into();
        let mut writer = Self { out, chunks, frame_bytes, data_bytes: 0 };
        writer.out.write_all(&writer.header())?;
        Ok(writer)
    }

    /// Adds interleaved samples. It fails if the file would pass 4 GB.
    pub fn write(&mut self, samples: &[f32]) -> io::Result<()> {
        let room = u32::MAX - self.header().len() as u32 - self.data_bytes;
        let bytes = u32::try_from(size_of_val(samples)).ok().filter(|&bytes| bytes <= room);
        let bytes = bytes.ok_or_else(|| io::Error::other("a WAV file holds at most 4 GB"))?;
        let mut batch = [[0; SAMPLE_BYTES as usize]; BATCH_SAMPLES];
        for samples in samples.chunks(BATCH_SAMPLES) {
            batch.iter_mut().zip(samples).for_each(|(bytes, it)| *bytes = it.to_le_bytes());
            self.out.write_all(batch[..samples.len()].as_flattened())?;
        }
        self.data_bytes += bytes;
        Ok(())
    }

    /// Returns the number of frames that have been written.
    pub fn frames(&self) -> u32 {
        self.data_bytes / self.frame_bytes
    }

    /// Brings the header up to date, so that the file is valid even if nothing more is written.
    pub fn flush(&mut self) -> io::Result<()> {
        let end = self.out.stream_position()?;
        self.out.rewind()?;
        self.out.write_all(&self.header())?;
        self.out.seek(SeekFrom::Start(end))?;
        self.out.flush()
    }

    /// Completes the file. Without this or a [`flush`](Self::flush), its header says it is empty.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush().map(|()| self.out)
    }

    fn header(&self) -> Vec<u8> {
        // Every format but integer PCM needs a `fact` chunk, which counts the frames.
        let fact = chunk(b"fact", &self.frames().to_le_bytes());
        let body =
            [b"WAVE", &*self.chunks, &fact, b"data", &self.data_bytes.to_le_bytes()].concat();
        [b"RIFF", &(body.len() as u32 + self.data_bytes).to_le_bytes(), &*body].concat()
    }
}

/// Returns the contents of the `fmt ` chunk, or `None` if a value is 0 or too large for its field.
fn format(channels: u16, rate: u32) -> Option<Vec<u8>> {
    let frame_bytes = channels.checked_mul(SAMPLE_BYTES)?;
    let bytes_a_second = rate.checked_mul(frame_bytes.into()).filter(|&bytes| bytes > 0)?;
    let (bits, extension_bytes) = (8 * SAMPLE_BYTES, 0);
    let mut fields = [IEEE_FLOAT, channels].map(u16::to_le_bytes).concat();
    fields.extend([rate, bytes_a_second].map(u32::to_le_bytes).concat());
    fields.extend([frame_bytes, bits, extension_bytes].map(u16::to_le_bytes).concat());
    Some(fields)
}

/// Returns the `smpl` chunk that stores a pitch, as a fractional MIDI key, and a loop. If there is
/// neither, returns no bytes.
pub(crate) fn sampler_chunk(
    rate: f64,
    pitch: Option<f64>,
    looped: Option<(Range<usize>, LoopDirection)>,
) -> Vec<u8> {
    if pitch.is_none() && looped.is_none() {
        return vec![];
    }
    // The pitch is stored as a key and a fraction of a semitone above it. Key 0 means no pitch.
    let pitch = pitch.unwrap_or(0.0);
    let (key, fraction) = (pitch as u32, (pitch.fract() * 2_f64.powi(32)) as u32);
    let frame_nanos = (1e9 / rate).round() as u32;
    let mut fields = vec![0, 0, frame_nanos, key, fraction, 0, 0, looped.is_some().into(), 0];
    if let Some((frames, direction)) = looped {
        let kind = match direction {
            LoopDirection::Forward => 0,
            LoopDirection::Alternating => 1,
            LoopDirection::Backward => 2,
        };
        // The chunk gives a loop's last frame, and not the one after it.
        fields.extend([0, kind, frames.start as u32, frames.end as u32 - 1, 0, 0]);
    }
    chunk(b"smpl", &Vec::from_iter(fields.into_iter().flat_map(u32::to_le_bytes)))
}

/// Returns a RIFF chunk. The contents must have an even length.
fn chunk(id: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    [id, &(contents.len() as u32).to_le_bytes(), contents].concat()
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    #[test]
    fn a_file_is_whole_after_each_flush() {
        let mut wav = WavWriter::new(Cursor::new(vec![]), 3, 8000).unwrap();
        for pieces in 1..=2 {
            wav.write(&[0.5, -2.0, 0.25]).and_then(|()| wav.flush()).unwrap();
            let reader = hound::WavReader::new(&wav.out.get_ref()[..]).unwrap();
            assert_eq!((reader.spec().channels, reader.spec().sample_rate), (3, 8000));
            let samples: Vec<f32> = reader.into_samples().map(Result::unwrap).collect();
            assert_eq!(samples, [0.5, -2.0, 0.25].repeat(pieces));
        }
    }

    #[test]
    fn what_the_header_cannot_count_is_refused() {
        for (channels, rate) in [(0, 8000), (1, 0), (u16::MAX, 8000), (2, u32::MAX)] {
            assert!(WavWriter::new(io::empty(), channels, rate).is_err());
        }
        let mut wav = WavWriter::new(io::empty(), 1, 8000).unwrap();
        wav.data_bytes = u32::MAX - 63;
        assert!(wav.write(&[0.0]).is_ok() && wav.write(&[0.0]).is_err() && wav.flush().is_ok());
    }
}
