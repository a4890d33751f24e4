//! Note, looper and cue events, converted to one flat struct for the host.

use std::time::Instant;

use loop_audio::{Event, Events, Frames, LooperEvent, MachineEvent, NoteEvent};
use parking_lot::Mutex;

use crate::{
    engine::{HostedEngine, engine_at, hosted, owner_of},
    handles::{self, LwEngine, LwEvents, LwInstrument, LwName},
    instrument::instrument_at,
    pointers::{Out, OutList},
    status::{Failure, LwStatus, Outcome, guard},
    values::{duration, flag, instant_or_now, seconds},
};

/// The kind of an event, which determines the fields that are set. The other fields are 0.
#[repr(i32)]
#[derive(Default)]
pub enum LwEventKind {
    /// A note starts. Sets `instrument`, `note_id`, `key`, `velocity`, `sustained`, `replayed`,
    /// `recording`, `remote` and `player`.
    #[default]
    NoteStart = 0,
    /// A note is released. Sets the same fields as a start. Every start has exactly one release.
    NoteRelease = 1,
    /// A beat begins. Sets `bar` and `beat`.
    Tick = 2,
    /// A cycle begins. Sets `cycle`.
    Cycle = 3,
    /// The loop starts or resumes.
    Play = 4,
    /// The loop pauses.
    Pause = 5,
    /// The loop stops.
    Stop = 6,
    /// The loop jumps to another position.
    Seek = 7,
    /// The tempo changes. Sets `tempo`.
    Tempo = 8,
    /// Another section begins. Sets `name`, unless the section has since been deleted.
    Section = 9,
    /// A take begins. Sets `recording`.
    TakeStarted = 10,
    /// A take ends and becomes a recording. Sets `recording`.
    TakeFinished = 11,
    /// The take in progress is cancelled or undone, or the loop is disarmed.
    TakeCancelled = 12,
    /// A cue starts. Sets `name`, `note_id`, `volume` and `pan`.
    Cue = 13,
    /// A scheme's line starts. Sets `name`, `line`, `volume` and `pan`.
    SchemeLine = 14,
    /// A take ends with no notes and no sound. Sets `recording`.
    TakeEmpty = 15,
    /// A take of audio is being finished early, and keeps what it has. Its input has been lost, the
    /// disk is full, or it has reached the limit of its length. Sets `recording`.
    TakeCutShort = 16,
    /// The audio input has failed. `lw_input_state` says why.
    InputLost = 17,
    /// The round trip has been measured. `lw_input_state` gives it.
    RoundTripMeasured = 18,
    /// The clicks that measure the round trip were not heard.
    RoundTripUnheard = 19,
    /// A cue has finished, has been stopped, or will never start. Sets `name` and `note_id`.
    CueEnd = 20,
}

/// A note, looper or cue event.
#[repr(C)]
#[derive(Default)]
pub struct LwEngineEvent {
    /// The output frame on which the event happens.
    pub frame: u64,
    /// The time at which that frame is heard, on the `lw_time` clock, or 0 if the output has no
    /// clock.
    pub heard_at: f64,
    /// The note's instrument, or 0 if the instrument was removed before it had a handle.
    pub instrument: LwInstrument,
    /// An id that a note's start and its release share, or a cue's start and its end.
    pub note_id: u64,
    /// The name of the section, the cue or the scheme.
    pub name: LwName,
    /// The number of cycles since the last stop.
    pub cycle: u64,
    /// The new tempo.
    pub tempo: f64,
    /// The kind of event.
    pub kind: LwEventKind,
    /// The note's MIDI number.
    pub key: u32,
    /// How hard the note was played, from 0 to 1.
    pub velocity: f32,
    /// The id of the recording that a replayed note or a take belongs to.
    pub recording: u32,
    /// The bar of the cycle, from 0. Negative during a count-in from a stop.
    pub bar: i32,
    /// The beat of the bar, from 0.
    pub beat: u32,
    /// The index of the line in its scheme, from 0.
    pub line: u32,
    /// The volume of the cue or the line, after any attenuation by distance.
    pub volume: f32,
    /// The stereo balance of the cue or the line, from -1 (left) to 1 (right).
    pub pan: f32,
    /// The number of the other player who plays a `remote` note.
    pub player: u32,
    /// True for a sustained note, and false for an impact note.
    pub sustained: bool,
    /// True if a recording plays the note, and false if the player does.
    pub replayed: bool,
    /// True if another player of a shared loop plays the note live.
    pub remote: bool,
}

impl LwEngineEvent {
    fn at(frame: Frames, heard_at: Option<Instant>) -> Self {
        Self { frame: frame.0, heard_at: heard_at.map_or(0.0, seconds), ..Self::default() }
    }
}

impl HostedEngine {
    fn event(&self, event: Event) -> Outcome<LwEngineEvent> {
        match event {
            Event::Note(note) => self.note_event(note),
            Event::Looper(event) => self.looper_event(event),
            Event::Cue(cue) => Ok(LwEngineEvent {
                kind: cue.line.map_or(LwEventKind::Cue, |_| LwEventKind::SchemeLine),
                name: self.name(&cue.name)?,
                note_id: cue.id.map_or(0, |id| id.0),
                line: cue.line.unwrap_or(0) as u32,
                volume: cue.volume,
                pan: cue.pan,
                ..LwEngineEvent::at(cue.frame, cue.heard_at)
            }),
            Event::CueEnd(end) => Ok(LwEngineEvent {
                kind: LwEventKind::CueEnd,
                name: self.name(&end.name)?,
                note_id: end.id.0,
                ..LwEngineEvent::at(end.frame, end.heard_at)
            }),
            event => Err(no_c_form(&event)),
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
            remote: note.player.is_some(),
            player: note.player.map_or(0, |it| it.0.into()),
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
            MachineEvent::TakeCutShort(id) => {
                LwEngineEvent { recording: id.0, ..plain(Kind::TakeCutShort) }
            }
            MachineEvent::InputLost => plain(Kind::InputLost),
            MachineEvent::RoundTripMeasured(Some(_)) => plain(Kind::RoundTripMeasured),
            MachineEvent::RoundTripMeasured(None) => plain(Kind::RoundTripUnheard),
            MachineEvent::TakeCancelled => plain(Kind::TakeCancelled),
            kind => return Err(no_c_form(&kind)),
        })
    }
}

/// The library is built together with the engine, so an event that it does not know is a fault in
/// the library. Reporting that is better than dropping the event.
pub fn no_c_form(event: &impl std::fmt::Debug) -> Failure {
    Failure::refused(format!("the event {event:?} has no form in C"))
}

enum Reader {
    All(Events<Event>),
    Notes(Events<NoteEvent>),
}

/// Moves as many events as fit into `out`. The rest stay queued for the next call.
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

/// Creates a reader that receives all of an engine's later events, in the order in which they
/// happen.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_events_open(engine: LwEngine, reader: *mut LwEvents) -> LwStatus {
    guard(|| {
        let out = Out::new(reader)?;
        out.set(handles::add(engine, Mutex::new(Reader::All(engine_at(engine)?.events())))?)
    })
}

/// Creates a reader that receives one instrument's later note events.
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

/// Reads up to `capacity` events, oldest first. The rest stay queued. If `heard` is 1, it reads
/// only the events whose sound reaches the player by `time`. If `heard` is 0, it reads any event
/// that has been rendered.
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

/// Gets the number of events that a reader has missed by falling behind.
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

/// Lists the starts of the replayed notes that will be heard within `ahead` seconds of `time`. It
/// looks at most ten seconds ahead. `count` receives the total number of notes, which may exceed
/// `capacity`.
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
