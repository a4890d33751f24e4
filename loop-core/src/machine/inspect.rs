//! The extra calls that a [`Replica`](crate::Replica) makes on its own copy of the machine.

use super::{Machine, command::Command, playback::Replay, sink::Sink};
use crate::{
    RecordingId,
    song::{InputHistory, InstrumentSet, Note},
    time::Moment,
};

impl Machine {
    /// Returns how many reports the machine has made.
    pub(crate) fn reports(&self) -> u64 {
        self.reports
    }

    /// Returns whether a take is armed to begin with the player's next note.
    pub(crate) fn waits_for_first_note(&self) -> bool {
        self.recorder.waits_for_first_note()
    }

    /// Returns whether a note that arrives now could go into a take.
    pub(crate) fn may_accept_notes(&self) -> bool {
        self.recorder.may_accept_notes()
    }

    /// Returns the instruments of the notes that the machine may still report.
    pub(crate) fn unreported_instruments(&self) -> InstrumentSet {
        self.recorder.unreported_instruments()
            | self.schedule.instruments()
            | self.arpeggiators.instruments()
    }

    /// Returns the instruments of the notes that a capture would keep now.
    pub(crate) fn capturable_instruments(&self) -> InstrumentSet {
        self.recorder.capturable_instruments(&self.transport)
    }

    /// Returns the number of notes and releases that wait for their time.
    pub(crate) fn scheduled_notes(&self) -> usize {
        self.schedule.len()
    }

    /// Returns the notes that the take in progress has so far.
    pub(crate) fn notes_of_take(&self) -> impl Iterator<Item = Note> {
        self.recorder.notes_so_far(self.transport.cursor)
    }

    /// Returns whether no take is in progress, or that take has nothing in it.
    pub(crate) fn is_take_empty(&self) -> bool {
        self.recorder.is_take_empty()
    }

    /// Adds the audio of a recording's unfinished takes to an outline.
    pub(crate) fn draw_takes(&self, id: RecordingId, history: &InputHistory, outline: &mut [f32]) {
        self.recorder.draw_takes((id, self.transport.cursor), history, outline);
    }

    /// Makes the machine signal the starts of replayed notes from now on, but not their releases.
    pub(crate) fn replay_starts_only(&mut self) {
        (self.replay, self.next_due_tick) = (Replay::Starts, None);
    }

    /// Ends the take in progress and every held note at `heard`, and reports them and every clip.
    pub(crate) fn report_all_notes(&mut self, heard: Moment, sink: &mut dyn Sink) {
        self.run(Command::WithdrawTake, heard, sink);
        self.run(Command::Input(None), heard, sink);
        self.with_sink(sink, |machine, out| {
            machine.recorder.cut_held_notes(machine.transport.tick_at(heard), out);
        });
    }
}
