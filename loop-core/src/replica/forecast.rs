//! Looking ahead, by running a copy of the machine.

use super::Sent;
use crate::{
    InstrumentId,
    edit::Editor,
    machine::{Machine, PlayedNote, Report, Signal, Sink},
    song::{InstrumentSet, Song},
    time::{Frames, Moment},
};

/// A copy of the machine and of the inputs on their way to it, from a [`Replica`](crate::Replica).
#[derive(Debug)]
pub struct Forecast {
    machine: Machine,
    in_flight: Vec<Sent>,
}

/// A stage that keeps the replayed notes and the reports.
#[derive(Default)]
struct Outcome {
    starts: Vec<(Frames, PlayedNote)>,
    reports: Vec<Report>,
    pitched: InstrumentSet,
}

impl Forecast {
    pub(super) fn new(machine: Machine, in_flight: Vec<Sent>) -> Self {
        Self { machine, in_flight }
    }

    /// The replayed notes that start before `until` if no more inputs come. Transposing applies
    /// to the instruments in `pitched`.
    pub fn notes(mut self, until: Frames, pitched: InstrumentSet) -> Vec<(Frames, PlayedNote)> {
        let mut outcome = Outcome { pitched, ..Outcome::default() };
        self.machine.replay_starts_only();
        self.in_flight.retain(|sent| sent.due < until);
        self.run_until(until, &mut outcome);
        outcome.starts
    }

    /// The editor's song with every note played so far, as if the take in progress and the keys
    /// that are down ended on the frame `now`, at which the player hears the moment `heard`.
    pub fn song(mut self, mut editor: Editor, now: Frames, heard: Moment) -> Song {
        let mut outcome = Outcome::default();
        self.run_until(now, &mut outcome);
        self.machine.report_all_notes(heard, &mut outcome);
        editor.absorb(outcome.reports);
        editor.song().clone()
    }

    fn run_until(&mut self, until: Frames, outcome: &mut Outcome) {
        for Sent { input, due, heard } in self.in_flight.drain(..) {
            self.machine.advance(due, outcome);
            input.give_to(&mut self.machine, heard, outcome);
        }
        self.machine.advance(until, outcome);
    }
}

impl Sink for Outcome {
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
