//! Parses the header of one MP3 frame. Symphonia parses these headers too, but does not report
//! their positions in the file.

use crate::decode::fields::{Fields, Order};

/// The number of bytes at the start of a frame that hold everything this module reads.
pub(super) const START_BYTES: usize = 64;

/// The bit rates in kilobits a second, starting at index 1 of the header's bit rate field.
const MPEG_1_BIT_RATES: [u32; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG_2_BIT_RATES: [u32; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub bytes: u64,
    pub layout: Layout,
    /// An encoder's first frame may describe the stream and hold no audio.
    pub summary: Option<Summary>,
}

/// The properties that all the frames of a stream share.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    rate: u32,
    is_mono: bool,
}

/// The totals that a Xing, Info or VBRI header states.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// The number of MP3 frames after the frame that holds the header.
    pub frames: Option<u64>,
    /// The length of the stream in bytes, including the frame that holds the header.
    pub bytes: Option<u64>,
}

impl Frame {
    /// Parses the Layer III frame at the start of `bytes`. Returns `None` if there is no such
    /// frame.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let word = u32::from_be_bytes(*bytes.first_chunk()?);
        let field = |shift: u32, bits: u32| (word >> shift & ((1 << bits) - 1)) as usize;
        let (sync, version, layer) = (field(21, 11), field(19, 2), field(17, 2));
        let (bit_rates, rate_divisor, frames) = match (sync, version, layer) {
            (0x7ff, 3, 1) => (MPEG_1_BIT_RATES, 1, 1152),
            (0x7ff, 2, 1) => (MPEG_2_BIT_RATES, 2, 576),
            (0x7ff, 0, 1) => (MPEG_2_BIT_RATES, 4, 576),
            _ => return None,
        };
        let bit_rate = 1000 * bit_rates.get(field(12, 4).checked_sub(1)?)?;
        let rate = [44_100, 48_000, 32_000].get(field(10, 2))? / rate_divisor;
        let (padding, is_mono) = (field(9, 1) as u64, field(6, 2) == 3);
        let side_information = match (version, is_mono) {
            (3, false) => 32,
            (3, true) | (_, false) => 17,
            (_, true) => 9,
        };
        Some(Self {
            bytes: u64::from(frames / 8 * bit_rate / rate) + padding,
            layout: Layout { rate, is_mono },
            summary: xing(bytes, 4 + side_information).or_else(|| vbri(bytes)),
        })
    }
}

fn xing(frame: &[u8], offset: usize) -> Option<Summary> {
    let (id, fields) = frame.get(offset..)?.split_first_chunk()?;
    if ![b"Xing", b"Info"].contains(&id) {
        return None;
    }
    let mut fields = Fields::new(fields, Order::Big);
    let flags = fields.number(4).ok()?;
    let [frames, bytes] = [1, 2].map(|flag| (flags & flag != 0).then(|| fields.number(4).ok())?);
    Some(Summary { frames: frames.filter(|frames| *frames > 0), bytes })
}

fn vbri(frame: &[u8]) -> Option<Summary> {
    let mut fields = Fields::new(frame.get(36..)?.strip_prefix(b"VBRI")?, Order::Big);
    let [_, bytes, frames] = fields.numbers([6, 4, 4]).ok()?;
    Some(Summary { frames: Some(frames), bytes: Some(bytes) })
}
