//! Events of every channel, as one flat struct.

use std::time::Instant;

use loop_audio::{Event, Events, Frames, LooperEvent, MachineEvent, NoteEvent};
use parking_lot::Mutex;

use crate::{
    engine::{Hosted, engine_at, hosted, owner_of},
    handles::{self, LwEngine, LwEvents, LwInstrument, LwName},
    instrument::instrument_at,
    pointers::{Out, OutList},
    status::{LwStatus, Outcome, guard},
    values::{duration, flag, instant_or_now, seconds},
};

/// What an event is, and so which of its fields are set. The others are 0.
#[repr(i32)]
#[derive(Default)]
pub enum LwEventKind {
    /// A note starts: `instrument`, `note_id`, `key`, `velocity`, `sustained`, `replayed`, `recording`.
    #[default]
    NoteStart = 0,
    /// A note is released, with the same fields. Every start gets exactly one.
    NoteRelease = 1,
    /// A beat: `bar` and `beat`.
    Tick = 2,
    /// A cycle begins: `cycle`.
    Cycle = 3,
    /// The loop starts or resumes.
    Play = 4,
    /// The loop pauses.
    Pause = 5,
    /// The loop stops.
    Stop = 6,
    /// The loop jumps.
    Seek = 7,
    /// The tempo changes: `tempo`.
    Tempo = 8,
    /// Another section begins: `name`, unless it has been deleted since.
    Section = 9,
    /// A take begins: `recording`.
    TakeStarted = 10,
    /// A take is kept: `recording`.
    TakeFinished = 11,
    /// The take in progress is cancelled or undone, or the loop is disarmed.
    TakeCancelled = 12,
    /// A cue starts: `name`, `volume` and `pan`.
    Cue = 13,
    /// A scheme's line starts: `name`, `line`, `volume` and `pan`.
    SchemeLine = 14,
    /// A take ends with no notes: `recording`.
    TakeEmpty = 15,
}

/// Something that happens in the sound.
#[repr(C)]
#[derive(Default)]
pub struct LwEngineEvent {
    /// The output frame on which it happens.
    pub frame: u64,
    /// When that is heard, by `lw_time`, or 0 if the output has no clock.
    pub heard_at: f64,
    /// The note's instrument, or 0 if that was removed before it had a handle.
    pub instrument: LwInstrument,
    /// The same for a note's start and its release.
    pub note_id: u64,
    /// The section, the cue or the scheme.
    pub name: LwName,
    /// Cycles since the last stop.
    pub cycle: u64,
    /// The new tempo.
    pub tempo: f64,
    /// What happens.
    pub kind: LwEventKind,
    /// The note's MIDI number.
    pub key: u32,
    /// How hard the note was played, from 0 to 1.
    pub velocity: f32,
    /// The recording of a replayed note or of a take.
    pub recording: u32,
    /// The bar of the cycle, from 0. Negative during a count-in from a stop.
    pub bar: i32,
    /// The beat of the bar, from 0.
    pub beat: u32,
    /// Which of the scheme's lines, from 0.
    pub line: u32,
    /// The volume of the cue or the line, with any distance allowed for.
    pub volume: f32,
    /// Its balance, from -1 on the left to 1.
    pub pan: f32,
    /// Whether the note is a sustained one.
    pub sustained: bool,
    /// Whether a recording plays the note, rather than the player.
    pub replayed: bool,
}

impl LwEngineEvent {
    fn at(frame: Frames, heard_at: Option<Instant>) -> Self {
        Self { frame: frame.0, heard_at: heard_at.map_or(0.0, seconds), ..Self::default() }
    }
}

impl Hosted {
    fn event(&self, event: Event) -> Outcome<LwEngineEvent> {
        match event {
            Event::Note(note) => self.note_event(note),
            Event::Looper(event) => self.looper_event(event),
            Event::Cue(cue) => Ok(LwEngineEvent {
                kind: cue.line.map_or(LwEventKind::Cue, |_| LwEventKind::SchemeLine),
                name: self.name(&cue.name)?,
                line: cue.line.unwrap_or(0) as u32,
                volume: cue.volume,
                pan: cue.pan,
                ..LwEngineEvent::at(cue.frame, cue.heard_at)
            }),
        }
    }

    fn note_event(&self, note: NoteEvent) -> Outcome<LwEngineEvent> {
        Ok(LwEngineEvent {
            kind: if note.is_start() { LwEventKind::NoteStart } else { LwEventKind::NoteRelease },
            instrument: self.instrument(&note.instrument).unwrap_or(0),
            note_id: note.id.0,
            key: note.key.get().into(),
            velocity: note.velocity,
            recording: note.recording.map_or(0, |id| id.0),
            sustained: note.sustained,
            replayed: note.recording.is_some(),
            ..LwEngineEvent::at(note.frame, note.heard_at)
        })
    }

