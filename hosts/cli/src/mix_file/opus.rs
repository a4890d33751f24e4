//! Writes stereo as Ogg Opus that decodes to exactly as many frames as went in.

use std::io::Write;

use opus_pure::{Application, MAX_PACKET_BYTES, OggOpusWriter, OpusEncoder, OpusHead};

use crate::Result;

/// The rates that Opus encodes.
pub const RATES: [u32; 5] = [8000, 12_000, 16_000, 24_000, 48_000];
/// Ogg Opus counts its positions at this rate, whatever the audio's.
const POSITION_RATE: u32 = 48_000;
const BITS_A_SECOND: i32 = 160_000;
const PACKETS_A_SECOND: u32 = 50;

pub struct OpusFile<W: Write> {
    encoder: OpusEncoder,
    ogg: OggOpusWriter<W>,
    rate: u32,
    /// The samples that do not fill a packet yet.
    waiting: Vec<f32>,
    /// The position at which the audio so far ends. It includes the encoder's delay.
    end: u64,
}

impl<W: Write> OpusFile<W> {
    pub fn new(out: W, rate: u32) -> Result<Self> {
        if !RATES.contains(&rate) {
            return Err(format!("Opus needs 8, 12, 16, 24 or 48 kHz, not {rate} Hz").into());
        }
        let mut encoder = OpusEncoder::new(rate as i32, 2, Application::Audio)?;
        encoder.bitrate_bps = BITS_A_SECOND;
        let head = OpusHead::for_encoder(&encoder, rate);
        let end = head.pre_skip.into();
        Ok(Self { encoder, ogg: OggOpusWriter::new(out, head)?, rate, waiting: vec![], end })
    }

    pub fn write(&mut self, stereo: &[f32]) -> Result {
        self.end += stereo.len() as u64 / 2 * u64::from(POSITION_RATE / self.rate);
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.extend(stereo);
        let mut packets = waiting.chunks_exact(self.packet_samples());
        packets.try_for_each(|samples| self.write_packet(samples))?;
        self.waiting = packets.remainder().into();
        Ok(())
    }

    pub fn finish(mut self) -> Result {
        // Silence pushes the last of the audio through the encoder's delay.
        while (self.ogg.granule() as u64) < self.end {
            let mut samples = std::mem::take(&mut self.waiting);
            samples.resize(self.packet_samples(), 0.0);
            self.write_packet(&samples)?;
        }
        Ok(self.ogg.finish()?.flush()?)
    }

    fn packet_samples(&self) -> usize {
        2 * (self.rate / PACKETS_A_SECOND) as usize
    }

    /// Writes a packet. The last one is marked as ending where the audio does.
    fn write_packet(&mut self, samples: &[f32]) -> Result {
        let mut packet = [0; MAX_PACKET_BYTES];
        let bytes = self.encoder.encode(samples, samples.len() / 2, &mut packet)?;
        let duration =
            (self.end - self.ogg.granule() as u64).min((POSITION_RATE / PACKETS_A_SECOND).into());
        Ok(self.ogg.write_packet_with_duration(&packet[..bytes], duration as u32)?)
    }
}
