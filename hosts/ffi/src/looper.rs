//! The loop machine.

use std::ffi::c_char;

use loop_audio::{Bpm, Looper, RecordState, RecordingId, TakePlan, TransportState};

use crate::{
    engine::{engine_at, hosted},
    handles::{LwEngine, LwName},
    pointers::{Out, text},
    status::{LwStatus, Outcome, guard},
    values::{flag, instant, narrow, when_of},
};

/// The state of the loop's transport.
#[repr(i32)]
pub enum LwTransport {
    /// Stopped at the start of the cycle.
    Stopped = 0,
    /// Paused partway through the cycle.
    Paused = 1,
    /// Running.
    Playing = 2,
}

/// The state of recording.
#[repr(i32)]
pub enum LwTake {
    /// Live notes are not being recorded.
    Idle = 0,
    /// A take is waiting to start.
    Armed = 1,
    /// Live notes are being recorded.
    Recording = 2,
}

/// The state of the loop machine.
#[repr(C)]
pub struct LwLooperState {
    /// The position in the cycle that the player hears, from 0 to 1.
    pub t: f64,
    /// The tempo, in quarter notes a minute.
    pub tempo: f64,
    /// The current section.
    pub section: LwName,
    /// The section that is queued to play next, or 0.
    pub queued_section: LwName,
    /// The state of the transport.
    pub transport: LwTransport,
    /// The state of recording.
    pub take: LwTake,
    /// True if the metronome is on.
    pub metronome: bool,
    /// True if there is an edit to undo.
    pub can_undo: bool,
    /// True if there is an edit to redo.
    pub can_redo: bool,
}

pub fn looper_at(engine: LwEngine) -> Outcome<Looper> {
    Ok(engine_at(engine)?.looper())
}

/// Gets the state of the loop machine. Its `t` is the position in the cycle that is heard at
/// `time`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_looper_state(
    engine: LwEngine,
    time: f64,
    state: *mut LwLooperState,
) -> LwStatus {
    guard(|| {
        let hosted = hosted(engine)?;
        let looper = hosted.engine.looper();
        Out::new(state)?.set(LwLooperState {
            t: instant(time)?.map_or_else(|| looper.t(), |time| looper.t_at(time)),
            tempo: looper.tempo().get(),
            section: hosted.name(&looper.section())?,
            queued_section: looper
                .queued_section()
                .map_or(Ok(0), |(_, name)| hosted.name(&name))?,
            transport: match looper.state() {
                TransportState::Stopped => LwTransport::Stopped,
                TransportState::Paused => LwTransport::Paused,
                TransportState::Playing => LwTransport::Playing,
            },
            take: match looper.record_state() {
                RecordState::Idle => LwTake::Idle,
                RecordState::Armed => LwTake::Armed,
                RecordState::Recording(_) => LwTake::Recording,
            },
            metronome: looper.metronome(),
            can_undo: looper.can_undo(),
            can_redo: looper.can_redo(),
        })
    })
}

/// Starts playing from the current position.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_play(engine: LwEngine) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.play()?))
}

/// Pauses at the current position.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_pause(engine: LwEngine) -> LwStatus {
    guard(|| looper_at(engine).map(|looper| looper.pause()))
}

/// Stops and returns to the start. A take in progress is kept.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_stop(engine: LwEngine) -> LwStatus {
    guard(|| looper_at(engine).map(|looper| looper.stop()))
}

/// Sets the tempo, from 1 to 999 BPM. The position in the cycle does not change.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_set_tempo(engine: LwEngine, bpm: f64) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_tempo(Bpm::new(bpm)?)?))
}

/// Turns the metronome on (1) or off (0).
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_set_metronome(engine: LwEngine, on: i32) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_metronome(flag(on)?)?))
}

/// Arms a take of one cycle, after a count-in of `count_in` bars, and starts the loop if it is not
/// playing. `recording` receives the id that the recording will have. `when` is an `LwWhen`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_looper_record(
    engine: LwEngine,
    when: i32,
    count_in: u32,
    recording: *mut u32,
) -> LwStatus {
    guard(|| {
        let (when, count_in) = (when_of(when)?, narrow("a count-in", count_in)?);
        let plan = TakePlan { when, count_in, ..TakePlan::default() };
        Out::new(recording)?.set(looper_at(engine)?.record(plan)?.0)
    })
}

/// Ends the take in progress, keeps it and disarms.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_finish_take(engine: LwEngine) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.finish_take()?))
}

/// Undoes the last edit, if there is one.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_undo(engine: LwEngine) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.undo()?))
}

/// Redoes the last undone edit, if there is one.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_redo(engine: LwEngine) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.redo()?))
}

/// Switches to a section, replacing any queued switch. `when` is an `LwWhen`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_looper_switch(
    engine: LwEngine,
    section: *const c_char,
    when: i32,
) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.switch_to(text(section)?, when_of(when)?)?))
}

/// Mutes (1) or unmutes (0) a recording.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_recording_set_muted(engine: LwEngine, recording: u32, muted: i32) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_muted(RecordingId(recording), flag(muted)?)?))
}

/// Turns a recording's solo on (1) or off (0).
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_recording_set_solo(engine: LwEngine, recording: u32, solo: i32) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_solo(RecordingId(recording), flag(solo)?)?))
}

/// Sets a recording's linear gain, from 0 to 4.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_recording_set_volume(
    engine: LwEngine,
    recording: u32,
    volume: f32,
) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_volume(RecordingId(recording), volume)?))
}

/// Pans a recording, from -1 (left) to 1 (right).
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_recording_set_pan(engine: LwEngine, recording: u32, pan: f32) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_pan(RecordingId(recording), pan)?))
}