    fn looper_event(&self, event: LooperEvent) -> Outcome<LwEngineEvent> {
        use LwEventKind as Kind;
        let plain = |kind| LwEngineEvent { kind, ..LwEngineEvent::at(event.frame, event.heard_at) };
        Ok(match event.kind {
            MachineEvent::Tick { bar, beat } => {
                LwEngineEvent { bar, beat: beat.into(), ..plain(Kind::Tick) }
            }
            MachineEvent::Cycle(cycle) => LwEngineEvent { cycle, ..plain(Kind::Cycle) },
            MachineEvent::Play => plain(Kind::Play),
            MachineEvent::Pause => plain(Kind::Pause),
            MachineEvent::Stop => plain(Kind::Stop),
            MachineEvent::Seek => plain(Kind::Seek),
            MachineEvent::Tempo(bpm) => LwEngineEvent { tempo: bpm.get(), ..plain(Kind::Tempo) },
            MachineEvent::Section(id) => {
                let song = self.engine.looper().song();
                let name = song.section_by_id(id).map_or(Ok(0), |it| self.name(it.name()))?;
                LwEngineEvent { name, ..plain(Kind::Section) }
            }
            MachineEvent::TakeStarted(id) => {
                LwEngineEvent { recording: id.0, ..plain(Kind::TakeStarted) }
            }
            MachineEvent::TakeFinished(id) => {
                LwEngineEvent { recording: id.0, ..plain(Kind::TakeFinished) }
            }
            MachineEvent::TakeEmpty(id) => {
                LwEngineEvent { recording: id.0, ..plain(Kind::TakeEmpty) }
            }
            MachineEvent::TakeCancelled => plain(Kind::TakeCancelled),
        })
    }
}

enum Reader {
    All(Events<Event>),
    Notes(Events<NoteEvent>),
}

/// Takes no more events than fit, so that the rest wait for the next call.
fn drain<T>(
    events: &mut Events<T>,
    heard_by: Option<Instant>,
    out: OutList<LwEngineEvent>,
    flatten: impl Fn(T) -> Outcome<LwEngineEvent>,
) -> Outcome {
    let room = out.capacity();
    match heard_by {
        Some(time) => out.set(events.drain_heard_by(time).take(room).map(flatten)),
        None => out.set(events.drain().take(room).map(flatten)),
    }
}

/// Makes a reader of all of an engine's events from now on, in the order that they happen.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_events_open(engine: LwEngine, reader: *mut LwEvents) -> LwStatus {
    guard(|| {
        let out = Out::new(reader)?;
        out.set(handles::add(engine, Mutex::new(Reader::All(engine_at(engine)?.events())))?)
    })
}

/// Makes a reader of one instrument's notes from now on.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_events_open_instrument(
    instrument: LwInstrument,
    reader: *mut LwEvents,
) -> LwStatus {
    guard(|| {
        let (out, notes) = (Out::new(reader)?, instrument_at(instrument)?.events());
        out.set(handles::add(instrument, Mutex::new(Reader::Notes(notes)))?)
    })
}

/// Takes up to `capacity` events, oldest first, and leaves the rest. With `heard` 1 it takes those
/// whose sound reaches the player by `time`, and with 0 all that have been rendered.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_events_poll(
    reader: LwEvents,
    heard: i32,
    time: f64,
    events: *mut LwEngineEvent,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let hosted = owner_of(reader)?;
        let out = OutList::new(events, capacity, count)?;
        let heard_by = flag(heard)?.then_some(instant_or_now(time)?);
        match &mut *handles::get::<Mutex<Reader>>(reader)?.lock() {
            Reader::All(events) => drain(events, heard_by, out, |event| hosted.event(event)),
            Reader::Notes(notes) => drain(notes, heard_by, out, |note| hosted.note_event(note)),
        }
    })
}

/// Gives how many events a reader has missed by falling behind.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_events_missed(reader: LwEvents, missed: *mut u64) -> LwStatus {
    guard(|| {
        Out::new(missed)?.set(match &*handles::get::<Mutex<Reader>>(reader)?.lock() {
            Reader::All(events) => events.missed(),
            Reader::Notes(notes) => notes.missed(),
        })
    })
}

/// Frees a reader.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_events_close(reader: LwEvents) -> LwStatus {
    guard(|| handles::take::<Mutex<Reader>>(reader).map(drop))
}

/// Lists the starts of the replayed notes that will be heard within `ahead` seconds of `time`, at
/// most ten. `count` gets how many there are, which may be over `capacity`.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_looper_upcoming(
    engine: LwEngine,
    time: f64,
    ahead: f64,
    events: *mut LwEngineEvent,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (hosted(engine)?, OutList::new(events, capacity, count)?);
        let time = instant_or_now(time)?;
        let notes = hosted.engine.looper().upcoming_at(time, duration(ahead)?);
        out.set(notes.into_iter().map(|note| hosted.note_event(note)))
    })
}
