//! Signal processing that knows nothing of notes or loops: resampling, filters and effects.
//!
//! As a sample loads, it is turned into band-limited copies at other rates. Their values are called
//! *points*, to tell them from the *frames* of the sample or the output. A voice then interpolates
//! between the points of one copy.
//!
//! Thread: any. Imports: none.

mod acoustics;
mod band;
mod band_limiter;
mod block;
mod chunk;
mod convolver;
mod delay_line;
mod ducking;
mod effects;
mod exp2;
mod flush;
mod half_band;
mod harmonics;
mod interpolator;
mod kernel;
mod layout;
mod limiter;
mod low_pass;
mod margins;
mod mix;
mod muffler;
mod ramp;
mod resampler;
mod reverb;
mod room;
mod seam;
mod sinc;
mod spread;
mod tone;
mod voice_filter;

pub(crate) use acoustics::{Acoustics, Directivity, EmitterAcoustics, HEAD_RADIUS, occluded_gain};
pub use acoustics::{Cone, Falloff};
pub(crate) use band::{Band, BandKey, MAX_PLANNED_PITCH, OutputBand};
pub(crate) use band_limiter::BandLimiter;
pub(crate) use block::{BLOCK, Gains, Row, StereoBlock};
pub(crate) use chunk::Chunk;
pub(crate) use convolver::{Convolver, RUN, Taps};
pub(crate) use ducking::Ducker;
pub use ducking::Ducking;
pub(crate) use effects::{Echo, Filter, Sends};
pub(crate) use exp2::{exp2, gain_of_decibels};
pub(crate) use flush::FlushToZero;
pub(crate) use half_band::HalfBand;
pub(crate) use harmonics::{CHANNELS, SYMMETRIC, harmonics};
pub(crate) use interpolator::{MAX_SHUFFLED_STEP, POINT, Weights};
pub(crate) use kernel::{InstructionSet, Kernel, Task, prefetch_block};
pub(crate) use layout::{Layout, Run};
pub(crate) use limiter::Limiter;
pub(crate) use margins::{clip_of, with_margins};
pub(crate) use mix::{MixTarget, RAMP, add_row, copy_row, mix, pan_gains};
pub(crate) use muffler::{Muffler, MufflerBank};
pub(crate) use ramp::{Ramp, settle, share_in_a_block, smooth_step};
pub(crate) use resampler::{Resampler, WeightBatch};
pub use room::{Absorption, Room};
pub(crate) use room::{RoomMemory, RoomMix, RoomModel, RoomOutput, RoomSend, RoomSource, RoomView};
pub(crate) use seam::{JOINT_FRAMES, is_smooth_joint};
pub(crate) use sinc::{ExactWave, Sinc, SincRead, resample};
pub use spread::spread_stereo;
pub(crate) use tone::Tone;
pub(crate) use voice_filter::{FilterBank, LANES, VoiceFilter};
