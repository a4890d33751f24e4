//! The audio thread's side of the soak test, which checks every sample and event.

use std::collections::HashSet;

use loop_audio::{Engine, Event, Events, MachineEvent, NoteId, RecordingId, Renderer, SectionId};
use loopwood_tests::render;

pub const RATE: u32 = 8000;

pub struct OutputChecker {
    engine: Engine,
    renderer: Renderer,
    frames: u64,
    events: Events<Event>,
    /// A reader that is never drained, so that it misses events.
    stalled: Events<Event>,
    /// The notes that have started and have not been released.
    sounding: HashSet<NoteId>,
    missed_at_last_rest: u64,
    section: SectionId,
    /// Each take begun since the last rest, with its section. An id may appear more than once,
    /// because an empty take begins again, perhaps in another section.
    begun: Vec<(RecordingId, SectionId)>,
    pub peak: f32,
    pub notes: u64,
    pub takes: u64,
}

impl OutputChecker {
    pub fn new(engine: &Engine, renderer: Renderer) -> Self {
        Self {
            engine: engine.clone(),
            renderer,
            frames: 0,
            events: engine.events(),
            stalled: engine.events(),
            sounding: HashSet::new(),
            missed_at_last_rest: 0,
            section: engine.looper().song().sections()[0].id(),
            begun: vec![],
            peak: 0.0,
            notes: 0,
            takes: 0,
        }
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(RATE)
    }

    pub fn missed(&self) -> u64 {
        self.stalled.missed()
    }

    /// Renders one callback, and returns the recordings that were announced as finished.
    pub fn play(&mut self, seconds: f64) -> Vec<RecordingId> {
        let frames = (seconds * f64::from(RATE)).round() as usize;
        for sample in render(&mut self.renderer, frames) {
            assert!(sample.abs() <= 1.0, "a sample of {sample} at {} s", self.seconds());
            self.peak = self.peak.max(sample);
        }
        self.frames += frames as u64;

        let mut finished = vec![];
        for event in self.events.drain() {
            match event {
                Event::Note(note) if note.is_start() => {
                    self.notes += 1;
                    assert!(self.sounding.insert(note.id), "{note:?} started twice");
                }
                Event::Note(note) => drop(self.sounding.remove(&note.id)),
                Event::Looper(event) => match event.kind {
                    MachineEvent::Section(section) => self.section = section,
                    MachineEvent::TakeStarted(id) => self.begun.push((id, self.section)),
                    MachineEvent::TakeFinished(id) => {
                        // A capture has no `TakeStarted` event.
                        if self.begun.iter().all(|&(begun, _)| begun != id) {
                            self.begun.push((id, self.section));
                        }
                        finished.push(id);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        self.takes += finished.len() as u64;
        finished
    }

    /// Returns true if a take of `recording` has begun in `section` since the last rest.
    pub fn began_in(&self, recording: RecordingId, section: SectionId) -> bool {
        self.begun.contains(&(recording, section))
    }

    pub fn assert_silent_at(&mut self, second: f64) {
        self.play(second - self.seconds());
        let stats = self.engine.stats();
        assert_eq!((stats.voices, stats.notes), (0, 0), "voices and notes at {second} s");
        let missed = self.events.missed();
        if std::mem::replace(&mut self.missed_at_last_rest, missed) == missed {
            assert_eq!(self.sounding, HashSet::new(), "notes with no release at {second} s");
        }
        self.sounding.clear();
        self.begun.clear();
    }
}
