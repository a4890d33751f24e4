use loop_core::{InstrumentId, RecordingId, limits};

use crate::dsp::{BLOCK, StereoBlock};

/// Whose sound a stem holds: a recording's or the player's, on one instrument. `None` is all that
/// sounds on emitters.
pub(crate) type StemKey = Option<(Option<RecordingId>, InstrumentId)>;

/// A block for each part of the mix that has sounded, in the order they first did.
pub(crate) struct Stems {
    blocks: Vec<(StemKey, StereoBlock)>,
    overflowed: bool,
}

impl Stems {
    pub const LIMIT: usize = limits::RECORDINGS;

    pub fn new() -> Self {
        Self { blocks: Vec::with_capacity(Self::LIMIT), overflowed: false }
    }

    /// `None` once there have been too many.
    pub fn blocks(&self) -> Option<&[(StemKey, StereoBlock)]> {
        (!self.overflowed).then_some(&self.blocks)
    }

    pub fn clear(&mut self) {
        self.blocks.iter_mut().for_each(|(_, block)| *block = StereoBlock::SILENT);
    }

    /// Gives the stems the limiter's gains too, so that they still add up to the mix.
    pub fn scale(&mut self, gains: &[f32; BLOCK]) {
        for (_, block) in &mut self.blocks {
            for channel in [&mut block.left, &mut block.right] {
                channel.iter_mut().zip(gains).for_each(|(frame, gain)| *frame *= gain);
            }
        }
    }

    pub(super) fn block(&mut self, key: StemKey) -> Option<&mut StereoBlock> {
        let known = self.blocks.iter().position(|(other, _)| *other == key);
        let index = known.unwrap_or(self.blocks.len());
        self.overflowed |= index == Self::LIMIT;
        if known.is_none() && index < Self::LIMIT {
            self.blocks.push((key, StereoBlock::SILENT));
        }
        self.blocks.get_mut(index).map(|(_, block)| block)
    }
}
