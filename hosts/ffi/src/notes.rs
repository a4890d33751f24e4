//! Reading, editing and scheduling notes.

use std::{cell::RefCell, ffi::c_char};

use loop_audio::{ClipNoteId, Key, NewNote, Note, NoteTime, RecordingId};

use crate::{
    engine::{HostedEngine, hosted, owner_of},
    handles::{LwEngine, LwInstrument},
    instrument::instrument_at,
    looper::looper_at,
    pointers::{Out, OutList, read, text},
    status::{LwStatus, Outcome, guard},
    values::{instant, narrow},
};

/// One note of a recording. Its times are in quarter notes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwNoteInfo {
    /// The note's id, which stays the same through edits.
    pub id: u64,
    /// The note's instrument, or 0 if the instrument was removed before it had a handle.
    pub instrument: LwInstrument,
    /// The time from the start of the recording.
    pub beat: f64,
    /// The time for which the note is held, or 0 for an impact note.
    pub length: f64,
    /// The note's MIDI number.
    pub key: u32,
    /// How hard the note is played, from 0 to 1.
    pub velocity: f32,
    /// The chance that the note sounds in each pass, from 0 to 1. It is usually 1.
    pub chance: f32,
}

impl LwNoteInfo {
    fn note(self) -> Outcome<NewNote> {
        let Self { beat, length, velocity, chance, .. } = self;
        let key = Key::new(narrow("a key", self.key)?)?;
        let note = NewNote::new(instrument_at(self.instrument)?.name(), key, beat, velocity);
        Ok(NewNote { length: (length != 0.0).then_some(length), chance, ..note })
    }
}

impl HostedEngine {
    fn note_info(&self, note: &Note) -> Outcome<LwNoteInfo> {
        let instrument = self.engine.instrument_of(note.instrument);
        Ok(LwNoteInfo {
            id: note.id().0,
            instrument: instrument.map_or(Ok(0), |it| self.instrument(it.name()))?,
            beat: note.at.quarters(),
            length: note.kind.length().map_or(0.0, |it| it.quarters().max(f64::MIN_POSITIVE)),
            key: note.key.get().into(),
            velocity: note.velocity.get(),
            chance: note.chance,
        })
    }
}

/// Lists a recording's notes in order of time. `count` receives their total number, which may
/// exceed `capacity`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_recording_notes(
    engine: LwEngine,
    recording: u32,
    notes: *mut LwNoteInfo,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, OutList::new(notes, capacity, count)?);
        let recording = hosted.engine.looper().recording(RecordingId(recording))?;
        out.set(recording.notes().iter().map(|note| hosted.note_info(note)))
    })
}

/// Lists the notes that the take in progress has so far, as `lw_recording_notes` does.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_looper_take_notes(
    engine: LwEngine,
    notes: *mut LwNoteInfo,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    thread_local! {
        /// The list is kept between calls, so that a call on every frame does not allocate.
        static NOTES: RefCell<Vec<Note>> = const { RefCell::new(vec![]) };
    }
    guard(|| {
        let (hosted, out) = (hosted(engine)?, OutList::new(notes, capacity, count)?);
        NOTES.with_borrow_mut(|notes| {
            hosted.engine.looper().take_notes(notes);
            out.set(notes.iter().map(|note| hosted.note_info(note)))
        })
    })
}

/// Adds a recording of `count` notes to the current section, and gets its id. The notes' ids are
/// ignored. `notes` may be null if `count` is 0.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_recording_insert(
    engine: LwEngine,
    notes: *const LwNoteInfo,
    count: u32,
    recording: *mut u32,
) -> LwStatus {
    guard(|| {
        let (looper, out) = (looper_at(engine)?, Out::new(recording)?);
        let notes = (0..count as usize).map(|index| read(notes.wrapping_add(index))?.note());
        out.set(looper.insert(notes.collect::<Outcome<Vec<_>>>()?)?.0)
    })
}

/// Adds a note to a recording, and gets its id. The note's own `id` is ignored.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_recording_add_note(
    engine: LwEngine,
    recording: u32,
    note: *const LwNoteInfo,
    id: *mut u64,
) -> LwStatus {
    guard(|| {
        Out::new(id)?
            .set(looper_at(engine)?.add_note(RecordingId(recording), read(note)?.note()?)?.0)
    })
}

/// Replaces the note that has this note's id. That moves, resizes or changes it.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_recording_change_note(
    engine: LwEngine,
    recording: u32,
    note: *const LwNoteInfo,
) -> LwStatus {
    guard(|| {
        let (looper, note) = (looper_at(engine)?, read(note)?);
        Ok(looper.change_note(RecordingId(recording), ClipNoteId(note.id), note.note()?)?)
    })
}

/// Deletes a note.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_recording_delete_note(engine: LwEngine, recording: u32, id: u64) -> LwStatus {
    guard(|| Ok(looper_at(engine)?.delete_note(RecordingId(recording), ClipNoteId(id))?))
}

/// Plays a note on its exact frame, so that it is heard at `time`. If `time` is `LW_NOW`, the note
/// waits for the loop to reach `beat` instead. It is held for `length` quarter notes, or with 0 it
/// is struck. The action `Unschedule(number)` cancels it.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_instrument_schedule(
    instrument: LwInstrument,
    note: *const c_char,
    velocity: f32,
    length: f64,
    beat: f64,
    time: f64,
    number: *mut u64,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (owner_of(instrument)?, Out::new(number)?);
        let time = instant(time)?.map_or(NoteTime::Beat(beat), |it| hosted.engine.note_time(it));
        let length = (length != 0.0).then_some(length);
        out.set(instrument_at(instrument)?.schedule(text(note)?, velocity, length, time)?.number())
    })
}
