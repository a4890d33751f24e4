//! Looking ahead, by running a second machine on a copy of the transport.

use super::{Change, Command, Machine, PlayedNote, Report, Signal, Stage, Transport, When};
use crate::{Frames, InstrumentId, Song};

struct Forecast<'a> {
    starts: Vec<(Frames, PlayedNote)>,
    is_pitched: &'a dyn Fn(InstrumentId) -> bool,
}

impl Transport {
    /// Where the machine will stand once it has `song` and the commands that are on their way.
    pub fn after(&self, song: Song, commands: impl Iterator<Item = Command>) -> Self {
        // How a free take ends depends on its notes, which only the real machine has.
        if self.is_free() {
            return self.clone();
        }
        let mut stage = Forecast { starts: vec![], is_pitched: &|_| true };
        let mut machine = self.machine(song, &mut stage);
        let mut record = self.record;
        for command in commands {
            machine.run(command, self.now.into(), &mut stage);
            if let Command::Record(..)
            | Command::CancelTake
            | Command::Change(When::Now, Change::Stop | Change::FinishTake) = command
            {
                record = machine.transport.record;
            }
        }
        machine.transport.record = record;
        machine.transport
    }

    /// The notes of `song` that start before `until` if no more commands come. Queued changes
    /// and the arrangement are followed.
    pub fn forecast(
        &self,
        song: Song,
        until: Frames,
        is_pitched: &dyn Fn(InstrumentId) -> bool,
    ) -> Vec<(Frames, PlayedNote)> {
        let mut stage = Forecast { starts: vec![], is_pitched };
        self.machine(song, &mut stage).advance(until, &mut stage);
        stage.starts
    }

    fn machine(&self, song: Song, stage: &mut Forecast) -> Machine {
        let mut machine = Machine::bare(self.clone(), song);
        machine.on_stage(stage, |machine, out| machine.follow_score(machine.moment(), out));
        machine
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
