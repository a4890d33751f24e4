//! Signal processing that knows nothing of notes or loops.

mod block;
mod chunk;
mod flush;
mod half_band;
mod kernel;
mod limiter;
mod low_pass;
mod ramp;
mod resampler;
mod sinc;
mod upsampler;
mod wave;

pub(crate) use block::{BLOCK, StereoBlock};
pub(crate) use chunk::Chunk;
pub(crate) use flush::FlushToZero;
pub(crate) use kernel::{InstructionSet, Kernel, Task, prefetch};
pub(crate) use limiter::Limiter;
pub(crate) use ramp::Ramp;
pub(crate) use resampler::{Playhead, Resampler};
pub(crate) use sinc::ExactWave;
pub(crate) use upsampler::{Band, Upsampler};
pub(crate) use wave::Wave;
