//! Looking ahead, by running a second machine.

use super::{Machine, PlayedNote, Report, Signal, Stage, Transport};
use crate::{Frames, InstrumentId, Song};

struct Forecast<'a> {
    starts: Vec<(Frames, PlayedNote)>,
    is_pitched: &'a dyn Fn(InstrumentId) -> bool,
}

impl Transport {
    /// The notes of `song` that start before `until` if no more commands come. Queued changes
    /// and the arrangement are followed.
    pub fn forecast(
        &self,
        song: Song,
        until: Frames,
        is_pitched: &dyn Fn(InstrumentId) -> bool,
    ) -> Vec<(Frames, PlayedNote)> {
        let mut forecast = Forecast { starts: vec![], is_pitched };
        let mut machine = Machine::bare(self.clone(), song);
        machine.on_stage(&mut forecast, |machine, out| machine.follow_score(machine.moment(), out));
        machine.advance(until, &mut forecast);
        forecast.starts
    }
}

impl Stage for Forecast<'_> {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        if let Signal::Start(note, ..) = signal {
            self.starts.push((frame, note));
        }
    }

    fn report(&mut self, _: Frames, _: Report) {}

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        (self.is_pitched)(instrument)
    }
}
