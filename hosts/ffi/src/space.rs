//! The listener and emitters.

use std::ffi::c_char;

use loop_audio::{Emitter, Hrtf, RecordingId};

use crate::{
    engine::{engine_at, owner_of},
    handles::{self, LwEmitter, LwEngine, LwInstrument, LwName},
    instrument::instrument_at,
    looper::looper_at,
    pointers::{Out, text},
    status::{LwStatus, guard},
    values::{flag, instant},
};

/// A position in right-handed space, as in OpenXR.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwVec3 {
    /// To the right.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// Behind: the listener starts out facing -Z.
    pub z: f32,
}

/// An orientation in right-handed space, as a quaternion. The identity is 0, 0, 0, 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwQuat {
    /// The vector part's X.
    pub x: f32,
    /// The vector part's Y.
    pub y: f32,
    /// The vector part's Z.
    pub z: f32,
    /// The scalar part.
    pub w: f32,
}

impl LwVec3 {
    pub fn array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }
}

impl LwQuat {
    pub fn array(self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }
}

/// Teleports the listener, with no doppler shift.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_listener_place(
    engine: LwEngine,
    position: LwVec3,
    orientation: LwQuat,
) -> LwStatus {
    guard(|| Ok(engine_at(engine)?.listener().place(position.array(), orientation.array())?))
}

/// Moves the listener to its pose at `time`. Call this once in each game frame.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_listener_move(
    engine: LwEngine,
    position: LwVec3,
    orientation: LwQuat,
    time: f64,
) -> LwStatus {
    guard(|| {
        let listener = engine_at(engine)?.listener();
        Ok(match instant(time)? {
            Some(time) => listener.move_to_at(position.array(), orientation.array(), time),
            None => listener.move_to(position.array(), orientation.array()),
        }?)
    })
}

/// Renders emitters binaurally (1), or pans them between speakers (0), which is the default.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_listener_set_headphones(engine: LwEngine, on: i32) -> LwStatus {
    guard(|| Ok(engine_at(engine)?.listener().set_headphones(flag(on)?)?))
}

/// Gets the number of metres in one unit of the game's world, which the action `DistanceScale` sets.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_listener_distance_scale(
    engine: LwEngine,
    metres: *mut f32,
) -> LwStatus {
    guard(|| Out::new(metres)?.set(engine_at(engine)?.listener().distance_scale()))
}

/// Loads the HRTF for headphone rendering from a SOFA file, on the calling thread.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_listener_load_hrtf(engine: LwEngine, path: *const c_char) -> LwStatus {
    guard(|| Ok(engine_at(engine)?.listener().set_hrtf(Hrtf::load(text(path)?)?)?))
}

/// Adds an emitter, for instruments, recordings and cues to sound from.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_emitter_add(
    engine: LwEngine,
    position: LwVec3,
    emitter: *mut LwEmitter,
) -> LwStatus {
    guard(|| {
        let out = Out::new(emitter)?;
        out.set(handles::add(engine, engine_at(engine)?.add_emitter(position.array())?)?)
    })
}

/// Gets the name by which actions refer to an emitter.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_emitter_name(emitter: LwEmitter, name: *mut LwName) -> LwStatus {
    guard(|| {
        let hosted = owner_of(emitter)?;
        Out::new(name)?.set(hosted.name(&handles::get::<Emitter>(emitter)?.name().into())?)
    })
}

/// Teleports an emitter, with no doppler shift.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_emitter_place(emitter: LwEmitter, position: LwVec3) -> LwStatus {
    guard(|| Ok(handles::get::<Emitter>(emitter)?.place(position.array())?))
}

/// Moves an emitter to its position at `time`. Call this once in each game frame.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_emitter_move(emitter: LwEmitter, position: LwVec3, time: f64) -> LwStatus {
    guard(|| {
        let emitter = handles::get::<Emitter>(emitter)?;
        Ok(match instant(time)? {
            Some(time) => emitter.move_to_at(position.array(), time),
            None => emitter.move_to(position.array()),
        }?)
    })
}

/// Sets how far walls hide an emitter from the listener, from 0 to 1. This may be called in every
/// frame. For rooms and the other settings of emitters, use `lw_perform`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_emitter_set_occlusion(emitter: LwEmitter, occlusion: f32) -> LwStatus {
    guard(|| Ok(handles::get::<Emitter>(emitter)?.set_occlusion(occlusion)?))
}

/// Points an emitter's cone along a vector. This may be called in every frame.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_emitter_aim(emitter: LwEmitter, direction: LwVec3) -> LwStatus {
    guard(|| Ok(handles::get::<Emitter>(emitter)?.aim(direction.array())?))
}

/// Frees an emitter's handle. The emitter itself lasts while an instrument or a recording uses it.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_emitter_remove(emitter: LwEmitter) -> LwStatus {
    guard(|| handles::take::<Emitter>(emitter).map(drop))
}

/// Makes an instrument's next notes sound from an emitter. If `emitter` is 0, they play in plain
/// stereo.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_instrument_set_emitter(
    instrument: LwInstrument,
    emitter: LwEmitter,
) -> LwStatus {
    guard(|| Ok(instrument_at(instrument)?.set_emitter(handles::optional(emitter)?.as_deref())?))
}

/// Makes a recording's next notes sound from an emitter. If `emitter` is 0, they sound from
/// wherever their instruments do.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_recording_set_emitter(
    engine: LwEngine,
    recording: u32,
    emitter: LwEmitter,
) -> LwStatus {
    guard(|| {
        let emitter = handles::optional(emitter)?;
        Ok(looper_at(engine)?.set_emitter(RecordingId(recording), emitter.as_deref())?)
    })
}
