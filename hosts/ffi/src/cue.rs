//! Playing cues, and changing them as they play.

use std::ffi::c_char;

use loop_audio::{Emitter, Error, PlayingCue};
use parking_lot::Mutex;

use crate::{
    engine::engine_at,
    handles::{self, LwCue, LwEmitter, LwEngine},
    pointers::{Out, read, text},
    space::LwVec3,
    status::{LwStatus, Outcome, guard},
    values::{flag, when_of},
};

type Playing = Mutex<Option<PlayingCue>>;

/// The settings that a cue starts with.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwCueOptions {
    /// The emitter that the cue sounds from, or 0.
    pub emitter: LwEmitter,
    /// The cue's own position, if `has_position` is 1 and there is no emitter.
    pub position: LwVec3,
    /// 1 to use `position`, or 0.
    pub has_position: i32,
    /// The volume, from 0 to 4.
    pub volume: f32,
    /// The ratio by which the pitch and the speed are multiplied, from 0.25 to 4.
    pub pitch: f32,
    /// The cutoff of a low-pass filter, from 20 to 20,000 Hz, or 0 for no filter.
    pub low_pass: f32,
    /// 1 to start paused, or 0.
    pub paused: i32,
    /// An `LwWhen`.
    pub when: i32,
}

fn cutoff_of(hertz: f32) -> Option<f32> {
    (hertz != 0.0).then_some(hertz)
}

fn with_cue<T>(playing: LwCue, act: impl FnOnce(&PlayingCue) -> Result<T, Error>) -> Outcome<T> {
    let playing = handles::get::<Playing>(playing)?;
    Ok(act(playing.lock().as_ref().ok_or_else(handles::stale)?)?)
}

/// Plays a cue at a volume from 0 to 4. It sounds from `emitter`, or has no position if `emitter`
/// is 0. `when` is an `LwWhen`. `playing` may be null. Otherwise it receives a handle, which you
/// must pass to `lw_cue_stop` or `lw_cue_forget`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_cue_play(
    engine: LwEngine,
    cue: *const c_char,
    volume: f32,
    emitter: LwEmitter,
    when: i32,
    playing: *mut LwCue,
) -> LwStatus {
    let (position, has_position) = (LwVec3 { x: 0.0, y: 0.0, z: 0.0 }, 0);
    let options = LwCueOptions {
        emitter,
        position,
        has_position,
        volume,
        pitch: 1.0,
        low_pass: 0.0,
        paused: 0,
        when,
    };
    lw_cue_play_with(engine, cue, &raw const options, playing)
}

/// Plays a cue as `lw_cue_play` does, with any pitch, filter and position.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_cue_play_with(
    engine: LwEngine,
    cue: *const c_char,
    options: *const LwCueOptions,
    playing: *mut LwCue,
) -> LwStatus {
    guard(|| {
        let (scene, options) = (engine_at(engine)?.scene(), read(options)?);
        let emitter = handles::optional::<Emitter>(options.emitter)?;
        let plan = scene.cue(text(cue)?)?.volume(options.volume).when(when_of(options.when)?);
        let plan = plan
            .pitch(options.pitch)
            .low_pass(cutoff_of(options.low_pass))
            .paused(flag(options.paused)?);
        let plan = if flag(options.has_position)? {
            plan.position(options.position.array())
        } else {
            plan
        };
        let sound = emitter.as_deref().map_or(plan, |emitter| plan.at(emitter)).play()?;
        match Out::new(playing) {
            Ok(out) => out.set(handles::add(engine, Playing::new(Some(sound)))?),
            Err(_) => Ok(()),
        }
    })
}

/// Glides a playing cue to a volume from 0 to 4. Like the other changes to a cue, this may be called
/// in every frame.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_set_volume(playing: LwCue, volume: f32) -> LwStatus {
    guard(|| with_cue(playing, |cue| cue.set_volume(volume)))
}

/// Glides a playing cue to a ratio of pitch and speed, from 0.25 to 4.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_set_pitch(playing: LwCue, ratio: f32) -> LwStatus {
    guard(|| with_cue(playing, |cue| cue.set_pitch(ratio)))
}

/// Glides the cutoff of a playing cue's low-pass filter, from 20 to 20,000 Hz. 0 turns it off.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_set_low_pass(playing: LwCue, hertz: f32) -> LwStatus {
    guard(|| with_cue(playing, |cue| cue.set_low_pass(cutoff_of(hertz))))
}

/// Glides a playing cue to a position of its own. If it was on an emitter, it leaves that.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_move(playing: LwCue, position: LwVec3) -> LwStatus {
    guard(|| with_cue(playing, |cue| cue.move_to(position.array())))
}

/// Pauses (1) or resumes (0) a playing cue.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_set_paused(playing: LwCue, paused: i32) -> LwStatus {
    guard(|| flag(paused).and_then(|paused| with_cue(playing, |cue| cue.set_paused(paused))))
}

/// Fades a playing cue out over up to an hour. The handle must still be freed.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_fade_out(playing: LwCue, seconds: f32) -> LwStatus {
    guard(|| with_cue(playing, |cue| cue.fade_out(seconds)))
}

/// Gets 1 until the cue has ended, and then 0.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_cue_is_playing(playing: LwCue, is_playing: *mut i32) -> LwStatus {
    guard(|| Out::new(is_playing)?.set(with_cue(playing, |cue| Ok(cue.is_playing().into()))?))
}

/// Gets the `note_id` of the cue's events, or 0 if a full queue dropped the cue.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_cue_id(playing: LwCue, id: *mut u64) -> LwStatus {
    guard(|| Out::new(id)?.set(with_cue(playing, |cue| Ok(cue.id().map_or(0, |id| id.0)))?))
}

/// Fades out a playing cue within 30 ms, and frees its handle.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_stop(playing: LwCue) -> LwStatus {
    guard(|| {
        Ok(handles::take::<Playing>(playing)?.lock().take().ok_or_else(handles::stale)?.stop()?)
    })
}

/// Frees a cue's handle, and leaves the cue playing.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_cue_forget(playing: LwCue) -> LwStatus {
    guard(|| handles::take::<Playing>(playing).map(drop))
}
