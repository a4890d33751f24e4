use loop_core::{InstrumentId, RecordingId, limits};
use note_library::Bus;

use crate::dsp::{BLOCK, StereoBlock};

/// Identifies the part of the mix that a stem holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StemKey {
    /// The notes of one recording on one instrument, or the live notes if there is no recording.
    Notes(Option<RecordingId>, InstrumentId),
    /// The audio of one recording, or the monitored input if there is no recording.
    Audio(Option<RecordingId>),
    /// All the notes on emitters.
    Emitters,
    /// The rest of a bus's contribution to the mix, which is not in any stem of notes.
    Bus(Bus),
}

/// One block for each part of the mix that has sounded, in the order in which they first sounded.
pub(crate) struct Stems {
    blocks: Vec<(StemKey, StereoBlock)>,
    overflowed: bool,
}

impl Stems {
    pub const LIMIT: usize = limits::RECORDINGS;

    pub fn new() -> Self {
        Self { blocks: Vec::with_capacity(Self::LIMIT), overflowed: false }
    }

    /// Returns the stems, or `None` if more than [`LIMIT`](Self::LIMIT) were needed.
    pub fn blocks(&self) -> Option<&[(StemKey, StereoBlock)]> {
        (!self.overflowed).then_some(&self.blocks)
    }

    pub fn clear(&mut self) {
        self.blocks.iter_mut().for_each(|(_, block)| *block = StereoBlock::SILENT);
    }

    /// Applies a bus's or the limiter's gains to every stem, so that they still add up to the mix.
    pub fn scale(&mut self, gains: &[f32; BLOCK]) {
        self.blocks.iter_mut().for_each(|(_, block)| block.scale(gains));
    }

    pub fn block(&mut self, key: StemKey) -> Option<&mut StereoBlock> {
        let known = self.blocks.iter().position(|(other, _)| *other == key);
        let index = known.unwrap_or(self.blocks.len());
        self.overflowed |= index == Self::LIMIT;
        if known.is_none() && index < Self::LIMIT {
            self.blocks.push((key, StereoBlock::SILENT));
        }
        self.blocks.get_mut(index).map(|(_, block)| block)
    }
}
