//! Predicts what the machine will play, by running a copy of it.

use super::SentInput;
use crate::{
    InstrumentId,
    edit::Editor,
    machine::{Machine, PlayedNote, Report, Signal, Sink},
    song::{InstrumentSet, Song},
    time::{Frames, Moment},
};

/// A copy of the machine and of its queued inputs, made by a [`Replica`](crate::Replica).
#[derive(Debug)]
pub struct Forecast {
    machine: Machine,
    in_flight: Vec<SentInput>,
}

/// A sink that collects the replayed notes and the reports.
#[derive(Default)]
struct Collector {
    starts: Vec<(Frames, PlayedNote)>,
    reports: Vec<Report>,
    pitched: InstrumentSet,
}

impl Forecast {
    pub(super) fn new(machine: Machine, in_flight: Vec<SentInput>) -> Self {
        Self { machine, in_flight }
    }

    /// Returns the replayed notes that will start before `until` if no more inputs are sent.
    /// Transposing applies to the instruments in `pitched`.
    pub fn notes(mut self, until: Frames, pitched: InstrumentSet) -> Vec<(Frames, PlayedNote)> {
        let mut outcome = Collector { pitched, ..Collector::default() };
        self.machine.replay_starts_only();
        self.in_flight.retain(|sent| sent.due < until);
        self.run_until(until, &mut outcome);
        outcome.starts
    }

    /// Returns the editor's song with every note played so far. The take in progress and any held
    /// keys are treated as ending on the frame `now`, when the player hears the moment `heard`.
    pub fn song(mut self, mut editor: Editor, now: Frames, heard: Moment) -> Song {
        let mut outcome = Collector::default();
        self.run_until(now, &mut outcome);
        self.machine.report_all_notes(heard, &mut outcome);
        editor.apply_reports(outcome.reports);
        editor.song().clone()
    }

    fn run_until(&mut self, until: Frames, outcome: &mut Collector) {
        for SentInput { input, due, heard } in self.in_flight.drain(..) {
            self.machine.advance(due, outcome);
            input.apply_to(&mut self.machine, heard, outcome);
        }
        self.machine.advance(until, outcome);
    }
}

impl Sink for Collector {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        if let Signal::Start(note @ PlayedNote { recording: Some(_), .. }, ..) = signal {
            self.starts.push((frame, note));
        }
    }

    fn report(&mut self, _: Frames, report: Report) {
        self.reports.push(report);
    }

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        self.pitched.contains(instrument)
    }
}
