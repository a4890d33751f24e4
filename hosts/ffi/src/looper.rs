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

/// Whether the loop runs.
#[repr(i32)]
pub enum LwTransport {
    /// Halted at the start.
    Stopped = 0,
    /// Halted somewhere in the cycle.
    Paused = 1,
    /// Running.
    Playing = 2,
}

/// Whether live notes are being recorded.
#[repr(i32)]
pub enum LwTake {
    /// No.
    Idle = 0,
    /// Not yet: a take waits for its start.
    Armed = 1,
    /// Yes.
    Recording = 2,
}

/// How the loop machine stands.
#[repr(C)]
pub struct LwLooperState {
    /// The cycle time that the player hears, from 0 to 1.
    pub t: f64,
    /// Quarter notes a minute.
    pub tempo: f64,
    /// The section that plays.
    pub section: LwName,
    /// The section that a queued switch leads to, or 0.
    pub queued_section: LwName,
    /// Whether the loop runs.
    pub transport: LwTransport,
    /// Whether it records.
    pub take: LwTake,
    /// Whether the click is on.
    pub metronome: bool,
    /// Whether there is an edit to undo.
    pub can_undo: bool,
    /// Whether there is an undone edit to make again.
    pub can_redo: bool,
}

pub fn looper_at(engine: LwEngine) -> Outcome<Looper> {
    Ok(engine_at(engine)?.looper())
}

/// Says how the loop machine stands, with the `t` that is heard at `time`.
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
            tempo: looper.song().tempo.get(),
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

/// Plays from where the loop stands.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_play(engine: LwEngine) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.play()?))
}

/// Halts and keeps the place.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_pause(engine: LwEngine) -> LwStatus {
    guard(|| looper_at(engine).map(|looper| looper.pause()))
}

/// Halts and goes back to the start. A take in progress is kept.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_stop(engine: LwEngine) -> LwStatus {
    guard(|| looper_at(engine).map(|looper| looper.stop()))
}

/// Sets the tempo, from 1 to 999, keeping `t`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_set_tempo(engine: LwEngine, bpm: f64) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_tempo(Bpm::new(bpm)?)?))
}

/// Turns the click on (1) or off (0).
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_set_metronome(engine: LwEngine, on: i32) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_metronome(flag(on)?)?))
}

/// Arms for a take of one cycle after `count_in` bars of clicks, starts a halted loop, and gives
/// the number that the recording will have. `when` is an `LwWhen`.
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

/// Takes back the last edit, if there is one.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_undo(engine: LwEngine) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.undo()?))
}

/// Makes the last undone edit again, if there is one.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_looper_redo(engine: LwEngine) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.redo()?))
}

/// Switches to a section, in place of any queued switch. `when` is an `LwWhen`.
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

/// Places a recording from -1 (left) to 1 (right).
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_recording_set_pan(engine: LwEngine, recording: u32, pan: f32) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.set_pan(RecordingId(recording), pan)?))
}
