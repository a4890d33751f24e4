//! Plays the input as it arrives.

use loop_core::Bus;

use crate::{
    dsp::{BLOCK, RAMP, Ramp, StereoBlock, pan_gains},
    render::{
        mixer::{StemKey, add_to_stem, next_block},
        sampler::Outputs,
    },
};

pub(super) struct Monitor {
    pub volume: Ramp,
    /// The number of the frame that would continue the last block.
    next: Option<i64>,
    /// The last frame that was played.
    last: [f32; 2],
}

impl Monitor {
    pub fn new(volume: f32) -> Self {
        Self { volume: Ramp::steady(volume), next: None, last: [0.0; 2] }
    }

    /// Plays a block of the input, which is given with its first frame, or `None` if it is late.
    pub fn render(&mut self, input: Option<(i64, StereoBlock)>, is_stereo: bool, outputs: Outputs) {
        let is_on = self.volume.value() > 0.0 || self.volume.frames_left().is_some();
        let (first, block) = input.filter(|_| is_on).unzip();
        if block.is_none() && self.last == [0.0; 2] {
            self.volume.advance(BLOCK as u32);
            self.next = None;
            return;
        }
        let (mut block, [centre, _]) = (block.unwrap_or_default(), pan_gains(0.0, is_stereo));
        block.scale(&next_block(&mut self.volume).map(|gain| gain * centre));
        let continues = first.is_some() && first == self.next;
        for (row, last) in [&mut block.left, &mut block.right].into_iter().zip(&mut self.last) {
            let from = std::mem::replace(last, row[BLOCK - 1]);
            // After a gap or a jump the block fades in from the last frame, so that it does not click.
            if !continues {
                row.iter_mut()
                    .zip(RAMP)
                    .for_each(|(frame, share)| *frame = from + (*frame - from) * share);
            }
        }
        self.next = first.map(|first| first + BLOCK as i64);
        outputs.mixer.input(Bus::Instruments).add(&block);
        add_to_stem(outputs.stems, StemKey::Audio(None), &block);
    }
}
