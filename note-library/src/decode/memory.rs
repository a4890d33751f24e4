//! Presents audio that is already decoded through the same interface as a file.

use std::sync::Arc;

use super::{Blocks, Header, Opened, Result};
use crate::Sample;

const BLOCK_FRAMES: usize = 4096;

pub(super) fn open(sample: Arc<Sample>) -> Opened {
    let header = Header {
        sustain_loop: sample.sustain_loop.clone(),
        root_key: sample.root_key,
        ..Header::plain("memory", sample.rate, sample.channels.len(), sample.frames())
    };
    (header, Box::new(sample))
}

impl Blocks for Arc<Sample> {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        for (to, from) in block.iter_mut().zip(&self.channels) {
            to.extend(from[frame..].iter().take(BLOCK_FRAMES));
        }
        Ok(frame)
    }
}
