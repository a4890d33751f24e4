//! The readings that a panel shows, beyond the looper's state.

use std::ffi::c_char;

use loop_audio::UndoStep;

use crate::{
    engine::{engine_at, parse_action},
    handles::{LwEngine, LwInstrument},
    instrument::instrument_at,
    looper::looper_at,
    pointers::{Out, text},
    status::{LwStatus, guard},
    values::instant,
};

/// The kind of change that one step of undo or redo makes.
#[repr(i32)]
pub enum LwUndoKind {
    /// There is no step.
    Nothing = 0,
    /// A take into a recording.
    Take = 1,
    /// An edit of one note.
    Note = 2,
    /// An edit of a whole recording, or its insertion.
    Recording = 3,
    /// The deletion of a recording.
    Deletion = 4,
    /// A change of a setting, such as the tempo or a volume.
    Setting = 5,
    /// An edit of the sections, the metre or the arrangement.
    Sections = 6,
    /// The opening of a song.
    Song = 7,
}

/// The progress of the loop, the take and the history.
#[repr(C)]
pub struct LwLooperProgress {
    /// The beat of the bar, from 0, with the share of it that has passed.
    pub beat: f64,
    /// The share of the take in progress that has been played, or -1 if there is none or it is
    /// free.
    pub take_progress: f64,
    /// The bar of the cycle, from 0. Negative during a count-in from a stop.
    pub bar: i32,
    /// The beats of the count-in that are left, or 0.
    pub count_in: u32,
    /// The number of notes that the take in progress has so far.
    pub take_notes: u32,
    /// The step that undo would take back.
    pub undo: LwUndoKind,
    /// The recording whose notes that step changed, or 0.
    pub undo_recording: u32,
    /// The step that redo would make again.
    pub redo: LwUndoKind,
    /// The recording whose notes that step changes, or 0.
    pub redo_recording: u32,
    /// True if the song has recordings, and has changed since it was opened or saved.
    pub has_unsaved_work: bool,
}

fn flattened(step: Option<UndoStep>) -> (LwUndoKind, u32) {
    match step {
        None => (LwUndoKind::Nothing, 0),
        Some(UndoStep::Take(id)) => (LwUndoKind::Take, id.0),
        Some(UndoStep::Note(id)) => (LwUndoKind::Note, id.0),
        Some(UndoStep::Recording(id)) => (LwUndoKind::Recording, id.0),
        Some(UndoStep::Deletion(id)) => (LwUndoKind::Deletion, id.0),
        Some(UndoStep::Setting(..)) => (LwUndoKind::Setting, 0),
        Some(UndoStep::Sections) => (LwUndoKind::Sections, 0),
        Some(_) => (LwUndoKind::Song, 0),
    }
}

/// Gets the progress as it is heard at `time`. This does not allocate.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_looper_progress(
    engine: LwEngine,
    time: f64,
    progress: *mut LwLooperProgress,
) -> LwStatus {
    guard(|| {
        let looper = looper_at(engine)?;
        let status = instant(time)?.map_or_else(|| looper.status(), |time| looper.status_at(time));
        let ((undo, undo_recording), (redo, redo_recording)) =
            (flattened(status.undo), flattened(status.redo));
        Out::new(progress)?.set(LwLooperProgress {
            beat: status.beat,
            take_progress: status.take_progress.unwrap_or(-1.0),
            bar: status.bar,
            count_in: status.count_in.unwrap_or(0),
            take_notes: status.take_notes as u32,
            undo,
            undo_recording,
            redo,
            redo_recording,
            has_unsaved_work: status.has_unsaved_work,
        })
    })
}

/// Gets the present value of the number or the switch that an action sets, such as
/// `InstrumentVolume("kit", 0)`. The action's own value is ignored. A switch is 0 or 1, and a
/// setting that is off or at rest is NaN.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_setting(
    engine: LwEngine,
    action: *const c_char,
    value: *mut f64,
) -> LwStatus {
    guard(|| {
        let setting = engine_at(engine)?.setting(&parse_action(text(action)?)?)?;
        Out::new(value)?.set(setting.unwrap_or(f64::NAN))
    })
}

/// Sets the number or the switch of an action to `value`, and performs the action.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_setting_set(
    engine: LwEngine,
    action: *const c_char,
    value: f64,
) -> LwStatus {
    guard(|| Ok(engine_at(engine)?.perform(parse_action(text(action)?)?.with_value(value)?)?))
}

/// Gets an instrument's peak level, which decays by 20 dB in 0.3 seconds. The meters start with the
/// first call.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_level(
    instrument: LwInstrument,
    level: *mut f32,
) -> LwStatus {
    guard(|| Out::new(level)?.set(instrument_at(instrument)?.level()))
}
