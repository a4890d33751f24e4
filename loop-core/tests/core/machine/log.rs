//! A sink that checks the machine's guarantees, and formats each signal as `what@frame`.

use std::collections::{HashMap, VecDeque};

use loop_core::{
    Frames, InstrumentId, MachineEvent, NoteId, PlayedNote, Report, Signal, Sink, Song,
};

use crate::machine::rig::{DRUMS, Rig};

#[derive(Default)]
pub struct Log {
    pub signals: Vec<(Frames, Signal)>,
    pub reports: VecDeque<Report>,
    sounding: HashMap<NoteId, PlayedNote>,
    frame: Frames,
}

impl Sink for Log {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        assert!(frame >= self.frame, "{signal:?} goes back in time");
        match signal {
            Signal::Start(note, ..) => {
                assert_eq!(note.id.0 >= 1 << 63, note.recording.is_some());
                assert_eq!(self.sounding.insert(note.id, note), None);
            }
            Signal::Release(note) => assert_eq!(self.sounding.remove(&note.id), Some(note)),
            _ => {}
        }
        self.frame = frame;
        self.signals.push((frame, signal));
    }

    fn report(&mut self, _: Frames, report: Report) {
        self.reports.push_back(report);
    }

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        instrument != DRUMS
    }
}

impl Rig {
    /// Clears the log, so that later queries return only new signals.
    pub fn clear_log(&mut self) -> &mut Self {
        self.log.signals.clear();
        self
    }

    pub fn everything(&self) -> String {
        self.list(|_| true)
    }

    /// Lists starts as `+key` and releases as `-key`, for both live and replayed notes.
    pub fn notes(&self) -> String {
        self.list(|signal| matches!(signal, Signal::Start(..) | Signal::Release(_)))
    }

    /// Lists the starts of replayed notes.
    pub fn replays(&self) -> String {
        self.starts(|recording| recording.is_some())
    }

    pub fn replays_of(&self, number: u32) -> String {
        self.starts(|recording| recording == Some(number))
    }

    /// Lists the machine's events, other than beats and cycles.
    pub fn events(&self) -> String {
        self.list(|signal| matches!(signal, Signal::Machine(event) if !is_beat_or_cycle(event)))
    }

    pub fn beats(&self) -> String {
        self.list(|signal| matches!(signal, Signal::Machine(event) if is_beat_or_cycle(event)))
    }

    pub fn cycles(&self) -> String {
        self.list(|signal| matches!(signal, Signal::Machine(MachineEvent::Cycle(_))))
    }

    pub fn clicks(&self) -> String {
        self.list(|signal| matches!(signal, Signal::Click { .. }))
    }

    pub fn mixes(&self) -> String {
        self.list(|signal| matches!(signal, Signal::Silence(_) | Signal::Mix(..)))
    }

    fn starts(&self, chosen: impl Fn(Option<u32>) -> bool) -> String {
        let is_chosen = |note: &PlayedNote| chosen(note.recording.map(|id| id.0));
        self.list(|it| matches!(it, Signal::Start(note, ..) if is_chosen(note))).replace('+', "")
    }

    fn list(&self, chosen: impl Fn(&Signal) -> bool) -> String {
        let signals = self.log.signals.iter().filter(|(_, signal)| chosen(signal));
        let song = self.editor.song();
        let words = signals.map(|&(frame, signal)| format!("{}@{}", word(signal, song), frame.0));
        words.collect::<Vec<_>>().join(" ")
    }
}

fn is_beat_or_cycle(event: &MachineEvent) -> bool {
    matches!(event, MachineEvent::Tick { .. } | MachineEvent::Cycle(_))
}

fn word(signal: Signal, song: &Song) -> String {
    match signal {
        Signal::Start(note, ..) => format!("+{}", note.key.get()),
        Signal::Release(note) => format!("-{}", note.key.get()),
        Signal::Silence(id) => format!("silence{}", id.0),
        Signal::Mix(id, volume, pan) => format!("mix{}({},{})", id.0, volume.get(), pan.get()),
        Signal::Express(_, expression, value) => format!("{expression:?} {value:?}"),
        Signal::Pulse(pulse) => format!("{pulse:?}"),
        Signal::Click { accent } => if accent { "accent" } else { "click" }.into(),
        Signal::Machine(event) => match event {
            MachineEvent::Tick { bar, beat } => format!("{bar}:{beat}"),
            MachineEvent::Cycle(number) => format!("cycle{number}"),
            MachineEvent::Play => "play".into(),
            MachineEvent::Pause => "pause".into(),
            MachineEvent::Stop => "stop".into(),
            MachineEvent::Seek => "seek".into(),
            MachineEvent::Tempo(tempo) => format!("tempo{:.0}", tempo.get()),
            MachineEvent::Section(id) => song.section_by_id(id).map_or("?", |it| it.name()).into(),
            MachineEvent::TakeStarted(id) => format!("take{}", id.0),
            MachineEvent::TakeFinished(id) => format!("kept{}", id.0),
            MachineEvent::TakeCancelled => "cancelled".into(),
            MachineEvent::TakeEmpty(id) => format!("empty{}", id.0),
            other => format!("{other:?}"),
        },
    }
}
