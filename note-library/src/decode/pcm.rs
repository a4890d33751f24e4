//! Decodes uncompressed, interleaved audio.

use super::{Blocks, Header, Input, Opened, Result, fields::Order, read_at};

const BLOCK_FRAMES: usize = 2048;

/// How one value is stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Unsigned8,
    /// A signed integer of this many bytes, from one to eight. Any unused bits are the lowest.
    Signed(usize),
    /// A 24-bit integer in four bytes, of which the highest byte is unused.
    Low24,
    Float32,
    Float64,
    ALaw,
    MuLaw,
}

impl Encoding {
    #[inline(always)]
    pub fn bytes(self) -> usize {
        match self {
            Self::Unsigned8 | Self::ALaw | Self::MuLaw => 1,
            Self::Signed(bytes) => bytes,
            Self::Low24 | Self::Float32 => 4,
            Self::Float64 => 8,
        }
    }

    #[inline(always)]
    fn value(self, stored: u64) -> f32 {
        let fraction = |bytes: usize| (stored << (64 - 8 * bytes)) as i64 as f32 / 2_f32.powi(63);
        match self {
            Self::Unsigned8 => (stored as f32 - 128.0) / 128.0,
            Self::Signed(bytes) => fraction(bytes),
            Self::Low24 => fraction(3),
            Self::Float32 => f32::from_bits(stored as u32),
            Self::Float64 => f64::from_bits(stored) as f32,
            Self::ALaw => {
                let (sign, exponent, mantissa) = companded(stored ^ 0x55);
                let magnitude = if exponent == 0 {
                    mantissa * 16 + 8
                } else {
                    (mantissa * 8 + 132) << exponent
                };
                (-sign * magnitude) as f32 / 32_768.0
            }
            Self::MuLaw => {
                let (sign, exponent, mantissa) = companded(!stored);
                (sign * (((mantissa * 8 + 132) << exponent) - 132)) as f32 / 32_768.0
            }
        }
    }
}

/// Splits a G.711 byte into its sign, exponent and mantissa.
fn companded(byte: u64) -> (i32, i32, i32) {
    (if byte & 0x80 == 0 { 1 } else { -1 }, (byte >> 4 & 7) as i32, (byte & 15) as i32)
}

pub(super) struct Pcm {
    pub input: Input,
    /// The byte offset of the first frame in the file.
    pub start: u64,
    pub encoding: Encoding,
    pub order: Order,
}

impl Pcm {
    /// Opens the audio, after checking that all the frames in `header` fit in the `available` bytes
    /// that follow `start`.
    pub fn open(self, header: Header, available: u64) -> Result<Opened> {
        let held = available / (self.encoding.bytes() * header.channels) as u64;
        let frames = header.frames;
        if held < frames as u64 {
            return Err(format!("cut short: it holds {held} of its {frames} frames").into());
        }
        Ok((header, Box::new((self, frames))))
    }
}

/// The `usize` is the length in frames. Decoding stops there, because other data may follow the
/// audio.
impl Blocks for (Pcm, usize) {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        use {
            Encoding::{Float32, Signed},
            Order::Little,
        };
        let (Pcm { input, start, encoding, order }, frames) = self;
        let width = encoding.bytes();
        let stride = width * block.len();
        let length = BLOCK_FRAMES.min(*frames - frame) * stride;
        let bytes = read_at(input, *start + (frame * stride) as u64, length as u64)?;
        for (index, out) in block.iter_mut().enumerate() {
            let channel = (&bytes[..], stride, index * width);
            // The usual encodings have arms of their own, so that each gets a loop with no branches.
            match (*encoding, *order) {
                (Signed(2), Little) => append(channel, Signed(2), Little, out),
                (Signed(3), Little) => append(channel, Signed(3), Little, out),
                (Float32, Little) => append(channel, Float32, Little, out),
                (encoding, order) => append(channel, encoding, order, out),
            }
        }
        Ok(frame)
    }
}

/// Decodes one channel, whose values are `stride` bytes apart and begin at `offset`.
#[inline(always)]
fn append(
    (bytes, stride, offset): (&[u8], usize, usize),
    encoding: Encoding,
    order: Order,
    out: &mut Vec<f32>,
) {
    let first = out.len();
    out.resize(first + bytes.len() / stride, 0.0);
    for (out, frame) in out[first..].iter_mut().zip(bytes.chunks_exact(stride)) {
        *out = encoding.value(order.unsigned(&frame[offset..][..encoding.bytes()]));
    }
}
