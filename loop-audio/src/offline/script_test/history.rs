//! The events of a script's run, and the beats that they fell on.

use std::sync::Arc;

use loop_core::{Bpm, Key, MachineEvent, Meter};

use crate::handles::Event;

/// The notes that have started and the loop machine's events, each with its time in seconds.
#[derive(Default)]
pub(super) struct History {
    pub notes: Vec<(f64, Arc<str>, Key)>,
    looper: Vec<(f64, MachineEvent)>,
}

impl History {
    pub fn add(&mut self, event: Event, rate: u32) {
        let second = event.frame().0 as f64 / f64::from(rate);
        match event {
            Event::Note(note) if note.is_start() => {
                self.notes.push((second, note.instrument, note.key))
            }
            Event::Looper(event) => self.looper.push((second, event.kind)),
            _ => {}
        }
    }

    /// Returns the beats on which a note starts in the cycle that is under way at `second`. Each
    /// comes with the tempo there.
    pub fn beats_in_cycle(
        &self,
        second: f64,
        (name, key): (&str, Key),
        meter: Meter,
    ) -> Vec<(f64, Bpm)> {
        let starts = self
            .looper
            .iter()
            .filter(|(_, it)| matches!(it, MachineEvent::Cycle(_)))
            .map(|it| it.0);
        let start = starts.clone().take_while(|&it| it <= second).last().unwrap_or(f64::INFINITY);
        let end = starts.clone().find(|&it| it > second).unwrap_or(f64::INFINITY);
        let notes = self
            .notes
            .iter()
            .filter(|it| (start..end).contains(&it.0) && (&*it.1, it.2) == (name, key));
        notes.map(|&(second, ..)| self.beat_at(second, meter)).collect()
    }

    /// Returns the quarter notes from the start of the cycle to a time, and the tempo there.
    fn beat_at(&self, second: f64, meter: Meter) -> (f64, Bpm) {
        let (mut beat, mut since, mut tempo) = (0.0, 0.0, Bpm::default());
        for &(at, event) in self.looper.iter().take_while(|it| it.0 <= second) {
            (beat, since) = (beat + (at - since) * tempo.get() / 60.0, at);
            match event {
                MachineEvent::Tempo(new) => tempo = new,
                MachineEvent::Tick { bar, beat: in_bar } => {
                    beat = (meter.bar() * bar.into() + meter.beat() * in_bar.into()).quarters();
                }
                _ => {}
            }
        }
        (beat + (second - since) * tempo.get() / 60.0, tempo)
    }
}
