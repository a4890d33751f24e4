//! The messages that move the listener and the emitters.

use glam::{Quat, Vec3};
use loop_core::{InstrumentId, RecordingId};

use crate::dsp::Falloff;

/// Emitters in an engine.
pub(crate) const EMITTERS: usize = 1024;

/// A move of up to this long is one step of a series. A longer one is a glide, complete in itself.
pub(crate) const LONGEST_STEP_SECONDS: f32 = 0.25;

/// The game's number for an emitter. It is used again once that emitter is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EmitterId(pub u16);

/// How something gets to a new pose.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Travel {
    /// At once, with no speed.
    Placed,
    /// Along a straight line, in this many seconds.
    Moved(f32),
}

/// A change to the listener, to an emitter, or to what sounds on an emitter.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SpaceChange {
    Add(EmitterId, Vec3),
    Emitter(EmitterId, Vec3, Travel),
    Listener(Vec3, Quat, Travel),
    Falloff(Falloff),
    Instrument(InstrumentId, Option<EmitterId>),
    Recording(RecordingId, Option<EmitterId>),
    ForgetRecordings,
}
