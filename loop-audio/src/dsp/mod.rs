//! Signal processing that knows nothing of notes or loops: resampling, filters and effects.
//!
//! A sample is upsampled as it loads. Its upsampled values are called *points*, to tell them from
//! the *frames* of the sample or the output. A voice then interpolates between the points.
//!
//! Thread: any. Imports: none.

mod acoustics;
mod block;
mod chunk;
mod effects;
mod exp2;
mod flush;
mod half_band;
mod harmonics;
mod kernel;
mod limiter;
mod low_pass;
mod ramp;
mod resampler;
mod sinc;
mod spread;
mod upsampler;
mod voice_filter;
mod wave;

pub(crate) use acoustics::Acoustics;
pub use acoustics::Falloff;
pub(crate) use block::{BLOCK, Gains, StereoBlock};
pub(crate) use chunk::Chunk;
pub(crate) use effects::{Echo, Filter, Sends};
pub(crate) use exp2::{exp2, gain_of_decibels};
pub(crate) use flush::FlushToZero;
pub(crate) use harmonics::{CHANNELS, SYMMETRIC, harmonics};
pub(crate) use kernel::{InstructionSet, Kernel, Task, prefetch};
pub(crate) use limiter::Limiter;
pub(crate) use ramp::Ramp;
pub(crate) use resampler::{Playhead, Resampler};
pub(crate) use sinc::ExactWave;
pub use spread::spread_stereo;
pub(crate) use upsampler::{Band, Upsampler};
pub(crate) use voice_filter::{FilterBank, LANES, Row, VoiceFilter};
pub(crate) use wave::Wave;
