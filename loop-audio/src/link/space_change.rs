//! The messages that move the listener and the emitters.

use glam::{Quat, Vec3};
use loop_core::{InstrumentId, RecordingId};

use crate::dsp::{Directivity, Falloff};

/// The number of emitters that an engine can hold.
pub(crate) const EMITTERS: usize = 1024;

/// A move of up to this length is treated as one step in a series of poses. A longer move is a
/// single, complete glide.
pub(crate) const LONGEST_STEP_SECONDS: f32 = 0.25;

/// The control side's number for an emitter. The number is reused once that emitter is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EmitterId(pub u16);

/// The way in which the listener or an emitter reaches a new pose.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Travel {
    /// It jumps to the pose, and has no velocity.
    Placed,
    /// It moves along a straight line, in this many seconds.
    Moved(f32),
}

/// A change to the listener, to an emitter, or to what sounds on an emitter.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SpaceChange {
    Add(EmitterId, Vec3),
    Emitter(EmitterId, Vec3, Travel),
    Listener(Vec3, Quat, Travel),
    Falloff(Falloff),
    EmitterFalloff(EmitterId, Option<Falloff>),
    Cone(EmitterId, Option<Directivity>),
    Aim(EmitterId, Vec3),
    Instrument(InstrumentId, Option<EmitterId>),
    Recording(RecordingId, Option<EmitterId>),
    ForgetRecordings,
}
