//! The event log: one JSON object a line.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use loop_audio::{CueEvent, Engine, Event, Events, Looper, MachineEvent, NoteEvent};
use serde::Serialize;

use crate::{
    Result,
    outputs::{Target, cannot_write},
};

pub struct EventLog {
    events: Events<Event>,
    looper: Looper,
    path: PathBuf,
    out: BufWriter<File>,
}

#[derive(Serialize)]
struct Line {
    frame: u64,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Kind {
    NoteOn(Note),
    NoteOff(Note),
    Tick { bar: i32, beat: u8 },
    Cycle { cycle: u64 },
    Play,
    Pause,
    Stop,
    Seek,
    Tempo { bpm: f64 },
    Section { section: Option<String> },
    TakeStarted { recording: u32 },
    TakeFinished { recording: u32 },
    TakeEmpty { recording: u32 },
    TakeCutShort { recording: u32 },
    InputLost,
    RoundTrip { seconds: Option<f64> },
    TakeCancelled,
    Cue { cue: String, volume: f32 },
    CueEnd { cue: String },
    Line { scheme: String, line: usize, volume: f32, pan: f32 },
}

#[derive(Serialize)]
struct Note {
    instrument: String,
    note: u8,
    velocity: f32,
    sustained: bool,
    recording: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<u16>,
}

impl EventLog {
    pub fn new(engine: &Engine, Target { path, file }: Target) -> Self {
        Self { events: engine.events(), looper: engine.looper(), path, out: BufWriter::new(file) }
    }

    /// Writes the events since the last call, and fails if any was missed.
    pub fn catch_up(&mut self) -> Result {
        Ok(self.write_new().map_err(cannot_write(&self.path))?)
    }

    pub fn finish(mut self) -> Result {
        Ok(self.out.flush().map_err(cannot_write(&self.path))?)
    }

    fn write_new(&mut self) -> io::Result<()> {
        for event in self.events.drain() {
            let kind = match &event {
                Event::Note(note) => Some(note_kind(note)),
                Event::Looper(event) => machine_kind(event.kind, &self.looper),
                Event::Cue(event) => Some(cue_kind(event)),
                Event::CueEnd(event) => Some(Kind::CueEnd { cue: event.name.to_string() }),
                _ => None,
            };
            let Some(kind) = kind else { continue };
            serde_json::to_writer(&mut self.out, &Line { frame: event.frame().0, kind })?;
            self.out.write_all(b"\n")?;
        }
        match self.events.missed() {
            0 => Ok(()),
            _ => Err(io::Error::other("too many events come at once; try a smaller --block")),
        }
    }
}

fn note_kind(event: &NoteEvent) -> Kind {
    let note = Note {
        instrument: event.instrument.to_string(),
        note: event.key.get(),
        velocity: event.velocity,
        sustained: event.sustained,
        recording: event.recording.map(|id| id.0),
        player: event.player.map(|number| number.0),
    };
    if event.is_start() { Kind::NoteOn(note) } else { Kind::NoteOff(note) }
}

fn cue_kind(event: &CueEvent) -> Kind {
    let (name, volume) = (event.name.to_string(), event.volume);
    match event.line {
        Some(line) => Kind::Line { scheme: name, line, volume, pan: event.pan },
        None => Kind::Cue { cue: name, volume },
    }
}

fn machine_kind(event: MachineEvent, looper: &Looper) -> Option<Kind> {
    Some(match event {
        MachineEvent::Tick { bar, beat } => Kind::Tick { bar, beat },
        MachineEvent::Cycle(cycle) => Kind::Cycle { cycle },
        MachineEvent::Play => Kind::Play,
        MachineEvent::Pause => Kind::Pause,
        MachineEvent::Stop => Kind::Stop,
        MachineEvent::Seek => Kind::Seek,
        MachineEvent::Tempo(tempo) => Kind::Tempo { bpm: tempo.get() },
        MachineEvent::Section(id) => Kind::Section {
            section: looper.song().section_by_id(id).map(|section| section.name().to_string()),
        },
        MachineEvent::TakeStarted(id) => Kind::TakeStarted { recording: id.0 },
        MachineEvent::TakeFinished(id) => Kind::TakeFinished { recording: id.0 },
        MachineEvent::TakeEmpty(id) => Kind::TakeEmpty { recording: id.0 },
        MachineEvent::TakeCutShort(id) => Kind::TakeCutShort { recording: id.0 },
        MachineEvent::InputLost => Kind::InputLost,
        MachineEvent::RoundTripMeasured(seconds) => Kind::RoundTrip { seconds },
        MachineEvent::TakeCancelled => Kind::TakeCancelled,
        _ => return None,
    })
}
