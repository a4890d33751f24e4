//! Decodes the two four-bit ADPCM codecs that are found in WAV files. Each block can be decoded
//! without the blocks before it.

use super::{Blocks, Input, Result, read_at};

#[derive(Clone, Copy)]
pub(super) enum Variant {
    Ima,
    Microsoft,
}

pub(super) struct Adpcm {
    input: Input,
    start: u64,
    variant: Variant,
    channels: usize,
    block_bytes: usize,
}

impl Adpcm {
    pub fn new(
        input: Input,
        start: u64,
        variant: Variant,
        channels: usize,
        block_bytes: usize,
    ) -> Result<Self> {
        let adpcm = Self { input, start, variant, channels, block_bytes };
        if adpcm.frames_in(block_bytes) == 0 {
            return Err("damaged: its ADPCM blocks are too short".into());
        }
        Ok(adpcm)
    }

    /// Returns the number of frames in `bytes` of audio. If the file has `stated` its length, the
    /// padding in the last block is left out.
    pub fn frames(&self, bytes: u64, stated: Option<u64>) -> u64 {
        let (block, per_block) = (self.block_bytes as u64, self.frames_in(self.block_bytes) as u64);
        let rest = self.frames_in((bytes % block) as usize) as u64;
        let held = (bytes / block).saturating_mul(per_block).saturating_add(rest);
        stated.filter(|stated| *stated <= held && held - stated < per_block).unwrap_or(held)
    }

    fn frames_in(&self, bytes: usize) -> usize {
        let channels = self.channels;
        match self.variant {
            Variant::Ima => {
                bytes.checked_sub(4 * channels).map(|rest| 1 + rest / (4 * channels) * 8)
            }
            Variant::Microsoft => {
                bytes.checked_sub(7 * channels).map(|rest| 2 + rest * 2 / channels)
            }
        }
        .unwrap_or(0)
    }
}

impl Blocks for Adpcm {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        let per_block = self.frames_in(self.block_bytes);
        let (index, length) = (frame / per_block, self.block_bytes as u64);
        let bytes = read_at(&mut self.input, self.start + index as u64 * length, length)?;
        if self.frames_in(bytes.len()) > 0 {
            for (channel, frames) in block.iter_mut().enumerate() {
                let emit = |value: i32| frames.push(value as f32 / 32_768.0);
                match self.variant {
                    Variant::Ima => ima(&bytes, channel, self.channels, emit),
                    Variant::Microsoft => microsoft(&bytes, channel, self.channels, emit)?,
                }
            }
        }
        Ok(index * per_block)
    }
}

const IMA_STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66,
    73, 80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449,
    494, 544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272,
    2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493,
    10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];

/// Decodes one channel of an IMA block. The channels are interleaved in words of four bytes, and
/// each channel's first word is its starting state.
fn ima(bytes: &[u8], channel: usize, channels: usize, mut emit: impl FnMut(i32)) {
    let mut words = bytes.as_chunks::<4>().0.iter().skip(channel).step_by(channels);
    let Some(&[low, high, index, _]) = words.next() else { return };
    let mut value = i32::from(i16::from_le_bytes([low, high]));
    let mut index = usize::from(index);
    emit(value);
    for code in words.flatten().flat_map(|byte| [byte & 15, byte >> 4]) {
        index = index.min(IMA_STEPS.len() - 1);
        let step = IMA_STEPS[index];
        let parts = (0..3).filter(|bit| code & (4 >> bit) != 0).map(|bit| step >> bit);
        let change = (step >> 3) + parts.sum::<i32>();
        value = clip(if code & 8 == 0 { value + change } else { value - change });
        index = index.saturating_add_signed([-1, -1, -1, -1, 2, 4, 6, 8][usize::from(code & 7)]);
        emit(value);
    }
}

const PREDICTORS: [(i32, i32); 7] =
    [(256, 0), (512, -256), (0, 0), (192, 64), (240, 0), (460, -208), (392, -232)];
/// The factor by which the step changes, in 256ths, indexed by the magnitude of a code.
const GROWTH: [i32; 9] = [230, 230, 230, 230, 307, 409, 512, 614, 768];

/// Decodes one channel of a Microsoft block. The block starts with four fields of state for every
/// channel. After those, the channels are interleaved one code at a time.
fn microsoft(
    bytes: &[u8],
    channel: usize,
    channels: usize,
    mut emit: impl FnMut(i32),
) -> Result<()> {
    let predictor = PREDICTORS.get(usize::from(bytes[channel]));
    let (weight, older_weight) = predictor.ok_or("damaged: unknown ADPCM predictor")?;
    let [mut step, mut value, mut older] = [1, 3, 5].map(|field| {
        let at = field * channels + 2 * channel;
        i32::from(i16::from_le_bytes([bytes[at], bytes[at + 1]]))
    });
    emit(older);
    emit(value);
    let codes = bytes[7 * channels..].iter().flat_map(|byte| [*byte, byte << 4]);
    for code in codes.skip(channel).step_by(channels).map(|code| i32::from(code as i8 >> 4)) {
        let predicted = (value * weight + older * older_weight) / 256;
        (older, value) = (value, clip(predicted + code * step));
        step = (step * GROWTH[code.unsigned_abs() as usize] / 256).clamp(16, i32::MAX / 768);
        emit(value);
    }
    Ok(())
}

fn clip(value: i32) -> i32 {
    value.clamp(i16::MIN.into(), i16::MAX.into())
}
