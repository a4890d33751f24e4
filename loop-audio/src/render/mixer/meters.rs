//! Peak meters.

use loop_core::{InstrumentId, InstrumentSet};

use crate::dsp::{BLOCK, StereoBlock};

/// A meter falls by 20 dB in this time.
const METER_SECONDS: f32 = 0.3;
/// A meter below this reads 0.
const METER_FLOOR: f32 = 1e-5;

/// Returns the factor by which a meter falls in each block.
pub(crate) fn fall_in_a_block(rate: u32) -> f32 {
    0.1_f32.powf(BLOCK as f32 / (METER_SECONDS * rate as f32))
}

/// Returns a meter's next reading, after a block with this peak.
pub(crate) fn next_level(level: f32, fall: f32, peak: f32) -> f32 {
    let level = (level * fall).max(peak);
    if level < METER_FLOOR { 0.0 } else { level }
}

/// A meter for each instrument. Voices have no other sum by instrument, so these cost each voice a
/// second mix, and run only once the game has read one.
pub(crate) struct InstrumentMeters {
    pub is_on: bool,
    blocks: Box<[StereoBlock]>,
    /// The instruments whose blocks hold sound.
    used: InstrumentSet,
    pub levels: [f32; 256],
    fall: f32,
}

impl InstrumentMeters {
    pub fn new(rate: u32) -> Self {
        let (blocks, used) = (vec![StereoBlock::SILENT; 256].into(), InstrumentSet::default());
        Self { is_on: false, blocks, used, levels: [0.0; _], fall: fall_in_a_block(rate) }
    }

    pub(super) fn set_rate(&mut self, rate: u32) {
        self.fall = fall_in_a_block(rate);
    }

    /// Returns the block that an instrument's voices add themselves to.
    pub fn block(&mut self, instrument: InstrumentId) -> &mut StereoBlock {
        self.used.insert(instrument);
        &mut self.blocks[usize::from(instrument.0)]
    }

    pub(super) fn finish_block(&mut self) {
        let used = std::mem::take(&mut self.used);
        for ((level, block), id) in self.levels.iter_mut().zip(&mut self.blocks).zip(0..=u8::MAX) {
            let block = used.contains(InstrumentId(id)).then_some(block);
            *level = next_level(*level, self.fall, block.as_deref().map_or(0.0, StereoBlock::peak));
            block.into_iter().for_each(|block| *block = StereoBlock::SILENT);
        }
    }
}
